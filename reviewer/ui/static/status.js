import { showAccount } from "./account.js";
import { CONNECTION_LOST } from "./api.js";
import { button, el, number, part, tell } from "./dom.js";
import { askName } from "./identity.js";

/** The counts and whether all is saved. It sits in the corner of every page. */
export class Status {
  #sample = el("b", { className: "cr-sample" });
  #counts = el("span");
  #saved = el("b", { className: "cr-saved" });
  #banner;

  /**
   * @param {HTMLElement} root
   * @param {import("./work.js").Work} work
   */
  constructor(root, work) {
    this.#banner = part(root, "banner");
    document.querySelector(".cr-status")?.remove();
    const [open, title] = work.session.role ? [showAccount, "Your account"] : [askName, "Review under another name"];
    const name = button(() => open(work), { title }, work.session.reviewer);
    const corner = el("div", { className: "cr-status" }, this.#sample, name, this.#counts, this.#saved);
    (document.querySelector("#pages > .tab-wrapper") ?? root).append(corner);
  }

  /** @param {import("./work.js").Work} work */
  show({ session, tally, outbox, trouble, shelf, descriptions }) {
    const waiting = outbox.waiting.length + descriptions.waiting.length;
    const refused = outbox.refused.length + descriptions.refused.length;
    const done = tally.yours === null ? `${number(tally.done)} done` : `${number(tally.yours)} by you`;
    tell(this.#sample, session.simulated && "Simulated sample");
    const warning = trouble === CONNECTION_LOST ? "⚠ Offline" : "⚠ Server trouble";
    tell(this.#counts, trouble ? warning : `${done} · ${number(tally.left)} left`);
    const unsaved = refused + (trouble ? waiting : 0);
    const state = unsaved ? "unsaved" : waiting ? "saving" : "saved";
    this.#saved.dataset.state = state;
    tell(this.#saved, { unsaved: `⚠ ${unsaved} not saved yet`, saving: "Saving…", saved: "✓ All saved" }[state]);
    const kept = shelf.durable ? "kept in this browser" : "kept in this tab, so leave it open,";
    const promise = waiting ? `Your work is ${kept} and will be saved by itself.` : "Nothing is lost.";
    tell(this.#banner, trouble && `⚠ ${trouble} ${promise} Trying again…`);
  }
}
