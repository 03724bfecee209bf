import { NO_PHOTO, newKey } from "./outbox.js";

/** @typedef {Api.TextEdit & { refused: string }} RefusedEdit An edit that the server did not take, and why. */

const REFUSED = "refused caption:";

/** Edits of a caption for all its photos, through the outbox. One that is refused stays in the browser. No DOM. */
export class SharedEdits {
  /** @type {(action: Action) => void} Called when the server has saved or refused one. */
  onAnswer = () => {};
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

  /** @returns {RefusedEdit[]} */
  get refused() {
    return this.#store.names(REFUSED).flatMap((name) => this.#store.get(name) ?? []);
  }

  /**
   * Give `text` to the photos of a class that carry `old`, and return the key by which that can be undone.
   * @param {Api.Diagnosis} diagnosis
   * @param {string} old
   * @param {string} text
   * @param {number[]} misfits the photos that keep out of it
   */
  edit(diagnosis, old, text, misfits = []) {
    return this.#send("captions/edit", { diagnosis, old, new: text, misfits });
  }

  /**
   * Replace a phrase in all captions, which only a lead may.
   * @param {string} old
   * @param {string} replacement
   */
  replace(old, replacement) {
    return this.#send("captions/replace", { old, new: replacement });
  }

  /** @param {string} undone an edit's key */
  undo(undone) {
    this.discard(undone);
    return this.#send("captions/undo", { undone });
  }

  /** @param {string} key a refused edit's */
  discard(key) {
    this.#store.remove(REFUSED + key);
    this.#onChange();
  }

  /** @param {Action} action one that the server has saved or refused */
  onServerAnswer(action) {
    const { route, body, refused } = action;
    if (refused && route === "captions/edit") this.#store.put(REFUSED + body.key, { ...body, refused });
    this.#onChange();
    this.onAnswer(action);
  }

  /**
   * @param {Action["route"]} route
   * @param {Record<string, unknown>} fields
   */
  #send(route, fields) {
    const key = newKey();
    this.#outbox.add({ route, body: { key, ...fields }, photo: NO_PHOTO, role: "answer", done: 0 });
    this.#onChange();
    return key;
  }
}
