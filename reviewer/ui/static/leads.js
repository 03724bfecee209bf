/** What the Agreement page's buttons do: save the report, and open the photos behind a figure. */

import { post, url } from "./api.js";
import { floating, openDialog } from "./dialogs.js";
import { button, el, number } from "./dom.js";
import { EVERYTHING } from "./filter.js";
import { describe } from "./label.js";

/**
 * @param {import("./work.js").Work} work
 * @param {AbortSignal} signal
 */
export function listenToAgreement(work, signal) {
  /** @param {MouseEvent} event */
  const onClick = ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.closest("#agreement")) return;
    const { download, status, cell } = target.dataset;
    if (download) save(work.session.uid, download);
    if (status) review(work, { ...EVERYTHING, status });
    if (cell) showCell(work, JSON.parse(cell)).catch(work.failed);
  };
  document.addEventListener("click", onClick, { signal });
}

/**
 * As it is on screen, but with only the names and the tables by metadata that are ticked.
 * @param {string} uid
 * @param {string} form
 */
function save(uid, form) {
  const query = new URLSearchParams({ fallbacks: String(!document.querySelector("#without-fallbacks :checked")) });
  const precision = document.querySelector('#agreement [data-share][aria-pressed="true"]')?.getAttribute("data-share");
  if (precision) query.set("precision", precision);
  if (document.querySelector("#agreement [data-name-experts]:checked")) query.set("name_experts", "true");
  for (const tick of document.querySelectorAll("#agreement [data-save-by]:checked")) {
    query.append("by", tick.getAttribute("data-save-by") ?? "");
  }
  el("a", { href: url(`${uid}/agreement.${form}?${query}`), download: "" }).click();
}

/**
 * @param {import("./work.js").Work} work
 * @param {Filter} filter
 * @param {number} [first]
 */
async function review(work, filter, first) {
  await work.deck.choose(filter, first);
  /** @type {HTMLElement | null} */ (document.querySelector('#pages [role="tab"][data-tab-id="review"]'))?.click();
}

/**
 * @param {import("./work.js").Work} work
 * @param {[string, (string | null)[], (string | null)[]]} cell
 */
async function showCell(work, [source, [crop, disease], settled]) {
  const [{ uid }, final] = [work.session, { crop: settled[0], problem: settled[1] }];
  const filter = { ...EVERYTHING, status: "settled", source, crop, disease, final };
  /** @type {{ count: number, photos: number[] }} */
  const { count, photos } = await post(`${uid}/gallery`, filter);
  const tiles = photos.map((photo) => {
    const open = () => {
      dialog.close();
      review(work, filter, photo);
    };
    const image = el("img", { src: url(`${uid}/photos/${photo}/tile`), alt: `Photo ${photo}`, loading: "lazy" });
    return button(open, { className: "cr-tile" }, image);
  });
  const some = count > photos.length ? `The first ${photos.length} of ${number(count)}. ` : "";
  const body = [
    el("p", {}, `${some}Choose one to go through them with their labels.`),
    el("div", { className: "cr-gallery" }, ...tiles),
  ];
  const title = `${source}: ${describe({ crop, problem: disease })}. Experts: ${describe(final)}.`;
  const dialog = openDialog(floating(), title, body);
}
