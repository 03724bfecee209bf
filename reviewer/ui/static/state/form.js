/** Changes to the form. Each takes the form and returns a new one. */

import { t, wordFor } from "../messages.js";
import {
  changedFields,
  contradicts,
  DIAGNOSIS_FIELDS,
  describeDiagnosis,
  describeLabel,
  diagnosis,
  fieldText,
  HEALTHY,
  isNamed,
  isStale,
  NONE,
} from "./label.js";

/** @type {Api.Label} */
export const NO_LABEL = {
  crop: null,
  disease: null,
  pest: null,
  further: [],
  stage: null,
  severity: null,
  caption: null,
};

/**
 * Return the form as a card opens: the expert's own answer, else the server's opening, else the reference's label.
 * @param {Api.Card} card
 * @returns {Form}
 */
export function initialForm({ own, role, start, opening, questions }) {
  const answered = own && own.verdict !== "reject" && role === "answer" ? own : null;
  const label = answered?.saved ?? (opening ?? start).label;
  const kept = own?.saved.caption === label.caption ? own : null;
  return {
    label,
    captionFor: answered?.caption_for ?? (opening ?? start).caption_for,
    captionVerdicts: own?.caption_verdicts ?? [],
    captionLanguage: kept?.caption_language ?? null,
    captionTaken: kept?.caption_taken ?? false,
    captionForAll: false,
    probable: answered?.probable ?? false,
    second: own?.asks_second ?? false,
    note: own?.note ?? "",
    checks: Object.fromEntries(
      questions.flatMap(({ id, check, is_own }) => (own && is_own && check ? [[id, check]] : [])),
    ),
  };
}

/**
 * Return a form that a browser has stored. One of format 0005 lacks the newer members, and can hold a reason why the
 * caption was wrong.
 * @param {Api.Card} card
 * @param {Form & { captionReason?: string | null }} stored
 * @returns {Form}
 */
export function restoredForm(card, { captionReason, ...stored }) {
  const { caption } = card.start.label;
  const verdict = /** @type {CaptionVerdict} */ (captionReason === "partial match" ? "partly visible" : captionReason);
  return { ...initialForm(card), ...stored, ...(verdict && caption && { captionVerdicts: [{ caption, verdict }] }) };
}

/**
 * Whether the photo has a decision that stands if the expert does nothing.
 * @param {Api.Card} card
 */
export function isDecided({ own, role }) {
  return Boolean(own) || role === "ruling" || role === "caption";
}

/** @param {Entry} entry */
export function isRevised({ card, form }) {
  const reworded = Object.values(form.checks).some(({ action }) => action !== "confirmed");
  return reworded || changedFields(card.start.label, form.label).length > 0;
}

/** @param {Entry} entry */
export function isTouched({ card, form }) {
  return JSON.stringify(form) !== JSON.stringify(initialForm(card));
}

/**
 * @param {Form} form
 * @param {Partial<Api.Label>} values
 * @returns {Form}
 */
export function withValues(form, values) {
  const label = { ...form.label, ...values };
  // "Healthy" and a named pest contradict each other, so the later word wins.
  if (label.disease === HEALTHY && isNamed(label.pest)) {
    if (values.pest && !values.disease) label.disease = NONE;
    if (values.disease && !values.pest) label.pest = NONE;
  }
  return { ...form, label };
}

/**
 * Set the caption. The expert's own words count as written for the form's diagnosis, and a source's for its own.
 * @param {Form} form
 * @param {Api.Card} card
 * @param {string} typed
 * @returns {Form}
 */
export function withCaption(form, card, typed) {
  const caption = typed.normalize("NFC").trim().replace(/\s+/g, " ") || null;
  if (caption === form.label.caption) return form;
  const authors = card.columns.filter((column) => column.label.caption === caption).map((column) => column.caption_for);
  const now = diagnosis(form.label);
  const captionFor =
    authors.find((theirs) => describeDiagnosis(theirs) === describeDiagnosis(now)) ?? authors[0] ?? now;
  const captionLanguage = caption && !authors.length ? form.captionLanguage : null;
  return { ...withValues(form, { caption }), captionFor, captionLanguage, captionTaken: false };
}

/**
 * Take a caption that was offered for the form's diagnosis. It is not stale, and not the expert's own writing.
 * @param {Form} form
 * @param {Api.OfferedCaption} offered
 * @returns {Form}
 */
export function takeCaption(form, { text, language }) {
  return { ...keepCaption(withValues(form, { caption: text })), captionLanguage: language, captionTaken: true };
}

/** @param {Form} form */
export function keepCaption(form) {
  return { ...form, captionFor: diagnosis(form.label) };
}

/**
 * Take a proposed diagnosis. Problems that belonged to the one it replaces go with that.
 * @param {Form} form
 * @param {Api.Label} proposed
 */
export function takeLabel(form, proposed) {
  const given = Object.entries(proposed).filter(([field, value]) => field !== "caption" && value?.length);
  const { problem } = diagnosis(proposed);
  const replaces = problem && problem !== diagnosis(form.label).problem;
  return withValues(form, {
    ...(replaces && { disease: null, pest: null, further: [] }),
    ...Object.fromEntries(given),
  });
}

/**
 * Take a source's label. Its caption is taken only where that is all that the source gives, or all that can be changed.
 * @param {Form} form
 * @param {Api.Card} card
 * @param {Api.Column} column
 */
export function takeColumn(form, card, { label }) {
  const isCaptionAlone =
    card.role === "caption" || !changedFields(label, { ...NO_LABEL, caption: label.caption }).length;
  return isCaptionAlone && label.caption && !hasOwnCaption(form, card)
    ? withCaption(form, card, label.caption)
    : takeLabel(form, label);
}

/**
 * Return the source whose caption was written for the diagnosis on the form, where the form's own caption was not.
 * @param {Form} form
 * @param {Api.Card} card
 */
export function columnWithFittingCaption(form, card) {
  const now = diagnosis(form.label);
  const fits = (/** @type {Api.Column} */ { label, caption_for }) =>
    label.caption && label.caption !== form.label.caption && !contradicts(caption_for, now);
  return isStale(form) && !hasOwnCaption(form, card) ? card.columns.find(fits) : undefined;
}

/**
 * Whether the caption is the expert's own, and so not to be replaced by one key.
 * @param {Form} form
 * @param {Api.Card} card
 */
export function hasOwnCaption({ label: { caption }, captionTaken }, { columns }) {
  return Boolean(caption) && !captionTaken && !columns.some((column) => column.label.caption === caption);
}

/** @typedef {{ from: Api.Label, to: Form }} Correction */

/**
 * Repeat a correction. Its caption describes another photo, so it is reused only where the same text was corrected.
 * @param {Form} form
 * @param {Correction} correction
 * @returns {Form}
 */
export function repeatCorrection(form, { from, to }) {
  const changed = changedFields(from, to.label);
  const fields = changed.some((field) => DIAGNOSIS_FIELDS.includes(field))
    ? [...DIAGNOSIS_FIELDS, ...changed]
    : changed;
  const values = fields.filter((field) => field !== "caption").map((field) => [field, to.label[field]]);
  const repeated = withValues(form, Object.fromEntries(values));
  if (!changed.includes("caption") || !from.caption || from.caption !== form.label.caption) return repeated;
  const { captionFor, captionLanguage = null, captionTaken = false } = to;
  return { ...withValues(repeated, { caption: to.label.caption }), captionFor, captionLanguage, captionTaken };
}

/** @param {Correction} correction */
export function describeCorrection({ from, to }) {
  const [field] = changedFields(from, to.label);
  if (DIAGNOSIS_FIELDS.includes(field)) return describeLabel(to.label);
  return field === "caption"
    ? t("action.caption_edit")
    : t("action.field_edit", { field: wordFor("field_name", field), value: fieldText(to.label, field) });
}
