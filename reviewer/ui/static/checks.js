/** Where a photo's questions stand on the form. The server decides the same for itself, in review/questions.py. */

import { contradicts, diagnosis } from "./label.js";

/**
 * @param {Form} form
 * @param {Question} asked
 */
export function standing(form, { id, exchange, check: earlier }) {
  const check = form.checks[id] ?? (exchange.general ? earlier : null);
  const writtenFor = check && !exchange.general ? check.written_for : exchange.written_for;
  const isStale = check?.action !== "dropped" && contradicts(writtenFor, diagnosis(form.label));
  const state = isStale ? "stale" : check ? check.action : "unconfirmed";
  return {
    state: /** @type {CheckAction | "stale" | "unconfirmed"} */ (state),
    writtenFor,
    question: check?.question ?? exchange.question,
    answer: check?.answer ?? exchange.answer,
    /** About the class, and reviewed on another photo. */
    elsewhere: Boolean(check && !form.checks[id]),
    /** About a class that this photo is not of, so nothing done here could mend it. */
    foreign: isStale && exchange.general,
  };
}

/**
 * Vouch for the question as it reads now, or with `texts` in its place.
 * @param {Form} form
 * @param {Question} asked
 * @param {{ question?: string, answer?: string }} texts
 * @returns {Form}
 */
export function vouching(form, asked, texts = {}) {
  const { exchange } = asked;
  const now = { ...standing(form, asked), ...texts };
  const [question, answer] = [now.question.trim() || exchange.question, now.answer.trim() || exchange.answer];
  const same = question === exchange.question && answer === exchange.answer;
  return withCheck(form, asked, same ? "confirmed" : "corrected", same ? {} : { question, answer });
}

/**
 * @param {Form} form
 * @param {Question} asked
 */
export function dropping(form, asked) {
  return withCheck(form, asked, "dropped", {});
}

/**
 * Confirm those that nobody has looked at. A stale one needs a look of its own.
 * @param {Form} form
 * @param {Card} card
 */
export function confirmingRest(form, card) {
  const open = card.questions.filter((asked) => standing(form, asked).state === "unconfirmed");
  return open.reduce((changed, asked) => vouching(changed, asked), form);
}

/** @param {Entry} entry */
export function staleAnswers({ card, form }) {
  return card.questions.filter((asked) => !asked.exchange.general && standing(form, asked).state === "stale");
}

/**
 * @param {Form} form
 * @param {Question} asked
 * @param {CheckAction} action
 * @param {{ question?: string, answer?: string }} texts
 * @returns {Form}
 */
function withCheck(form, asked, action, texts) {
  const check = { action, question: null, answer: null, ...texts, written_for: diagnosis(form.label) };
  return { ...form, checks: { ...form.checks, [asked.id]: check } };
}
