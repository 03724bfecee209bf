import { button, el, kbd, part, setText } from "../dom.js";
import { t, wordFor } from "../messages.js";
import { mendCaption, staleness } from "../state/captions.js";
import { columnWithFittingCaption, takeColumn, withCaption } from "../state/form.js";
import { ALL_FIELDS, DIAGNOSIS_FIELDS, diagnosis, fieldText, isMismatch } from "../state/label.js";
import { contradicting } from "../state/mentions.js";
import { fieldOrigin, LabelTable } from "./label_table.js";
import { opinionLines } from "./opinions.js";
import { Questions } from "./questions.js";

/** Everything beside the photo: what the sources say, and the expert's form. */
export class Panel {
  /** @type {Entry | null} */
  entry = null;
  /** @type {Set<Field | "note">} The fields that are open for this photo, though the project does not use them. */
  #opened = new Set();
  #root;
  #info;
  #onEdit;
  #caption;
  #note;

  /**
   * @param {HTMLElement} root
   * @param {Api.Session} info
   * @param {() => void} onEdit
   */
  constructor(root, info, onEdit) {
    this.#root = root;
    this.#info = info;
    this.#onEdit = onEdit;
    this.table = new LabelTable(part(root, "table"), this);
    this.questions = new Questions(root, this);
    this.#caption = /** @type {HTMLTextAreaElement} */ (part(root, "caption"));
    this.#note = /** @type {HTMLTextAreaElement} */ (part(root, "note"));
    this.#caption.oninput = () => this.edit((form, card) => withCaption(form, card, this.#caption.value));
    this.#note.oninput = () => this.edit((form) => ({ ...form, note: this.#note.value }));
    const reasons = info.caption_reasons.map((reason) => {
      const toggle = () =>
        this.edit((form) => ({ ...form, captionReason: form.captionReason === reason ? null : reason }));
      return button(toggle, { value: reason }, wordFor("caption_reason", reason));
    });
    part(root, "why-choices").replaceChildren(...reasons);
  }

  get choices() {
    return this.#info.choices;
  }

  /** The part of the diagnosis that must be named before the form can be saved. */
  get missingField() {
    const { crop, problem } = this.entry ? diagnosis(this.entry.form.label) : { crop: null, problem: null };
    if (!crop && this.choices.needs_crop) return "crop";
    return problem ? null : "disease";
  }

  /** Why the caption on the form is stale, if it is. */
  get stale() {
    return this.entry && staleness(this.choices, this.entry);
  }

  /** The field that has the keyboard. */
  get focusedField() {
    return document.activeElement?.id.match(/^cr-(\w+)$/)?.[1];
  }

  /** @param {Entry | null} entry */
  show(entry) {
    if (this.#root.contains(document.activeElement) && !this.#root.querySelector("dialog[open]")) this.leaveField();
    this.entry = entry;
    this.#opened.clear();
    if (!entry) return;
    const { card } = entry;
    this.table.showSources(card);
    this.questions.showCard(card);
    part(this.#root, "because").textContent = t("panel.because", { reason: card.why });
    part(this.#root, "opinions").replaceChildren(...opinionLines(this, card));
    const isUnrelated = (/** @type {Api.Column} */ { caption, label }) =>
      caption.reduce((sum, span) => sum + (span.differs ? span.text.length : 0), 0) >
      0.7 * (label.caption ?? "").length;
    const className = card.columns.some(isUnrelated) ? "cr-caption cr-unlike" : "cr-caption";
    const captions = card.columns.flatMap(({ title, caption, label }) => {
      const take = () => this.edit((form) => withCaption(form, card, label.caption ?? ""));
      const words = caption.map((span) => (span.differs ? el("mark", {}, span.text) : span.text));
      const use = button(take, { title: t("caption.use_from", { source: title }) }, title);
      return caption.length ? [el("div", { className }, use, el("p", { dir: "auto" }, ...words))] : [];
    });
    part(this.#root, "source-captions").replaceChildren(...captions);
    // On a phone the photo scrolls with the form, and Accept must never be live for one that is out of sight.
    for (const scrolled of ["panel", "body"]) part(this.#root, scrolled).scrollTop = 0;
    if (this.#root.offsetParent && window.scrollY) window.scrollTo(0, 0);
    this.#showForm(entry);
  }

  /**
   * Change something that leaves a rejection standing, such as the note.
   * @param {(form: Form, card: Api.Card) => Form} change
   */
  edit(change) {
    this.diagnose(change, this.entry?.rejecting);
  }

  /**
   * Change the form. That takes back a rejection, unless one is given.
   * @param {(form: Form, card: Api.Card) => Form} change
   * @param {string} [rejecting] a reason that saving is now to reject for
   */
  diagnose(change, rejecting) {
    if (!this.entry || this.entry.committed) return;
    const { card } = this.entry;
    const form = change(this.entry.form, card);
    const label = card.role === "caption" ? { ...card.start.label, caption: form.label.caption } : form.label;
    Object.assign(this.entry, { rejecting, form: { ...form, label } });
    this.#showForm(this.entry);
    // With many sources the panel scrolls, and a warning below its edge would be missed.
    if (this.stale) part(this.#root, "stale").scrollIntoView({ block: "nearest" });
    this.#onEdit();
  }

  /**
   * @param {Field} field
   * @param {(form: Form, card: Api.Card) => Form} change
   */
  editField(field, change) {
    this.diagnose(change, DIAGNOSIS_FIELDS.includes(field) ? undefined : this.entry?.rejecting);
  }

  /**
   * Take a source's label or, where the stale caption's warning offers it under the same key, the source's caption.
   * @param {Api.Column} column
   */
  take(column) {
    if (!this.entry) return;
    if (column === columnWithFittingCaption(this.entry.form, this.entry.card)) this.takeCaption();
    else if (diagnosis(column.label).problem) this.diagnose((form, card) => takeColumn(form, card, column));
    else this.edit((form, card) => takeColumn(form, card, column));
  }

  takeCaption() {
    this.edit((form, card) => {
      const caption = columnWithFittingCaption(form, card)?.label.caption;
      return caption ? withCaption(form, card, caption) : form;
    });
  }

  /**
   * Leave any box without its text, and put the form back.
   * @param {Pick<Entry, "form" | "rejecting"> | null} earlier
   */
  restore(earlier) {
    this.table.cancel();
    this.leaveField();
    this.#opened.clear();
    if (earlier) this.diagnose(() => earlier.form, earlier.rejecting);
  }

  /** @param {(Field | "note")[]} fields */
  open(fields) {
    for (const field of fields) this.#opened.add(field);
    if (this.entry) this.#showForm(this.entry);
  }

  /** @param {Field | "note"} field */
  focus(field) {
    this.open([field]);
    if (field !== "caption" && field !== "note") return this.table.box(field).input.focus();
    const area = field === "note" ? this.#note : this.#caption;
    area.focus();
    area.setSelectionRange(area.value.length, area.value.length);
  }

  mend() {
    if (!this.stale) return;
    this.edit((form) => mendCaption(this.choices, form));
    this.focus("caption");
    part(this.#root, "caption-mark").textContent = t(this.stale ? "caption.not_swapped" : "caption.swapped");
  }

  /** @param {HTMLElement} from */
  nextField(from) {
    const fields = [...this.#root.querySelectorAll("input, textarea")].filter((field) => field.checkVisibility());
    const next = /** @type {HTMLElement | undefined} */ (fields[fields.indexOf(from) + 1]);
    (next ?? this.#root).focus();
  }

  /** Take what was typed. While a diagnosis is being named, go on to the part that it lacks. */
  finishField() {
    const left = this.focusedField;
    this.leaveField();
    if (this.missingField && this.missingField !== left && DIAGNOSIS_FIELDS.some((field) => field === left))
      this.focus(this.missingField);
  }

  leaveField() {
    this.#root.focus({ preventScroll: true });
  }

  /** @param {Entry} entry */
  #showForm(entry) {
    const { card, form } = entry;
    const at = (/** @type {string} */ name) => part(this.#root, name);
    const labels = [form.label, card.start.label, ...card.columns.map((column) => column.label)];
    const isUsed = (/** @type {Field} */ field) =>
      this.choices.fields.includes(field) || this.#opened.has(field) || labels.some((label) => fieldText(label, field));
    const possible = card.role === "blind" ? DIAGNOSIS_FIELDS : ALL_FIELDS;
    const fields = new Set(possible.filter(isUsed));
    this.table.showForm(entry, fields);
    at("more").hidden = fields.size === possible.length || card.role === "caption";
    const { crop, disease } = form.label;
    setText(at("mismatch"), isMismatch(this.choices, form.label) && t("panel.mismatch", { crop, disease }));
    setText(at("notice"), entry.notice);

    at("captions").hidden = !fields.has("caption");
    if (document.activeElement !== this.#caption) this.#caption.value = form.label.caption ?? "";
    const captionOrigin = fieldOrigin(entry, "caption");
    at("caption-mark").textContent = captionOrigin.mark;
    this.#caption.classList.toggle("cr-changed", captionOrigin.isChanged);
    const { stale } = this;
    at("stale").hidden = !stale || !diagnosis(form.label).problem;
    at("stale-text").textContent = stale?.why ?? "";
    const fitting = columnWithFittingCaption(form, card);
    at("take-caption").hidden = !fitting;
    if (fitting)
      at("take-caption").replaceChildren(
        kbd(card.columns.indexOf(fitting) + 1),
        " ",
        t("caption.use", { source: fitting.title }),
      );
    at("keep").hidden = !stale?.canKeep;
    const named = !stale && contradicting(this.choices, form.label.caption ?? "", form.label);
    setText(at("contradiction"), named && t("caption.contradiction", { words: named.words }));
    at("why").hidden = !(form.captionReason || (captionOrigin.isChanged && card.start.label.caption));
    for (const choice of at("why-choices").querySelectorAll("button")) {
      choice.ariaPressed = String(choice.value === form.captionReason);
    }

    this.questions.showForm(entry);

    if (form.note) this.#opened.add("note");
    at("note-box").hidden = !this.#opened.has("note");
    at("add-note").hidden = this.#opened.has("note");
    if (document.activeElement !== this.#note) this.#note.value = form.note;
    at("probable").ariaPressed = String(form.probable);
    at("second").ariaPressed = String(form.second);
  }
}
