import { picture, post, Refusal } from "./api.js";
import { enlarge } from "./dialogs.js";
import { button, el, number, part } from "./dom.js";
import { keyOf } from "./input.js";
import { describe } from "./label.js";
import { newKey } from "./outbox.js";

/** @typedef {{ photo: number, element: HTMLButtonElement, odd: boolean, seen: boolean }} Tile */

/** The Grid page: photos that share a label, of which the expert picks out the odd ones and accepts the rest. */
export class Grid {
  /** @type {Sheet} */
  #sheet = { labels: [], shown: null, photos: [] };
  /** @type {Tile[]} */
  #tiles = [];
  /** Kept until the server has the grid, so that sending it again is harmless. */
  #key = newKey();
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
    const watcher = new IntersectionObserver((changes) => {
      if (changes.at(-1)?.isIntersecting) this.#run(() => this.#load(this.#sheet.shown));
      else work.deck.release(this.#sheet.photos);
    });
    watcher.observe(root);
    signal.addEventListener("abort", () => watcher.disconnect());
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const isOurs = this.#root.offsetParent && !document.querySelector("dialog[open]") && !target.matches("select");
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    const [key, at] = [keyOf(event), this.#tiles.findIndex((tile) => tile.element === target)];
    const across = getComputedStyle(part(this.#root, "tiles")).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[key];
    if (step) this.#tiles[at < 0 ? 0 : at + step]?.element.focus();
    else if (key === "Enter" && (at >= 0 || !target.matches('button:not([aria-selected="true"])'))) {
      if (!event.repeat) this.#run(() => this.#accept());
    } else if (key === "U" && !event.repeat) this.#run(() => this.#undo());
    else if (key === "Z") {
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
    await step().catch((error) => this.#say(`⚠ ${error.message}`));
    this.#busy = false;
    this.#drawButton();
  }

  /** @param {Diagnosis | null} wanted */
  async #load(wanted) {
    await this.#work.outbox.flush();
    const odd = this.#tiles.flatMap((tile) => (tile.odd ? [tile.photo] : []));
    await this.#show(await post(`${this.#work.session.uid}/grid/next`, { wanted, released: this.#sheet.photos }), odd);
  }

  async #accept() {
    const { shown } = this.#sheet;
    const [accepted, odd] = [false, true].map((picked) =>
      this.#tiles.flatMap((tile) => (tile.seen && tile.odd === picked ? [tile.photo] : [])),
    );
    if (!accepted.length && !odd.length) return;
    const picks = {
      key: this.#key,
      diagnosis: shown,
      accepted,
      odd,
      seconds: (performance.now() - this.#shownAt) / 1000,
    };
    try {
      this.#work.hear(await post(`${this.#work.session.uid}/grid/accept`, picks));
      const picked = odd.length ? `; ${odd.length} will come up on the Review page` : "";
      this.#say(`Accepted ${accepted.length} as ${describe(shown)}${picked}`);
    } catch (error) {
      if (!(error instanceof Refusal)) return this.#say("⚠ Not saved: the server is away. Press Enter to try again.");
      this.#say(`⚠ ${error.message}`);
    }
    this.#tiles = [];
    await this.#load(shown);
  }

  async #undo() {
    /** @type {{ diagnosis: Diagnosis, accepted: number[], odd: number[] } | null} */
    const undone = await post(`${this.#work.session.uid}/grid/undo`, { key: newKey() });
    this.#say(
      undone ? `Undone: ${undone.accepted.length} accepted, ${undone.odd.length} odd` : "There is nothing to undo",
    );
    if (!undone) return;
    this.#work.beat();
    if (!undone.accepted.length) return this.#load(this.#sheet.shown);
    this.#work.deck.release(this.#sheet.photos);
    const photos = [...undone.accepted, ...undone.odd];
    await this.#show({ ...this.#sheet, shown: undone.diagnosis, photos }, undone.odd);
  }

  /**
   * @param {Sheet} sheet
   * @param {number[]} odd
   */
  async #show(sheet, odd) {
    this.#sheet = sheet;
    this.#key = newKey();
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
    part(this.#root, "grid-last").textContent = words;
  }
}
