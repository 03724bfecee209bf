/** The Browse page: a search, its thumbnails and one photo's history. All that it shows follows from the address. */

import { button, el, setText, whenPresent } from "../dom.js";
import { t, wordFor } from "../lead_messages.js";
import { browseLink, currentAddress, numberIn, searchOf } from "../state/browse_address.js";
import { describeDiagnosis } from "../state/label.js";
import { BrowseForm } from "./browse_form.js";
import { showPhoto } from "./browse_photo.js";
import { BrowseSelection } from "./browse_selection.js";

/**
 * @param {HTMLElement} pages
 * @param {() => void} showReview
 * @param {ReviewSession} session
 * @param {AbortSignal} signal
 */
export function mountBrowse(pages, showReview, session, signal) {
  if (session.info.role === "reviewer") return;
  whenPresent(pages, ".cr-browse", signal, (root) => new BrowsePage(root, showReview, session, signal));
}

class BrowsePage {
  #root;
  #showReview;
  #session;
  #backend;
  #form;
  #selection;
  #count = el("p", { className: "cr-browse-count", role: "status" });
  #error = el("p", { className: "cr-warning", role: "alert", hidden: true });
  #tiles = el("ul", { className: "cr-browse-tiles" });
  #pager = el("nav", { className: "cr-row", ariaLabel: t("browse.pages") });
  #address = new URLSearchParams();
  #isShown = false;
  /** The search and page whose thumbnails were last asked for. */
  #asked = "";
  #requests = 0;
  /** @type {{ photo: number, close(): void } | null} */
  #open = null;

  /**
   * @param {HTMLElement} root
   * @param {() => void} showReview
   * @param {ReviewSession} session
   * @param {AbortSignal} signal
   */
  constructor(root, showReview, session, signal) {
    this.#root = root;
    this.#showReview = showReview;
    this.#session = session;
    this.#backend = /** @type {BrowseBackend} */ (session.backend);
    this.#form = new BrowseForm((changes) => this.#go({ ...changes, page: null, photo: null }));
    this.#selection = new BrowseSelection(root, session, () => this.#refresh());
    const bar = el("div", { className: "cr-row cr-browse-bar" }, this.#count, ...this.#selection.controls);
    root.replaceChildren(this.#form.element, bar, this.#error, this.#selection.notice, this.#tiles, this.#pager);

    const observer = new ResizeObserver(() => this.#onVisibility(root.checkVisibility()));
    observer.observe(root);
    signal.addEventListener("abort", () => observer.disconnect());
    window.addEventListener("hashchange", () => this.#onAddress(), { signal });
  }

  /** Coming back by the bar of places returns to the last search. @param {boolean} isShown */
  #onVisibility(isShown) {
    if (isShown === this.#isShown) return;
    this.#isShown = isShown;
    if (!isShown) return;
    if (currentAddress()?.size === 0) history.replaceState(null, "", browseLink({ photo: null }, this.#address));
    this.#refresh().then(() => this.#backend.prepareBrowsing().catch(() => {})); // a search reports any fault
  }

  #onAddress() {
    if (!currentAddress()) this.#closePhoto();
    else if (this.#isShown) this.#follow();
  }

  /** @param {import("../state/browse_address.js").Changes} changes */
  #go(changes) {
    const before = location.hash;
    location.hash = browseLink(changes, this.#address);
    if (location.hash === before) this.#refresh();
  }

  async #refresh() {
    this.#asked = "";
    const options = this.#backend.browseOptions().then((given) => {
      this.#form.offer(given);
      this.#selection.options = given;
    });
    await Promise.all([this.#follow(), options.catch((error) => setText(this.#error, error.message))]);
  }

  async #follow() {
    this.#address = currentAddress() ?? this.#address;
    this.#followPhoto(numberIn(this.#address, "photo"));
    const [wanted, page] = [searchOf(this.#address), numberIn(this.#address, "page") ?? 1];
    if (this.#asked === JSON.stringify([wanted, page])) return;
    this.#asked = JSON.stringify([wanted, page]);
    const request = ++this.#requests;
    this.#form.show(this.#address);
    this.#selection.follow(wanted);
    this.#tiles.ariaBusy = "true";
    setText(this.#error, null);
    setText(this.#count, t("browse.searching"));
    const matches = await this.#backend.browse(wanted, page).catch((error) => {
      if (request === this.#requests) setText(this.#error, error.message);
      return null;
    });
    if (request === this.#requests) this.#draw(matches);
  }

  /** @param {Api.Matches | null} matches */
  #draw(matches) {
    const { count, page, pages, photos, compared_by: method } = matches ?? { count: 0, page: 1, pages: 1, photos: [] };
    setText(
      this.#count,
      matches && t(method ? `browse.like.${method}` : count ? "browse.count" : "browse.none", { count }),
    );
    this.#selection.show(count);
    this.#tiles.replaceChildren(...photos.map((photo) => this.#tile(photo)));
    this.#tiles.ariaBusy = "false";
    const wasPaging = this.#pager.contains(document.activeElement);
    const turn = (/** @type {number} */ to, /** @type {string} */ text) =>
      button(() => this.#go({ page: to > 1 ? to : null }), { disabled: to < 1 || to > pages }, text);
    const place = el("span", {}, t("browse.page", { page, pages }));
    const turns = [turn(page - 1, t("browse.previous")), place, turn(page + 1, t("browse.next"))];
    this.#pager.replaceChildren(...(pages > 1 ? turns : []));
    if (wasPaging) {
      this.#tiles.querySelector("a")?.focus({ preventScroll: true });
      window.scrollTo(0, 0);
    }
  }

  /** @param {Api.Thumbnail} thumbnail */
  #tile({ photo, path, diagnosis, status, tags }) {
    const image = el("img", { src: this.#backend.photoSource(photo, "tile"), alt: "", loading: "lazy" });
    const name = el("b", {}, describeDiagnosis(diagnosis) || t("browse.no_class"));
    const state = el("small", {}, [wordFor("browse.status", status), ...tags].join(" · "));
    const link = el("a", { href: browseLink({ photo }, this.#address), title: path }, image, name, state);
    return el("li", {}, link, this.#selection.box(photo, path));
  }

  /** @param {number | null} photo */
  #followPhoto(photo) {
    if ((this.#open?.photo ?? null) === photo) return;
    this.#closePhoto();
    if (!photo) return;
    const dialog = showPhoto(this.#root, this.#session, photo, this.#address, this.#showReview);
    const open = { photo, close: () => dialog.close() };
    this.#open = open;
    dialog.addEventListener("close", () => this.#open === open && this.#go({ photo: null }));
  }

  #closePhoto() {
    const open = this.#open;
    this.#open = null;
    open?.close();
  }
}
