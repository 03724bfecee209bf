/** Crop and problem names in a caption. The steps are those of labels/mentions.py, which sends the cues and names. */

import { CANNOT_TELL, diagnosis, HEALTHY, isNamed, plainName } from "./label.js";

/** @typedef {{ name: Api.KnownName, words: string, start: number, denied: boolean }} Mention */

const WORD = /[\p{L}\p{N}]+/gu;

/** @param {string} word */
const stem = (word) => plainName(word).replace(/(?<=o)es$|(?<=[^su])s$/, "");

/**
 * Whether one name could pass for the other, as "rust" for "leaf rust".
 * @param {string} one
 * @param {string} other
 */
function overlap(one, other) {
  const [own, theirs] = [one, other].map((name) => name.split(/[\s,;./()-]+/).filter(Boolean));
  return own.every((word) => theirs.includes(word)) || theirs.every((word) => own.includes(word));
}

/**
 * Return each name that is meant as one: not "an orange spot", nor "the rest of the leaf is healthy".
 * @param {Api.MentionRules} rules
 * @param {string} text
 * @returns {Mention[]}
 */
export function mentions(rules, text) {
  const has = (/** @type {string} */ cue, /** @type {string} */ context) => new RegExp(rules.cues[cue]).test(context);
  const blank = (/** @type {string} */ words) => "\n".repeat(words.length); // which keeps every name at its place
  const clauses = text
    .replace(new RegExp(rules.cues["answer word"], "i"), blank)
    .replace(new RegExp(rules.cues.clause, "gi"), blank);
  return [...clauses.matchAll(/[^\n]+/g)].flatMap((clause) => {
    const tokens = [...clause[0].matchAll(WORD)];
    const words = tokens.map(([word]) => word.toLowerCase());
    return longestNames(rules, words).flatMap(({ first, end, name }) => {
      const before = words.slice(Math.max(0, first - rules.context), first);
      const after = words.slice(end, end + rules.context);
      const context = [...before, `[${words.slice(first, end).join(" ")}]`, ...after].join(" ");
      const isColour = has("colour", context) && !has("colour as crop", context);
      if (isColour || has("figure of speech", context)) return [];
      const isGiven = name.kind === "crop" && has("crop taken as given", context);
      const [start, last] = [tokens[first].index, tokens[end - 1]];
      const written = clause[0].slice(start, last.index + last[0].length);
      return [{ name, words: written, start: clause.index + start, denied: has("denial", context) && !isGiven }];
    });
  });
}

/**
 * Return the first crop or problem that the text names, if it names some and none of them fits the label.
 * @param {Api.Choices} choices
 * @param {string} text
 * @param {Api.Label} label
 */
export function contradicting(choices, text, label) {
  const asserted = mentions(choices.mentions, text).filter((mention) => !mention.denied);
  for (const kind of ["crop", "problem", "sickness"]) {
    const named = asserted.filter((mention) => mention.name.kind === kind);
    if (named.length && !named.some((mention) => fits(choices, mention.name, label))) return named[0];
  }
  return null;
}

/**
 * @param {Api.Choices} choices
 * @param {Api.KnownName} name
 * @param {Api.Label} label
 */
function fits({ groups }, { kind, meanings }, label) {
  const problems = [diagnosis(label).problem, ...[label.pest, ...label.further].filter(isNamed)].filter(Boolean);
  if (kind === "sickness") return problems.join() !== HEALTHY;
  if (kind === "problem" && problems.join() === CANNOT_TELL) return false;
  const own = kind === "crop" ? [label.crop] : problems.length ? problems : [null];
  const isDefinite = (/** @type {string} */ name) => name === HEALTHY || (isNamed(name) && !groups.includes(name));
  return own.some((mine) => !mine || !isDefinite(mine) || meanings.some((theirs) => overlap(mine, theirs)));
}

/**
 * Return the longest name at each place, with the numbers of its first word and of the word that follows it.
 * @param {Api.MentionRules} rules
 * @param {string[]} words
 */
function longestNames({ names, longest }, words) {
  const [stems, matches] = [words.map(stem), /** @type {{ first: number, end: number, name: Api.KnownName }[]} */ ([])];
  for (const [first, word] of stems.entries()) {
    if (!Object.hasOwn(longest, word) || first < (matches.at(-1)?.end ?? 0)) continue;
    for (let end = Math.min(stems.length, first + longest[word]); end > first; end--) {
      const key = stems.slice(first, end).join(" ");
      if (!Object.hasOwn(names, key)) continue;
      matches.push({ first, end, name: names[key] });
      break;
    }
  }
  return matches;
}
