/** What the buttons of the Agreement page and the overview do: save the report, and open the photos behind a figure. */

import { el } from "../dom.js";
import { browseLink } from "../state/browse_address.js";
import { NO_FILTER } from "../state/prefetch.js";

/**
 * @param {() => void} showReview goes to the Review page
 * @param {ReviewSession} session
 * @param {AbortSignal} signal
 */
export function listenToAgreement(showReview, session, signal) {
  const backend = /** @type {ReportBackend} */ (session.backend);
  /** @type {(filter: Filter) => unknown} */
  const review = (filter) => session.queue.setFilter(filter).then(showReview);
  /** @param {MouseEvent} event */
  const onClick = ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.closest("#agreement, #overview")) return;
    const { download, status, cell } = target.dataset;
    if (download) el("a", { href: backend.reportLink(download, reportOptions()), download: "" }).click();
    if (status) review({ ...NO_FILTER, status: /** @type {Filter["status"]} */ (status) });
    if (cell) showCell(JSON.parse(cell));
  };
  document.addEventListener("click", onClick, { signal });
}

/** The report is saved as it is on screen, but with only the names and the tables by metadata that are ticked. */
function reportOptions() {
  const ticked = [...document.querySelectorAll("#agreement [data-save-by]:checked")];
  return {
    fallbacks: !document.querySelector("#without-fallbacks :checked"),
    precision: document.querySelector('#agreement [data-share][aria-pressed="true"]')?.getAttribute("data-share"),
    name_experts: Boolean(document.querySelector("#agreement [data-name-experts]:checked")),
    by: ticked.map((box) => box.getAttribute("data-save-by") ?? ""),
  };
}

/** @param {[string, (string | null)[], (string | null)[]]} cell a source, its diagnosis, and the experts' */
function showCell([source, said, [crop, problem]]) {
  location.hash = browseLink({ status: "settled", crop, problem, source, said_crop: said[0], said_problem: said[1] });
}
