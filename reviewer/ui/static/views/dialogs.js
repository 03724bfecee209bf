/** The small windows over the screen: their frame, the reasons to reject, and an enlarged photo. */

import { button, el, kbd } from "../dom.js";
import { hasModifier, isComposing, keyInList, mayBeInWord, NEXT_LETTER_MS } from "../input/keys.js";
import { capitalized, language, t, wordFor } from "../messages.js";

/** Return the parent for windows that open over any page. */
export function overlay() {
  const pages = /** @type {HTMLElement} */ (document.querySelector("#pages"));
  return /** @type {HTMLElement} */ (
    pages.querySelector(".cr-floating") ?? pages.appendChild(el("div", { className: "cr cr-floating" }))
  );
}

/**
 * @param {HTMLElement} root
 * @param {string} title
 * @param {Node[]} body
 * @param {(key: string) => void} onKey
 */
export function openDialog(root, title, body, onKey = () => {}) {
  const close = button(() => dialog.close(), {}, kbd("Esc"), " ", t("action.close"));
  const head = el("header", {}, el("h2", {}, title), close);
  const dialog = el("dialog", { ariaLabel: title, lang: language() }, head, el("div", {}, ...body));
  dialog.onclose = () => dialog.remove();
  root.append(dialog);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  let waiting = 0;
  dialog.onkeydown = (event) => {
    // A key that closes the dialog must not go on to act on the next photo.
    event.stopPropagation();
    window.clearTimeout(waiting);
    if (isComposing(event)) return;
    if (event.key.startsWith("Arrow")) {
      const choices = [...dialog.querySelectorAll(".cr-choice")];
      const step = ["ArrowUp", "ArrowLeft"].includes(event.key) ? -1 : 1;
      const next = choices[choices.indexOf(/** @type {Element} */ (document.activeElement)) + step];
      if (next instanceof HTMLElement) next.focus();
      if (choices.length) event.preventDefault();
    } else if (!event.repeat && !hasModifier(event)) {
      const key = keyInList(event);
      // On AZERTY, R and 2 are also how "résistant" starts.
      if (mayBeInWord(event)) waiting = window.setTimeout(() => dialog.open && onKey(key), NEXT_LETTER_MS);
      else onKey(key);
    }
  };
  if (root.contains(document.activeElement)) root.focus({ preventScroll: true });
  dialog.showModal();
  return dialog;
}

/**
 * @param {ProjectBackend} backend
 * @param {number} photo
 * @param {string} title
 */
export function enlarge(backend, photo, title) {
  const image = el("img", { className: "cr-enlarged", src: backend.photoSource(photo, "screen"), alt: title });
  const dialog = openDialog(overlay(), title, [image], (key) => key === "Z" && dialog.close());
}

/**
 * @param {HTMLElement} root
 * @param {string[]} reasons
 * @param {(reason: string) => void} reject
 */
export function askRejectReason(root, reasons, reject) {
  const choices = reasons.map((reason, index) => {
    const choose = () => {
      dialog.close();
      reject(reason);
    };
    return button(
      choose,
      { className: "cr-choice" },
      kbd(index + 1),
      " ",
      capitalized(wordFor("reject_reason", reason)),
    );
  });
  const dialog = openDialog(root, t("action.why_reject"), choices, (key) => choices[Number(key) - 1]?.click());
}

/** @param {[Node | string, string][]} pairs */
export function definitions(pairs) {
  const lines = pairs.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", { dir: "auto" }, value)));
  return el("dl", {}, ...lines);
}
