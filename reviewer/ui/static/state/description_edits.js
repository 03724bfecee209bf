import { NO_PHOTO, newKey } from "./outbox.js";

/**
 * @typedef {object} Edit Text that the server does not have yet, for one part of one class's description.
 * @property {Api.NamedClass} of
 * @property {string} part
 * @property {string} text
 * @property {string} replaces the text that its author started from
 * @property {string} [key] of the action that last carried it
 * @property {string} [refused] why the server did not take it
 */

const PAUSE_MS = 2000;

/**
 * @param {Api.Diagnosis} diagnosis
 * @param {string} part
 */
const storageName = ({ crop, problem }, part) => `description:${JSON.stringify([crop, problem, part])}`;

/**
 * Edits of reference descriptions. Each is kept in the browser from its first letter until the server has it, and goes
 * through the outbox when its author pauses or leaves the box. No DOM.
 */
export class DescriptionEdits {
  /** @type {(saved?: Api.NamedClass) => void} Called when the server has answered about an edit. */
  onAnswer = () => {};
  #timer = 0;
  #store;
  #outbox;
  #onChange;

  /**
   * @param {LocalStore} store
   * @param {import("./outbox.js").Outbox} outbox
   * @param {() => void} onChange
   */
  constructor(store, outbox, onChange) {
    this.#store = store;
    this.#outbox = outbox;
    this.#onChange = onChange;
  }

  /** @returns {Edit[]} */
  get all() {
    return this.#store.names("description:").flatMap((name) => this.#store.get(name) ?? []);
  }

  /** The edits that are not in the outbox yet. */
  get waiting() {
    return this.all.filter(
      (edit) => !edit.refused && !this.#outbox.waiting.some((action) => action.body.key === edit.key),
    );
  }

  get refused() {
    return this.all.filter((edit) => edit.refused);
  }

  /**
   * @param {Api.NamedClass} of
   * @param {string} part
   * @returns {Edit | null}
   */
  find(of, part) {
    return this.#store.get(storageName(of.diagnosis, part));
  }

  /**
   * @param {Api.NamedClass} of
   * @param {string} part
   * @param {string} before what the box held before this keystroke
   * @param {string} text
   */
  type(of, part, before, text) {
    this.#keep({ of, part, replaces: before, ...this.find(of, part), text });
    this.#sendAfterPause();
    this.#onChange();
  }

  /** A part has one action on its way at a time, so that the next can name the text that it replaces. */
  send() {
    for (const edit of this.waiting) {
      const [{ of, part, text, replaces }, key] = [edit, newKey()];
      this.#keep({ ...edit, key });
      const body = { key, diagnosis: of.diagnosis, part, text, replaces };
      this.#outbox.add({ route: "describe", body, photo: NO_PHOTO, role: "answer", done: 0 });
    }
    this.#onChange();
  }

  /**
   * Send a refused edit again, now that its author has seen the text that it will replace.
   * @param {Edit} edit
   * @param {string} replaces
   */
  overwrite(edit, replaces) {
    this.#keep({ ...edit, replaces, refused: undefined });
    this.send();
  }

  /** @param {Edit} edit */
  discard({ of, part }) {
    this.#store.remove(storageName(of.diagnosis, part));
    this.#onChange();
  }

  /** @param {Action} action one that the server has saved or refused */
  onServerAnswer(action) {
    const edit = this.all.find((candidate) => candidate.key === action.body.key);
    if (!edit) return;
    const isSaved = !action.refused && edit.text === action.body.text;
    if (isSaved) {
      this.discard(edit);
    } else if (action.refused) {
      this.#keep({ ...edit, refused: action.refused });
    } else {
      this.#keep({ ...edit, replaces: String(action.body.text) });
      this.#sendAfterPause();
    }
    this.#onChange();
    this.onAnswer(isSaved ? edit.of : undefined);
  }

  #sendAfterPause() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), PAUSE_MS);
  }

  /** @param {Edit} edit */
  #keep(edit) {
    this.#store.put(storageName(edit.of.diagnosis, edit.part), edit);
  }
}
