/** Starts the review screen, and keeps it on the project that the server has open. */

import { caller, get, url } from "./api.js";
import { startDescriptions } from "./descriptions.js";
import { el, part, tell } from "./dom.js";
import { Grid } from "./grid.js";
import { recallName } from "./identity.js";
import { listenToAgreement } from "./leads.js";
import { Screen } from "./screen.js";

const BEAT_MS = 2000;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function gridRoot() {
  for (;;) {
    const found = document.querySelector(".cr-grid");
    if (found instanceof HTMLElement) return found;
    await pause(20);
  }
}

/** @param {HTMLElement} host */
export async function mount(host) {
  const root = /** @type {HTMLElement} */ (host.querySelector(".cr"));
  await new Promise((onload) => {
    document.head.append(el("link", { rel: "stylesheet", href: url("static/review.css"), onload }));
  });

  recallName();
  /** @type {Screen | null} */
  let screen = null;
  let leaving = new AbortController();

  async function connect() {
    /** @type {Session | null} */
    const session = await get("session");
    document.body.dataset.project = session ? "open" : "none";
    if (!session) return;
    if (session.role) caller.name = session.reviewer;
    if (screen?.work.session.uid === session.uid && screen.work.session.reviewer === session.reviewer) {
      Object.assign(screen.work.session, { choices: session.choices, people: session.people });
      screen.work.deck.closed = false;
      screen.retryPhoto();
      return screen.work.deck.refresh(true);
    }
    leaving.abort();
    leaving = new AbortController();
    screen = new Screen(root, session, leaving.signal);
    const [{ work }, { signal }] = [screen, leaving];
    gridRoot().then((grid) => signal.aborted || new Grid(grid, work, signal));
    listenToAgreement(work, signal);
    startDescriptions(work, signal);
    await screen.work.resume();
  }

  /** @type {Promise<unknown>} */
  let turn = Promise.resolve();
  /** @param {() => Promise<unknown> | undefined} step */
  const inTurn = (step) => {
    const failed = (/** @type {Error} */ error) =>
      screen ? screen.work.failed(error) : tell(part(root, "banner"), `⚠ ${error.message}`);
    turn = turn.then(step).catch(failed);
    return turn;
  };

  // Coming back to the screen, from another page or window, is when things may have changed.
  new IntersectionObserver((changes) => {
    if (!changes.at(-1)?.isIntersecting) return screen?.work.presence.check();
    screen?.work.presence.wake();
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
    inTurn(connect);
  }).observe(root);
  for (const event of ["pageshow", "reviewer-project"]) window.addEventListener(event, () => inTurn(connect));
  window.addEventListener("focus", () => screen?.visible === false || inTurn(connect));
  window.addEventListener("beforeunload", (event) => {
    const unsent = screen?.work.outbox.waiting.length || screen?.work.descriptions.all.length;
    if (unsent && !screen?.work.shelf.durable) event.preventDefault();
  });
  window.addEventListener("pagehide", () => screen?.work.deck.close());
  // Other pages wait for this before they read. Asking a server that is away would have Gradio reload the page later.
  window.reviewerSaved = async () => {
    await screen?.work.outbox.flush();
    while (screen?.work.trouble) await pause(BEAT_MS / 4);
  };

  while (host.isConnected) {
    await inTurn(() => (screen ? screen.work.beat() : connect()));
    await pause(BEAT_MS);
  }
  leaving.abort();
}
