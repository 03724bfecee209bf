import { post, Refusal } from "./api.js";

export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Acts on their way to the server, in order. One leaves only when the server has committed it. One that the server
 * refuses stays, marked, until the expert has dealt with its photo again.
 */
export class Outbox {
  /** @type {Promise<void> | null} */
  #sending = null;
  #shelf;
  #uid;
  #listener;

  /**
   * @param {import("./shelf.js").Shelf} shelf
   * @param {string} uid
   * @param {{ sent(act: Act, pulse: Pulse): void, refused(act: Act): void, failed(error: Error): void }} listener
   */
  constructor(shelf, uid, listener) {
    this.#shelf = shelf;
    this.#uid = uid;
    this.#listener = listener;
  }

  get waiting() {
    return this.#all().flatMap(([, act]) => (act.refused ? [] : [act]));
  }

  get refused() {
    return this.#all().flatMap(([, act]) => (act.refused ? [act] : []));
  }

  /** @param {Act} act */
  add(act) {
    this.forgetRefused(act.photo);
    const last = Number(this.#shelf.names("act:").at(-1)?.split(":")[1] ?? 0);
    this.#shelf.put(`act:${String(last + 1).padStart(9, "0")}:${act.body.key}`, act);
    this.flush();
  }

  /** @param {number} photo */
  forgetRefused(photo) {
    for (const [name, act] of this.#all()) {
      if (act.refused && act.photo === photo) this.#shelf.remove(name);
    }
  }

  /** Resolves when all is sent, or sending has failed for now. */
  flush() {
    this.#sending ??= this.#send().finally(() => {
      this.#sending = null;
    });
    return this.#sending;
  }

  async #send() {
    for (;;) {
      const [name, act] = this.#all().find(([, candidate]) => !candidate.refused) ?? [];
      if (!name || !act) return;
      try {
        const pulse = await post(`${this.#uid}/${act.route}`, act.body);
        this.#shelf.remove(name);
        this.#listener.sent(act, pulse);
      } catch (error) {
        if (!(error instanceof Refusal)) return this.#listener.failed(/** @type {Error} */ (error));
        act.refused = error.message;
        if (act.route === "decide") this.#shelf.put(name, act);
        else this.#shelf.remove(name);
        this.#listener.refused(act);
      }
    }
  }

  /** @returns {[string, Act][]} */
  #all() {
    return this.#shelf.names("act:").flatMap((name) => {
      const act = this.#shelf.get(name);
      return act ? [[name, act]] : [];
    });
  }
}
