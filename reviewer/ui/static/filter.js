/** Which photos the expert asks for. */

import { get } from "./api.js";
import { openDialog } from "./dialogs.js";
import { button, el, number } from "./dom.js";
import { describe } from "./label.js";

const WAITING = "awaiting review";

/** @type {Filter} */
export const EVERYTHING = {
  status: WAITING,
  source: null,
  crop: null,
  disease: null,
  facets: [],
  final: null,
  audits: true,
};

/**
 * Empty for no filter.
 * @param {Filter} filter
 */
export function describeFilter({ status, source, crop, disease, facets, final, audits }) {
  const said = [status !== WAITING && status, source, crop, disease, ...facets.map(([, value]) => value)];
  return [...said, final && `experts: ${describe(final)}`, !audits && "no random checks"].filter(Boolean).join(" · ");
}

/**
 * @param {string} title
 * @param {HTMLElement} control
 */
const line = (title, control) => el("label", {}, el("span", {}, title[0].toUpperCase() + title.slice(1)), control);

/**
 * @param {HTMLSelectElement} select
 * @param {(string | null)[]} values
 * @param {string | null | undefined} chosen
 */
function offer(select, values, chosen) {
  const listed = [...new Set(values)].flatMap((value) => (value ? [value] : [])).sort();
  const options = listed.map((value) => el("option", { value, selected: value === chosen }, value));
  select.replaceChildren(el("option", { value: "" }, "any"), ...options);
  return select;
}

/**
 * @param {HTMLElement} root
 * @param {import("./work.js").Work} work
 */
export async function askFilter(root, work) {
  await work.outbox.flush();
  /** @type {{ statuses: Record<string, number>, sources: string[], diagnoses: Diagnosis[], facets: Record<string, string[]> }} */
  const { statuses, sources, diagnoses, facets } = await get(`${work.session.uid}/filters`);
  const now = work.deck.filter;
  const counts = Object.entries({ [WAITING]: work.tally.left, skipped: work.tally.skipped, ...statuses });
  const status = el(
    "select",
    { autofocus: true },
    ...counts.map(([value, count]) =>
      el("option", { value, selected: value === now.status }, `${value} (${number(count)})`),
    ),
  );
  const crop = offer(
    el("select"),
    diagnoses.map((said) => said.crop),
    now.crop,
  );
  const problems = () =>
    diagnoses.filter((said) => !crop.value || said.crop === crop.value).map((said) => said.problem);
  const disease = offer(el("select"), problems(), now.disease);
  crop.onchange = () => offer(disease, problems(), disease.value);
  const source = offer(el("select"), sources, now.source);
  const chosen = new Map(now.facets);
  const others = new Map(
    Object.entries(facets).map(([name, its]) => [name, offer(el("select"), its, chosen.get(name))]),
  );
  const audits = el("input", { type: "checkbox", checked: now.audits });

  /** @param {Filter} filter */
  const apply = (filter) => {
    dialog.close();
    work.deck.choose(filter);
  };
  const applyChosen = () =>
    apply({
      status: status.value,
      source: source.value || null,
      crop: crop.value || null,
      disease: disease.value || null,
      facets: [...others].flatMap(([name, { value }]) => (value ? [[name, value]] : [])),
      final: null,
      audits: audits.checked,
    });
  const about = "They are drawn from the whole dataset, whatever the filter. Skip one that you cannot judge.";
  const body = el(
    "div",
    { className: "cr-filter" },
    line("Status", status),
    line("Crop", crop),
    line("Disease", disease),
    line("Labelled by", source),
    ...[...others].map(([name, select]) => line(name, select)),
    el("label", { className: "cr-tick" }, audits, el("span", {}, "Keep the random checks ", el("small", {}, about))),
    el(
      "div",
      { className: "cr-actions" },
      button(applyChosen, { className: "cr-primary" }, el("span", {}, "Show these photos")),
      button(() => apply(EVERYTHING), {}, "Clear the filter"),
    ),
  );
  body.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    applyChosen();
  };
  const dialog = openDialog(root, "Which photos?", [body]);
}
