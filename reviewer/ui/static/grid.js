import { get, picture, post } from "./api.js";
import { enlarge } from "./dialogs.js";
import { button, el, number, part } from "./dom.js";
import { keyOf } from "./input.js";
import { describe } from "./label.js";
import { newKey } from "./outbox.js";
import { AWAY_MS } from "./presence.js";
import { NEXT_LETTER_MS, PAUSE_MS } from "./typing.js";

const RETRY_MS = 2000;

/** @typedef {{ photo: number, element: HTMLButtonElement, odd: boolean, seen: boolean }} Tile */

/** The Grid page: photos that share a label, of which the expert picks out the odd ones and accepts the rest. */
export class Grid {
  /** @type {Sheet} */
  #sheet = { labels: [], shown: null, photos: [] };
  /** @type {Tile[]} */
  #tiles = [];
  /** @type {Picks[]} The grids that this tab accepted, which Undo names by their keys. */
  #done = [];
  /** The tiles could not be loaded, or were given back, and are to be asked for again. */
  #lacksTiles = false;
  /** @type {Picks | null} The grid whose undo is on its way. */
  #undoing = null;
  /** When a letter that is no shortcut was last typed, and the timer of an Undo that waits for another letter. */
  #typing = { at: Number.NEGATIVE_INFINITY, undo: 0 };
  #hiddenSince = 0;
  #busy = false;
  #shownAt = 0;
  #root;
  #work;

  /**
   * @param {HTMLElement} root
   * @param {import("./work.js").Work} work
   * @param {AbortSignal} signal
   */
  constructor(root, work, signal) {
    this.#root = root;
    this.#work = work;
    root.dataset.state = "reviewing";
    const select = /** @type {HTMLSelectElement} */ (part(root, "grid-label"));
    select.onchange = () => this.#run(() => this.#load(JSON.parse(select.value)));
    part(root, "grid-accept").onclick = (event) => event.detail < 2 && this.#run(() => this.#accept());
    part(root, "grid-undo").onclick = (event) => event.detail < 2 && this.#run(() => this.#undo());
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
    window.addEventListener("pagehide", () => work.deck.release(this.#sheet.photos), { signal });
    work.onGrid = (act) => this.#hear(act);
    const timer = setInterval(() => this.#attend(), RETRY_MS);
    const watcher = new IntersectionObserver((changes) => {
      if (changes.at(-1)?.isIntersecting) this.#run(() => this.#load(this.#sheet.shown));
      else work.deck.release(this.#sheet.photos);
    });
    watcher.observe(root);
    signal.addEventListener("abort", () => {
      watcher.disconnect();
      clearInterval(timer);
    });
  }

  /** Give back the photos of a tab that has been hidden for a while, and load tiles that are lacking. */
  #attend() {
    if (!this.#root.offsetParent) return;
    this.#hiddenSince = document.hidden ? this.#hiddenSince || Date.now() : 0;
    if (!document.hidden && this.#lacksTiles) this.#run(() => this.#load(this.#sheet.shown));
    if (!document.hidden || this.#lacksTiles || Date.now() - this.#hiddenSince < AWAY_MS) return;
    this.#lacksTiles = true;
    this.#clear("");
    this.#work.deck.release(this.#sheet.photos);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const isOurs = this.#root.offsetParent && !document.querySelector("dialog[open]") && !target.matches("select");
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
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
      if (tile) enlarge(this.#work.session.uid, tile.photo, describe(this.#sheet.shown));
    } else return;
    event.preventDefault();
  }

  /**
   * One step at a time, so that no key lands on photos that are not on screen yet.
   * @param {() => Promise<void>} step
   */
  async #run(step) {
    if (this.#busy) return;
    this.#busy = true;
    this.#drawButton();
    await step().catch((error) => {
      this.#work.failed(error);
      if (this.#tiles.every((tile) => tile.seen) && this.#tiles.length) return this.#say(`⚠ ${error.message}`);
      this.#lacksTiles = true;
      this.#clear(`${error.message} The next photos will come by themselves.`);
    });
    this.#busy = false;
    this.#drawButton();
  }

  /**
   * The old tiles go first, so that they never stand under another label, nor are picked from once they are sent.
   * @param {Diagnosis | null} wanted
   */
  async #load(wanted) {
    const { outbox, session } = this.#work;
    this.#sheet = { ...this.#sheet, shown: wanted };
    this.#clear("");
    await outbox.flush();
    if (outbox.waiting.length) throw new Error(this.#work.trouble);
    const sheet = await post(`${session.uid}/grid/next`, { wanted, released: this.#sheet.photos });
    for (const act of outbox.refused.filter((refused) => refused.photos)) this.#hear(act);
    outbox.forgetRefused(0);
    await this.#show(sheet, this.#work.shelf.get("odd") ?? []);
    this.#work.beat();
  }

  async #accept() {
    const { shown } = this.#sheet;
    const [accepted, odd] = [false, true].map((picked) =>
      this.#tiles.flatMap((tile) => (tile.seen && tile.odd === picked ? [tile.photo] : [])),
    );
    if (!shown || (!accepted.length && !odd.length)) return;
    const picks = { key: newKey(), diagnosis: shown, accepted, odd };
    const picked = odd.length ? `; ${odd.length} will come up on the Review page` : "";
    const words = `Accepted ${accepted.length} as ${describe(shown)}${picked}`;
    this.#done.push(picks);
    this.#send("grid/accept", { ...picks, seconds: (performance.now() - this.#shownAt) / 1000 }, picks, words);
    await this.#load(shown);
  }

  async #undo() {
    const { deck, outbox } = this.#work;
    const picks = this.#done.pop() ?? (await this.#lastSaved());
    if (!picks) return this.#say("There is nothing to undo");
    const words = `Undone: ${picks.accepted.length} accepted, ${picks.odd.length} odd`;
    this.#undoing = picks;
    this.#send("grid/undo", { key: newKey(), undone: picks.key }, picks, words);
    this.#work.shelf.put("odd", picks.odd);
    await outbox.flush();
    if (this.#done.includes(picks)) return;
    if (outbox.waiting.length || !picks.accepted.length)
      return this.#load(picks.diagnosis.problem ? picks.diagnosis : null);
    const photos = [...picks.accepted, ...picks.odd];
    deck.release(this.#sheet.photos.filter((photo) => !photos.includes(photo)));
    await this.#show({ ...this.#sheet, shown: picks.diagnosis, photos }, picks.odd);
  }

  /** @returns {Promise<Picks | null>} */
  async #lastSaved() {
    const { outbox, session } = this.#work;
    await outbox.flush();
    if (outbox.waiting.length) throw new Error(this.#work.trouble);
    return get(`${session.uid}/last`, { in_grid: true });
  }

  /**
   * @param {Act["route"]} route
   * @param {Act["body"]} body
   * @param {Picks} picks
   * @param {string} words what is said once it is saved
   */
  #send(route, body, { accepted, odd }, words) {
    const done = route === "grid/accept" ? accepted.length : -accepted.length;
    this.#say(`Not saved yet: ${words[0].toLowerCase()}${words.slice(1)}`);
    this.#work.outbox.add({ route, body, photo: 0, photos: [...accepted, ...odd], role: "answer", done, words });
  }

  /** @param {Act} act one that the server has saved or refused */
  #hear({ body, words, refused }) {
    if (refused) this.#done = this.#done.filter((picks) => picks.key !== body.key);
    if (refused && this.#undoing && body.undone === this.#undoing.key) this.#done.push(this.#undoing);
    this.#say(refused ? `⚠ Not saved. ${refused}` : (words ?? ""));
  }

  /** @param {string} words in the tiles' place */
  #clear(words) {
    this.#tiles = [];
    part(this.#root, "tiles").replaceChildren(el("p", {}, words));
    this.#root.focus({ preventScroll: true });
  }

  /**
   * @param {Sheet} sheet
   * @param {number[]} odd
   */
  async #show(sheet, odd) {
    this.#sheet = sheet;
    this.#lacksTiles = false;
    const shown = JSON.stringify(sheet.shown);
    const labels = sheet.labels.map(([said, left]) => [
      JSON.stringify(said),
      `${describe(said)} (${number(left)} left)`,
    ]);
    if (sheet.shown && !labels.some(([value]) => value === shown)) labels.push([shown, describe(sheet.shown)]);
    const options = labels.map(([value, words]) => el("option", { value, selected: value === shown }, words));
    part(this.#root, "grid-label").replaceChildren(...options);
    part(this.#root, "grid-about").textContent = "The surest come first. Captions are not confirmed here.";
    this.#tiles = sheet.photos.map((photo) => {
      const toggle = () => {
        tile.odd = !tile.odd;
        this.#work.shelf.put(
          "odd",
          this.#tiles.flatMap((other) => (other.odd ? [other.photo] : [])),
        );
        this.#drawButton();
      };
      const element = button(toggle, { className: "cr-tile", ariaLabel: `Photo ${photo} is odd` });
      element.dataset.photo = String(photo);
      const tile = { photo, element, odd: odd.includes(photo), seen: false };
      return tile;
    });
    const none = sheet.shown
      ? "No more photos of this label are free for the grid. Choose another label."
      : "No labelled photos are free for the grid. Any that are left are on the Review page.";
    const tiles = this.#tiles.map((tile) => tile.element);
    part(this.#root, "tiles").replaceChildren(...(tiles.length ? tiles : [el("p", {}, none)]));
    this.#root.focus({ preventScroll: true });
    await Promise.all(this.#tiles.map((tile) => this.#fill(tile)));
    this.#shownAt = performance.now();
  }

  /** @param {Tile} tile */
  async #fill(tile) {
    const loaded = await picture(`${this.#work.session.uid}/photos/${tile.photo}/tile`);
    tile.seen = "image" in loaded;
    tile.element.disabled = !tile.seen;
    tile.element.append(
      "image" in loaded ? Object.assign(loaded.image, { alt: "" }) : "Cannot be shown, so it is left out",
    );
  }

  #drawButton() {
    for (const tile of this.#tiles) tile.element.ariaPressed = String(tile.odd);
    const seen = this.#tiles.filter((tile) => tile.seen);
    const rest = seen.filter((tile) => !tile.odd).length;
    const words =
      rest === seen.length ? `Accept all ${rest}` : rest ? `Accept the other ${rest}` : "Send all to Review";
    part(this.#root, "grid-accept-text").textContent = this.#busy || !seen.length ? "Accept" : words;
    part(this.#root, "grid-accept").toggleAttribute("disabled", this.#busy || !seen.length);
  }

  /** @param {string} words */
  #say(words) {
    Object.assign(part(this.#root, "grid-last"), { textContent: words, title: words });
  }
}
