/** Whose name decisions are saved under where there are no accounts. It is taken on trust. */

import { caller } from "./api.js";
import { floating, openDialog } from "./dialogs.js";
import { button, el } from "./dom.js";
import { Shelf } from "./shelf.js";

const shelf = new Shelf("browser");

export function recallName() {
  caller.name = shelf.get("name")?.name ?? "";
}

/** @param {import("./work.js").Work} work */
export function askName(work) {
  const input = el("input", { maxLength: 100, autofocus: true, ariaLabel: "Your name", placeholder: "Your name" });
  const trouble = el("p", { role: "alert" });

  /** @param {string} name */
  const become = async (name) => {
    await work.outbox.flush();
    if (work.outbox.waiting.length) {
      trouble.textContent = `⚠ Some of ${work.session.reviewer}'s work is not saved yet. Wait for the server.`;
      return;
    }
    await work.deck.close();
    shelf.put("name", { name });
    caller.name = name;
    dialog.close();
    window.dispatchEvent(new Event("reviewer-project"));
  };
  const form = el("form", { className: "cr-actions" }, input, el("button", {}, "Review as"));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) become(input.value.trim());
  };
  const others = work.session.people.filter((name) => name !== work.session.reviewer);
  const known = others.map((name) => button(() => become(name), { className: "cr-choice" }, name));
  const dialog = openDialog(floating(), `Reviewing as ${work.session.reviewer}`, [form, trouble, ...known]);
}
