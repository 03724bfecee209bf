import { mendingCaption, staleness } from "./captions.js";
import { button, el, kbd, part, tell } from "./dom.js";
import { fittingColumn, takingColumn, withCaption } from "./form.js";
import { ALL_FIELDS, DIAGNOSIS_FIELDS, diagnosis, text } from "./label.js";
import { contradicting } from "./mentions.js";
import { isMismatch } from "./names.js";
import { opinionLines } from "./opinions.js";
import { Questions } from "./questions.js";
import { origin, Table } from "./table.js";

/** Everything beside the photo: what the sources say, and the expert's form. */
export class Panel {
  /** @type {Entry | null} */
  entry = null;
  /** @type {Set<Field | "note">} Opened for this photo, though the project does not use them. */
  #opened = new Set();
  #root;
  #session;
  #onEdit;
  #caption;
  #note;

  /**
   * @param {HTMLElement} root
   * @param {Session} session
   * @param {() => void} onEdit
   */
  constructor(root, session, onEdit) {
    this.#root = root;
    this.#session = session;
    this.#onEdit = onEdit;
    this.table = new Table(part(root, "table"), this);
    this.questions = new Questions(root, this);
    this.#caption = /** @type {HTMLTextAreaElement} */ (part(root, "caption"));
    this.#note = /** @type {HTMLTextAreaElement} */ (part(root, "note"));
    this.#caption.oninput = () => this.edit((form, card) => withCaption(form, card, this.#caption.value));
    this.#note.oninput = () => this.edit((form) => ({ ...form, note: this.#note.value }));
    const reasons = session.caption_reasons.map((reason) => {
      const toggle = () =>
        this.edit((form) => ({ ...form, captionReason: form.captionReason === reason ? null : reason }));
      return button(toggle, { value: reason }, reason);
    });
    part(root, "why-choices").replaceChildren(...reasons);
  }

  get choices() {
    return this.#session.choices;
  }

  /** The part of the diagnosis that must be named before the form can be saved. */
  get lacking() {
    const { crop, problem } = this.entry ? diagnosis(this.entry.form.label) : { crop: null, problem: null };
    if (!crop && this.choices.needs_crop) return "crop";
    return problem ? null : "disease";
  }

  /** Why the caption on the form is stale, if it is. */
  get stale() {
    return this.entry && staleness(this.choices, this.entry);
  }

  /** The field that has the keyboard. */
  get typingIn() {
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
    part(this.#root, "because").textContent = `Here because: ${card.why}`;
    part(this.#root, "opinions").replaceChildren(...opinionLines(this, card));
    const isUnlike = (/** @type {Column} */ { caption, label }) =>
      caption.reduce((sum, span) => sum + (span.differs ? span.text.length : 0), 0) >
      0.7 * (label.caption ?? "").length;
    const className = card.columns.some(isUnlike) ? "cr-caption cr-unlike" : "cr-caption";
    const captions = card.columns.flatMap(({ title, caption, label }) => {
      const take = () => this.edit((form) => withCaption(form, card, label.caption ?? ""));
      const words = caption.map((span) => (span.differs ? el("mark", {}, span.text) : span.text));
      const use = button(take, { title: `Use the caption from ${title}` }, title);
      return caption.length ? [el("div", { className }, use, el("p", { dir: "auto" }, ...words))] : [];
    });
    part(this.#root, "source-captions").replaceChildren(...captions);
    // On a phone the photo scrolls with the form, and Accept must never be live for one that is out of sight.
    for (const scrolled of ["panel", "work"]) part(this.#root, scrolled).scrollTop = 0;
    if (this.#root.offsetParent && window.scrollY) window.scrollTo(0, 0);
    this.#showForm(entry);
  }

  /**
   * Change something that leaves a rejection standing, such as the note.
   * @param {(form: Form, card: Card) => Form} change
   */
  edit(change) {
    this.diagnose(change, this.entry?.rejecting);
  }

  /**
   * Give a diagnosis, which takes the place of a rejection, or give a rejection.
   * @param {(form: Form, card: Card) => Form} change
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
   * @param {(form: Form, card: Card) => Form} change
   */
  editField(field, change) {
    this.diagnose(change, DIAGNOSIS_FIELDS.includes(field) ? undefined : this.entry?.rejecting);
  }

  /**
   * Take a source's label or, where the stale caption's warning offers it under the same key, the source's caption.
   * @param {Column} column
   */
  take(column) {
    if (!this.entry) return;
    if (column === fittingColumn(this.entry.form, this.entry.card)) this.takeCaption();
    else if (diagnosis(column.label).problem) this.diagnose((form, card) => takingColumn(form, card, column));
    else this.edit((form, card) => takingColumn(form, card, column));
  }

  takeCaption() {
    this.edit((form, card) => {
      const caption = fittingColumn(form, card)?.label.caption;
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
    this.edit((form) => mendingCaption(this.choices, form));
    this.focus("caption");
    part(this.#root, "caption-mark").textContent = this.stale
      ? "Not every name could be swapped: edit the words."
      : "The names are swapped. Now check the symptoms.";
  }

  /** @param {HTMLElement} from */
  nextField(from) {
    const fields = [...this.#root.querySelectorAll("input, textarea")].filter((field) => field.checkVisibility());
    const next = /** @type {HTMLElement | undefined} */ (fields[fields.indexOf(from) + 1]);
    (next ?? this.#root).focus();
  }

  /** Take what was typed. While a diagnosis is being named, go on to the part that it lacks. */
  finishField() {
    const left = this.typingIn;
    this.leaveField();
    if (this.lacking && this.lacking !== left && DIAGNOSIS_FIELDS.some((field) => field === left))
      this.focus(this.lacking);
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
      this.choices.fields.includes(field) || this.#opened.has(field) || labels.some((label) => text(label, field));
    const possible = card.role === "blind" ? DIAGNOSIS_FIELDS : ALL_FIELDS;
    const fields = new Set(possible.filter(isUsed));
    this.table.showForm(entry, fields);
    at("more").hidden = fields.size === possible.length || card.role === "caption";
    const { crop, disease } = form.label;
    const mismatch = `⚠ Check the disease: ${disease} is not known on ${crop}.`;
    tell(at("mismatch"), isMismatch(this.choices, form.label) && mismatch);
    tell(at("notice"), entry.notice);

    at("captions").hidden = !fields.has("caption");
    if (document.activeElement !== this.#caption) this.#caption.value = form.label.caption ?? "";
    const captionOrigin = origin(entry, "caption");
    at("caption-mark").textContent = captionOrigin;
    this.#caption.classList.toggle("cr-changed", captionOrigin === "changed");
    const { stale } = this;
    at("stale").hidden = !stale || !diagnosis(form.label).problem;
    at("stale-text").textContent = `⚠ ${stale?.why}`;
    const fitting = fittingColumn(form, card);
    at("take-caption").hidden = !fitting;
    if (fitting) at("take-caption").replaceChildren(kbd(card.columns.indexOf(fitting) + 1), ` Use ${fitting.title}'s`);
    at("keep").hidden = !stale?.canKeep;
    const named = !stale && contradicting(this.choices, form.label.caption ?? "", form.label);
    tell(at("contradiction"), named && `⚠ Check the caption: it says “${named.words}”, which is not your diagnosis.`);
    at("why").hidden = !(form.captionReason || (captionOrigin === "changed" && card.start.label.caption));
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
