/** One photo on the Browse page, with all that has happened to it. */

import { button, el } from "../dom.js";
import { capitalized, dateAndTime, t, wordFor } from "../lead_messages.js";
import { browseLink } from "../state/browse_address.js";
import { describeDiagnosis } from "../state/label.js";
import { NO_FILTER } from "../state/prefetch.js";
import { definitions, openDialog } from "./dialogs.js";

/** @param {string} at */
export function timeOf(at) {
  return el("small", {}, dateAndTime(at));
}

/**
 * @param {HTMLElement} root
 * @param {ReviewSession} session
 * @param {number} photo
 * @param {URLSearchParams} address
 * @param {() => void} showReview
 */
export function showPhoto(root, session, photo, address, showReview) {
  const backend = /** @type {BrowseBackend} */ (session.backend);
  const body = el("div", { className: "cr-browse-photo" });
  const title = t("photo.title", { id: String(photo) });
  const dialog = openDialog(root, title, [body]);

  /** @param {Api.PhotoStory} story */
  const draw = ({ now, caption, metadata, remarks, copies, history }) => {
    const image = el("img", { src: backend.photoSource(photo, "screen"), alt: title });
    const pairs = [[t("browse.file"), now.path], [t("browse.tags"), now.tags.join(", ")], ...Object.entries(metadata)];
    const facts = definitions(pairs.filter(([, value]) => value).map(([name, value]) => [capitalized(name), value]));
    const rule = () => session.queue.setFilter({ ...NO_FILTER, status: now.status }, photo).then(showReview);
    const ways = el(
      "div",
      { className: "cr-row" },
      el("a", { href: browseLink({ like: photo }) }, t("browse.find_like")),
      now.status !== "awaiting review" && button(rule, {}, t("browse.open_for_ruling")),
    );
    const copyLinks = copies.map((id) => {
      const alt = t("photo.title", { id: String(id) });
      return el(
        "a",
        { href: browseLink({ photo: id }, address) },
        el("img", { src: backend.photoSource(id, "thumb"), alt }),
      );
    });
    const state = `${describeDiagnosis(now.diagnosis) || t("browse.no_class")} · ${wordFor("browse.status", now.status)}`;
    body.replaceChildren(
      el("section", {}, image, ways, facts),
      el(
        "section",
        {},
        el("h3", {}, capitalized(state)),
        caption && el("p", {}, caption),
        ...remarks.map((remark) => el("p", {}, remark)),
        copies.length > 0 && el("div", { className: "cr-row cr-browse-copies" }, ...copyLinks),
        el("h3", {}, t("browse.history")),
        el("ol", {}, ...history.map(({ at, text }) => el("li", {}, timeOf(at), el("p", {}, text)))),
      ),
    );
  };
  backend.photoStory(photo).then(draw, (error) => body.replaceChildren(el("p", { role: "alert" }, error.message)));
  return dialog;
}
