/** The Team page's invitations, and the Settings page's instructions. */

/**
 * Copies an invitation's link. `navigator.clipboard` is missing on a page that came unencrypted over the network.
 * @param {HTMLElement} panel
 */
function copyInvitation(panel) {
  panel.addEventListener("click", (event) => {
    const [clicked, link] = [/** @type {HTMLElement} */ (event.target), panel.querySelector("[data-invitation]")];
    if (!link || !clicked.matches("[data-copy]")) return;
    getSelection()?.selectAllChildren(link);
    if (document.execCommand("copy")) clicked.textContent = clicked.dataset.done ?? "";
  });
}

/**
 * Mounts the editor of the instructions once its section is first open.
 * @param {HTMLElement} panel
 */
function editInstructions(panel) {
  const observer = new ResizeObserver(async () => {
    if (!panel.checkVisibility()) return;
    observer.disconnect();
    const { instructionsBackend, mountInstructionsEditor } = await loadApp();
    await mountInstructionsEditor(panel, instructionsBackend(appAddress())).catch((/** @type {Error} */ error) => {
      panel.append(error.message);
    });
  });
  observer.observe(panel);
}
