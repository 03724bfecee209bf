import { button, el } from "../dom.js";
import { t } from "../messages.js";
import { message } from "./description.js";

const [PREVIEW_PAUSE_MS, MAX_LENGTH] = [400, 20_000];

/** The top of the Captions page: a lead's find and replace, and the shared edits so far, each with its undo. */
export class CaptionEdits {
  element = el("div", { className: "cr-caption-tools" });
  #old = el("input", { maxLength: MAX_LENGTH, dir: "auto" });
  #new = el("input", { maxLength: MAX_LENGTH, dir: "auto" });
  #replace = button(() => this.#send(), { className: "cr-primary", disabled: true }, t("captions.replace_none"));
  #preview = el("div", { role: "status" });
  #past = el("ul");
  #finding = el("div", { className: "cr-replace", hidden: true });
  #listing = el("div", { className: "cr-past-edits", hidden: true }, this.#past);
  #findButton = this.#opener(this.#finding, t("captions.find_and_replace"));
  #listButton = this.#opener(this.#listing, t("captions.past_edits"));
  #requests = 0;
  #timer = 0;
  #session;

  /** @param {ReviewSession} session */
  constructor(session) {
    this.#session = session;
    this.#findButton.hidden = session.info.role === "reviewer";
    this.#listButton.hidden = true;
    const boxes = [
      el("label", {}, t("captions.find"), this.#old),
      el("label", {}, t("captions.replace_with"), this.#new),
    ];
    this.#finding.append(el("div", {}, ...boxes, this.#replace), this.#preview);
    const bar = el("div", {}, el("h2", {}, t("tab.captions")), this.#findButton, this.#listButton);
    this.element.append(bar, this.#finding, this.#listing);
    this.#finding.addEventListener("input", () => this.#previewSoon());
  }

  async load() {
    this.#previewSoon();
    const listed = await this.#session.backend.captionEdits().catch(() => null);
    if (!listed) return;
    this.#listButton.hidden = !listed.length;
    if (!listed.length) this.#show(this.#listing, false);
    this.#past.replaceChildren(...listed.map((each) => this.#row(each)));
  }

  /**
   * @param {Action["route"]} route
   * @param {boolean} isRefused
   */
  onAnswer(route, isRefused) {
    if (route !== "captions/replace" || isRefused) return;
    this.#old.value = this.#new.value = "";
    this.#show(this.#finding, false);
  }

  /**
   * @param {HTMLElement} panel
   * @param {string} text
   */
  #opener(panel, text) {
    const toggle = () => {
      this.#show(panel, Boolean(panel.hidden));
      panel.querySelector("input")?.focus();
    };
    return button(toggle, { ariaExpanded: "false" }, text);
  }

  /**
   * @param {HTMLElement} panel
   * @param {boolean} isShown
   */
  #show(panel, isShown) {
    panel.hidden = !isShown;
    (panel === this.#finding ? this.#findButton : this.#listButton).ariaExpanded = String(isShown);
  }

  /** Nothing can be replaced before the preview of exactly these words has come. */
  #previewSoon() {
    const [request, old, replacement] = [++this.#requests, this.#old.value, this.#new.value];
    clearTimeout(this.#timer);
    Object.assign(this.#replace, { disabled: true, textContent: t("captions.replace_none") });
    if (!old.trim()) return this.#preview.replaceChildren(el("small", {}, t("captions.literal")));
    this.#timer = window.setTimeout(async () => {
      const preview = await this.#session.backend.previewReplacement(old, replacement).catch((error) => {
        if (request === this.#requests) this.#preview.replaceChildren(message("failed", error.message));
      });
      if (preview && request === this.#requests) this.#drawPreview(preview, old.replace(/\s+/g, " "), replacement);
    }, PREVIEW_PAUSE_MS);
  }

  /**
   * @param {Api.Preview} preview
   * @param {string} old
   * @param {string} replacement
   */
  #drawPreview({ photos, texts, examples, spared }, old, replacement) {
    const rows = examples.map(({ before, photos: count }) => {
      const pieces = before
        .split(old)
        .flatMap((piece, place) => (place ? [...change(old, replacement), piece] : piece));
      return el("li", {}, el("small", {}, t("captions.photos", { count })), el("span", { dir: "auto" }, ...pieces));
    });
    const found = photos ? t("captions.found", { photos, count: texts }) : t("captions.not_found");
    const summary = el("p", {}, found, " ", spared ? t("captions.spared", { count: spared }) : "");
    this.#preview.replaceChildren(summary, el("ul", {}, ...rows));
    if (photos)
      Object.assign(this.#replace, { disabled: false, textContent: t("captions.replace", { count: photos }) });
  }

  #send() {
    this.#replace.disabled = true;
    this.#session.sharedEdits.replace(this.#old.value, this.#new.value);
  }

  /** @param {Api.ListedEdit} listed */
  #row({ edit, may_undo }) {
    const undo = button(() => this.#session.sharedEdits.undo(edit.key), {}, t("captions.undo"));
    undo.addEventListener("click", () => Object.assign(undo, { disabled: true }));
    const { number, reviewer, photos, misfits } = edit;
    const who = t(misfits ? "captions.edit_with_picks" : "captions.edit", { number, reviewer, photos, misfits });
    const words = edit.old === edit.new ? [edit.old] : change(edit.old, edit.new);
    return el("li", {}, el("small", {}, who), el("span", { dir: "auto" }, ...words), may_undo && undo);
  }
}

/**
 * @param {string} old
 * @param {string} replacement
 */
function change(old, replacement) {
  return [el("del", {}, old), el("ins", {}, replacement)];
}
