/** The names that each field offers. */

import { CANNOT_TELL, HEALTHY, isNamed, NONE, plainName } from "./label.js";

/** @typedef {{ value: string | null, hint?: string, unlikely?: boolean }} Option One that is unlikely is never marked by itself. */

const [MOST, ALIKE] = [80, 5];
const SENTENCE = "a sentence is no name: choose it to add it anyway, or press Esc";

/**
 * @param {Choices} choices
 * @param {string | null} crop
 */
function diseasesOf(choices, crop) {
  return crop && Object.hasOwn(choices.diseases_of, crop) ? choices.diseases_of[crop] : null;
}

/**
 * Whether the disease is known, and not on this crop.
 * @param {Choices} choices
 * @param {Label} label
 */
export function isMismatch(choices, { crop, disease }) {
  const usual = diseasesOf(choices, crop);
  return Boolean(usual && disease && choices.names.disease.includes(disease) && !usual.includes(disease));
}

/**
 * @param {Choices} choices
 * @param {NameField | "further"} field
 * @param {string | null} name
 */
export function isNew(choices, field, name) {
  return name !== null && isNamed(name) && !choices.groups.includes(name) && !choices.names[field].includes(name);
}

/**
 * Offer a saved label's names from now on, without waiting for the server.
 * @param {Choices} choices
 * @param {Label} label
 */
export function learn(choices, label) {
  for (const field of /** @type {(NameField | "further")[]} */ (Object.keys(choices.names))) {
    const fresh = [label[field]].flat().filter((name) => name !== null && isNew(choices, field, name));
    choices.names[field].push(.../** @type {string[]} */ (fresh));
  }
  if (label.crop && label.disease && isMismatch(choices, label)) choices.diseases_of[label.crop].push(label.disease);
}

/**
 * What to list for `typed`, best first. The crop narrows the diseases, and typing reaches every other name.
 * @param {Choices} choices
 * @param {Entry} entry
 * @param {NameField | "further"} field
 * @param {string} typed
 * @returns {Option[]}
 */
export function options(choices, { card, form }, field, typed) {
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
    [forCrop.flatMap((label) => label[field]), "proposed"],
    [field === "disease" ? [HEALTHY] : []],
    [usual ?? choices.names[field]],
    [field === "further" ? [] : [CANNOT_TELL, NONE]],
    [isProblem ? choices.groups : [], "group"],
  ];
  const elsewhere = usual && query ? choices.names.disease : [];
  const found = new Map();
  for (const [tier, [names, hint]] of [...tiers, /** @type {const} */ ([elsewhere, "other crops"])].entries()) {
    for (const value of names) {
      if (!value || found.has(value)) continue;
      const synonyms = [choices.synonyms, choices.scientific].flatMap((its) =>
        query && Object.hasOwn(its, value) ? its[value] : [],
      );
      const synonym = closeness(value, query) ? null : synonyms.find((other) => closeness(other, query) > 1);
      const fit = synonym ? 1.5 : closeness(value, query);
      const rank = fit === 3 ? 9 : fit - (tier === tiers.length ? 2 : 0);
      if (fit) found.set(value, { value, hint: synonym ? `also “${synonym}”` : hint, rank });
    }
  }
  const ranked = [...found.values()].sort((a, b) => b.rank - a.rank);
  const listed = query ? ranked.slice(0, MOST) : ranked;
  if (query && !listed.length) {
    const all = new Set([...tiers.flatMap(([names]) => names), ...elsewhere]);
    listed.push(
      ...[...all].filter((name) => name && isSlip(query, name)).map((value) => ({ value, hint: "did you mean" })),
    );
  }
  const isUnknown = query && !listed.length;
  const unlikely = isSentence(query, field);
  if (query && !found.has(query))
    listed.push({ value: query, hint: unlikely ? SENTENCE : "add as a new name", unlikely });
  if (isUnknown) {
    // After the new name, so that Enter still takes what was typed.
    const words = query.split(" ").filter((word) => word.length > 3);
    const alike = (usual ?? choices.names[field]).filter((name) => name.split(" ").some((its) => words.includes(its)));
    listed.push(...alike.slice(0, ALIKE).map((value) => ({ value, hint: "on the list" })));
  }
  if (!query && field !== "further" && form.label[field]) listed.push({ value: null, hint: "leave empty" });
  return listed;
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
 * 3 for the name itself, 2 where each typed word starts one of its words, 1 where each is inside it, else 0.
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
function isSlip(query, name) {
  return query.split(" ").every((typed) =>
    name.split(" ").some((word) => {
      const at = [...typed].findIndex((letter, place) => letter !== word[place]);
      if (at < 0 || typed.length < 5) return at < 0;
      const [mine, theirs] = [typed.slice(at), word.slice(at)];
      const mended = [theirs[0] + mine.slice(1), theirs[0] + mine, mine.slice(1), mine[1] + mine[0] + mine.slice(2)];
      return mended.some((rest) => theirs.startsWith(rest));
    }),
  );
}
