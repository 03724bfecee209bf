/** Each expert's answer on a photo, for the lead who is to settle it, and the lead's ruling for the expert. */

import { button, el, kbd } from "./dom.js";
import { takingLabel, withCaption } from "./form.js";
import { describe, diagnosis, text } from "./label.js";

/** @param {Opinion} opinion */
export function describeOpinion({ label, reason }) {
  return reason ? `rejected: ${reason}` : describe(diagnosis(label));
}

/**
 * @param {import("./panel.js").Panel} panel
 * @param {Opinion} opinion
 */
export function takeOpinion(panel, { label, reason }) {
  if (reason) return panel.diagnose((form) => form, reason);
  panel.diagnose((form, card) => {
    const taken = takingLabel(form, label);
    return label.caption ? withCaption(taken, card, label.caption) : taken;
  });
}

/**
 * @param {import("./panel.js").Panel} panel
 * @param {Card} card
 */
export function opinionLines(panel, { opinions, columns }) {
  return opinions.map((opinion, index) => {
    const { reviewer, role, label, probable, note } = opinion;
    const key = columns.length + index + 1;
    const more = [text(label, "further"), label.stage, label.severity, probable && "probable", note && `“${note}”`];
    return button(
      () => takeOpinion(panel, opinion),
      { className: "cr-choice", title: `Take the answer of ${reviewer}` },
      key < 10 && kbd(key),
      el("b", {}, role === "ruling" ? `${reviewer} (ruling)` : reviewer),
      el("span", {}, describeOpinion(opinion), " ", el("small", {}, more.filter(Boolean).join(" · "))),
    );
  });
}
