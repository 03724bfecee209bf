/** Mounts the review screen in Gradio's page. */

/** @type {Awaited<ReturnType<typeof import("../main.js").mount>> | undefined} */
let reviewScreen;

async function mountReviewScreen() {
  const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const [pages, bar] = [find("#pages"), find("#pages > .tab-wrapper")];
  mountPlaces(bar);
  const base = `${window.gradio_config.root}/reviewer/`;
  const style = Object.assign(document.createElement("link"), {
    rel: "stylesheet",
    href: `${base}static/css/review.css`,
  });
  const [{ mount, httpBackend, listenToAgreement, mountBrowse, mountInbox, mountOverview }] = await Promise.all([
    import(`${base}static/app.js`),
    new Promise((onload) => document.head.append(Object.assign(style, { onload }))),
  ]);
  reviewScreen = await mount(pages, httpBackend(base), {
    statusParent: bar,
    onFailure: () => location.hash || location.replace("#review"),
    onOpen: (/** @type {ReviewSession} */ session, /** @type {AbortSignal} */ signal) => {
      listenToAgreement(() => showPage("review"), session, signal);
      mountOverview(pages, session, signal);
      mountBrowse(pages, () => showPage("review"), session, signal);
      mountInbox(session, signal);
    },
  });
}

/**
 * Other pages wait for this before they read. Asking a server that is away would have Gradio reload the page later.
 * @param {unknown[]} inputs
 */
async function afterSaving(...inputs) {
  await reviewScreen?.whenSaved();
  return inputs;
}

function announceProjectChange() {
  reviewScreen?.reconnect();
}

/** @param {string} failure why the sample could not be made, if it was not */
function reviewSample(failure) {
  if (failure) return;
  announceProjectChange();
  showPage("review");
}
