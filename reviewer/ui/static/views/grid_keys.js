/** The grid's keys. A word that is typed on the page must not mark a tile, undo a sheet, or save one by its Enter. */

import { hasModifier, isComposing, keyOf, NEXT_LETTER_MS, textOf } from "../input/keys.js";
import { PAUSE_MS } from "../input/typing_guard.js";

const SHORTCUTS = "UZDCP12 ";
/** @type {Record<string, NameField>} */
const BOXES = { C: "crop", D: "disease", P: "pest" };

/**
 * @param {HTMLElement} root
 * @param {import("./grid_tiles.js").Tiles} tiles
 * @param {{ save(): void, undo(): void }} commands
 * @param {AbortSignal} signal
 */
export function listenToGrid(root, tiles, commands, signal) {
  let typedAt = Number.NEGATIVE_INFINITY;
  /** @type {{ at: number, key: string, takeBack(): void } | null} The last shortcut, which may yet start a word. */
  let doubtful = null;

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const isForGrid = root.offsetParent && !document.querySelector("dialog[open]") && !target.matches("select");
    if (!isForGrid || hasModifier(event) || /^(Shift|AltGraph|CapsLock)$/.test(event.key)) return;
    const [key, at] = [keyOf(event), event.timeStamp];
    // A browser may not say what a letter's key types, as with the ligature لا.
    const isCharacter = isComposing(event) || textOf(event) !== "" || event.code.startsWith("Key");
    if (event.repeat && (key === "Enter" || isCharacter)) return event.preventDefault();
    const follows = doubtful && at - doubtful.at < NEXT_LETTER_MS;
    // After U, Enter would save a sheet that is about to leave the screen.
    const startsWord = follows && (isCharacter || (key === "Enter" && doubtful?.key === "U"));
    if (startsWord) doubtful?.takeBack();
    doubtful = null;
    const inWord = startsWord || at - typedAt < PAUSE_MS;
    if (isCharacter && (inWord || !key || !SHORTCUTS.includes(key))) typedAt = at;
    if (inWord && !key.startsWith("Arrow") && key !== "Tab") return event.preventDefault();

    if (key.startsWith("Arrow")) tiles.move(key);
    else if (key === "Enter" && target.matches('.cr-tile, :not(button, a), [aria-selected="true"], [aria-current]'))
      commands.save();
    else if (key === "U") {
      const timer = window.setTimeout(commands.undo, NEXT_LETTER_MS);
      doubtful = { at, key, takeBack: () => clearTimeout(timer) };
    } else if (key === "1" || key === "2")
      doubtful = { at, key, takeBack: tiles.take(key === "1" ? "own" : "learned") };
    else if (key === "Z") tiles.enlarge();
    else if (Object.hasOwn(BOXES, key)) {
      if (!tiles.open(BOXES[key])) typedAt = at;
    } else return;
    event.preventDefault();
  };
  document.addEventListener("keydown", onKey, { signal });
}
