/** The Council page's lists of members and prompts, their forms, and its estimate. */

/**
 * Brings each estimate into sight, since on a laptop the form fills the window.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function followEstimates(panel, trigger) {
  selectOnAction(panel, trigger);
  const reveal = () => panel.querySelector(".message")?.scrollIntoView({ block: "nearest" });
  new MutationObserver(reveal).observe(panel, { subtree: true, childList: true });
}

/**
 * Drops an estimate if the form has changed while it was on its way. Its Send would start the earlier settings.
 * @param {[unknown[], string]} answer the form that was estimated, and the estimate
 * @param {unknown[]} form
 */
function showEstimateIfCurrent([estimated, html], ...form) {
  return isSameForm(estimated, form) ? html : UNCHANGED;
}

/**
 * Makes a button the panel's `select` event, with what the form holds and what it showed when it was opened.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function editCouncil(panel, trigger) {
  const editor = () => /** @type {HTMLElement | null} */ (panel.querySelector(".editor"));
  const boxes = () => /** @type {HTMLInputElement[]} */ ([...panel.querySelectorAll("input, textarea")]);
  const fill = (/** @type {string} */ name, text = "") => {
    for (const box of boxes()) if (box.name === name) box.value = text;
  };
  panel.addEventListener("click", (event) => {
    const { dataset } = /** @type {HTMLElement} */ (event.target);
    if (!dataset.action || event.detail > 1) return;
    if (dataset.action === "standard") return fill("text", dataset.text);
    const typed = Object.fromEntries(
      boxes().map((box) => [box.name, box.type === "checkbox" && !box.checked ? "" : box.value]),
    );
    trigger("select", { index: 0, value: { ...editor()?.dataset, ...dataset, typed } });
  });
  panel.addEventListener("keydown", (event) => {
    const box = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Enter" && !event.isComposing && event.keyCode !== 229 && box.matches("input"))
      /** @type {HTMLElement | null} */ (panel.querySelector("[data-action=save]"))?.click();
  });
  panel.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLSelectElement)) return;
    fill("base_url", target.value);
    fill("key"); // it was for another provider
  });
  // Gradio redraws by changing attributes, so one form's boxes would keep what was typed in another's, even its key.
  let opened = "";
  new MutationObserver(() => {
    const now = editor()?.dataset.opened ?? "";
    if (now === opened) return;
    opened = now;
    for (const box of boxes()) {
      if (box.type === "checkbox") box.checked = box.defaultChecked;
      else box.value = box.defaultValue;
    }
    for (const menu of panel.querySelectorAll("select")) menu.selectedIndex = 0;
    /** @type {HTMLElement | null} */ (panel.querySelector("select, textarea, [name=key]"))?.focus();
  }).observe(panel, { subtree: true, childList: true, attributeFilter: ["data-opened"] });
}
