/** The names of crops and problems in a caption's words. */

import { keepingCaption, withValues } from "./form.js";
import { diagnosis, isNamed } from "./label.js";

const PARTS = /** @type {const} */ (["problem", "crop"]);
const NOTHING = /(?!)/;

/**
 * What finds a name in a caption, in the first of its spellings that is there. A short synonym, such as "mosaic", is
 * a word for a symptom where the caption has the full name too.
 * @param {Choices} choices
 * @param {string} name
 * @param {string} caption
 */
function finder({ synonyms }, name, caption) {
  const others = (Object.hasOwn(synonyms, name) ? synonyms[name] : []).toSorted((a, b) => b.length - a.length);
  const spellings = [name, ...others].map((its) => its.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const lastWord = `${spellings[0].split(" ").at(-1)}(?= (?:leaf|leaves|plant))`; // "pepper leaves" for bell pepper
  const patterns = [...spellings, lastWord].map((its) => new RegExp(`(?<!\\p{L})${its}(?!\\p{L})`, "giu"));
  return patterns.find((pattern) => caption.match(pattern));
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
    const found = finder(choices, old, caption);
    // A name that is not there to swap, or "diseased by healthy", leaves the caption stale until it is edited.
    if (!found || (part === "problem" && !(isNamed(old) && isNamed(name)))) mended = false;
    else
      caption = caption.replace(found, (was) => (/^\p{Lu}/u.test(was) ? name[0].toUpperCase() + name.slice(1) : name));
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
    if (!old || !name || old === name || !isNamed(old)) continue;
    const [before, after] = [old, name].map((its) => caption.match(finder(choices, its, caption) ?? NOTHING)?.[0]);
    // "Potato leaves" passes for sweet potato only by its last word, and so names the old crop.
    if (before && (!after || (after === before && after.toLowerCase() !== name))) return before;
  }
  return null;
}
