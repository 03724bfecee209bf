/** Mounts the review screen in Gradio's page. */

/** @type {Awaited<ReturnType<typeof import("../main.js").mount>> | undefined} */
let reviewScreen;

/** @type {Promise<typeof import("../app.js")> | undefined} */
let loadingApp;

/** Says on every page why the app has not started. Its words cannot come from the server, which may be away. */
const startNotice = Object.assign(document.createElement("p"), { id: "not-started", role: "alert", hidden: true });

/**
 * Repeats a request that the page cannot start without.
 * @template T
 * @param {(query: string) => Promise<T>} load gets a new query each time, since a browser remembers a failed import
 * @returns {Promise<T>}
 */
async function untilLoaded(load) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await load(attempt ? `?attempt=${attempt}` : "");
    } catch (error) {
      console.warn(error);
      startNotice.textContent = "⚠ The connection is lost. This page will start when the server answers.";
      startNotice.hidden = false;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

function appAddress() {
  return `${window.gradio_config.root}/reviewer/`;
}

function loadApp() {
  loadingApp ??= untilLoaded((query) => import(`${appAddress()}static/app.js${query}`));
  return loadingApp;
}

/** @param {string} query */
function loadStyle(query) {
  const href = `${appAddress()}static/css/review.css${query}`;
  const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  return new Promise((onload, onerror) => document.head.append(Object.assign(style, { onload, onerror })));
}

async function mountReviewScreen() {
  const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const [pages, bar] = [find("#pages"), find("#pages > .tab-wrapper")];
  mountPlaces(bar);
  bar.after(startNotice);
  const [{ mount, httpBackend, listenToAgreement, mountBrowse, mountInbox, mountOverview }] = await Promise.all([
    loadApp(),
    untilLoaded(loadStyle),
  ]);
  const server = httpBackend(appAddress());
  const backend = { ...server, catalog: () => untilLoaded(server.catalog) };
  reviewScreen = await mount(pages, backend, {
    statusParent: bar,
    notice: startNotice,
    onOpen: (/** @type {ReviewSession} */ session, /** @type {AbortSignal} */ signal) => {
      listenToAgreement(() => showPage("review"), session, signal);
      mountOverview(pages, session, signal);
      mountBrowse(pages, () => showPage("review"), session, signal);
      mountInbox(session, signal);
    },
  });
}

/**
 * Other pages wait for this before they read.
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
