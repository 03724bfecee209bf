import { part, setText } from "../dom.js";
import { phrase, t } from "../messages.js";
import { staleness } from "../state/captions.js";
import { columnWithFittingCaption, takeColumn } from "../state/form.js";
import { ALL_FIELDS, DIAGNOSIS_FIELDS, diagnosis, fieldText, isMismatch } from "../state/label.js";
import { CaptionBox } from "./caption_box.js";
import { LabelTable } from "./label_table.js";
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
  #note;

  /**
   * @param {HTMLElement} root
   * @param {ReviewSession} session
   * @param {() => void} onEdit
   * @param {AbortSignal} signal
   */
  constructor(root, session, onEdit, signal) {
    this.#root = root;
    this.#info = session.info;
    this.#onEdit = onEdit;
    this.table = new LabelTable(part(root, "table"), this);
    this.questions = new Questions(root, this);
    this.caption = new CaptionBox(root, session, this, signal);
    this.#note = /** @type {HTMLTextAreaElement} */ (part(root, "note"));
    this.#note.oninput = () => this.edit((form) => ({ ...form, note: this.#note.value }));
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
    part(this.#root, "because").textContent = t("panel.because", { reason: phrase(card.why) });
    part(this.#root, "opinions").replaceChildren(...opinionLines(this, card));
    this.caption.lists.reset();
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
    if (this.stale) this.caption.lists.scrollIntoView();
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
    if (column === columnWithFittingCaption(this.entry.form, this.entry.card)) this.caption.takeFitting();
    else if (diagnosis(column.label).problem) this.diagnose((form, card) => takeColumn(form, card, column));
    else this.edit((form, card) => takeColumn(form, card, column));
  }

  /**
   * Leave any box without its text, and put the form back.
   * @param {Pick<Entry, "form" | "rejecting"> | null} earlier
   */
  restore(earlier) {
    this.table.cancel();
    this.caption.lists.close();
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
    const area = field === "note" ? this.#note : this.caption.area;
    area.focus();
    area.setSelectionRange(area.value.length, area.value.length);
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

    this.caption.showForm(entry, fields.has("caption"));
    this.questions.showForm(entry);

    if (form.note) this.#opened.add("note");
    at("note-box").hidden = !this.#opened.has("note");
    at("add-note").hidden = this.#opened.has("note");
    if (document.activeElement !== this.#note) this.#note.value = form.note;
    at("probable").ariaPressed = String(form.probable);
    at("second").ariaPressed = String(form.second);
  }
}
