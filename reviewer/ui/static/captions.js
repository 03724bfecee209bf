/** The names of crops and problems in a caption's words. */

import { keepingCaption, withValues } from "./form.js";
import { diagnosis, isNamed } from "./label.js";

const PARTS = /** @type {const} */ (["problem", "crop"]);

/**
 * Finds a name in any of its spellings. Captions also call a crop by its last word, as "pepper" for "bell pepper".
 * @param {Choices} choices
 * @param {"problem" | "crop"} part
 * @param {string} name
 */
function finder({ synonyms }, part, name) {
  const spellings = [name, ...(Object.hasOwn(synonyms, name) ? synonyms[name] : [])];
  if (part === "crop") spellings.push(name.slice(name.lastIndexOf(" ") + 1));
  const escaped = spellings
    .sort((a, b) => b.length - a.length)
    .map((its) => its.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`(?<!\\p{L})(?:${escaped.join("|")})(?!\\p{L})`, "giu");
}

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
    const swapped = caption.replace(finder(choices, part, old), (was) =>
      was[0] === was[0].toLowerCase() ? name : name[0].toUpperCase() + name.slice(1),
    );
    // A name that is not there to swap, or "diseased by healthy", leaves the caption stale until it is edited.
    if (swapped === caption || (part === "problem" && !(isNamed(old) && isNamed(name)))) mended = false;
    else caption = swapped;
  }
  const changed = withValues(form, { caption });
  return mended ? keepingCaption(changed) : changed;
}

/**
 * The words in which the caption still names what the expert corrected, where it does not name the correction.
 * @param {Choices} choices
 * @param {Entry} entry
 */
export function leftover(choices, { card, form }) {
  const [then, now, caption] = [card.start.caption_for, diagnosis(form.label), form.label.caption ?? ""];
  for (const part of PARTS) {
    const [old, name] = [then[part], now[part]];
    if (!old || !name || old === name || !isNamed(old) || caption.match(finder(choices, part, name))) continue;
    const [words] = caption.match(finder(choices, part, old)) ?? [];
    if (words) return words;
  }
  return null;
}
