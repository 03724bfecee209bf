/** Whether a caption fits the diagnosis on the form, and mending one that does not. */

import { t } from "../messages.js";
import { keepCaption, withValues } from "./form.js";
import { CANNOT_TELL, contradicts, describeDiagnosis, diagnosis, isNamed } from "./label.js";
import { contradicting, mentions, overlap } from "./mentions.js";

const PARTS = /** @type {const} */ (["problem", "crop"]);

/**
 * Put the new names in a stale caption. Its symptoms are left for the expert, who is taken to the text.
 * @param {Api.Choices} choices
 * @param {Form} form
 */
export function mendCaption(choices, form) {
  const [then, now] = [form.captionFor, diagnosis(form.label)];
  let caption = form.label.caption ?? "";
  let mended = true;
  for (const part of PARTS) {
    const [old, name] = [then[part], now[part]];
    if (!old || !name || old === name) continue;
    const named = mentions(choices.mentions, caption).filter(
      (mention) => mention.name.kind === part && mention.name.meanings.some((meaning) => overlap(old, meaning)),
    );
    // A name that is not there to swap, or "diseased by healthy", leaves the caption stale until it is edited.
    if (!named.length || !isNamed(old) || !isNamed(name)) {
      mended = false;
      continue;
    }
    // A short synonym, such as "mosaic", is a word for a symptom where the caption has the full name too.
    const fullest = Math.max(...named.map((mention) => mention.name.spelling.length));
    for (const { words, start } of named.filter((mention) => mention.name.spelling.length === fullest).reverse()) {
      const written = /^\p{Lu}/u.test(words) ? name[0].toUpperCase() + name.slice(1) : name;
      caption = caption.slice(0, start) + written + caption.slice(start + words.length);
    }
  }
  const changed = withValues(form, { caption });
  return mended ? keepCaption(changed) : changed;
}

/**
 * Return why the caption is stale, and whether it can be kept. Under "cannot tell", a source's caption that names a
 * problem cannot. The server decides the same for itself, in review/decisions.py.
 * @param {Api.Choices} choices
 * @param {Pick<Entry, "card" | "form">} entry
 */
export function staleness(choices, { card, form }) {
  const { label, captionFor } = form;
  if (!label.caption) return null;
  const isProposed = card.columns.some((column) => column.label.caption === label.caption);
  const cannotTell = isProposed && diagnosis(label).problem === CANNOT_TELL;
  const named = cannotTell && contradicting(choices, label.caption, { ...label, crop: null });
  if (named) return { why: t("caption.cannot_tell", { words: named.words }), canKeep: false };
  const why = t("caption.stale", { diagnosis: describeDiagnosis(captionFor) });
  return contradicts(captionFor, diagnosis(label)) ? { why, canKeep: true } : null;
}
