/** The names that each field offers. */

import { t, wordFor } from "../messages.js";
import { CANNOT_TELL, diseasesOf, HEALTHY, isNamed, NONE, plainName } from "../state/label.js";
import { folded, localNames, readerLanguages, shownLocalName } from "../state/local_names.js";

/** @typedef {import("../state/local_names.js").LocalName} LocalName */
/** @typedef {{ value: string | null, local?: LocalName | null, hint?: string, isGroup?: boolean, unlikely?: boolean }} Option An unlikely one is marked only by hand. */

const [MAX_MATCHES, MAX_SIMILAR] = [80, 5];
/** How well a whole name in the reader's language fits: better than the start of any name, and less than the project's own. */
const WHOLE_LOCAL_NAME = 2.9;

/**
 * Return what to list for `typed`, best first. The crop narrows the diseases, and typing reaches every other name.
 * @param {Api.Choices} choices
 * @param {Entry} entry
 * @param {NameField | "further"} field
 * @param {string} typed
 * @returns {Option[]}
 */
export function nameOptions(choices, { card, form }, field, typed) {
  const query = plainName(typed);
  const usual = field === "disease" ? diseasesOf(choices, form.label.crop) : null;
  const proposed = card.columns.flatMap(({ label, votes, alternatives }) => [
    label,
    ...Object.values(votes),
    ...alternatives.map((other) => other.label),
  ]);
  const forCrop = proposed.filter((label) => field !== "disease" || label.crop === form.label.crop);
  const isProblem = field === "disease" || field === "further";
  /** @type {[(string | null)[], string?][]} */
  const tiers = [
    [forCrop.flatMap((label) => label[field]), t("names.proposed")],
    [field === "disease" ? [HEALTHY] : []],
    [usual ?? choices.names[field]],
    [field === "further" ? [] : [CANNOT_TELL, NONE]],
    [isProblem ? choices.groups : [], t("names.group")],
  ];
  const elsewhere = usual && query ? choices.names.disease : [];
  const pests = query ? choices.names.pest.filter((name) => fieldFor(choices, field, name) !== field) : [];
  const isRelevant = (/** @type {Api.Label} */ label) => field === "crop" || label.crop === form.label.crop;
  const inUse = new Set([...choices.in_use, ...proposed].filter(isRelevant).flatMap((label) => label[field]));
  const [languages, loose] = [readerLanguages(), folded(typed)];
  const matches = new Map();
  for (const [tier, [names, hint]] of [
    ...tiers,
    /** @type {const} */ ([elsewhere, t("names.other_crops")]),
    /** @type {const} */ ([pests, wordFor("field", "pest")]),
  ].entries()) {
    for (const value of names) {
      if (!value || matches.has(value)) continue;
      const synonyms = [choices.synonyms, choices.scientific].flatMap((byName) =>
        query && Object.hasOwn(byName, value) ? byName[value] : [],
      );
      const synonym = closeness(value, query) ? null : synonyms.find((other) => closeness(other, query) > 1);
      const direct = synonym ? 1.5 : closeness(value, query);
      const byLocal = localMatch(loose ? localNames(choices, field, value, form.label.crop) : [], loose, languages);
      const found = byLocal && byLocal.fit > direct ? byLocal : null;
      const fit = found?.fit ?? direct;
      // Among names that fit equally, one that the project uses comes first, and then one that starts as typed.
      const lead = 0.25 * Number(inUse.has(value) || value === HEALTHY) + 0.2 * Number(value.startsWith(query));
      const rank = fit === 3 ? 9 : fit + lead - (tier >= tiers.length && fit !== WHOLE_LOCAL_NAME ? 2 : 0);
      const isGroup = names === choices.groups;
      if (!fit) continue;
      const local = found?.local ?? shownLocalName(choices, field, value, form.label.crop, languages);
      const why = synonym && !found ? t("names.synonym", { synonym }) : hint;
      matches.set(value, { value, local, hint: why, isGroup, rank });
    }
  }
  const ranked = [...matches.values()].sort((a, b) => b.rank - a.rank);
  const listed = query ? ranked.slice(0, MAX_MATCHES) : ranked;
  if (query && !listed.length) {
    const all = new Set([...tiers.flatMap(([names]) => names), ...elsewhere, ...pests]);
    const intended = [...all].filter((name) => name && isTypo(query, name));
    listed.push(...intended.map((value) => ({ value, hint: t("names.did_you_mean") })));
  }
  const isUnknown = query && !listed.length;
  const unlikely = isSentence(query, field);
  if (query && !matches.has(query))
    listed.push({ value: query, hint: t(unlikely ? "names.sentence" : "names.add"), unlikely });
  if (isUnknown) {
    // After the new name, so that Enter still takes what was typed.
    const words = query.split(" ").filter((word) => word.length > 3);
    const similar = (usual ?? choices.names[field]).filter((name) =>
      name.split(" ").some((word) => words.includes(word)),
    );
    listed.push(...similar.slice(0, MAX_SIMILAR).map((value) => ({ value, hint: t("names.similar") })));
  }
  if (!query && field !== "further" && form.label[field]) listed.push({ value: null, hint: t("names.leave_empty") });
  return listed;
}

/**
 * Return the field that a name chosen in a box belongs in. The disease's box finds pests too, whose own is often hidden.
 * @param {Api.Choices} choices
 * @param {NameField | "further"} field
 * @param {string | null} name
 */
export function fieldFor({ names }, field, name) {
  const isPest = name && isNamed(name) && names.pest.includes(name) && !names.disease.includes(name);
  return field === "disease" && isPest ? "pest" : field;
}

/**
 * Return the local name that fits best, and how well. One in a language that is not the reader's comes after every other
 * match, and in Latin letters must be typed whole, so that Enter on a new name does not take a look-alike.
 * @param {LocalName[]} candidates
 * @param {string} query folded
 * @param {string[]} languages the reader's
 */
function localMatch(candidates, query, languages) {
  const matches = candidates.flatMap((local) =>
    local.names.map((name) => {
      const close = closeness(folded(name), query);
      const isOwn = languages.includes(local.language) || !/[a-z]/.test(query);
      const fit = (isOwn ? [0, 0, 2, WHOLE_LOCAL_NAME] : [0, 0, 0, 0.5])[close];
      return { local: { ...local, names: [name] }, fit };
    }),
  );
  return matches.sort((a, b) => b.fit - a.fit)[0];
}

/**
 * Whether it reads like a caption or a note that was typed into the wrong box.
 * @param {string} query
 * @param {NameField | "further"} field
 */
function isSentence(query, field) {
  const [count, most] = [query.split(" ").length, ["crop", "stage", "severity"].includes(field) ? 3 : 5];
  return (
    count > most || / (is|are|has|have|with|on|the|looks?|shows?) /.test(query) || (count > 2 && query.endsWith("."))
  );
}

/**
 * Return 3 for the name itself, 2 where each typed word starts one of its words, 1 where each is inside it, else 0.
 * @param {string} name
 * @param {string} query
 */
function closeness(name, query) {
  if (name.replace(/[ -]/g, "") === query.replace(/[ -]/g, "")) return 3;
  const words = query.split(" ");
  if (words.every((word) => ` ${name}`.includes(` ${word}`))) return 2;
  return words.every((word) => name.includes(word)) ? 1 : 0;
}

/**
 * Whether each typed word starts one of the name's, allowing one wrong, missing, extra or swapped letter in a long one.
 * @param {string} query
 * @param {string} name
 */
function isTypo(query, name) {
  return query.split(" ").every((typed) =>
    name.split(" ").some((word) => {
      const at = [...typed].findIndex((letter, place) => letter !== word[place]);
      if (at < 0 || typed.length < 5) return at < 0;
      const [mine, theirs] = [typed.slice(at), word.slice(at)];
      const corrections = [
        theirs[0] + mine.slice(1),
        theirs[0] + mine,
        mine.slice(1),
        mine[1] + mine[0] + mine.slice(2),
      ];
      return corrections.some((rest) => theirs.startsWith(rest));
    }),
  );
}
