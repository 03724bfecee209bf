import { button, el, kbd, setText } from "../dom.js";
import { t, wordFor } from "../messages.js";
import { takeLabel, withValues } from "../state/form.js";
import {
  DIAGNOSIS_FIELDS,
  describeDiagnosis,
  describeLabel,
  diagnosis,
  FIELD_KEYS,
  fieldText,
  isNewName,
  NONE,
} from "../state/label.js";
import { shownLocalName } from "../state/local_names.js";
import { groupSources, NAME_FIELDS } from "../state/source_groups.js";
import { fieldFor, nameOptions } from "./autocomplete.js";
import { Combobox } from "./combobox.js";
import { localName } from "./local_name.js";
import { dissent, keyedVotes, lacksConsensus, voteShare } from "./votes.js";

const MAX_ALTERNATIVES = 3;

/** @param {number | null} share */
function percent(share) {
  return share === null ? "" : t("table.percent", { percent: Math.round(share * 100) });
}

/**
 * Return what a source's other members said, and what else it thought possible.
 * @param {Api.Column} column
 */
function alternativesOf(column) {
  const likely = column.alternatives.filter(({ confidence }) => confidence === null || confidence >= 0.005);
  const ranked = likely.map(({ label, confidence }) => ({ label, text: percent(confidence), members: "" }));
  return [...dissent(column), ...ranked.slice(0, MAX_ALTERNATIVES)];
}

/** @param {Api.Column} column */
function describeConfidence({ fallback, votes, confidence }) {
  const count = Object.keys(votes).length;
  if (fallback) return t("table.fallback");
  if (count) return t("table.members", { count });
  return confidence === null ? "" : t("table.confidence", { percent: percent(confidence) });
}

/**
 * Return the vote or the confidence in few enough letters to follow a name, for sources that share a column.
 * @param {Api.Column} column
 */
function briefConfidence(column) {
  if (column.fallback) return describeConfidence(column);
  if (!Object.keys(column.votes).length) return percent(column.confidence);
  return voteShare(column, (vote) => describeLabel(vote) === describeLabel(column.label)).text;
}

/**
 * Show how many members gave a council's crop, or its whole diagnosis.
 * @param {Api.Column} column
 * @param {Field} field
 */
function voteCount(column, field) {
  const { crop, problem } = diagnosis(column.label);
  if (!Object.keys(column.votes).length || (field !== "crop" && column.label[field] !== problem)) return null;
  const agrees = (/** @type {Api.Label} */ vote) =>
    vote.crop === crop && (field === "crop" || diagnosis(vote).problem === problem);
  const { text, members } = voteShare(column, agrees);
  return el("small", { title: members }, ` ${text}`);
}

/**
 * Return whether a field of the form has been changed, and the mark that says so or says where it was borrowed.
 * @param {Entry} entry
 * @param {Field} field
 */
function fieldOrigin({ card, form }, field) {
  const value = fieldText(form.label, field);
  if (card.role === "blind" || (card.role === "ruling" && !value)) return { isChanged: false, mark: "" };
  if (value !== fieldText(card.start.label, field)) return { isChanged: true, mark: t("table.changed") };
  const lender = card.columns.find((column) => column.source === card.start.borrowed[field]);
  return { isChanged: false, mark: lender ? t("table.borrowed", { source: lender.title }) : "" };
}

/** A column per source or group of sources that agree, a row per field, and the expert's own label last. */
export class LabelTable {
  #panel;
  #element;
  #head = el("div", { className: "cr-line" });
  #others = el("div", { className: "cr-line cr-others" });
  #chips = el("div", { className: "cr-row" });
  #rows;

  /**
   * @param {HTMLElement} element
   * @param {Panel} panel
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

  /** @param {Api.Card} card */
  showSources(card) {
    const groups = groupSources(card.columns);
    this.#element.parentElement?.style.setProperty("--columns", String(groups.length + 1));
    const heads = groups.map((group) => this.#heading(card, group));
    this.#head.replaceChildren(el("span"), ...heads, el("b", { className: "cr-own" }, t("table.your_label")));
    for (const [field, { cells }] of this.#rows) {
      const first = card.columns.map((column) => fieldText(column.label, field)).find(Boolean);
      cells.replaceChildren(...groups.map((group) => this.#cell(group, field, first)));
    }
    const others = card.columns.flatMap((column) => this.#alternatives(card, column));
    const heading = el("span", { className: "cr-field" }, t("table.or_else"));
    this.#others.replaceChildren(heading, el("div", {}, ...others));
    this.#others.hidden = !others.length;
  }

  /**
   * @param {Entry} entry
   * @param {Set<Field>} fields those to show
   */
  showForm(entry, fields) {
    const { label } = entry.form;
    for (const [field, { line, box, mark, local }] of this.#rows) {
      line.hidden = !fields.has(field);
      box.input.disabled = entry.card.role === "caption";
      box.show(field === "further" ? "" : fieldText(label, field));
      local.replaceChildren(this.#localName(label, field));
      const isNew = [label[field]].flat().some((name) => isNewName(this.#panel.choices, field, name));
      const origin = fieldOrigin(entry, field);
      setText(mark, isNew ? t("table.new_name") : origin.mark);
      box.element.classList.toggle("cr-changed", origin.isChanged);
    }
    const chips = label.further.map((name) =>
      button(
        () => this.#toggleFurther(name),
        { className: "cr-chip", title: t("table.remove", { name }) },
        `${name} ×`,
      ),
    );
    this.#chips.replaceChildren(...chips);
  }

  /**
   * A source's key is its place on the card, so that it does not depend on who agrees with whom.
   * @param {Api.Card} card
   * @param {Api.Column[]} group
   */
  #heading({ columns }, group) {
    const isShared = group.length > 1;
    const sources = group.map((column) => {
      const key = columns.indexOf(column) + 1;
      const title = isShared ? describeConfidence(column) : "";
      return button(
        () => this.#panel.take(column),
        { className: "cr-source", title: t("table.take", { source: column.title }) },
        el("b", {}, key < 10 && kbd(key), " ", column.title),
        isShared && " ",
        el("small", { title }, isShared ? briefConfidence(column) : describeConfidence(column)),
      );
    });
    return el("div", { className: isShared ? "cr-sources cr-agreeing" : "cr-sources" }, ...sources);
  }

  /**
   * @param {Api.Column[]} group
   * @param {Field} field
   * @param {string | undefined} first the value that others are marked as differing from
   */
  #cell(group, field, first) {
    const givers = group.filter(({ label }) => fieldText(label, field));
    if (!givers.length) {
      return ["crop", "disease"].includes(field) && lacksConsensus(group[0])
        ? el("i", { className: "cr-cell cr-absent" }, t("table.no_consensus"))
        : el("span", { className: "cr-cell cr-absent", title: t("table.not_given") }, "–");
    }
    const { label } = givers[0];
    const value = fieldText(label, field);
    return button(
      () => this.#panel.editField(field, (form) => withValues(form, { [field]: label[field] })),
      { className: "cr-cell", tabIndex: -1 },
      value === first ? value : el("mark", { className: "cr-differs" }, value),
      group.length === 1 && voteCount(group[0], field),
      givers.length < group.length && el("small", {}, ` (${givers.map(({ title }) => title).join(", ")})`),
      this.#localName(label, field),
    );
  }

  /**
   * @param {Api.Label} label
   * @param {Field} field
   */
  #localName(label, field) {
    const name = label[field];
    return localName(typeof name === "string" ? shownLocalName(this.#panel.choices, field, name, label.crop) : null);
  }

  /**
   * Return the line of a source's alternatives, if it has any.
   * @param {Api.Card} card
   * @param {Api.Column} column
   */
  #alternatives(card, column) {
    const keyed = keyedVotes(card);
    const offered = alternativesOf(column).map(({ label, text, members }) => {
      const { crop, problem } = diagnosis(label);
      const name = describeDiagnosis({ crop: crop === column.label.crop ? null : crop, problem });
      const take = () => this.#panel.diagnose((form) => takeLabel(form, label));
      const key = keyed.includes(label) && kbd(card.columns.length + 1 + keyed.indexOf(label));
      return button(take, { className: "cr-cell", title: members }, key, ` ${name} `, el("small", {}, text));
    });
    const source = card.columns.length > 1 && el("small", {}, `${column.title}:`);
    return offered.length ? [el("div", {}, source, ...offered)] : [];
  }

  /** @param {NameField | "further"} field */
  #row(field) {
    const panel = this.#panel;
    const box = new Combobox(`cr-${field}`, {
      options: (typed) => {
        const listed = panel.entry ? nameOptions(panel.choices, panel.entry, field, typed) : [];
        const chosen = field === "further" ? (panel.entry?.form.label.further ?? []) : [];
        const removals = chosen
          .filter((name) => name.includes(typed))
          .map((value) => ({ value, hint: t("names.remove") }));
        return [...removals, ...listed.filter(({ value }) => !chosen.includes(value ?? ""))];
      },
      choose: (value) => {
        const values =
          fieldFor(panel.choices, field, value) === field ? { [field]: value } : { disease: NONE, pest: value };
        if (field !== "further") panel.editField(field, (form) => withValues(form, values));
        else if (value) this.#toggleFurther(value);
      },
      leave: () => panel.leaveField(),
      ...(DIAGNOSIS_FIELDS.includes(field) && { finish: () => panel.finishField() }),
    });
    const [title, key] = [wordFor("field", field), FIELD_KEYS[field]];
    const [cells, mark] = [el("div", { className: "cr-cells" }), el("small", { className: "cr-mark" })];
    const heading = el("label", { className: "cr-field", htmlFor: box.input.id }, kbd(key), el("span", {}, title));
    const local = el("div");
    const own = el("div", { className: "cr-own" }, box.element, local, field === "further" && this.#chips, mark);
    const line = el("div", { className: "cr-line" }, heading, cells, own);
    line.dataset.field = field;
    return { line, cells, box, mark, local };
  }

  /** @param {string} name */
  #toggleFurther(name) {
    this.#panel.edit((form) => {
      const chosen = form.label.further;
      const further = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name].sort();
      return withValues(form, { further });
    });
  }
}
