/** Mounts the review screen, the grid and the captions page, and keeps them on the project that the backend has open. */

import { part, pause, setText, whenPresent } from "./dom.js";
import { t, useCatalog, wordSkeleton } from "./messages.js";
import { chosenName } from "./views/account.js";
import { CaptionsPage } from "./views/captions_page.js";
import { Grid } from "./views/grid.js";
import { showInstructions } from "./views/instructions.js";
import { Screen } from "./views/screen.js";
import { Status } from "./views/status.js";

const POLL_MS = 2000;

/**
 * @param {HTMLElement} pages `#pages`, which holds the skeletons, or will hold those of the grid and the captions
 * @param {Backend} backend
 * @param {object} frame
 * @param {Element} frame.statusParent where the counts go
 * @param {(session: ReviewSession, signal: AbortSignal) => void} [frame.onOpen] called when a project has been opened.
 *   The signal aborts when another is.
 * @param {HTMLElement} [frame.notice] where it says why none could be, if not in the screen's banner
 * @returns {Promise<{ reconnect(): Promise<unknown>, whenSaved(): Promise<void> }>}
 */
export async function mount(pages, backend, { statusParent, onOpen, notice }) {
  const root = /** @type {HTMLElement} */ (pages.querySelector(".cr-review"));
  const failure = notice ?? part(root, "banner");
  useCatalog(await backend.catalog());
  wordSkeleton(pages);
  /** @type {Screen | null} */
  let screen = null;
  let closing = new AbortController();

  async function connect() {
    const info = await backend.session(chosenName());
    if (!screen) setText(failure, null);
    document.body.dataset.project = info ? "open" : "none";
    if (!info) return;
    if (screen?.session.info.uid === info.uid && screen.session.info.reviewer === info.reviewer) {
      Object.assign(screen.session.info, { choices: info.choices, people: info.people });
      screen.session.queue.closed = false;
      screen.retryPhoto();
      return screen.session.queue.refresh(true);
    }
    // A reconnection that overlapped the change of name may have taken photos under the old one.
    if (screen?.session.info.uid === info.uid) await screen.session.queue.close();
    closing.abort();
    closing = new AbortController();
    const { signal } = closing;
    screen = new Screen(root, info, backend.open(info), new Status(root, statusParent, backend, reconnect), signal);
    const { session } = screen;
    whenPresent(pages, ".cr-grid", signal, (grid) => new Grid(grid, session, signal));
    whenPresent(pages, ".cr-captions-page", signal, (page) => new CaptionsPage(page, session, signal));
    onOpen?.(session, signal);
    if (info.role) showInstructions(session, true).catch(session.onError);
    await session.resume();
  }

  /** @type {Promise<unknown>} */
  let lastStep = Promise.resolve();
  /** @param {() => Promise<unknown>} step runs when the earlier ones have ended */
  function enqueue(step) {
    lastStep = lastStep.then(step).catch((error) => {
      if (screen) return screen.session.onError(error);
      setText(failure, t("status.warning", { cause: error.message }));
    });
    return lastStep;
  }
  const reconnect = () => enqueue(connect);

  async function pollWhileMounted() {
    while (root.isConnected) {
      await enqueue(() => (screen ? screen.session.poll() : connect()));
      await pause(POLL_MS);
    }
    closing.abort();
  }

  async function whenSaved() {
    await screen?.session.outbox.flush();
    while (screen?.session.serverError) await pause(POLL_MS / 4);
  }

  // Coming back to the screen, from another page or window, is when things may have changed.
  let isFirstSight = true;
  new IntersectionObserver((changes) => {
    const isReturn = !isFirstSight;
    isFirstSight = false;
    if (!changes.at(-1)?.isIntersecting) return screen?.session.presence.check();
    screen?.session.presence.wake();
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
    if (isReturn) reconnect();
  }).observe(root);
  window.addEventListener("pageshow", (event) => event.persisted && reconnect());
  window.addEventListener("focus", () => screen?.visible === false || reconnect());
  window.addEventListener("beforeunload", (event) => screen?.session.wouldLoseWork && event.preventDefault());
  window.addEventListener("pagehide", () => screen?.session.queue.close());
  pollWhileMounted();
  return { reconnect, whenSaved };
}
