import { Combobox } from "./combobox.js";
import { button, el, kbd, tell } from "./dom.js";
import { takingLabel, withValues } from "./form.js";
import { describe, diagnosis, FIELDS, text } from "./label.js";
import { isNew, options } from "./names.js";
import { candidates, dissent, lacksConsensus, share } from "./votes.js";

/** @type {(NameField | "further")[]} */
const NAME_FIELDS = ["crop", "disease", "pest", "further", "stage", "severity"];
const ALTERNATIVES = 3;

/** @param {number | null} share */
function percent(share) {
  return share === null ? "" : `${Math.round(share * 100)}%`;
}

/**
 * What else a source thought possible, or its other members said.
 * @param {Column} column
 */
function likely(column) {
  const ranked = column.alternatives.map(({ label, confidence }) => ({ label, text: percent(confidence), who: "" }));
  return [...dissent(column), ...ranked.filter(({ text }) => text !== "0%").slice(0, ALTERNATIVES)];
}

/** @param {Column} column */
function standing(column) {
  if (column.fallback) return "⚠ vendor fallback";
  if (Object.keys(column.votes).length) return `${Object.keys(column.votes).length} members`;
  return column.confidence === null ? "" : `${percent(column.confidence)} confidence`;
}

/**
 * How many members gave a council's crop, or its whole diagnosis.
 * @param {Column} column
 * @param {Field} field
 */
function backing(column, field) {
  const { crop, problem } = diagnosis(column.label);
  if (!Object.keys(column.votes).length || (field !== "crop" && column.label[field] !== problem)) return null;
  const { text, who } = share(
    column,
    (vote) => vote.crop === crop && (field === "crop" || diagnosis(vote).problem === problem),
  );
  return el("small", { title: who }, ` ${text}`);
}

/**
 * How a field of the form stands to where it started.
 * @param {Entry} entry
 * @param {Field} field
 */
export function origin({ card, form }, field) {
  if (card.role === "blind" || (card.role === "ruling" && !text(form.label, field))) return "";
  if (text(form.label, field) !== text(card.start.label, field)) return "changed";
  const lender = card.columns.find((column) => column.source === card.start.borrowed[field]);
  return lender ? `borrowed from ${lender.title}` : "";
}

/** A column per source, a row per field, and the expert's own label last. */
export class Table {
  #panel;
  #element;
  #head = el("div", { className: "cr-line" });
  #others = el("div", { className: "cr-line cr-others" });
  #chips = el("div", { className: "cr-row" });
  #rows;

  /**
   * @param {HTMLElement} element
   * @param {import("./panel.js").Panel} panel
   */
  constructor(element, panel) {
    this.#panel = panel;
    this.#element = element;
    this.#rows = new Map(NAME_FIELDS.map((field) => [field, this.#row(field)]));
    const lines = [...this.#rows.values()].map((row) => row.line);
    element.replaceChildren(this.#head, ...lines.toSpliced(NAME_FIELDS.indexOf("further"), 0, this.#others));
  }

  /** @param {NameField | "further"} field */
  box(field) {
    return /** @type {Combobox} */ (this.#rows.get(field)?.box);
  }

  /** Forget what is being typed in any box. */
  cancel() {
    for (const { box } of this.#rows.values()) box.cancel();
  }

  /** @param {Card} card */
  showSources(card) {
    const { columns } = card;
    const panel = this.#panel;
    this.#element.parentElement?.style.setProperty("--columns", String(columns.length + 1));
    const heads = columns.map((column, index) =>
      button(
        () => panel.take(column),
        { className: "cr-source", title: `Take what ${column.title} says` },
        el("b", {}, index < 9 && kbd(index + 1), " ", column.title),
        el("small", {}, standing(column)),
      ),
    );
    this.#head.replaceChildren(el("span"), ...heads, el("b", { className: "cr-own" }, "Your label"));

    for (const [field, { cells }] of this.#rows) {
      const first = columns.map((column) => text(column.label, field)).find(Boolean);
      const said = columns.map((column) => {
        const { label } = column;
        const value = text(label, field);
        if (!value && ["crop", "disease"].includes(field) && lacksConsensus(column)) {
          return el("i", { className: "cr-cell cr-absent" }, "no consensus");
        }
        if (!value) return el("span", { className: "cr-cell cr-absent", title: "Not given" }, "–");
        const take = () => panel.editField(field, (form) => withValues(form, { [field]: label[field] }));
        return button(
          take,
          { className: "cr-cell", tabIndex: -1 },
          value === first ? value : el("mark", { className: "cr-differs" }, value),
          backing(column, field),
        );
      });
      cells.replaceChildren(...said);
    }

    const keyed = candidates(card);
    const others = columns.map((column) => {
      const offered = likely(column).map(({ label, text, who }) => {
        const said = diagnosis(label);
        const name = describe(said.crop === column.label.crop ? { ...said, crop: null } : said);
        const take = () => panel.diagnose((form) => takingLabel(form, label));
        const key = keyed.includes(label) && kbd(columns.length + 1 + keyed.indexOf(label));
        return button(take, { className: "cr-cell", title: who }, key, ` ${name} `, el("small", {}, text));
      });
      return el("div", {}, ...offered);
    });
    this.#others.replaceChildren(el("span", { className: "cr-field" }, "Or else"), ...others, el("span"));
    this.#others.hidden = !columns.some((column) => likely(column).length);
  }

  /**
   * @param {Entry} entry
   * @param {Set<Field>} fields those to show
   */
  showForm(entry, fields) {
    const { label } = entry.form;
    for (const [field, { line, box, mark }] of this.#rows) {
      line.hidden = !fields.has(field);
      box.input.disabled = entry.card.role === "caption";
      box.show(field === "further" ? "" : text(label, field));
      const isFresh = [label[field]].flat().some((name) => isNew(this.#panel.choices, field, name));
      tell(mark, isFresh ? "new name" : origin(entry, field));
      box.element.classList.toggle("cr-changed", origin(entry, field) === "changed");
    }
    const chips = label.further.map((name) =>
      button(() => this.#toggleFurther(name), { className: "cr-chip", title: `Remove ${name}` }, `${name} ×`),
    );
    this.#chips.replaceChildren(...chips);
  }

  /** @param {NameField | "further"} field */
  #row(field) {
    const panel = this.#panel;
    const box = new Combobox(`cr-${field}`, {
      options: (typed) => {
        const listed = panel.entry ? options(panel.choices, panel.entry, field, typed) : [];
        const held = field === "further" ? (panel.entry?.form.label.further ?? []) : [];
        const removals = held.filter((name) => name.includes(typed)).map((value) => ({ value, hint: "remove" }));
        return [...removals, ...listed.filter(({ value }) => !held.includes(value ?? ""))];
      },
      choose: (value) => {
        if (field !== "further") panel.editField(field, (form) => withValues(form, { [field]: value }));
        else if (value) this.#toggleFurther(value);
      },
      leave: () => panel.leaveField(),
    });
    const { title, key } = FIELDS[field];
    const [cells, mark] = [el("div", { className: "cr-cells" }), el("small", { className: "cr-mark" })];
    const heading = el("label", { className: "cr-field", htmlFor: box.input.id }, kbd(key), el("span", {}, title));
    const own = el("div", { className: "cr-own" }, box.element, field === "further" && this.#chips, mark);
    const line = el("div", { className: "cr-line" }, heading, cells, own);
    line.dataset.field = field;
    return { line, cells, box, mark };
  }

  /** @param {string} name */
  #toggleFurther(name) {
    this.#panel.edit((form) => {
      const held = form.label.further;
      const further = held.includes(name) ? held.filter((other) => other !== name) : [...held, name].sort();
      return withValues(form, { further });
    });
  }
}
