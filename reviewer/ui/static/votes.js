/** How a council's members voted on one photo. */

import { describe, diagnosis } from "./label.js";

/** @param {Column} column */
export function lacksConsensus({ votes, label }) {
  return Object.keys(votes).length > 0 && !diagnosis(label).problem;
}

/**
 * The members whose vote passes `test`, as "3/5" and by name.
 * @param {Column} column
 * @param {(vote: Label) => boolean} test
 */
export function share({ votes }, test) {
  const members = Object.keys(votes).filter((member) => test(votes[member]));
  return { count: members.length, text: `${members.length}/${Object.keys(votes).length}`, who: members.join(", ") };
}

/**
 * The diagnoses that members gave other than the council's own, the most common first.
 * @param {Column} column
 */
export function dissent(column) {
  const words = (/** @type {Label} */ label) => describe(diagnosis(label));
  const others = Object.values(column.votes).filter(
    (vote) => diagnosis(vote).problem && words(vote) !== words(column.label),
  );
  return [...new Map(others.map((label) => [words(label), label])).values()]
    .map((label) => ({ label, ...share(column, (vote) => words(vote) === words(label)) }))
    .sort((a, b) => b.count - a.count);
}

/**
 * Where the reference has no consensus, the number keys after the sources' take its members' diagnoses.
 * @param {Card} card
 */
export function candidates({ columns, basis, opinions }) {
  const reference = columns.find((column) => column.source === basis.reference);
  const split = reference && lacksConsensus(reference) && !opinions.length ? dissent(reference) : [];
  return split.slice(0, 9 - columns.length).map(({ label }) => label);
}
