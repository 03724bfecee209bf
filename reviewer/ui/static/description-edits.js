import { newKey } from "./outbox.js";

/**
 * @typedef {{ name: string, diagnosis: Diagnosis }} DescribedClass
 * @typedef {object} Edit Text that the server does not have yet, for one part of one class's description.
 * @property {DescribedClass} of
 * @property {string} part
 * @property {string} text
 * @property {string} replaces the text that its author started from
 * @property {string} [key] of the act that last carried it
 * @property {string} [refused] why the server did not take it
 */

/** Not 0, because adding an act clears the refused ones with its number, and the grid's have that one. */
const NO_PHOTO = -1;
const PAUSE_MS = 2000;

/**
 * @param {Diagnosis} diagnosis
 * @param {string} part
 */
const nameOf = ({ crop, problem }, part) => `description:${JSON.stringify([crop, problem, part])}`;

/**
 * Edits of reference descriptions. Each is kept in the browser from its first letter until the server has it, and goes
 * through the outbox when its author pauses or leaves the box. No DOM.
 */
export class DescriptionEdits {
  /** @type {(saved?: DescribedClass) => void} Called when the server has answered about an edit. */
  onAnswer = () => {};
  #timer = 0;
  #shelf;
  #outbox;
  #changed;

  /**
   * @param {import("./shelf.js").Shelf} shelf
   * @param {import("./outbox.js").Outbox} outbox
   * @param {() => void} changed
   */
  constructor(shelf, outbox, changed) {
    this.#shelf = shelf;
    this.#outbox = outbox;
    this.#changed = changed;
  }

  /** @returns {Edit[]} */
  get all() {
    return this.#shelf.names("description:").flatMap((name) => this.#shelf.get(name) ?? []);
  }

  /** Those that are not in the outbox yet. */
  get waiting() {
    return this.all.filter((edit) => !edit.refused && !this.#outbox.waiting.some((act) => act.body.key === edit.key));
  }

  get refused() {
    return this.all.filter((edit) => edit.refused);
  }

  /**
   * @param {DescribedClass} of
   * @param {string} part
   * @returns {Edit | null}
   */
  find(of, part) {
    return this.#shelf.get(nameOf(of.diagnosis, part));
  }

  /**
   * @param {DescribedClass} of
   * @param {string} part
   * @param {string} before what the box held before this keystroke
   * @param {string} text
   */
  type(of, part, before, text) {
    this.#keep({ of, part, replaces: before, ...this.find(of, part), text });
    this.#sendAfterPause();
    this.#changed();
  }

  /** A part has one act on its way at a time, so that the next can name the text that it replaces. */
  send() {
    for (const edit of this.waiting) {
      const [{ of, part, text, replaces }, key] = [edit, newKey()];
      this.#keep({ ...edit, key });
      const body = { key, diagnosis: of.diagnosis, part, text, replaces };
      this.#outbox.add({ route: "describe", body, photo: NO_PHOTO, role: "answer", done: 0 });
    }
    this.#changed();
  }

  /**
   * Send a refused edit again, now that its author has seen the text that it will replace.
   * @param {Edit} edit
   * @param {string} replaces
   */
  insist(edit, replaces) {
    this.#keep({ ...edit, replaces, refused: undefined });
    this.send();
  }

  /** @param {Edit} edit */
  discard({ of, part }) {
    this.#shelf.remove(nameOf(of.diagnosis, part));
    this.#changed();
  }

  /** @param {Act} act one that the server has saved or refused */
  hear(act) {
    const edit = this.all.find((candidate) => candidate.key === act.body.key);
    if (!edit) return;
    const isSaved = !act.refused && edit.text === act.body.text;
    if (isSaved) {
      this.discard(edit);
    } else if (act.refused) {
      this.#keep({ ...edit, refused: act.refused });
    } else {
      this.#keep({ ...edit, replaces: String(act.body.text) });
      this.#sendAfterPause();
    }
    this.#changed();
    this.onAnswer(isSaved ? edit.of : undefined);
  }

  #sendAfterPause() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), PAUSE_MS);
  }

  /** @param {Edit} edit */
  #keep(edit) {
    this.#shelf.put(nameOf(edit.of.diagnosis, edit.part), edit);
  }
}
