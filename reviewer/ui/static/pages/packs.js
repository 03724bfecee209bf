/** The Team page's way of handing in the results of packs. */

/**
 * Sends the files that are chosen, or dropped anywhere on the page, and says what became of each.
 * @param {HTMLElement} panel
 * @param {Trigger} trigger "submit" has the packs and the people read again
 */
function takeResults(panel, trigger) {
  const chooser = /** @type {HTMLInputElement} */ (panel.querySelector("input"));
  const status = /** @type {HTMLElement} */ (panel.querySelector("[role=status]"));

  /** @type {(file: File) => Promise<[string, string]>} Gives the class and the text of the outcome. */
  const handIn = async (file) => {
    const session = await (await fetch(`${appAddress()}session`)).json();
    const response = await fetch(`${appAddress()}${session?.uid}/packs/result`, { method: "PUT", body: file });
    const answer = await response.json();
    return response.ok ? ["done", answer.message] : ["failed", session?.detail ?? answer.detail];
  };

  const send = async (/** @type {File[]} */ files) => {
    status.replaceChildren();
    for (const file of files) {
      const line = status.appendChild(document.createElement("p"));
      Object.assign(line, { className: "message path", textContent: status.dataset.working });
      const [outcome, text] = await handIn(file).catch(() => ["failed", status.dataset.lost]);
      Object.assign(line, { className: `message path ${outcome}`, textContent: `${file.name}: ${text}` });
    }
    trigger("submit");
  };

  panel.querySelector("button")?.addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    send([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  panel.addEventListener("results", (event) => send(/** @type {CustomEvent<File[]>} */ (event).detail));
  panel.dispatchEvent(new Event("ready", { bubbles: true }));
}

/**
 * Has a result that is dropped on the page handed in. Gradio draws a section only once it is opened.
 * @param {HTMLElement} anchor an element of the page that is always drawn
 */
function takeDroppedResults(anchor) {
  onDroppedFiles(anchor, (dropped, page) => {
    const files = [...dropped];
    const hand = () => {
      const panel = page.querySelector("#pack-results [role=status]");
      panel?.dispatchEvent(new CustomEvent("results", { detail: files, bubbles: true }));
      requestAnimationFrame(() => panel?.scrollIntoView({ block: "center" }));
    };
    const panel = page.querySelector("#pack-results");
    if (!panel?.checkVisibility()) /** @type {HTMLElement} */ (page.querySelector("#pack-section > button")).click();
    if (panel) hand();
    else page.addEventListener("ready", hand, { once: true });
  });
}
