/**
 * Tells a word that is typed outside any box from shortcuts, whose keys are letters too. What the word's first letters
 * did to the form is taken back. The word then goes into the box that waits for a name or, if none does, nowhere.
 */

import { part } from "./dom.js";
import { plainName } from "./label.js";

/** A slow typist's next letter comes within this time. Skip and Undo wait for it, since they leave the photo. */
const NEXT_LETTER_MS = 600;
/** Letters that could start a word are one when they come as fast as this. */
const SAME_BREATH_MS = 250;
/** After this long without a key, the word is over. */
const PAUSE_MS = 1200;
const SHORTEST_NAME = 4;
const LEAVES_THE_PHOTO = /[SU]/;
const OPENS_A_WINDOW = /[RHI]/;
const OPENS_A_BOX = /[CDPFTVENG]/;
const VOWEL = /[AEO]/;

/** The letters that were typed in one go, starting outside a box. */
class Burst {
  text = "";
  /** The shortcut of each letter, which on a keyboard that is not Latin is another letter. */
  keys = "";
  at = 0;
  shifted = false;
  /** It has turned out to be a word. */
  isWord = false;

  /** @param {Entry | null} entry as it is before the first letter acts on it */
  constructor(entry) {
    this.before = entry && { entry, form: entry.form, rejecting: entry.rejecting };
  }
}

export class TypingGuard {
  /** @type {Burst | null} */
  #burst = null;
  /** @type {{ run(): void, timer: number } | null} */
  #held = null;
  #screen;
  #shortcutOf;
  #notice;

  /**
   * @param {import("./screen.js").Screen} screen
   * @param {(event: KeyboardEvent) => string | null} shortcutOf
   * @param {AbortSignal} signal
   */
  constructor(screen, shortcutOf, signal) {
    this.#screen = screen;
    this.#shortcutOf = shortcutOf;
    this.#notice = part(screen.root, "typing");
    // Before the boxes, the windows and the questions, which all handle keys of their own.
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal, capture: true });
    document.addEventListener("pointerdown", () => this.#onPointer(), { signal, capture: true });
    signal.addEventListener("abort", () => this.#drop());
  }

  /**
   * Run a shortcut, unless it leaves the photo and another letter follows.
   * @param {string} key
   * @param {() => void} run
   */
  run(key, run) {
    if (key.length > 1 || !LEAVES_THE_PHOTO.test(key)) return run();
    const { entry } = this.#screen.panel;
    const onSamePhoto = () => (key === "U" || entry === this.#screen.panel.entry) && run();
    this.#held = { run: onSamePhoto, timer: window.setTimeout(() => this.#release(), NEXT_LETTER_MS) };
    this.#screen.root.dataset.held = key;
  }

  #drop() {
    window.clearTimeout(this.#held?.timer);
    this.#held = null;
    delete this.#screen.root.dataset.held;
  }

  #release() {
    const held = this.#held;
    this.#drop();
    held?.run();
  }

  #onPointer() {
    this.#drop();
    this.#burst = null;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, timeStamp } = event;
    const isLetter = /^[\p{L}\p{M}]$/u.test(key);
    const isOurs = this.#screen.visible && !event.isComposing && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (!isOurs || key === "Shift" || document.querySelector(".cr-floating dialog")) return;
    const gap = timeStamp - (this.#burst?.at ?? 0);
    if (gap > PAUSE_MS || key === "Escape") this.#burst = null;
    if (key === "Escape") this.#drop();

    // The Enter that ends a stray word was meant for a box, and must not accept the label that it was to correct.
    if (this.#burst?.isWord || (key === "Enter" && !this.#notice.hidden)) {
      if (this.#burst) this.#burst.at = timeStamp;
      else this.#notice.hidden = true;
      return swallow(event);
    }
    this.#notice.hidden = true;

    const inBox = /** @type {HTMLElement} */ (event.target).matches("input, textarea, select");
    if (!this.#burst && isLetter && !inBox) {
      this.#burst = Object.assign(new Burst(this.#screen.panel.entry), { shifted: event.shiftKey });
    }
    const burst = this.#burst;
    if (burst && !event.repeat && (isLetter || (key === " " && !inBox))) {
      const inQuestions = /** @type {HTMLElement} */ (event.target).closest(".cr-questions li");
      const shortcut = inQuestions && event.code === "KeyY" ? "Y" : this.#shortcutOf(event);
      const isWord = inBox ? this.#spellsAName(burst, key, gap) : !shortcut || isNoShortcut(burst.keys, shortcut, gap);
      Object.assign(burst, { text: burst.text + key, keys: burst.keys + (shortcut ?? " "), at: timeStamp });
      if (isWord) return this.#takeAsWord(burst, event);
    } else if (!event.repeat) this.#burst = null;

    if (this.#held && !event.repeat) {
      this.#release();
      if (!isLetter) swallow(event); // it was pressed before the next photo could be seen
    }
  }

  /**
   * In a box that the burst opened: whether its key was only the first letter of a name, as T is of "tomato".
   * @param {Burst} burst
   * @param {string} key
   * @param {number} gap since the key before
   */
  #spellsAName({ text, keys, shifted }, key, gap) {
    if (shifted && text.length === 1 && gap < SAME_BREATH_MS && key !== key.toUpperCase()) return true;
    const { choices, typingIn } = this.#screen.panel;
    const word = text[0]?.toLowerCase() + text.slice(1) + key;
    if (word.length < SHORTEST_NAME || word.length > 30) return false;
    const wordsOf = (/** @type {string[]} */ names) => names.flatMap((name) => plainName(name).split(/[^\p{L}]+/u));
    const known = [...Object.values(choices.names), ...Object.values(choices.synonyms), choices.groups].flat();
    const offered = Object.entries(choices.names).find(([field]) => field === typingIn)?.[1] ?? [];
    const typed = word.slice(keys.search(OPENS_A_BOX) + 1);
    return wordsOf([...known, "cannot"]).includes(word) && !wordsOf(offered).some((other) => other.startsWith(typed));
  }

  /**
   * @param {Burst} burst
   * @param {KeyboardEvent} event
   */
  #takeAsWord(burst, event) {
    const { panel } = this.#screen;
    swallow(event);
    this.#drop();
    this.#screen.root.querySelector("dialog")?.close();
    panel.restore(burst.before?.entry === panel.entry ? burst.before : null);
    const waiting = panel.entry && !panel.entry.committed && !panel.entry.rejecting && panel.lacking;
    if (waiting) {
      this.#burst = null;
      panel.focus(waiting);
      panel.table.box(waiting).type(burst.text);
    } else {
      burst.isWord = true;
      this.#notice.hidden = false;
    }
  }
}

/**
 * Whether a shortcut makes no sense after those that were pressed just before it.
 * @param {string} earlier
 * @param {string} key
 * @param {number} gap since the last of them
 */
function isNoShortcut(earlier, key, gap) {
  const [keys, last] = [earlier.replace(/^Q/, ""), earlier.at(-1)]; // Q leads to the questions' own keys
  if (!last || key === last || /^(U[CDEF]|Q[YEX])$/.test(last + key)) return false;
  if (document.querySelector("dialog[open]")) return true;
  if (gap > NEXT_LETTER_MS) return false;
  if (LEAVES_THE_PHOTO.test(last + key) || OPENS_A_WINDOW.test(key) || new Set(keys + key).size > 2) return true;
  return OPENS_A_BOX.test(key) && VOWEL.test(last + key) && gap < SAME_BREATH_MS;
}

/** @param {KeyboardEvent} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
