/** One's own account: signing out, and changing the password. */

import { goToSignIn, post } from "./api.js";
import { floating, openDialog } from "./dialogs.js";
import { button, el } from "./dom.js";

/** @param {import("./work.js").Work} work */
export function showAccount(work) {
  const old = el("input", { type: "password", autocomplete: "current-password", required: true });
  const next = el("input", { type: "password", autocomplete: "new-password", required: true });
  const said = el("p", { role: "alert" });
  const failed = (/** @type {Error} */ error) => {
    said.textContent = `⚠ ${error.message}`;
  };

  const signOut = async () => {
    await work.outbox.flush();
    if (work.outbox.waiting.length) throw new Error("Some of your work is not saved yet. Wait for the server.");
    await work.deck.close();
    await post("sign-out", {});
    goToSignIn();
  };
  const actions = el(
    "div",
    { className: "cr-actions" },
    el("button", {}, "Change password"),
    button(() => signOut().catch(failed), {}, "Sign out"),
  );
  const form = el(
    "form",
    { className: "cr-filter" },
    el("label", {}, el("span", {}, "Current password"), old),
    el("label", {}, el("span", {}, "New password"), next),
    actions,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    post("password", { old: old.value, new: next.value }).then(() => {
      form.reset();
      said.textContent = "✓ Changed. You are signed out everywhere else.";
    }, failed);
  };
  openDialog(floating(), `Signed in as ${work.session.reviewer}`, [form, said]);
}
