import { picture } from "./api.js";
import { commandsFor } from "./commands.js";
import { Compare } from "./compare.js";
import { showList } from "./dialogs.js";
import { part, tell } from "./dom.js";
import { ending } from "./ending.js";
import { describeFilter } from "./filter.js";
import { describeCorrection, isDecided, isRevised, opening } from "./form.js";
import { listen } from "./input.js";
import { Panel } from "./panel.js";
import { Status } from "./status.js";
import { Viewer } from "./viewer.js";
import { Work } from "./work.js";

/** @type {Record<Role, string[]>} For a form as it started, and for one that is changed. */
const SAVING = {
  answer: ["Accept", "Save revision"],
  blind: ["Commit my answer", "Commit my answer"],
  ruling: ["Save as my ruling", "Save as my ruling"],
  caption: ["Confirm the caption", "Save the caption"],
};

/** Draws the head of the deck, and lets only the photo on screen be decided. */
export class Screen {
  /** While the server is asked for a photo to go back to, keys do nothing. */
  waiting = false;
  #shownAt = 0;
  #status;
  #resumeAt;

  /**
   * @param {HTMLElement} root
   * @param {Session} session
   * @param {AbortSignal} signal
   */
  constructor(root, session, signal) {
    this.root = root;
    this.work = new Work(session, { changed: () => signal.aborted || this.#draw(), isVisible: () => this.visible });
    this.viewer = new Viewer(root);
    this.panel = new Panel(root, session, () => this.#drawForm());
    this.#status = new Status(root, this.work);
    this.compare = new Compare(root, session.uid);
    this.#resumeAt = this.work.drafts.place;
    root.addEventListener("focusin", () => this.#drawForm(), { signal });
    const wake = () => this.visible && this.work.presence.wake();
    for (const event of ["keydown", "pointermove", "pointerdown"])
      document.addEventListener(event, wake, { signal, capture: true });
    listen(this, commandsFor(this), signal);
    this.#draw();
  }

  get visible() {
    return this.root.offsetParent !== null;
  }

  /** The entry on screen, provided that its photo is too. */
  get seen() {
    const { entry } = this.panel;
    return entry?.picture && "image" in entry.picture && !entry.committed ? entry : null;
  }

  get #needsMending() {
    return this.panel.entry?.card.role === "caption" && Boolean(this.panel.stale);
  }

  save() {
    if (!this.panel.entry) return this.goOn();
    if (this.panel.entry.stranded) return this.work.skip(this.panel.entry);
    const entry = this.seen;
    if (!entry) return;
    if (entry.rejecting) return this.decide(entry, entry.rejecting);
    const { lacking } = this.panel;
    if (lacking) this.panel.focus(lacking);
    else if (this.#needsMending) this.panel.mend();
    else this.decide(entry, null);
  }

  /**
   * @param {Entry} entry
   * @param {string | null} reason
   */
  decide(entry, reason) {
    if (entry !== this.seen) return;
    this.#stopClock();
    this.work.decide(entry, reason);
  }

  /** @param {Promise<unknown>} work */
  async waitFor(work) {
    this.waiting = true;
    await work.catch(this.work.failed);
    this.waiting = false;
  }

  reset() {
    this.panel.diagnose((form, card) => ({ ...opening({ ...card, own: null, opening: null }), note: form.note }));
  }

  retryPhoto() {
    for (const entry of this.work.deck.entries) {
      if (entry.picture && "fault" in entry.picture) entry.picture = undefined;
    }
    this.work.deck.loadPictures();
    this.#draw();
  }

  /** From the end of the queue to what it offers next. */
  goOn() {
    const { next } = ending(this.work);
    if (next) this.work.deck.choose(next[1]);
  }

  toggleCompare() {
    this.compare.wanted = !this.compare.wanted;
    this.#drawForm();
  }

  showDetails() {
    const { card, picture: shown } = this.panel.entry ?? {};
    if (!card?.details) return;
    const size = shown && "image" in shown ? { pixels: `${shown.width} × ${shown.height}` } : null;
    showList(this.root, `Photo ${card.photo}`, Object.entries({ file: card.path, ...size, ...card.details }));
  }

  #stopClock() {
    const now = performance.now();
    if (this.panel.entry) this.panel.entry.seconds += (now - this.#shownAt) / 1000;
    this.#shownAt = now;
  }

  #draw() {
    const head = this.work.deck.entries[0];
    const entry = head?.picture ? head : null;
    if (entry !== this.panel.entry) this.#drawEntry(entry);
    if (!entry) this.#drawEmpty();
    this.root.dataset.state = entry ? "reviewing" : "empty";
    const filter = describeFilter(this.work.deck.filter);
    tell(part(this.root, "filter-text"), filter ? `Only: ${filter}` : "Filter");
    part(this.root, "filter").ariaPressed = String(Boolean(filter));
    tell(part(this.root, "last"), this.work.last || " ");
    part(this.root, "last").title = this.work.last;
    if (entry && this.#resumeAt) {
      // Gradio can reload the page in the middle of a sentence, whose next letters must not become commands.
      const { photo, field } = this.#resumeAt;
      this.#resumeAt = null;
      if (field && photo === entry.card.photo) this.panel.focus(field);
    }
    this.#status.show(this.work);
  }

  /** @param {Entry | null} entry */
  #drawEntry(entry) {
    const { root, work } = this;
    this.#stopClock();
    this.panel.show(entry);
    Object.assign(root.dataset, { photo: entry?.card.photo ?? "", role: entry?.card.role ?? "" });
    this.viewer.show(entry?.picture, () => picture(`${work.session.uid}/photos/${entry?.card.photo}/full`));
    const fault = entry?.picture && "fault" in entry.picture ? entry.picture.fault : "";
    part(root, "fault").hidden = !fault;
    part(root, "fault-text").textContent = fault;
    part(root, "context").textContent = Object.values(entry?.card.context ?? {}).join(" · ");
    part(root, "skip-text").textContent = entry && isDecided(entry.card) ? "Leave as it is" : "Skip";
    for (const [name, can] of Object.entries({ save: this.seen || entry?.stranded, reject: this.seen, skip: entry })) {
      root.querySelector(`[data-command="${name}"]`)?.toggleAttribute("disabled", !can);
    }
    part(root, "first").hidden = !(work.isNewcomer && entry?.card.role === "answer" && !entry.notice);
    const correction = entry?.card.role === "answer" && work.correction;
    part(root, "repeat").hidden = !correction;
    part(root, "repeat-text").textContent = correction ? `Repeat: ${describeCorrection(correction)}` : "";
    this.#drawForm();
  }

  #drawForm() {
    const { entry } = this.panel;
    if (!entry) return;
    const { lacking } = this.panel;
    const ready = this.#needsMending ? "Mend the caption" : SAVING[entry.card.role][Number(isRevised(entry))];
    const saving = lacking ? `Name the ${lacking}` : ready;
    const deciding = entry.rejecting ? `Reject: ${entry.rejecting}` : saving;
    part(this.root, "save-text").textContent = entry.stranded ? "Go on" : deciding;
    this.compare.show(entry);
    this.work.drafts.keep(entry, this.panel.typingIn);
  }

  #drawEmpty() {
    const { title, text, next } = ending(this.work);
    part(this.root, "empty-title").textContent = title;
    part(this.root, "empty-text").textContent = text ?? "";
    tell(part(this.root, "go-on"), next?.[0]);
  }
}
