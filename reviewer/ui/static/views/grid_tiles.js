import { button, el, setText } from "../dom.js";
import { t } from "../messages.js";
import { isSame } from "../state/label.js";
import { decode, fetchPhoto, paint } from "../state/picture.js";
import { enlarge } from "./dialogs.js";
import { nameOf } from "./grid_sheet.js";
import { openTileWindow } from "./grid_window.js";

/** @typedef {import("./grid_sheet.js").MarkedSheet} MarkedSheet */

/** The tiles of the sheet on screen, and the ways to mark one. A key acts on the one with the focus, or the pointer. */
export class Tiles {
  /** @type {MarkedSheet | null} */
  sheet = null;
  /** @type {TileView[]} */
  #views = [];
  /** @type {HTMLDialogElement | null} */
  #window = null;
  #loading = new AbortController();
  #element;
  #session;
  #onMark;

  /**
   * @param {HTMLElement} element
   * @param {ReviewSession} session
   * @param {() => void} onMark
   */
  constructor(element, session, onMark) {
    this.#element = element;
    this.#session = session;
    this.#onMark = onMark;
  }

  /** @param {string} words in the tiles' place */
  clear(words) {
    this.#loading.abort();
    this.sheet = null;
    this.#views = [];
    this.#window?.close();
    this.#element.replaceChildren(el("p", {}, words));
  }

  /** @param {MarkedSheet} sheet */
  async show(sheet) {
    this.sheet = sheet;
    this.#views = sheet.tiles.map((tile) => {
      const toggle = () => {
        sheet.toggleOdd(tile);
        this.#changed();
      };
      const view = new TileView(sheet, tile, toggle, () => this.open(null, view));
      return view;
    });
    this.#element.replaceChildren(...this.#views.map((view) => view.element));
    this.#loading = new AbortController();
    await Promise.all(this.#views.map((view) => view.load(this.#session.backend, this.#loading.signal)));
  }

  /** @param {string} arrow */
  move(arrow) {
    const across = getComputedStyle(this.#element).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[arrow] ?? 0;
    const at = this.#views.findIndex((view) => view.element.contains(document.activeElement));
    this.#views[at < 0 ? 0 : at + step]?.picture.focus();
  }

  /**
   * Give the tile its own label or the learned one, and return the way to take that back.
   * @param {"own" | "learned"} which
   */
  take(which) {
    const [{ sheet }, tile] = [this, this.#current?.tile];
    const diagnosis = tile && sheet?.keyed(tile)[which];
    if (!sheet || !tile || !diagnosis) return () => {};
    const before = sheet.markOf(tile);
    const mark = (/** @type {import("./grid_sheet.js").Mark} */ given) => {
      sheet.mark(tile, given);
      this.#changed();
    };
    mark({ diagnosis });
    return () => mark(before);
  }

  enlarge() {
    const [first] = this.#current?.tile.photos ?? [];
    if (first) enlarge(this.#session.backend, first.photo, nameOf(first.called));
  }

  /**
   * Open a tile's window, and return whether there was a tile to open it for.
   * @param {NameField | null} field the box to start in
   */
  open(field, view = this.#current) {
    if (!this.sheet || !view) return false;
    view.picture.focus(); // the window gives the focus back, and Enter must then save the sheet
    this.#window = openTileWindow(this.#session, this.sheet, view.tile, field, () => this.#changed());
    return true;
  }

  get #current() {
    const shown = this.#views.filter((view) => this.sheet?.shown.has(view.tile));
    const focused = shown.find((view) => view.element.contains(document.activeElement));
    const hovered = shown.find((view) => view.element.matches(":hover"));
    // A tile that was only clicked has the focus and no ring, so the expert means the one under the pointer.
    return focused?.picture.matches(":focus-visible") ? focused : (hovered ?? focused);
  }

  #changed() {
    for (const view of this.#views) view.draw();
    this.#onMark();
  }
}

/** One photo, with its mark above it, and below it a note and the button of its window. */
class TileView {
  #mark = el("b", { className: "cr-tile-mark" });
  #note = el("span", { className: "cr-tile-note" });
  #sheet;
  #more;

  /**
   * @param {MarkedSheet} sheet
   * @param {Api.Tile} tile
   * @param {() => void} toggle
   * @param {() => void} open
   */
  constructor(sheet, tile, toggle, open) {
    this.#sheet = sheet;
    this.tile = tile;
    const id = String(tile.photos[0].photo);
    this.picture = button(toggle, { className: "cr-tile", ariaLabel: t("grid.tile", { id }) });
    this.picture.dataset.photo = id;
    this.#mark.id = `cr-tile-mark-${id}`;
    this.#note.id = `cr-tile-note-${id}`;
    this.picture.setAttribute("aria-describedby", `${this.#mark.id} ${this.#note.id}`);
    const title = t(tile.photos.length > 1 ? "grid.change_copies" : "grid.change", { id });
    this.#more = button(open, { className: "cr-tile-more", title, ariaLabel: title, tabIndex: -1, hidden: true });
    const foot = el("div", { className: "cr-tile-foot" }, this.#note, this.#more);
    this.element = el("div", { className: "cr-tile-frame" }, this.picture, this.#mark, foot);
    this.draw();
  }

  /**
   * @param {ProjectBackend} backend
   * @param {AbortSignal} signal
   */
  async load(backend, signal) {
    const picture = await decode(await fetchPhoto(backend, this.tile.photos[0].photo, "tile", false, { signal }));
    this.picture.disabled = this.#more.hidden = "fault" in picture;
    if ("fault" in picture) return this.picture.append(t("grid.not_shown"));
    const [{ bitmap }, { clientWidth, clientHeight }, canvas] = [picture, this.picture, el("canvas")];
    // The browser shrinks a canvas smoothly only down to half its size.
    const fitted = Math.min(clientWidth / bitmap.width, clientHeight / bitmap.height) * devicePixelRatio;
    const scale = Math.min(1, 2 * fitted || 1);
    paint(canvas, bitmap, bitmap.width * scale, bitmap.height * scale);
    bitmap.close();
    this.picture.append(canvas);
    this.#sheet.shown.add(this.tile);
  }

  draw() {
    const [sheet, { tile }] = [this.#sheet, this];
    const [mark, count, all] = [sheet.markOf(tile), sheet.covered(tile).length, tile.photos.length];
    const given = mark === "odd" || isSame(mark.diagnosis, sheet.target) ? null : mark.diagnosis;
    const key = isSame(given, tile.photos[0].called) ? "grid.keeps" : "grid.becomes";
    this.picture.ariaPressed = String(mark === "odd");
    this.element.dataset.mark = mark === "odd" ? "odd" : given ? "label" : "";
    setText(this.#mark, mark === "odd" ? t("grid.odd") : given && t(key, { diagnosis: sheet.brief(given) }));
    setText(this.#note, sheet.noteOn(tile));
    this.#more.textContent = all > 1 ? t(count < all ? "grid.some_copies" : "grid.copies", { count, all }) : "⋯";
  }
}
