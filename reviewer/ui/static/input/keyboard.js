/** From keys and clicks to commands. */

import { hasModifier, isComposing, keyOf } from "./keys.js";
import { TypingGuard } from "./typing_guard.js";

const MAY_REPEAT = ["pan", "zoomIn", "zoomOut"];
const MOVES_ON = ["save", "skip", "undo"];

/**
 * @param {import("../views/screen.js").Screen} screen
 * @param {Record<string, import("./commands.js").Command>} commands
 * @param {AbortSignal} signal
 */
export function listen(screen, commands, signal) {
  const { root, panel } = screen;
  const commandFor = (/** @type {KeyboardEvent} */ event) =>
    Object.entries(commands).find(([, { keys }]) => keys?.includes(keyOf(event)));
  const guard = new TypingGuard(screen, (event) => (commandFor(event) ? keyOf(event) : null), signal);

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (!screen.visible || isComposing(event) || document.querySelector("dialog[open]")) return;
    const withCommandKey = event.ctrlKey || event.metaKey;
    if (target.matches("input, textarea")) {
      if (event.key === "Tab" && !event.shiftKey && root.contains(target) && target.matches("input")) {
        // Not to the sources' buttons in between, where the Enter meant to save would change the answer.
        event.preventDefault();
        return panel.nextField(target);
      }
      if (!root.contains(target) || !["Enter", "Escape"].includes(event.key)) return;
      if (event.shiftKey && target.matches("textarea")) return;
      event.preventDefault();
      if (event.key === "Escape") return panel.leaveField();
      panel.finishField();
      if (withCommandKey) commands.save.run(event.key);
      return;
    }
    if (event.key === "Enter" ? event.altKey : hasModifier(event)) return;
    if (event.key === "Enter" && target.matches('button:not([aria-selected="true"]), a:not([aria-current])')) return;
    const key = keyOf(event);
    const [name, command] = commandFor(event) ?? [];
    if (!name || !command) return;
    event.preventDefault();
    // A key held down would otherwise accept photos that nobody has seen.
    if (!event.repeat || MAY_REPEAT.includes(name)) guard.run(event, () => screen.waiting || command.run(key));
  };

  /** @param {MouseEvent} event */
  const onClick = (event) => {
    const clicked = /** @type {HTMLElement} */ (event.target).closest("button");
    if (!clicked || clicked.closest("dialog")) return;
    // After a click, Enter must accept, and not press this button again.
    if (event.detail || !clicked.isConnected) panel.leaveField();
    const name = clicked.dataset.command;
    const isSecondClick = event.detail > 1 && MOVES_ON.includes(name ?? "");
    if (name && !isSecondClick && !screen.waiting) commands[name].run("");
  };

  document.addEventListener("keydown", onKey, { signal });
  root.addEventListener("click", onClick, { signal });
}
