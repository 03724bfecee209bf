/** What the Agreement page's buttons do: save the report, and open the photos behind a figure. */

import { button, el } from "../dom.js";
import { t } from "../messages.js";
import { describeDiagnosis } from "../state/label.js";
import { NO_FILTER } from "../state/prefetch.js";
import { openDialog, overlay } from "./dialogs.js";

/**
 * @param {() => void} showReview goes to the Review page
 * @param {ReviewSession} session
 * @param {AbortSignal} signal
 */
export function listenToAgreement(showReview, session, signal) {
  const backend = /** @type {ReportBackend} */ (session.backend);
  /** @type {(filter: Filter, first?: number) => unknown} */
  const review = (filter, first) => session.queue.setFilter(filter, first).then(showReview);
  /** @param {MouseEvent} event */
  const onClick = ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.closest("#agreement")) return;
    const { download, status, cell } = target.dataset;
    if (download) el("a", { href: backend.reportLink(download, reportOptions()), download: "" }).click();
    if (status) review({ ...NO_FILTER, status: /** @type {Filter["status"]} */ (status) });
    if (cell) showCell(backend, JSON.parse(cell), review).catch(session.onError);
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

/**
 * @param {ReportBackend} backend
 * @param {[string, (string | null)[], (string | null)[]]} cell a source, its diagnosis, and the experts'
 * @param {(filter: Filter, first: number) => unknown} review
 */
async function showCell(backend, [source, [crop, disease], settled], review) {
  const final = { crop: settled[0], problem: settled[1] };
  /** @type {Filter} */
  const filter = { ...NO_FILTER, status: "settled", source, crop, disease, final };
  const { count, photos } = await backend.gallery(filter);
  const tiles = photos.map((photo) => {
    const open = () => {
      dialog.close();
      review(filter, photo);
    };
    const alt = t("photo.title", { id: String(photo) });
    const image = el("img", { src: backend.photoSource(photo, "tile"), alt, loading: "lazy" });
    return button(open, { className: "cr-tile" }, image);
  });
  const hint = t(count > photos.length ? "gallery.some" : "gallery.all", { shown: photos.length, count });
  const [proposed, experts] = [{ crop, problem: disease }, final].map(describeDiagnosis);
  const body = [el("p", {}, hint), el("div", { className: "cr-gallery" }, ...tiles)];
  const dialog = openDialog(overlay(), t("gallery.title", { source, proposed, experts }), body);
}
