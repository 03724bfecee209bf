import { el, part, pause, setText } from "../dom.js";
import { t, wordSkeleton } from "../messages.js";
import { isSame } from "../state/label.js";
import { newKey } from "../state/outbox.js";
import { AWAY_MS } from "../state/presence.js";
import { listenToGrid } from "./grid_keys.js";
import { describeSaved, MarkedSheet, nameOf } from "./grid_sheet.js";
import { Tiles } from "./grid_tiles.js";
import { localDiagnosis } from "./local_name.js";

const RETRY_MS = 2000;
/** The next sheet cannot be saved this soon after the last, so that a double press saves none unseen. */
const DOUBLE_PRESS_MS = 600;

/** @typedef {import("./grid_sheet.js").Draft} Draft */
/** @typedef {{ key: string, done: number, draft: Draft }} SentSheet */

/** The Grid page: sheets of photos, of which the expert picks out the odd ones and confirms or relabels the rest. */
export class Grid {
  /** @type {Draft} The sheet to ask for. It names photos only if it has marks, or was undone. */
  #wanted;
  /** @type {Draft | null} A sheet that was chosen from the list during another step, and is loaded after it. */
  #chosen = null;
  /** @type {SentSheet[]} The sheets that this tab saved, which Undo names by their keys. */
  #undoStack = [];
  /** The tiles could not be loaded, or were given back, and are to be asked for again. */
  #needsTiles = false;
  /** @type {SentSheet | null} The sheet whose undo is on its way. */
  #undoing = null;
  #hiddenSince = 0;
  #busy = false;
  /** @type {Promise<void> | null} The latest save. An undo that is asked for straight after it waits for it. */
  #saving = null;
  /** @type {number | null} When the last picture of the sheet arrived. */
  #shownAt = null;
  #root;
  #session;
  #tiles;

  /**
   * @param {HTMLElement} root
   * @param {ReviewSession} session
   * @param {AbortSignal} signal
   */
  constructor(root, session, signal) {
    this.#root = root;
    this.#session = session;
    this.#wanted = session.store.get("sheet") ?? unmarked(null);
    this.#tiles = new Tiles(part(root, "tiles"), session, () => this.#onMark());
    wordSkeleton(root);
    root.dataset.state = "reviewing";
    const save = () => {
      if (!this.#busy) this.#saving = this.#run(() => this.#save());
    };
    const undo = async () => {
      await this.#saving;
      this.#run(() => this.#undo());
    };
    const select = /** @type {HTMLSelectElement} */ (part(root, "grid-label"));
    select.onchange = () => {
      this.#chosen = unmarked(JSON.parse(select.value));
      this.#loadChosen();
    };
    part(root, "grid-accept").onclick = (event) => event.detail < 2 && save();
    part(root, "grid-undo").onclick = (event) => event.detail < 2 && undo();
    listenToGrid(root, this.#tiles, { save, undo }, signal);
    session.onGridAnswer = (action) => this.#onServerAnswer(action);
    const timer = setInterval(() => this.#checkPresence(), RETRY_MS);
    const watcher = new IntersectionObserver((changes) => {
      if (changes.at(-1)?.isIntersecting) this.#run(() => this.#load());
      else session.queue.release(session.queue.inGrid);
    });
    watcher.observe(root);
    signal.addEventListener("abort", () => {
      watcher.disconnect();
      clearInterval(timer);
    });
  }

  /** Give back the photos of a tab that has been hidden for a while, and load tiles that are missing. */
  #checkPresence() {
    if (!this.#root.offsetParent) return;
    this.#hiddenSince = document.hidden ? this.#hiddenSince || Date.now() : 0;
    if (!document.hidden && this.#needsTiles) this.#run(() => this.#load());
    if (!document.hidden || this.#needsTiles || Date.now() - this.#hiddenSince < AWAY_MS) return;
    this.#needsTiles = true;
    this.#clear("");
    this.#session.queue.release(this.#session.queue.inGrid);
  }

  /**
   * Run one step at a time, so that no key lands on photos that are not on screen yet.
   * @param {() => Promise<void>} step
   */
  async #run(step) {
    if (this.#busy) return;
    this.#busy = true;
    this.#drawButton();
    await step().catch((error) => {
      this.#session.onError(error);
      if (this.#shownAt !== null) return this.#showLast(t("status.warning", { cause: error.message }));
      this.#needsTiles = true;
      this.#clear(t("grid.retrying", { cause: error.message }));
    });
    this.#busy = false;
    this.#drawButton();
    this.#loadChosen();
  }

  #loadChosen() {
    const chosen = this.#chosen;
    if (!chosen || this.#busy) return;
    this.#chosen = null;
    this.#run(() => this.#load(chosen));
  }

  /** @param {Draft} draft is kept for a reload, if it names photos */
  #want(draft) {
    this.#wanted = draft;
    if (draft.photos.length) this.#session.store.put("sheet", draft);
    else this.#session.store.remove("sheet");
  }

  #onMark() {
    if (this.#tiles.sheet) this.#want(this.#tiles.sheet.draft);
    this.#drawButton();
  }

  /** The old tiles go first, so that they never stand under another label, nor are picked from once they are sent. */
  async #load(wanted = this.#wanted) {
    const { outbox, backend, queue } = this.#session;
    this.#want(wanted);
    this.#clear("");
    await this.#sendOutbox();
    const { offers, topic, tiles, check_due } = await backend.nextGrid(wanted.topic, queue.inGrid, wanted.photos);
    for (const action of outbox.refused.filter((refused) => refused.photos)) this.#onServerAnswer(action);
    outbox.forgetRefused(0);
    queue.inGrid = tiles.flatMap((tile) => tile.photos.map(({ photo }) => photo));
    this.#needsTiles = false;
    if (!wanted.topic || !queue.inGrid.some((photo) => wanted.photos.includes(photo))) this.#want(unmarked(topic));
    this.#drawOffers(offers, topic);
    if (topic && tiles.length) {
      this.#drawQuestion(topic, queue.inGrid.length);
      await this.#tiles.show(new MarkedSheet(topic, tiles, wanted.marks));
      this.#shownAt = performance.now();
    } else if (check_due) this.#clear(t("grid.check_due"));
    else this.#clear(t(topic ? "grid.none_of_topic" : "grid.none"));
    this.#session.poll();
  }

  async #save() {
    const { sheet } = this.#tiles;
    if (!sheet?.shown.size || this.#shownAt === null) return;
    const { labelled, odd } = sheet.outcome();
    const { called, looks_like } = sheet.topic;
    const accepted = labelled.filter((each) => isSame(each.called, called) && isSame(each.diagnosis, called));
    /** @type {Api.Picks} */
    const picks = {
      key: newKey(),
      diagnosis: called,
      accepted: accepted.map(({ photo }) => photo),
      labelled: labelled.filter((each) => !accepted.includes(each)),
      odd,
      seconds: (performance.now() - this.#shownAt) / 1000,
    };
    const sent = { key: picks.key, done: labelled.length, draft: sheet.draft };
    this.#undoStack.push(sent);
    this.#send("grid/accept", { ...picks }, sent, t("grid.sending", { count: labelled.length + odd.length }));
    // A correction is seldom more than a sheet or two, so the most useful one that is left comes next.
    const loading = this.#load(unmarked(looks_like ? null : sheet.topic));
    await Promise.all([loading, pause(DOUBLE_PRESS_MS)]);
  }

  async #undo() {
    const sent = this.#undoStack.pop() ?? (await this.#lastSaved());
    if (!sent) return this.#showLast(t("last.nothing_to_undo"));
    this.#undoing = sent;
    this.#send("grid/undo", { key: newKey(), undone: sent.key }, sent, t("grid.undoing"));
    await this.#session.outbox.flush();
    if (!this.#undoStack.includes(sent)) await this.#load(sent.draft);
  }

  /** @returns {Promise<SentSheet | null>} */
  async #lastSaved() {
    await this.#sendOutbox();
    const saved = await this.#session.backend.lastGrid();
    if (!saved) return null;
    const { key, topic, labelled, odd } = saved;
    const marks = [
      ...labelled.map(({ photo, diagnosis, is_pest }) => [photo, { diagnosis, is_pest }]),
      ...odd.map((photo) => [photo, "odd"]),
    ];
    const photos = [...labelled.map(({ photo }) => photo), ...odd];
    return { key, done: labelled.length, draft: { topic, photos, marks: Object.fromEntries(marks) } };
  }

  async #sendOutbox() {
    await this.#session.outbox.flush();
    if (this.#session.outbox.waiting.length) throw this.#session.serverError ?? new Error(t("status.saving"));
  }

  /**
   * @param {Action["route"]} route
   * @param {ActionBody} body
   * @param {SentSheet} sent
   * @param {string} action what to call it until it is saved
   */
  #send(route, body, { done, draft: { photos } }, action) {
    this.#showLast(t("grid.not_saved_yet", { action }));
    this.#session.outbox.add({ route, body, photo: 0, photos, role: "answer", done: body.undone ? -done : done });
  }

  /** @param {Action} action one that the server has saved or refused */
  #onServerAnswer({ body, counts, refused }) {
    if (refused) {
      this.#undoStack = this.#undoStack.filter((sent) => sent.key !== body.key);
      if (this.#undoing && body.undone === this.#undoing.key) this.#undoStack.push(this.#undoing);
      this.#showLast(t("grid.not_saved", { cause: refused }));
    } else if (counts && body.undone) {
      this.#showLast(t(counts.revised ? "grid.undone_with_revised" : "grid.undone", { ...counts }));
    } else if (counts) this.#showLast(describeSaved(/** @type {Api.Picks & ActionBody} */ (body), counts));
  }

  /** @param {string} words in the tiles' place */
  #clear(words) {
    this.#shownAt = null;
    this.#tiles.clear(words);
    this.#root.scrollTop = 0;
    this.#root.dataset.kind = "";
    setText(part(this.#root, "grid-kind"), null);
    part(this.#root, "grid-question").replaceChildren();
    this.#root.focus({ preventScroll: true });
  }

  /**
   * @param {Api.Topic} topic
   * @param {number} count
   */
  #drawQuestion({ called, looks_like }, count) {
    this.#root.dataset.kind = looks_like ? "correct" : "confirm";
    setText(part(this.#root, "grid-kind"), t(looks_like ? "grid.kind_correct" : "grid.kind_confirm"));
    const key = !looks_like ? "grid.ask_confirm" : called.problem ? "grid.ask_correct" : "grid.ask_unlabelled";
    const { choices } = this.#session.info;
    /** @type {Record<string, HTMLElement>} The label that Enter gives is the one in bold. */
    const names = {
      called: el(looks_like ? "i" : "b", {}, nameOf(called), ...localDiagnosis(choices, called)),
      diagnosis: el("b", {}, nameOf(looks_like ?? called), ...localDiagnosis(choices, looks_like ?? called)),
    };
    const pieces = t(key, { count, called: "{called}", diagnosis: "{diagnosis}" }).split(/\{(\w+)\}/);
    part(this.#root, "grid-question").replaceChildren(...pieces.map((piece, at) => (at % 2 ? names[piece] : piece)));
  }

  /**
   * @param {Api.Offer[]} offers
   * @param {Api.Topic | null} shown
   */
  #drawOffers(offers, shown) {
    const isShown = (/** @type {Api.Offer} */ { topic }) => JSON.stringify(topic) === JSON.stringify(shown);
    const all =
      !shown || offers.some(isShown) ? offers : [{ topic: shown, count: this.#session.queue.inGrid.length }, ...offers];
    const groups = [true, false].flatMap((corrects) => {
      const options = all.flatMap((offer) => {
        const { called, looks_like } = offer.topic;
        if (Boolean(looks_like) !== corrects) return [];
        const values = { called: nameOf(called), diagnosis: nameOf(looks_like ?? called), count: offer.count };
        const words = t(corrects ? "grid.correction" : "grid.label", values);
        return el("option", { value: JSON.stringify(offer.topic), selected: isShown(offer) }, words);
      });
      const label = t(corrects ? "grid.corrections" : "grid.confirmations");
      return options.length ? el("optgroup", { label }, ...options) : [];
    });
    const select = /** @type {HTMLSelectElement} */ (part(this.#root, "grid-label"));
    select.replaceChildren(...groups);
    select.selectedIndex = [...select.options].findIndex((option) => option.value === JSON.stringify(shown));
  }

  #drawButton() {
    const { sheet } = this.#tiles;
    const action = !this.#busy && sheet?.shown.size ? sheet.action : null;
    part(this.#root, "grid-accept-text").textContent = action ?? t("grid.save");
    part(this.#root, "grid-accept").toggleAttribute("disabled", !action);
  }

  /** @param {string} words */
  #showLast(words) {
    Object.assign(part(this.#root, "grid-last"), { textContent: words, title: words });
  }
}

/**
 * @param {Api.Topic | null} topic
 * @returns {Draft}
 */
function unmarked(topic) {
  return { topic, photos: [], marks: {} };
}
