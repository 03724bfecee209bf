/**
 * A caption's clauses, and striking or adding one with the grammar left whole.
 *
 * The cues are English. Where they find no sure place to cut, as in any other language, a clause is a whole sentence.
 */

import { capitalized } from "../messages.js";

/**
 * @typedef {{ joint: string, text: string, depends: boolean }} Item
 * One that depends, such as "with yellow halos", says more about the one before it.
 * @typedef {{ subject: string, cue: string, items: Item[], end: string, isList: boolean }} Sentence
 * @typedef {{ text: string, struck: string }} Clause `struck` is the caption without it.
 */

/** @param {string} words */
const anyOf = (words) => `(?:${words.trim().split(/\s+/).join("|")})`;

const SIGNS = anyOf(`
  spots? lesions? patch(?:es)? blotch(?:es)? flecks? specks? dots? streaks? stripes? bands? rings? halos? pustules?
  areas? marks? markings? patterns? holes? mines? tunnels? trails? galls? blisters? cankers? tubes? spores? masses
  colonies insects eggs larvae mou?ld mildew mycelium growth webbing honeydew tissue damage algae mosaic mottle blight
  chlorosis necrosis death dieback rot (?:dis)?colou?ration distortion deformation defoliation skeletonization
  (?:yellow|brown|curl|wilt|stunt|mottl|wither|stippl|lodg|roll|crinkl|bronz|pucker|blacken|scorch)ing`);
const PARTS = anyOf(`leaf leaves stems? pods? fruits? buds? shoots? roots? veins? surfaces? underside top bottom plant
  margins? edges? borders? cent(?:er|re)s? tips? foliage texture appearance colou?r shape`);
const NAMES_A_SIGN = new RegExp(`\\b${SIGNS}(?![\\w-])`, "i");
const ENDS_IN_A_NOUN = new RegExp(`(?:\\b${SIGNS}|\\b${PARTS}|[^sua\\s]s)$`, "i");
const IS_A_PLACE = new RegExp(`^(?:the |young |older )?${PARTS}(?:$| (?:with|of|on)\\b)`, "i");
const DAMAGED_PART = /^(?:\w+ed|\w+ing) (?:leaves|stems|shoots|foliage)$/i;
const SAYS_MORE = new RegExp(
  `^(?:(?:then|often|sometimes|later|\\w+ly) )*${anyOf(`with which leading causing containing indicating suggesting
  developing growing progressing turning starting spreading appearing affecting forming resulting becoming expanding
  covering ranging giving merging followed surrounded accompanied especially particularly characteri[sz]ed`)}\\b`,
  "i",
);
const VERB = new RegExp(
  `\\b${anyOf(`is are was were has have can may will should appears? shows? includes? exhibits? displays? becomes?
  turns? develops? forms? looks? seems? starts? begins? suggests? indicates? causes? covers?`)}\\b`,
  "i",
);
/** What introduces a list of symptoms, the surest first. */
const CUES = [
  / showing of /i,
  /(?:,? (?:with|showing|exhibiting|displaying))?(?:^| )(?:symptoms|signs) (?:of|include|such as|like) /i,
  /,? (?:characteri[sz]ed by|showing|exhibiting|displaying|shows|exhibits|displays) /i,
  /,? (?:with|has|have) /i,
];
/** Without its list, a sentence still stands if one of these introduced it. */
const LOOSE_CUE = /^,? (?:with|\w+ing|characteri[sz]ed) /i;
const DENIES = /\b(?:no|not|nor|without|healthy|but|if|while|although)\b/i;
const SENTENCE = /(.+?)((?<!\b(?:spp?|var|pv|e\.g|i\.e|[A-Z]))[.!?;]+(?:\s+|$)|[。！？；।።]\s*|$)/gu;
const JOINT = /(,\s*and |,(?!\d)\s*| and |(?<!sometimes|often|ly) (?=with ))(?![^(]*\))/;

/** @param {string} text */
const uncapitalized = (text) => text.replace(/^\p{Lu}(?=\p{Ll}| )/u, (letter) => letter.toLowerCase());
/** Whether the text says something by itself. The verb of a "that" or "which" does not count. */
const hasVerb = (/** @type {string} */ text) => VERB.test(text.replace(/\b(?:that|which)\b.*/i, ""));

/**
 * @param {string} caption
 * @returns {Sentence[]}
 */
function parse(caption) {
  return [...caption.matchAll(SENTENCE)].map(([, text, end]) => {
    const cue = CUES.map((pattern) => pattern.exec(text)).find(Boolean);
    const isFragment = !hasVerb(text) && NAMES_A_SIGN.test(text.slice(0, cue?.index));
    const isSure = cue && /\b(?:of|include) $/.test(cue[0]);
    const [subject, words] = cue && (isSure || !isFragment) ? [text.slice(0, cue.index), cue[0]] : ["", ""];
    const list = text.slice(subject.length + words.length);
    if (words === " showing of ") return { subject, cue: words, items: [itemOf(list)], end, isList: false };
    const isList = words ? isSure || (NAMES_A_SIGN.test(list) && !hasVerb(list)) : isFragment;
    return isList && !DENIES.test(subject) && !/^no /i.test(list)
      ? { subject, cue: words, items: itemsOf(list), end, isList: true }
      : { subject: "", cue: "", items: [itemOf(text)], end, isList: false };
  });
}

/** @param {string} text */
function itemOf(text, joint = "", depends = false) {
  return { joint, text, depends };
}

/**
 * Cut a list only between two symptoms: not in "small, dark spots", nor in "on leaves, stems, and pods".
 * @param {string} list
 */
function itemsOf(list) {
  const [first, ...rest] = list.split(JOINT);
  const pieces = rest.flatMap((joint, at) => (at % 2 ? [] : [itemOf(rest[at + 1], joint)]));
  const items = [itemOf(first)];
  for (const [at, { joint, text }] of pieces.entries()) {
    const last = items[items.length - 1];
    const isWhole = last.depends || NAMES_A_SIGN.test(last.text);
    const isClosed = ENDS_IN_A_NOUN.test(last.text);
    const following = pieces.slice(at).map((piece) => piece.text);
    const phrase = following.slice(0, following.findIndex((words) => ENDS_IN_A_NOUN.test(words)) + 1 || 1).join(" ");
    const head = phrase.split(/ (?:on|of|in|with|along|from|at) /)[0];
    const isSymptom =
      (NAMES_A_SIGN.test(head) || DAMAGED_PART.test(head)) && !IS_A_PLACE.test(text) && !/^or /.test(text);
    const isAfterWith = joint === " and " && last.depends; // "with dark margins and concentric rings" is one
    const saysMore = SAYS_MORE.test(text) && !joint.includes("and") && (joint !== " " || (isClosed && !hasVerb(text)));
    if (isWhole && saysMore) items.push(itemOf(text, joint, true));
    else if (isWhole && isClosed && isSymptom && joint !== " " && !isAfterWith && !hasVerb(text))
      items.push(itemOf(text, joint));
    else last.text += joint + text;
  }
  return items;
}

/** @param {Sentence[]} sentences */
function write(sentences) {
  const texts = sentences.map(
    ({ subject, cue, items, end }) => subject + cue + items.map(({ joint, text }) => joint + text).join("") + end,
  );
  return texts.join("").trim();
}

/**
 * Put "and" before the last symptom alone, with a comma where the list is long or the one before it has a tail.
 * @param {Item[]} items
 * @param {boolean} hasAnd
 */
function rejoined(items, hasAnd) {
  const heads = items.filter((item) => !item.depends);
  return items.map((item, at) => {
    if (item.depends) return item;
    const and = heads.length > 2 || items[at - 1]?.depends ? ", and " : " and ";
    return { ...item, joint: at === 0 ? "" : hasAnd && item === heads.at(-1) ? and : ", " };
  });
}

/**
 * Return an item with those that say more about it.
 * @param {Item[]} items
 * @param {number} at
 */
function withTail(items, at) {
  const next = items.findIndex((item, place) => place > at && !item.depends);
  return items[at].depends ? [items[at]] : items.slice(at, next < 0 ? undefined : next);
}

/**
 * @param {Sentence[]} sentences
 * @param {number} place of the sentence
 * @param {number} at of the item in it
 */
function without(sentences, place, at) {
  const sentence = sentences[place];
  const gone = withTail(sentence.items, at);
  const left = sentence.items.filter((item) => !gone.includes(item));
  if (left.length) {
    const hasAnd = sentence.items.some((item) => item.joint.includes("and"));
    const items = gone[0].depends ? left : rejoined(left, hasAnd);
    const startsUpper = !sentence.cue && /^\p{Lu}/u.test(sentence.items[0].text);
    if (startsUpper) items[0] = { ...items[0], text: capitalized(items[0].text) };
    return write(sentences.with(place, { ...sentence, items }));
  }
  const stands = LOOSE_CUE.test(sentence.cue) && !/\b(?:is|are|\w+ed)$/.test(sentence.subject);
  if (stands) return write(sentences.with(place, { ...sentence, cue: "", items: [] }));
  const [before, after] = [write(sentences.slice(0, place)), write(sentences.slice(place + 1))];
  const closed = before.endsWith(";") && !sentence.end.startsWith(";") ? `${before.slice(0, -1)}.` : before;
  return [closed, closed.endsWith(";") ? after : capitalized(after)].filter(Boolean).join(" ");
}

/**
 * Return what can be struck from a caption. A clause that is all of it is left out.
 * @param {string} caption
 * @returns {Clause[]}
 */
export function clausesOf(caption) {
  const sentences = parse(caption);
  return sentences
    .flatMap(({ items }, place) => items.map(({ text }, at) => ({ text, struck: without(sentences, place, at) })))
    .filter(({ struck }) => struck)
    .map(({ text, struck }) => ({ text, struck: struck.replace(/(?<!\.)\.\.$/, ".") }));
}

/**
 * Return the symptoms of a text that could stand in the list of another.
 * @param {string} text
 */
export function symptomsOf(text) {
  return parse(text)
    .filter(({ isList }) => isList)
    .flatMap(({ items }) =>
      items.flatMap((item, at) => {
        const words = item.text + (items[at + 1]?.joint === " " ? ` ${items[at + 1].text}` : "");
        return item.depends || hasVerb(words) || !NAMES_A_SIGN.test(item.text) ? [] : [uncapitalized(words)];
      }),
    );
}

/**
 * Add a symptom to the caption's last list of them, or else start one.
 * @param {string} caption
 * @param {string} symptom
 */
export function withSymptom(caption, symptom) {
  const sentences = parse(caption.replace(/(?<!\.)\.\.$/, "."));
  const place = sentences.findLastIndex(({ isList, items }) => isList && !items.some(({ text }) => hasVerb(text)));
  if (place >= 0) {
    const items = rejoined([...sentences[place].items, itemOf(symptom)], true);
    return write(sentences.with(place, { ...sentences[place], items }));
  }
  const text = write(sentences);
  if (!text) return `${capitalized(symptom)}.`;
  const bare = text.replace(/[.;]$/, "");
  return sentences.length === 1 && /^An? (?:image|photo) of /.test(text) && !/ (?:with|showing) /.test(text)
    ? `${bare} with symptoms of ${symptom}.`
    : `${/[\p{L}\p{N})]$/u.test(bare) ? `${bare}.` : bare} Symptoms include ${symptom}.`;
}

/**
 * Return the clauses and sentences of a text, to complete typing from.
 * @param {string} text
 */
export function phrasesOf(text) {
  return parse(text).flatMap(({ items }) => items.map((item) => item.text));
}
