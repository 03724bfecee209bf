/** What a label means. The server decides the same things for itself, in labels/diagnosis.py and labels/names.py. */

export const HEALTHY = "healthy";
export const NONE = "none";
export const CANNOT_TELL = "cannot tell";

/** @type {Record<Field, { title: string, key: string }>} */
export const FIELDS = {
  crop: { title: "Crop", key: "C" },
  disease: { title: "Disease", key: "D" },
  pest: { title: "Pest", key: "P" },
  further: { title: "Further problems", key: "F" },
  stage: { title: "Stage", key: "T" },
  severity: { title: "Severity", key: "V" },
  caption: { title: "Caption", key: "E" },
};
/** @type {Field[]} */
export const DIAGNOSIS_FIELDS = ["crop", "disease", "pest"];
export const ALL_FIELDS = /** @type {Field[]} */ (Object.keys(FIELDS));

/** @param {string} text */
export function plainName(text) {
  return text.normalize("NFKC").replaceAll("_", " ").toLowerCase().trim().replace(/\s+/g, " ");
}

/** @param {string | null} value */
export function isNamed(value) {
  return value !== null && ![NONE, HEALTHY, CANNOT_TELL].includes(value);
}

/**
 * @param {Label} label
 * @returns {Diagnosis}
 */
export function diagnosis({ crop, disease, pest }) {
  const named = [disease, pest].find(isNamed);
  if (named) return { crop, problem: named };
  if (disease === HEALTHY) return { crop, problem: HEALTHY };
  if (disease === CANNOT_TELL || pest === CANNOT_TELL) return { crop, problem: CANNOT_TELL };
  return { crop, problem: disease === NONE || pest === HEALTHY ? HEALTHY : null };
}

/** @param {Diagnosis | null} said */
export function describe(said) {
  return [said?.crop, said?.problem].filter(Boolean).join(", ");
}

/**
 * @param {Label} label
 * @param {Field} field
 */
export function text(label, field) {
  return field === "further" ? label.further.join("; ") : (label[field] ?? "");
}

/**
 * @param {Label} before
 * @param {Label} after
 */
export function changedFields(before, after) {
  return ALL_FIELDS.filter((field) => text(before, field) !== text(after, field));
}

/**
 * @param {Diagnosis} then
 * @param {Diagnosis} now
 */
export function contradicts(then, now) {
  return Boolean((then.crop && then.crop !== now.crop) || (then.problem && then.problem !== now.problem));
}

/** @param {Pick<Form, "label" | "captionFor">} form */
export function isStale({ label, captionFor }) {
  return Boolean(label.caption) && contradicts(captionFor, diagnosis(label));
}
