/** Whether a caption fits the diagnosis on the form, and mending one that does not. */

import { keepingCaption, withValues } from "./form.js";
import { CANNOT_TELL, contradicts, describe, diagnosis, isNamed } from "./label.js";
import { contradicting, mentions, overlap } from "./mentions.js";

const PARTS = /** @type {const} */ (["problem", "crop"]);

/**
 * Put the new names in a stale caption. Its symptoms are left for the expert, who is taken to the text.
 * @param {Choices} choices
 * @param {Form} form
 */
export function mendingCaption(choices, form) {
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
  return mended ? keepingCaption(changed) : changed;
}

/**
 * Why the caption is stale, and whether it can be kept as it is. A source's caption that names a problem cannot be
 * under "cannot tell". The server decides the same for itself, in review/deciding.py.
 * @param {Choices} choices
 * @param {Pick<Entry, "card" | "form">} entry
 */
export function staleness(choices, { card, form }) {
  const { label, captionFor } = form;
  if (!label.caption) return null;
  const isProposed = card.columns.some((column) => column.label.caption === label.caption);
  const isUntold = isProposed && diagnosis(label).problem === CANNOT_TELL;
  const named = isUntold && contradicting(choices, label.caption, { ...label, crop: null });
  if (named) return { why: `This caption says “${named.words}”, and you cannot tell.`, canKeep: false };
  const why = `This caption was written for ${describe(captionFor)}.`;
  return contradicts(captionFor, diagnosis(label)) ? { why, canKeep: true } : null;
}
