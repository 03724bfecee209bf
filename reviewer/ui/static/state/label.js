/** What a label means, and which names are known. The server has the same rules in labels/diagnosis.py. */

export const HEALTHY = "healthy";
export const NONE = "none";
export const CANNOT_TELL = "cannot tell";

/** @type {Record<Field, string>} The key that opens each field. */
export const FIELD_KEYS = { crop: "C", disease: "D", pest: "P", further: "F", stage: "T", severity: "V", caption: "E" };
/** @type {Field[]} */
export const DIAGNOSIS_FIELDS = ["crop", "disease", "pest"];
export const ALL_FIELDS = /** @type {Field[]} */ (Object.keys(FIELD_KEYS));

/** @param {string} text */
export function plainName(text) {
  return text.normalize("NFKC").replaceAll("_", " ").toLowerCase().trim().replace(/\s+/g, " ");
}

/** @param {string | null} value */
export function isNamed(value) {
  return value !== null && ![NONE, HEALTHY, CANNOT_TELL].includes(value);
}

/**
 * @param {Api.Label} label
 * @returns {Api.Diagnosis}
 */
export function diagnosis({ crop, disease, pest }) {
  const named = [disease, pest].find(isNamed);
  if (named) return { crop, problem: named };
  if (disease === HEALTHY) return { crop, problem: HEALTHY };
  if (disease === CANNOT_TELL || pest === CANNOT_TELL) return { crop, problem: CANNOT_TELL };
  return { crop, problem: disease === NONE || pest === HEALTHY ? HEALTHY : null };
}

/**
 * @param {Api.Diagnosis | null} one
 * @param {Api.Diagnosis | null} other
 */
export function isSame(one, other) {
  return one?.crop === other?.crop && one?.problem === other?.problem;
}

/** @param {Api.Diagnosis | null} diagnosis */
export function describeDiagnosis(diagnosis) {
  return [diagnosis?.crop, diagnosis?.problem].filter(Boolean).join(", ");
}

/** @param {Api.Label} label */
export function describeLabel(label) {
  return describeDiagnosis(diagnosis(label));
}

/**
 * @param {Api.Label} label
 * @param {Field} field
 */
export function fieldText(label, field) {
  return field === "further" ? label.further.join("; ") : (label[field] ?? "");
}

/**
 * @param {Api.Label} before
 * @param {Api.Label} after
 */
export function changedFields(before, after) {
  return ALL_FIELDS.filter((field) => fieldText(before, field) !== fieldText(after, field));
}

/**
 * @param {Api.Diagnosis} then
 * @param {Api.Diagnosis} now
 */
export function contradicts(then, now) {
  return Boolean((then.crop && then.crop !== now.crop) || (then.problem && then.problem !== now.problem));
}

/** @param {Pick<Form, "label" | "captionFor">} form */
export function isStale({ label, captionFor }) {
  return Boolean(label.caption) && contradicts(captionFor, diagnosis(label));
}

/**
 * @param {Api.Choices} choices
 * @param {string | null} crop
 */
export function diseasesOf(choices, crop) {
  return crop && Object.hasOwn(choices.diseases_of, crop) ? choices.diseases_of[crop] : null;
}

/**
 * Whether the disease is known, and not on this crop.
 * @param {Api.Choices} choices
 * @param {Api.Label} label
 */
export function isMismatch(choices, { crop, disease }) {
  const usual = diseasesOf(choices, crop);
  return Boolean(usual && disease && choices.names.disease.includes(disease) && !usual.includes(disease));
}

/**
 * @param {Api.Choices} choices
 * @param {NameField | "further"} field
 * @param {string | null} name
 */
export function isNewName(choices, field, name) {
  return name !== null && isNamed(name) && !choices.groups.includes(name) && !choices.names[field].includes(name);
}

/**
 * Offer a saved label's names from now on, without waiting for the server.
 * @param {Api.Choices} choices
 * @param {Api.Label} label
 */
export function addNames(choices, label) {
  for (const field of /** @type {(NameField | "further")[]} */ (Object.keys(choices.names))) {
    const added = [label[field]].flat().filter((name) => name !== null && isNewName(choices, field, name));
    choices.names[field].push(.../** @type {string[]} */ (added));
  }
  if (label.crop && label.disease && isMismatch(choices, label)) choices.diseases_of[label.crop].push(label.disease);
}
