import { get, post, Refusal, ServerFault } from "./api.js";

export const FAILED = "The server failed on this one, and its log says why. Try again, or go on and tell your lead.";

export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Acts on their way to the server, in order. One leaves only when the server has committed it. One that the server
 * refuses, or keeps failing on, is set aside so that the others go on. It stays until the expert has dealt with it.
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
        const pulse = await this.#post(act);
        this.#shelf.remove(name);
        this.#listener.sent(act, pulse);
      } catch (error) {
        if (!(error instanceof Refusal)) return this.#listener.failed(/** @type {Error} */ (error));
        act.refused = error.message;
        if (act.route === "decide" || act.route === "grid/accept") this.#shelf.put(name, act);
        else this.#shelf.remove(name);
        this.#listener.refused(act);
      }
    }
  }

  /**
   * A fault is this act's own if the server answers other requests, and then fails on this one again.
   * @param {Act} act
   */
  async #post({ route, body }) {
    const send = () => post(`${this.#uid}/${route}`, body);
    return send().catch(async (error) => {
      if (!(error instanceof ServerFault)) throw error;
      await get(`${this.#uid}/pulse`);
      return send().catch((again) => {
        throw again instanceof ServerFault ? new Refusal(FAILED) : again;
      });
    });
  }

  /** @returns {[string, Act][]} */
  #all() {
    return this.#shelf.names("act:").flatMap((name) => {
      const act = this.#shelf.get(name);
      return act ? [[name, act]] : [];
    });
  }
}
