/** The small windows over the screen: reasons to reject, keys, and a photo's details. */

import { button, el, kbd, part } from "./dom.js";

/**
 * @param {HTMLElement} root
 * @param {string} title
 * @param {Node[]} body
 * @param {(key: string) => void} onKey
 */
export function openDialog(root, title, body, onKey = () => {}) {
  const dialog = /** @type {HTMLDialogElement} */ (part(root, "dialog"));
  part(root, "dialog-title").textContent = title;
  part(root, "dialog-body").replaceChildren(...body);
  part(root, "dialog-close").onclick = () => dialog.close();
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  dialog.onkeydown = (event) => {
    // A key that closes the dialog must not go on to act on the next photo.
    event.stopPropagation();
    if (event.key.startsWith("Arrow")) {
      const choices = [...dialog.querySelectorAll(".cr-choice")];
      const step = ["ArrowUp", "ArrowLeft"].includes(event.key) ? -1 : 1;
      const next = choices[choices.indexOf(/** @type {Element} */ (document.activeElement)) + step];
      if (next instanceof HTMLElement) next.focus();
      if (choices.length) event.preventDefault();
    } else if (!event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) onKey(event.key);
  };
  root.focus({ preventScroll: true });
  dialog.showModal();
  return dialog;
}

/**
 * @param {HTMLElement} root
 * @param {string[]} reasons
 * @param {(reason: string) => void} reject
 */
export function askWhy(root, reasons, reject) {
  const choices = reasons.map((reason, index) => {
    const choose = () => {
      dialog.close();
      reject(reason);
    };
    return button(choose, { className: "cr-choice" }, kbd(index + 1), ` ${reason[0].toUpperCase()}${reason.slice(1)}`);
  });
  const dialog = openDialog(root, "Why reject this photo?", choices, (key) => choices[Number(key) - 1]?.click());
}

/**
 * @param {HTMLElement} root
 * @param {string} title
 * @param {[Node | string, string][]} pairs
 * @param {string} className
 */
export function showList(root, title, pairs, className = "") {
  const lines = pairs.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", { dir: "auto" }, value)));
  openDialog(root, title, [el("dl", { className }, ...lines)]);
}
