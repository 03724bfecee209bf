/** The window in which the expert chooses which photos to review. */

import { button, el } from "../dom.js";
import { capitalized, t, wordFor } from "../messages.js";
import { describeDiagnosis } from "../state/label.js";
import { NO_FILTER } from "../state/prefetch.js";
import { openDialog } from "./dialogs.js";

/**
 * Return the filter in words, which are empty for no filter.
 * @param {Filter} filter
 */
export function describeFilter({ status, source, crop, disease, facets, final, audits }) {
  const names = [source, crop, disease, ...facets.map(([, value]) => value)];
  const experts = final && t("filter.experts", { diagnosis: describeDiagnosis(final) });
  const parts = [status !== NO_FILTER.status && wordFor("photo_status", status), ...names, experts];
  return [...parts, !audits && t("filter.no_audits")].filter(Boolean).join(" · ");
}

/**
 * @param {string} title
 * @param {HTMLElement} control
 */
const line = (title, control) => el("label", {}, el("span", {}, capitalized(title)), control);

/**
 * @param {HTMLSelectElement} select
 * @param {(string | null)[]} values
 * @param {string | null | undefined} chosen
 */
function fillSelect(select, values, chosen) {
  const listed = [...new Set(values)].flatMap((value) => (value ? [value] : [])).sort();
  const options = listed.map((value) => el("option", { value, selected: value === chosen }, value));
  select.replaceChildren(el("option", { value: "" }, t("filter.any")), ...options);
  return select;
}

/**
 * @param {HTMLElement} root
 * @param {ReviewSession} session
 */
export async function askFilter(root, session) {
  await session.outbox.flush();
  const { statuses, sources, diagnoses, facets } = await session.backend.filterOptions();
  const now = session.queue.filter;
  const counts = Object.entries({
    [NO_FILTER.status]: session.tally.left,
    skipped: session.tally.skipped,
    ...statuses,
  });
  const statusOptions = counts.map(([value, count]) => {
    const text = t("filter.status_count", { status: wordFor("photo_status", value), count });
    return el("option", { value, selected: value === now.status }, text);
  });
  const status = el("select", { autofocus: true }, ...statusOptions);
  const crops = diagnoses.map((diagnosis) => diagnosis.crop);
  const crop = fillSelect(el("select"), crops, now.crop);
  const problems = () =>
    diagnoses.filter((diagnosis) => !crop.value || diagnosis.crop === crop.value).map(({ problem }) => problem);
  const disease = fillSelect(el("select"), problems(), now.disease);
  crop.onchange = () => fillSelect(disease, problems(), disease.value);
  const source = fillSelect(el("select"), sources, now.source);
  const chosen = new Map(now.facets);
  const others = new Map(
    Object.entries(facets).map(([name, values]) => [name, fillSelect(el("select"), values, chosen.get(name))]),
  );
  const audits = el("input", { type: "checkbox", checked: now.audits });

  /** @param {Filter} filter */
  const apply = (filter) => {
    dialog.close();
    session.queue.setFilter(filter);
  };
  const applyChosen = () =>
    apply({
      status: /** @type {Filter["status"]} */ (status.value),
      source: source.value || null,
      crop: crop.value || null,
      disease: disease.value || null,
      facets: [...others].flatMap(([name, { value }]) => (value ? [[name, value]] : [])),
      final: null,
      audits: audits.checked,
    });
  const about = el("small", {}, t("filter.audits_note"));
  const body = el(
    "div",
    { className: "cr-filter" },
    line(t("filter.status"), status),
    line(wordFor("field", "crop"), crop),
    line(wordFor("field", "disease"), disease),
    line(t("filter.source"), source),
    ...[...others].map(([name, select]) => line(name, select)),
    el("label", { className: "cr-tick" }, audits, el("span", {}, t("filter.audits"), " ", about)),
    el(
      "div",
      { className: "cr-actions" },
      button(applyChosen, { className: "cr-primary" }, el("span", {}, t("filter.apply"))),
      button(() => apply(NO_FILTER), {}, t("filter.clear")),
    ),
  );
  body.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    applyChosen();
  };
  const dialog = openDialog(root, t("filter.title"), [body]);
}
