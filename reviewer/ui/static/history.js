import { get, url } from "./api.js";
import { openDialog } from "./dialogs.js";
import { button, el, kbd } from "./dom.js";
import { changedFields, describe, diagnosis, isStale } from "./label.js";
import { describeOpinion } from "./opinions.js";

/** @type {[string, Verdict | null][]} */
const FILTERS = [
  ["All", null],
  ["Accepted", "accept"],
  ["Revised", "revise"],
  ["Rejected", "reject"],
];

/** @type {Record<string, string>} */
const HOW = { ruling: "ruling", caption: "caption only", grid: "in the grid", blind: "random check" };

/** @param {Decision} decision */
function summary({ verdict, reason, started, saved, caption_for, probable, checks }) {
  if (reason) return `Rejected: ${reason}`;
  const stale = isStale({ label: saved, captionFor: caption_for }) && "stale caption";
  const reworded = checks.some(({ action }) => action !== "confirmed") ? ["answers"] : [];
  const changed = verdict === "revise" && `changed ${[...changedFields(started, saved), ...reworded].join(", ")}`;
  const about = [changed, probable && "probable", stale].filter(Boolean).join("; ");
  return `${verdict === "accept" ? "Accepted" : "Revised"}: ${describe(diagnosis(saved))}${about && ` (${about})`}`;
}

/**
 * The expert's standing decisions, newest first. Choosing one opens it to be amended.
 * @param {HTMLElement} root
 * @param {import("./work.js").Work} work
 * @param {(photo: number, role: Role) => void} amend
 */
export function showHistory(root, work, amend) {
  const { uid, reviewer } = work.session;
  const list = el("div", { className: "cr-history" });
  let turns = 0;

  /**
   * @param {Decision} decision
   * @param {Opinion | null | undefined} ruling
   */
  const line = (decision, ruling) => {
    const open = () => {
      dialog.close();
      amend(decision.photo, decision.role);
    };
    const when = new Date(decision.at.replace(" ", "T")).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const thumb = el("img", { src: url(`${uid}/photos/${decision.photo}/thumb`), alt: "", loading: "lazy" });
    const about = el(
      "small",
      {},
      [when, HOW[decision.role] ?? HOW[decision.served], decision.note].filter(Boolean).join(" · "),
    );
    const ruled = ruling && decision.role === "answer" && el("small", {}, `Ruling: ${describeOpinion(ruling)}`);
    return button(open, { className: "cr-choice" }, thumb, el("span", {}, summary(decision), ruled, about));
  };

  /**
   * @param {Verdict | null} verdict
   * @param {number | null} before
   */
  const load = async (verdict, before) => {
    const turn = ++turns;
    await work.outbox.flush();
    /** @type {{ decisions: Decision[], rulings: Record<number, Opinion | null>, more: boolean } | undefined} */
    const page = await get(`${uid}/history`, { verdict, before }).catch(work.failed);
    if (turn !== turns) return;
    if (!page) return list.replaceChildren(el("p", {}, "Your decisions cannot be listed until the server is back."));
    const lines = page.decisions.map((decision) => line(decision, page.rulings[decision.photo]));
    if (before) list.lastElementChild?.remove();
    else list.replaceChildren(...(lines.length ? [] : [el("p", {}, "None yet.")]));
    list.append(...lines);
    const oldest = page.decisions.at(-1)?.seq ?? null;
    if (page.more) list.append(button(() => load(verdict, oldest), { className: "cr-choice" }, "Show older"));
    (lines[0] ?? filters[0]).focus();
  };

  const filters = FILTERS.map(([title, verdict], index) => {
    const choose = () => {
      for (const other of filters) other.ariaPressed = String(other === filters[index]);
      filters[index].focus();
      list.replaceChildren();
      load(verdict, null);
    };
    return button(choose, {}, kbd(index + 1), ` ${title}`);
  });
  const body = [el("div", { className: "cr-row" }, ...filters), list];
  const dialog = openDialog(root, `Decisions by ${reviewer}`, body, (key) => filters[Number(key) - 1]?.click());
  filters[0].click();
}
