/** The photos that are ticked on the Browse page, what can be done to them, and taking that back. */

import { button, el } from "../dom.js";
import { Refusal } from "../errors.js";
import { capitalized, t, wordFor } from "../lead_messages.js";
import { describeDiagnosis } from "../state/label.js";
import { newKey } from "../state/outbox.js";
import { timeOf } from "./browse_photo.js";
import { openDialog } from "./dialogs.js";

/** @typedef {Omit<Api.BulkAction, "key" | "photos">} Wanted */
/** @typedef {[group: string, choices: [text: string, action: Wanted][]]} Group */

/** A double click whose first half closed a window must not reach the photo beneath. @param {HTMLElement} root */
function ignoreClicksThroughWindows(root) {
  let beganInWindow = false;
  const onClick = (/** @type {MouseEvent} */ event) => {
    const isInWindow = Boolean(/** @type {HTMLElement} */ (event.target).closest("dialog"));
    if (event.detail < 2) beganInWindow = isInWindow;
    else if (beganInWindow && !isInWindow) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  root.addEventListener("click", onClick, { capture: true });
}

export class BrowseSelection {
  /** @type {Api.BrowseOptions} */
  options = { classes: [], reviewers: [], tags: [], metadata: {}, actions: [] };
  notice = el("div", { className: "cr-row cr-browse-notice", role: "status", tabIndex: -1 });
  #root;
  #session;
  #backend;
  #refresh;
  /** @type {Set<number>} */
  #chosen = new Set();
  /** @type {Map<number, HTMLInputElement>} */
  #boxes = new Map();
  /** @type {Api.Search} */
  #search = {};
  /** @type {Set<number>} The photos on the pages that were opened. */
  #shown = new Set();
  #count = 0;
  #lastTicked = 0;
  #all = button(() => this.#selectAll(), {});
  #past = button(() => this.#showPast(), {}, t("browse.past"));
  #size = el("b");
  #actions = el(
    "div",
    { className: "cr-row" },
    this.#size,
    button(() => this.#ask("send", []), {}, t("browse.send.open")),
    button(() => this.#askToTag(), {}, t("browse.tagging.open")),
    button(() => this.#askToRule(), {}, t("browse.rule.open")),
    button(() => this.#selectNone(), {}, t("browse.select_none")),
  );
  controls = [this.#actions, this.#all, this.#past];

  /**
   * @param {HTMLElement} root
   * @param {ReviewSession} session
   * @param {() => Promise<void>} refresh
   */
  constructor(root, session, refresh) {
    this.#root = root;
    this.#session = session;
    this.#refresh = refresh;
    this.#backend = /** @type {BrowseBackend} */ (session.backend);
    ignoreClicksThroughWindows(root);
    this.#draw();
  }

  /** A selection lasts from page to page, but no photo stays in it unseen under another search. @param {Api.Search} search */
  follow(search) {
    if (JSON.stringify(search) !== JSON.stringify(this.#search)) {
      [this.#search, this.#count] = [search, 0];
      this.notice.replaceChildren();
      this.#choose([]);
    }
  }

  /** Begin a page of thumbnails. @param {number} count how many photos match */
  show(count) {
    this.#count = count;
    this.#boxes.clear();
    this.#draw();
  }

  /**
   * Return a photo's tick box. With Shift, it sets all from the one before.
   * @param {number} photo
   * @param {string} path
   */
  box(photo, path) {
    const box = el("input", {
      type: "checkbox",
      checked: this.#chosen.has(photo),
      ariaLabel: t("browse.select", { path }),
    });
    box.onclick = ({ shiftKey }) => {
      const ids = [...this.#boxes.keys()];
      const ends = [shiftKey && this.#boxes.has(this.#lastTicked) ? this.#lastTicked : photo, photo].map((id) =>
        ids.indexOf(id),
      );
      for (const id of ids.slice(Math.min(...ends), Math.max(...ends) + 1)) {
        if (box.checked) this.#chosen.add(id);
        else this.#chosen.delete(id);
      }
      this.#lastTicked = photo;
      this.#draw();
    };
    this.#boxes.set(photo, box);
    this.#shown.add(photo);
    return el("label", {}, box);
  }

  /** @param {number[]} photos */
  #choose(photos) {
    this.#chosen = new Set(photos);
    this.#draw();
  }

  #draw() {
    const count = this.#chosen.size;
    for (const [photo, box] of this.#boxes) box.checked = this.#chosen.has(photo);
    this.#size.textContent = t("browse.selected", { count });
    this.#all.textContent = t("browse.select_all", { count: this.#count });
    this.#all.hidden = count >= this.#count;
    this.#actions.hidden = count === 0;
    this.#past.hidden = count > 0;
  }

  #selectNone() {
    this.#choose([]);
    this.#all.focus();
  }

  async #selectAll() {
    const search = this.#search;
    const photos = await this.#backend.browseAll(search).catch((error) => this.#say(error.message));
    if (!photos || search !== this.#search) return;
    this.#choose(photos);
    this.#actions.querySelector("button")?.focus();
  }

  #askToTag() {
    /** @type {(kind: "tag" | "untag") => Group} */
    const group = (kind) => [
      t(`browse.tagging.${kind}`),
      this.options.tags.map((tag) => [t(`browse.tagging.${kind}_one`, { tag }), { kind, tag }]),
    ];
    if (this.options.tags.length) this.#ask("tagging", [group("tag"), group("untag")]);
    else this.#say(t("browse.tagging.none"));
  }

  #askToRule() {
    const classes = this.options.classes.filter(({ problem }) => problem);
    const rejected = (/** @type {string} */ reason) =>
      capitalized(t("opinion.rejected", { reason: wordFor("reject_reason", reason) }));
    this.#ask("rule", [
      [t("browse.rule.keep"), [[t("browse.rule.confirm"), { kind: "confirm" }]]],
      [
        t("browse.rule.reject"),
        this.#session.info.reject_reasons.map((reason) => [rejected(reason), { kind: "reject", reason }]),
      ],
      [t("browse.rule.relabel"), classes.map((each) => [describeDiagnosis(each), { kind: "relabel", ...each }])],
    ]);
  }

  /**
   * @param {"send" | "tagging" | "rule"} topic
   * @param {Group[]} groups
   */
  #ask(topic, groups) {
    const photos = [...this.#chosen];
    const count = photos.length;
    const actions = groups.flatMap(([, choices]) => choices.map(([, action]) => action));
    const menu = el(
      "select",
      { required: true, ariaLabel: t("browse.choose") },
      el("option", { value: "" }, t("browse.choose")),
      ...groups.map(([label, choices]) =>
        el("optgroup", { label }, ...choices.map(([text]) => el("option", {}, text))),
      ),
    );
    const unseen = topic === "rule" ? photos.filter((photo) => !this.#shown.has(photo)).length : 0;
    const submit = el("button", {}, t(`browse.${topic}.submit`, { count }));
    const form = el(
      "form",
      { className: "cr-browse-ask" },
      el("p", {}, t(`browse.${topic}.about`)),
      unseen > 0 && el("p", {}, el("b", {}, t("browse.rule.unseen", { count: unseen }))),
      groups.length > 0 && menu,
      submit,
    );
    const dialog = openDialog(this.#root, t(`browse.${topic}.submit`, { count }), [form]);
    const key = newKey();
    form.onsubmit = (event) => {
      event.preventDefault();
      dialog.close();
      this.#act({ key, photos, ...(groups.length ? actions[menu.selectedIndex - 1] : { kind: "send" }) });
    };
    (groups.length ? menu : submit).focus();
  }

  /** @param {Api.BulkAction} action */
  #act(action) {
    return this.#write(async () => {
      const { text, can_undo: canUndo } = await this.#backend.actOnPhotos(action);
      this.#choose([]);
      this.#say(text, canUndo && button(() => this.#undo(action.key), {}, t("browse.undo")));
    });
  }

  /** @param {string} key */
  #undo(key) {
    return this.#write(async () => {
      await this.#backend.undoOnPhotos(key);
      this.#say(t("browse.undone"));
    });
  }

  /** @param {() => Promise<void>} send harmless to run again, as it is offered to be where its reply was lost */
  async #write(send) {
    const openers = [...this.#actions.querySelectorAll("button"), this.#past];
    for (const opener of openers) opener.disabled = true;
    this.#say(t("status.saving"));
    await send().catch((error) => {
      this.#say(error.message, !(error instanceof Refusal) && button(() => this.#write(send), {}, t("browse.again")));
    });
    for (const opener of openers) opener.disabled = false;
    await this.#refresh();
  }

  /**
   * @param {string} text
   * @param {HTMLElement | false} [offer]
   */
  #say(text, offer) {
    this.notice.replaceChildren(el("span", {}, text), offer || "");
    this.notice.focus();
  }

  #showPast() {
    const rows = this.options.actions.map(({ key, at, text, undone }) => {
      const undo = () => {
        dialog.close();
        this.#undo(key);
      };
      const last = undone ? el("small", {}, t("browse.undone")) : button(undo, {}, t("browse.undo"));
      return el("li", {}, el("div", {}, timeOf(at), el("p", {}, text)), last);
    });
    const list = rows.length ? el("ol", { className: "cr-browse-past" }, ...rows) : el("p", {}, t("browse.no_past"));
    const dialog = openDialog(this.#root, t("browse.past"), [list]);
  }
}
