/** What any Gradio page may call, by the names in ui/scripts.py. The files in this folder are plain scripts. */

/** @typedef {(event: "select" | "submit" | "clear", data?: { index: number, value: unknown }) => void} Trigger */

const UNCHANGED = { __type__: "update" };

function scrollToTop() {
  window.scrollTo(0, 0);
}

function emptyPanel() {
  return "";
}

/** @type {(then: unknown[], now: unknown[]) => boolean} */
function isSameForm(then, now) {
  const text = (/** @type {unknown[]} */ values) => JSON.stringify(values.map((value) => value ?? ""));
  return text(then) === text(now);
}

/**
 * Makes a click on a button the panel's `select` event. Its value holds the button's data, and the edited boxes.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function selectOnAction(panel, trigger) {
  panel.addEventListener("click", (event) => {
    const { dataset } = /** @type {HTMLElement} */ (event.target);
    const edited = [...panel.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
    const value = { ...dataset, edits: edited.map((input) => [input.name, input.value]) };
    if (dataset.action && event.detail < 2) trigger("select", { index: 0, value });
  });
}

/**
 * Has a job panel read again while a job runs, but only while it is in sight.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function followJobs(panel, trigger) {
  selectOnAction(panel, trigger);
  const isDue = () => panel.querySelector("progress") || (panel.closest("#checked") && Date.now() < scanDueBy);
  setInterval(() => isDue() && panel.closest("[role=tabpanel]")?.checkVisibility() && trigger("submit"), 500);
}

let scanDueBy = 0;

/** Has the Data page look out for the check of new photos, which the app starts within seconds of an import. */
function awaitScan() {
  scanDueBy = Date.now() + 6000;
}

/**
 * Opens each dialog that a handler puts in the panel. `data-asked` tells a question from the same one before it.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function showQuestions(panel, trigger) {
  selectOnAction(panel, trigger);
  const show = () => panel.querySelector("dialog")?.showModal();
  new MutationObserver(show).observe(panel, { subtree: true, childList: true, attributeFilter: ["data-asked"] });
}

/**
 * @param {HTMLElement} listing
 * @param {Trigger} trigger
 */
function selectOnPath(listing, trigger) {
  listing.addEventListener("click", (event) => {
    const path = /** @type {HTMLElement} */ (event.target).closest("[data-path]")?.getAttribute("data-path");
    if (path) trigger("select", { index: 0, value: path });
  });
}

/**
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function selectOnChoice(panel, trigger) {
  panel.addEventListener("change", () => {
    const value = Object.fromEntries([...panel.querySelectorAll("select")].map((menu) => [menu.name, menu.value]));
    trigger("select", { index: 0, value });
  });
}

/**
 * Gradio's dropdown handles a key a moment late, so Tab would reopen the list that leaving the box has just closed.
 * @param {HTMLElement} panel
 */
function hideTabKeyFromDropdowns(panel) {
  const hide = (/** @type {Event} */ event) =>
    /** @type {KeyboardEvent} */ (event).key === "Tab" && event.stopPropagation();
  panel.closest("[role=tabpanel]")?.addEventListener("keydown", hide, { capture: true });
}

/**
 * Fills the fields of a `Prefill` that the user has not changed, and returns the new untouched values first.
 * @param {unknown[]} offered
 * @param {unknown[]} untouched
 * @param {unknown[]} values
 */
function fillUntouchedFields(offered, untouched, ...values) {
  const same = (/** @type {unknown} */ one, /** @type {unknown} */ other) => (one ?? "") === (other ?? "");
  const filled = values.map((value, at) =>
    offered[at] !== null && same(value, untouched[at]) && !same(value, offered[at]) ? offered[at] : UNCHANGED,
  );
  return [offered.map((value, at) => value ?? untouched[at]), ...filled];
}

/** @param {unknown[]} values */
function valuesAsOneList(...values) {
  return [values];
}

/**
 * Takes the files that are dropped anywhere on the page that an element is on.
 * @param {HTMLElement} element
 * @param {(files: FileList, page: HTMLElement) => void} take
 */
function onDroppedFiles(element, take) {
  const page = /** @type {HTMLElement} */ (element.closest("[role=tabpanel]"));
  page.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  page.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    take(event.dataTransfer.files, page);
  });
}
