/** Where a photo's questions stand on the form. The server decides the same for itself, in review/questions.py. */

import { contradicts, diagnosis } from "./label.js";

/**
 * @param {Form} form
 * @param {Api.Question} item
 */
export function questionState(form, { id, exchange, check: earlier }) {
  const check = form.checks[id] ?? (exchange.general ? earlier : null);
  const writtenFor = check && !exchange.general ? check.written_for : exchange.written_for;
  const isStale = check?.action !== "dropped" && contradicts(writtenFor, diagnosis(form.label));
  const state = isStale ? "stale" : check ? check.action : "unconfirmed";
  return {
    state: /** @type {Check["action"] | "stale" | "unconfirmed"} */ (state),
    writtenFor,
    question: check?.question ?? exchange.question,
    answer: check?.answer ?? exchange.answer,
    /** About the class, and reviewed on another photo. */
    checkedElsewhere: Boolean(check && !form.checks[id]),
    /** About a class that this photo is not of, so nothing done here could mend it. */
    isOfOtherClass: isStale && exchange.general,
  };
}

/**
 * Confirm the question as it reads now, or correct it with `texts`.
 * @param {Form} form
 * @param {Api.Question} item
 * @param {{ question?: string, answer?: string }} texts
 * @returns {Form}
 */
export function confirmQuestion(form, item, texts = {}) {
  const { exchange } = item;
  const now = { ...questionState(form, item), ...texts };
  const [question, answer] = [now.question.trim() || exchange.question, now.answer.trim() || exchange.answer];
  const same = question === exchange.question && answer === exchange.answer;
  return withCheck(form, item, same ? "confirmed" : "corrected", same ? {} : { question, answer });
}

/**
 * @param {Form} form
 * @param {Api.Question} item
 */
export function dropQuestion(form, item) {
  return withCheck(form, item, "dropped", {});
}

/**
 * Confirm the questions that nobody has looked at. A stale one needs a look of its own.
 * @param {Form} form
 * @param {Api.Card} card
 */
export function confirmRest(form, card) {
  const open = card.questions.filter((item) => questionState(form, item).state === "unconfirmed");
  return open.reduce((changed, item) => confirmQuestion(changed, item), form);
}

/** @param {Entry} entry */
export function staleAnswers({ card, form }) {
  return card.questions.filter((item) => !item.exchange.general && questionState(form, item).state === "stale");
}

/**
 * @param {Form} form
 * @param {Api.Question} item
 * @param {Check["action"]} action
 * @param {{ question?: string, answer?: string }} texts
 * @returns {Form}
 */
function withCheck(form, item, action, texts) {
  const check = { action, question: null, answer: null, ...texts, written_for: diagnosis(form.label) };
  return { ...form, checks: { ...form.checks, [item.id]: check } };
}
