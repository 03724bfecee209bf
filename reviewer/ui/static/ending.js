/** What the screen says when it has no photo to show. */

import { number } from "./dom.js";
import { describeFilter, EVERYTHING } from "./filter.js";

/**
 * A title, a sentence, and where the expert can go from here.
 * @param {import("./work.js").Work} work
 * @returns {{ title: string, text?: string, next?: [string, Filter] }}
 */
export function ending({ deck, tally, trouble, outbox, session }) {
  if (trouble) return { title: "Waiting for the connection", text: "The next photo will come by itself." };
  if (deck.entries.length || !deck.exhausted || outbox.waiting.length) return { title: "", text: "Loading…" };
  const { filter } = deck;
  const isFiltered = describeFilter({ ...filter, audits: true }) && !(filter.status === "skipped" && !tally.left);
  if (deck.heldByOthers) {
    return { title: "The rest are with other reviewers", text: "Any that they leave will come up here." };
  }
  if (isFiltered) {
    const allSettled = !describeFilter({ ...filter, status: EVERYTHING.status, audits: true }) && !deck.passed.length;
    const title =
      filter.status === "disputed" && allSettled ? "No disputes are left" : "No more photos match the filter";
    return { title, next: ["Show all photos", EVERYTHING] };
  }
  if (tally.skipped) {
    const skipped = { ...EVERYTHING, status: "skipped" };
    return { title: "Only skipped photos are left", next: [`Review the ${number(tally.skipped)} skipped`, skipped] };
  }
  if (tally.left) return { title: "You have done your part", text: "The photos that are left need another expert." };
  const text = session.role === "reviewer" ? "Thank you." : "See the Agreement page, or export the corrected labels.";
  return { title: "Every photo is reviewed", text };
}
