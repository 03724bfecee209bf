/** The Settings page's list of tags. */

/**
 * Makes a button, or Enter in a row's box, the panel's `select` event, with what that row holds.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger
 */
function editTags(panel, trigger) {
  panel.addEventListener("click", (event) => {
    const button = /** @type {HTMLElement} */ (event.target);
    if (!button.dataset.action || event.detail > 1) return;
    const row = button.closest("tr");
    const [typed, shortcut] = [row?.querySelector("input")?.value, row?.querySelector("select")?.value];
    trigger("select", { index: 0, value: { name: typed, typed, shortcut, ...button.dataset } });
  });
  panel.addEventListener("keydown", (event) => {
    const box = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Enter" && !event.isComposing && event.keyCode !== 229 && box.matches("input"))
      box.closest("tr")?.querySelector("button")?.click();
  });
  // Gradio redraws by changing attributes, which a box that was typed in no longer follows.
  new MutationObserver(() => {
    for (const box of panel.querySelectorAll("input")) box.value = box.defaultValue;
    for (const menu of panel.querySelectorAll("select")) menu.selectedIndex = 0;
  }).observe(panel, { subtree: true, childList: true, characterData: true });
}
