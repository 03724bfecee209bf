import { button, el, part } from "../dom.js";
import { keyOf } from "../input/keyboard.js";
import { NEXT_LETTER_MS, PAUSE_MS } from "../input/typing_guard.js";
import { t, wordSkeleton } from "../messages.js";
import { describeDiagnosis } from "../state/label.js";
import { newKey } from "../state/outbox.js";
import { loadPicture } from "../state/picture.js";
import { AWAY_MS } from "../state/presence.js";
import { enlarge } from "./dialogs.js";

const RETRY_MS = 2000;

/** @typedef {{ photo: number, element: HTMLButtonElement, odd: boolean, loaded: boolean }} Tile */

/** The Grid page: photos that share a label, of which the expert picks out the odd ones and accepts the rest. */
export class Grid {
  /** @type {Api.Sheet} */
  #sheet = { labels: [], shown: null, photos: [] };
  /** @type {Tile[]} */
  #tiles = [];
  /** @type {Api.Picks[]} The grids that this tab accepted, which Undo names by their keys. */
  #undoStack = [];
  /** The tiles could not be loaded, or were given back, and are to be asked for again. */
  #needsTiles = false;
  /** @type {Api.Picks | null} The grid whose undo is on its way. */
  #undoing = null;
  /** When a letter that is no shortcut was last typed, and the timer of an Undo that waits for another letter. */
  #typing = { at: Number.NEGATIVE_INFINITY, undo: 0 };
  #hiddenSince = 0;
  #busy = false;
  #shownAt = 0;
  #root;
  #session;

  /**
   * @param {HTMLElement} root
   * @param {ReviewSession} session
   * @param {AbortSignal} signal
   */
  constructor(root, session, signal) {
    this.#root = root;
    this.#session = session;
    wordSkeleton(root);
    root.dataset.state = "reviewing";
    const select = /** @type {HTMLSelectElement} */ (part(root, "grid-label"));
    select.onchange = () => this.#run(() => this.#load(JSON.parse(select.value)));
    part(root, "grid-accept").onclick = (event) => event.detail < 2 && this.#run(() => this.#accept());
    part(root, "grid-undo").onclick = (event) => event.detail < 2 && this.#run(() => this.#undo());
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
    window.addEventListener("pagehide", () => session.queue.release(this.#sheet.photos), { signal });
    session.onGridAnswer = (action) => this.#onServerAnswer(action);
    const timer = setInterval(() => this.#checkPresence(), RETRY_MS);
    const watcher = new IntersectionObserver((changes) => {
      if (changes.at(-1)?.isIntersecting) this.#run(() => this.#load(this.#sheet.shown));
      else session.queue.release(this.#sheet.photos);
    });
    watcher.observe(root);
    signal.addEventListener("abort", () => {
      watcher.disconnect();
      clearInterval(timer);
    });
  }

  /** Give back the photos of a tab that has been hidden for a while, and load tiles that are missing. */
  #checkPresence() {
    if (!this.#root.offsetParent) return;
    this.#hiddenSince = document.hidden ? this.#hiddenSince || Date.now() : 0;
    if (!document.hidden && this.#needsTiles) this.#run(() => this.#load(this.#sheet.shown));
    if (!document.hidden || this.#needsTiles || Date.now() - this.#hiddenSince < AWAY_MS) return;
    this.#needsTiles = true;
    this.#clear("");
    this.#session.queue.release(this.#sheet.photos);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const isForGrid = this.#root.offsetParent && !document.querySelector("dialog[open]") && !target.matches("select");
    if (!isForGrid || event.ctrlKey || event.metaKey || event.altKey) return;
    const [key, at] = [keyOf(event), this.#tiles.findIndex((tile) => tile.element === target)];
    // A word that is typed here must not undo a grid by its U, pick a tile by its space, or accept by its Enter.
    const inWord = event.timeStamp - this.#typing.at < PAUSE_MS;
    if (event.key.length === 1) clearTimeout(this.#typing.undo);
    if (event.key.length === 1 && (inWord || !"UZ ".includes(key))) this.#typing.at = event.timeStamp;
    if (inWord && !key.startsWith("Arrow") && key !== "Tab") return event.preventDefault();
    const across = getComputedStyle(part(this.#root, "tiles")).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[key];
    if (step) this.#tiles[at < 0 ? 0 : at + step]?.element.focus();
    else if (key === "Enter" && (at >= 0 || !target.matches('button:not([aria-selected="true"])'))) {
      if (!event.repeat) this.#run(() => this.#accept());
    } else if (key === "U" && !event.repeat) {
      this.#typing.undo = window.setTimeout(() => this.#run(() => this.#undo()), NEXT_LETTER_MS);
    } else if (key === "Z") {
      const tile = this.#tiles[at] ?? this.#tiles.find(({ element }) => element.matches(":hover"));
      if (tile) enlarge(this.#session.backend, tile.photo, describeDiagnosis(this.#sheet.shown));
    } else return;
    event.preventDefault();
  }

  /**
   * Run one step at a time, so that no key lands on photos that are not on screen yet.
   * @param {() => Promise<void>} step
   */
  async #run(step) {
    if (this.#busy) return;
    this.#busy = true;
    this.#drawButton();
    await step().catch((error) => {
      this.#session.onError(error);
      if (this.#tiles.every((tile) => tile.loaded) && this.#tiles.length)
        return this.#showLast(t("status.warning", { cause: error.message }));
      this.#needsTiles = true;
      this.#clear(t("grid.retrying", { cause: error.message }));
    });
    this.#busy = false;
    this.#drawButton();
  }

  /**
   * The old tiles go first, so that they never stand under another label, nor are picked from once they are sent.
   * @param {Api.Diagnosis | null} wanted
   */
  async #load(wanted) {
    const { outbox, backend } = this.#session;
    this.#sheet = { ...this.#sheet, shown: wanted };
    this.#clear("");
    await this.#sendOutbox();
    const sheet = await backend.nextGrid(wanted, this.#sheet.photos);
    for (const action of outbox.refused.filter((refused) => refused.photos)) this.#onServerAnswer(action);
    outbox.forgetRefused(0);
    await this.#show(sheet, this.#session.store.get("odd") ?? []);
    this.#session.poll();
  }

  async #accept() {
    const { shown } = this.#sheet;
    const [accepted, odd] = [false, true].map((picked) =>
      this.#tiles.flatMap((tile) => (tile.loaded && tile.odd === picked ? [tile.photo] : [])),
    );
    if (!shown || (!accepted.length && !odd.length)) return;
    const picks = {
      key: newKey(),
      diagnosis: shown,
      accepted,
      odd,
      seconds: (performance.now() - this.#shownAt) / 1000,
    };
    const values = { accepted: accepted.length, odd: odd.length, diagnosis: describeDiagnosis(shown) };
    const words = t(odd.length ? "grid.accepted_with_odd" : "grid.accepted", values);
    this.#undoStack.push(picks);
    this.#send("grid/accept", { ...picks }, picks, words);
    await this.#load(shown);
  }

  async #undo() {
    const { queue, outbox, backend } = this.#session;
    const picks = this.#undoStack.pop() ?? (await this.#sendOutbox().then(() => backend.lastGrid()));
    if (!picks) return this.#showLast(t("last.nothing_to_undo"));
    const words = t("grid.undone", { accepted: picks.accepted.length, odd: picks.odd.length });
    this.#undoing = picks;
    this.#send("grid/undo", { key: newKey(), undone: picks.key }, picks, words);
    this.#session.store.put("odd", picks.odd);
    await outbox.flush();
    if (this.#undoStack.includes(picks)) return;
    if (outbox.waiting.length || !picks.accepted.length)
      return this.#load(picks.diagnosis.problem ? picks.diagnosis : null);
    const photos = [...picks.accepted, ...picks.odd];
    queue.release(this.#sheet.photos.filter((photo) => !photos.includes(photo)));
    await this.#show({ ...this.#sheet, shown: picks.diagnosis, photos }, picks.odd);
  }

  async #sendOutbox() {
    await this.#session.outbox.flush();
    if (this.#session.outbox.waiting.length) throw this.#session.serverError ?? new Error(t("status.saving"));
  }

  /**
   * @param {Action["route"]} route
   * @param {ActionBody} body
   * @param {Api.Picks} picks
   * @param {string} words what to show once it is saved
   */
  #send(route, body, { accepted, odd }, words) {
    const done = route === "grid/accept" ? accepted.length : -accepted.length;
    this.#showLast(t("grid.not_saved_yet", { action: words[0].toLowerCase() + words.slice(1) }));
    this.#session.outbox.add({ route, body, photo: 0, photos: [...accepted, ...odd], role: "answer", done, words });
  }

  /** @param {Action} action one that the server has saved or refused */
  #onServerAnswer({ body, words, refused }) {
    if (refused) this.#undoStack = this.#undoStack.filter((picks) => picks.key !== body.key);
    if (refused && this.#undoing && body.undone === this.#undoing.key) this.#undoStack.push(this.#undoing);
    this.#showLast(refused ? t("grid.not_saved", { cause: refused }) : (words ?? ""));
  }

  /** @param {string} words in the tiles' place */
  #clear(words) {
    this.#tiles = [];
    part(this.#root, "tiles").replaceChildren(el("p", {}, words));
    this.#root.focus({ preventScroll: true });
  }

  /**
   * @param {Api.Sheet} sheet
   * @param {number[]} odd
   */
  async #show(sheet, odd) {
    this.#sheet = sheet;
    this.#needsTiles = false;
    const shown = JSON.stringify(sheet.shown);
    const labels = sheet.labels.map(([diagnosis, count]) => [
      JSON.stringify(diagnosis),
      t("grid.label", { diagnosis: describeDiagnosis(diagnosis), count }),
    ]);
    if (sheet.shown && !labels.some(([value]) => value === shown)) labels.push([shown, describeDiagnosis(sheet.shown)]);
    const options = labels.map(([value, words]) => el("option", { value, selected: value === shown }, words));
    part(this.#root, "grid-label").replaceChildren(...options);
    this.#tiles = sheet.photos.map((photo) => {
      const toggle = () => {
        tile.odd = !tile.odd;
        const picked = this.#tiles.flatMap((other) => (other.odd ? [other.photo] : []));
        this.#session.store.put("odd", picked);
        this.#drawButton();
      };
      const element = button(toggle, { className: "cr-tile", ariaLabel: t("grid.tile", { id: String(photo) }) });
      Object.assign(element.dataset, { photo, mark: t("grid.odd") });
      const tile = { photo, element, odd: odd.includes(photo), loaded: false };
      return tile;
    });
    const none = t(sheet.shown ? "grid.none_of_label" : "grid.none");
    const tiles = this.#tiles.map((tile) => tile.element);
    part(this.#root, "tiles").replaceChildren(...(tiles.length ? tiles : [el("p", {}, none)]));
    this.#root.focus({ preventScroll: true });
    await Promise.all(this.#tiles.map((tile) => this.#loadTile(tile)));
    this.#shownAt = performance.now();
  }

  /** @param {Tile} tile */
  async #loadTile(tile) {
    const picture = await loadPicture(this.#session.backend, tile.photo, "tile");
    tile.loaded = "image" in picture;
    tile.element.disabled = !tile.loaded;
    tile.element.append("image" in picture ? Object.assign(picture.image, { alt: "" }) : t("grid.not_shown"));
  }

  #drawButton() {
    for (const tile of this.#tiles) tile.element.ariaPressed = String(tile.odd);
    const loaded = this.#tiles.filter((tile) => tile.loaded);
    const rest = loaded.filter((tile) => !tile.odd).length;
    const key = rest === loaded.length ? "grid.accept_all" : rest ? "grid.accept_rest" : "grid.send_all";
    part(this.#root, "grid-accept-text").textContent = t(this.#busy || !loaded.length ? "save.accept" : key, {
      count: rest,
    });
    part(this.#root, "grid-accept").toggleAttribute("disabled", this.#busy || !loaded.length);
  }

  /** @param {string} words */
  #showLast(words) {
    Object.assign(part(this.#root, "grid-last"), { textContent: words, title: words });
  }
}
