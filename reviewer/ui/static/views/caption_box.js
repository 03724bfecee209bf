import { button, el, kbd, part, setText } from "../dom.js";
import { t, wordFor } from "../messages.js";
import { canShare, sourceCaptions, verdictOn } from "../state/captions.js";
import { columnWithFittingCaption, withCaption } from "../state/form.js";
import { diagnosis } from "../state/label.js";
import { contradicting } from "../state/mentions.js";
import { CaptionLists } from "./caption_lists.js";
import { CaptionTyping } from "./caption_typing.js";

/** The caption under review, with what is known of it, and the other sources' captions. Each text is printed once. */
export class CaptionBox {
  #root;
  #panel;
  #typing;

  /**
   * @param {HTMLElement} root
   * @param {ReviewSession} session
   * @param {Panel} panel
   * @param {AbortSignal} signal
   */
  constructor(root, session, panel, signal) {
    this.#root = root;
    this.#panel = panel;
    this.#typing = new CaptionTyping(root, session, panel);
    this.area = this.#typing.area;
    this.lists = new CaptionLists(root, session, panel, signal);
    session.captions.onChange = () => panel.open([]);
  }

  /**
   * @param {Entry} entry
   * @param {boolean} isUsed whether the form has a caption field
   */
  showForm(entry, isUsed) {
    const { card, form } = entry;
    const { caption } = form.label;
    const at = (/** @type {string} */ name) => part(this.#root, name);
    at("captions").hidden = !isUsed;
    this.#typing.show(entry);
    this.lists.show(entry, isUsed);
    const isChanged = caption !== card.start.label.caption;
    this.area.classList.toggle("cr-changed", isChanged);
    at("caption-mark").textContent = this.#origin(entry);

    const captions = sourceCaptions(card);
    const verdict = verdictOn(form, caption);
    at("judge").hidden = !captions.length;
    at("judge-text").textContent = verdict ? wordFor("caption_verdict", verdict) : t("caption.verdict");
    const share = at("share");
    share.hidden = !canShare(entry);
    share.ariaPressed = String(form.captionForAll);
    /** @type {HTMLElement} */ (share.lastElementChild).textContent = t("caption.share", {
      count: card.caption_photos,
    });

    const { stale, choices } = this.#panel;
    at("stale").hidden = !stale || !diagnosis(form.label).problem;
    at("stale-text").textContent = stale?.why ?? "";
    at("keep").hidden = !stale?.canKeep;
    const named = contradicting(choices, caption ?? "", form.label);
    const isFaulty = verdict && verdict !== "specific" && verdict !== "generic";
    const warning = isFaulty ? t("caption.faulty") : named && t("caption.contradiction", { words: named.words });
    setText(at("contradiction"), !stale && warning);

    this.#fill("judges", this.#marks(card, isChanged));
    // A caption that was replaced for being stale has nothing more to say, and 0 brings it back.
    const replaced = form.captionTaken && !verdictOn(form, card.start.label.caption) && card.start.label.caption;
    const printed = [caption, replaced, ...this.lists.printed];
    const others = captions.filter(({ text }) => !printed.includes(text));
    this.#fill(
      "source-captions",
      others.map((other) => this.#sourceLine(other, entry)),
    );
  }

  /** Take the caption of a source that gave the form's diagnosis. */
  takeFitting() {
    this.#panel.edit((form, card) => {
      const caption = columnWithFittingCaption(form, card)?.label.caption;
      return caption ? withCaption(form, card, caption) : form;
    });
  }

  /**
   * @param {string} name
   * @param {HTMLElement[]} lines
   */
  #fill(name, lines) {
    part(this.#root, name).replaceChildren(...lines);
    part(this.#root, name).hidden = !lines.length;
  }

  /**
   * Say whose the text in the box is.
   * @param {Entry} entry
   */
  #origin({ card, form }) {
    const { caption } = form.label;
    const source = sourceCaptions(card).find(({ text }) => text === caption)?.titles;
    if (!source) return form.captionTaken ? t("caption.taken") : caption ? t("caption.changed") : "";
    const count = caption === card.start.label.caption ? card.caption_photos : 0;
    return [t("caption.from", { source }), count > 1 && t("caption.on_photos", { count })].filter(Boolean).join(" · ");
  }

  /**
   * @param {Api.Card} card
   * @param {boolean} isChanged
   */
  #marks({ marks }, isChanged) {
    const lines = marks.map(({ judge, score, reason, is_low }) => {
      const mark = t(is_low ? "caption.low_mark" : "caption.mark", { judge, score });
      return el("p", {}, el("b", {}, mark), " ", el("bdi", {}, reason));
    });
    return isChanged && lines.length ? [el("p", {}, t("caption.marks_of_original")), ...lines] : lines;
  }

  /**
   * @param {import("../state/captions.js").SourceCaption} source
   * @param {Entry} entry
   */
  #sourceLine({ text, columns, titles }, { card, form }) {
    const take = () => this.#panel.edit((now) => withCaption(now, card, text));
    const keyed = columns.find(
      (column) => column === columnWithFittingCaption(form, card) || !diagnosis(column.label).problem,
    );
    const key = keyed && card.columns.indexOf(keyed) + 1;
    const use = button(take, { title: t("caption.use_from", { source: titles }) }, !!key && kbd(key), " ", titles);
    const words = columns[0].caption.map((span) => (span.differs ? el("mark", {}, span.text) : span.text));
    const verdict = verdictOn(form, text);
    const judged = verdict && el("small", {}, ` — ${wordFor("caption_verdict", verdict)}`);
    return el("div", { className: "cr-caption" }, use, el("p", { dir: "auto" }, ...words, judged));
  }
}
