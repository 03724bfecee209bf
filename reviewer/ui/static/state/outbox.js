import { Refusal, ServerFault } from "../errors.js";
import { t } from "../messages.js";

/** The backend's method for each route that an action is stored under. */
const METHODS = /** @type {const} */ ({
  decide: "decide",
  skip: "skip",
  undo: "undo",
  tag: "tag",
  "grid/accept": "acceptGrid",
  "grid/undo": "undoGrid",
  describe: "describe",
  "captions/edit": "editCaption",
  "captions/replace": "replaceInCaptions",
  "captions/undo": "undoCaptionEdit",
});

/** The `photo` of an action that is about none. The grid's have 0, since adding one clears the refused of its number. */
export const NO_PHOTO = -1;

/** The server answers other requests, and has failed twice on this one. */
class RepeatedFault extends Refusal {}

export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Actions on their way to the server, in order. One leaves only when the server has committed it. One that the server
 * refuses, or keeps failing on, is set aside so that the others go on. It stays until the expert has dealt with it.
 */
export class Outbox {
  /** @type {Promise<void> | null} */
  #sending = null;
  #store;
  #backend;
  #listener;

  /**
   * @param {LocalStore} store
   * @param {ProjectBackend} backend
   * @param {{ onSaved(action: Action, pulse: Api.Pulse): void, onRefused(action: Action): void, onError(error: Error): void }} listener
   */
  constructor(store, backend, listener) {
    this.#store = store;
    this.#backend = backend;
    this.#listener = listener;
  }

  get waiting() {
    return this.#stored().flatMap(([, action]) => (action.refused ? [] : [action]));
  }

  get refused() {
    return this.#stored().flatMap(([, action]) => (action.refused ? [action] : []));
  }

  /** @param {Action} action */
  add(action) {
    this.forgetRefused(action.photo);
    const last = Number(this.#store.names("act:").at(-1)?.split(":")[1] ?? 0);
    this.#store.put(`act:${String(last + 1).padStart(9, "0")}:${action.body.key}`, action);
    this.flush();
  }

  /** @param {number} photo */
  forgetRefused(photo) {
    for (const [name, action] of this.#stored()) {
      if (action.refused && action.photo === photo) this.#store.remove(name);
    }
  }

  /** Resolve when all is sent, or sending has failed for now. */
  flush() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
    });
    return this.#sending;
  }

  async #sendAll() {
    for (;;) {
      const [name, action] = this.#stored().find(([, candidate]) => !candidate.refused) ?? [];
      if (!name || !action) return;
      try {
        const pulse = await this.#send(action);
        this.#store.remove(name);
        this.#listener.onSaved("counts" in pulse ? { ...action, counts: pulse.counts } : action, pulse);
      } catch (error) {
        if (!(error instanceof Refusal)) return this.#listener.onError(/** @type {Error} */ (error));
        Object.assign(action, { refused: error.message, serverFailed: error instanceof RepeatedFault });
        if (action.route === "decide" || action.route === "grid/accept") this.#store.put(name, action);
        else this.#store.remove(name);
        this.#listener.onRefused(action);
      }
    }
  }

  /**
   * @param {Action} action
   * @returns {Promise<Api.Pulse | Api.GridPulse>}
   */
  async #send({ route, body }) {
    const send = () => this.#backend[METHODS[route]](body);
    return send().catch(async (error) => {
      if (!(error instanceof ServerFault)) throw error;
      await this.#backend.pulse();
      return send().catch((again) => {
        throw again instanceof ServerFault ? new RepeatedFault(t("error.server_failed")) : again;
      });
    });
  }

  /** @returns {[string, Action][]} */
  #stored() {
    return this.#store.names("act:").flatMap((name) => {
      const action = this.#store.get(name);
      return action ? [[name, action]] : [];
    });
  }
}
