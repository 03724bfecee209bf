/** How a council's members voted on one photo. */

import { describeLabel, diagnosis } from "../state/label.js";

/** @param {Api.Column} column */
export function lacksConsensus({ votes, label }) {
  return Object.keys(votes).length > 0 && !diagnosis(label).problem;
}

/**
 * Count the members whose vote passes `test`, as "3/5", and name them.
 * @param {Api.Column} column
 * @param {(vote: Api.Label) => boolean} test
 */
export function voteShare({ votes }, test) {
  const members = Object.keys(votes).filter((member) => test(votes[member]));
  return { count: members.length, text: `${members.length}/${Object.keys(votes).length}`, members: members.join(", ") };
}

/**
 * Return the diagnoses that members gave other than the council's own, the most common first.
 * @param {Api.Column} column
 */
export function dissent(column) {
  const others = Object.values(column.votes).filter(
    (vote) => diagnosis(vote).problem && describeLabel(vote) !== describeLabel(column.label),
  );
  return [...new Map(others.map((label) => [describeLabel(label), label])).values()]
    .map((label) => ({ label, ...voteShare(column, (vote) => describeLabel(vote) === describeLabel(label)) }))
    .sort((a, b) => b.count - a.count);
}

/**
 * Return the members' diagnoses that the number keys after the sources' take, where the reference has no consensus.
 * @param {Api.Card} card
 */
export function keyedVotes({ columns, basis, opinions }) {
  const reference = columns.find((column) => column.source === basis.reference);
  const split = reference && lacksConsensus(reference) && !opinions.length ? dissent(reference) : [];
  return split.slice(0, 9 - columns.length).map(({ label }) => label);
}
