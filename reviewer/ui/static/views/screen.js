import { part, setText } from "../dom.js";
import { commandsFor } from "../input/commands.js";
import { listen } from "../input/keyboard.js";
import { phrase, t, wordFor } from "../messages.js";
import { owedVerdicts } from "../state/captions.js";
import { describeCorrection, initialForm, isDecided, isRevised } from "../state/form.js";
import { ReviewSession } from "../state/session.js";
import { Compare } from "./compare.js";
import { definitions, openDialog } from "./dialogs.js";
import { emptyState } from "./empty_state.js";
import { describeFilter } from "./filter.js";
import { acceptDroppedResults } from "./packs.js";
import { Panel } from "./panel.js";
import { canPassOn } from "./pass_on.js";
import { Suggestion } from "./suggestion.js";
import { drawTags } from "./tags.js";
import { Viewer } from "./viewer.js";

/** @type {Record<Role, string[]>} The main button's entry, for a form as it started and for one that is changed. */
const SAVE_TEXTS = {
  answer: ["save.accept", "save.revision"],
  blind: ["save.blind", "save.blind"],
  ruling: ["save.ruling", "save.ruling"],
  caption: ["save.confirm_caption", "save.caption"],
};

const PHONE_OR_TABLET = matchMedia("(max-width: 600px), (max-height: 500px), (pointer: coarse)");

/** Draws the first photo of the queue, and lets only the photo on screen be decided. */
export class Screen {
  /** While the server is asked for a photo to go back to, keys do nothing. */
  waiting = false;
  #shownAt = 0;
  /** The caption that has been in sight with this photo. */
  #seenCaption = "";
  #status;
  #resumeAt;

  /**
   * @param {HTMLElement} root
   * @param {Api.Session} info
   * @param {ProjectBackend} backend
   * @param {import("./status.js").Status} status
   * @param {AbortSignal} signal
   */
  constructor(root, info, backend, status, signal) {
    this.root = root;
    const onChange = () => signal.aborted || this.#draw();
    this.session = new ReviewSession(info, backend, { onChange, isVisible: () => this.visible });
    this.viewer = new Viewer(root, (wanted) => this.session.queue.pictures.want(wanted));
    this.panel = new Panel(root, this.session, () => this.#drawForm(), signal);
    this.compare = new Compare(root, backend, signal);
    this.suggestion = new Suggestion(root, this.session, this.panel);
    this.#status = status;
    this.#resumeAt = this.session.drafts.place;
    root.addEventListener("focusin", () => this.#drawForm(), { signal });
    root.addEventListener("scroll", () => this.#lookForCaption(), { signal, capture: true });
    window.addEventListener("resize", () => this.#lookForCaption(), { signal });
    const wake = () => this.visible && this.session.presence.wake();
    for (const event of ["keydown", "pointermove", "pointerdown"])
      document.addEventListener(event, wake, { signal, capture: true });
    const commands = commandsFor(this);
    for (const name of backend.lacks ?? []) {
      commands[name].keys = undefined;
      root.querySelector(`[data-command="${name}"]`)?.toggleAttribute("hidden", true);
    }
    listen(this, commands, signal);
    acceptDroppedResults(root, this.session, signal);
    this.#draw();
  }

  get visible() {
    return this.root.offsetParent !== null;
  }

  /** The entry on screen, provided that its photo is too. */
  get decidable() {
    const { entry } = this.panel;
    const picture = this.session.queue.pictures.of(entry);
    return picture && "bitmap" in picture && !entry?.committed ? entry : null;
  }

  /** Saving confirms the caption. On a phone it can be below the edge, and must then be brought into sight first. */
  get #isCaptionUnseen() {
    const { area } = this.panel.caption;
    return PHONE_OR_TABLET.matches && Boolean(area.value && area.offsetParent) && area.value !== this.#seenCaption;
  }

  /** A caption is seen once its last line is on screen, with no list or window over it. */
  #lookForCaption() {
    if (this.#isCaptionUnseen) {
      const { area } = this.panel.caption;
      const { left, width, bottom } = area.getBoundingClientRect();
      const isAtEnd = area.scrollHeight - area.scrollTop - area.clientHeight < 8;
      if (isAtEnd && document.elementFromPoint(left + width / 2, bottom - 8) === area) this.#seenCaption = area.value;
    }
    this.#drawSaveText();
  }

  #showCaption() {
    const { area } = this.panel.caption;
    this.#seenCaption = area.value;
    area.scrollIntoView({ block: "nearest" });
    this.#drawSaveText();
  }

  get #needsMending() {
    return this.panel.entry?.card.role === "caption" && Boolean(this.panel.stale);
  }

  save() {
    if (!this.panel.entry) return this.goOn();
    if (this.panel.entry.stranded) return this.session.skip(this.panel.entry);
    const entry = this.decidable;
    if (!entry) return;
    if (entry.rejecting) return this.decide(entry, entry.rejecting);
    const { missingField } = this.panel;
    if (missingField) this.panel.focus(missingField);
    else if (this.#needsMending) this.panel.focus("caption");
    else if (this.#isCaptionUnseen) this.#showCaption();
    else this.panel.caption.lists.askForVerdicts(() => this.decide(entry, null));
  }

  /**
   * @param {Entry} entry
   * @param {string | null} reason
   */
  decide(entry, reason) {
    if (entry !== this.decidable) return;
    this.#stopClock();
    this.session.decide(entry, reason);
  }

  /** @param {Promise<unknown>} request */
  async waitFor(request) {
    this.waiting = true;
    await request.catch(this.session.onError);
    this.waiting = false;
  }

  reset() {
    this.panel.diagnose((form, card) => ({ ...initialForm({ ...card, own: null, opening: null }), note: form.note }));
  }

  retryPhoto() {
    this.session.queue.pictures.retry(true);
    this.#draw();
  }

  /** Go from the end of the queue to what it offers next. */
  goOn() {
    const { next } = emptyState(this.session);
    if (next) this.session.queue.setFilter(next.filter);
  }

  toggleCompare() {
    this.compare.toggle();
    this.#drawForm();
  }

  showDetails() {
    const [card, picture] = [this.panel.entry?.card, this.session.queue.pictures.of(this.panel.entry)];
    if (!card?.details) return;
    const size = picture && "bitmap" in picture && { [t("photo.pixels")]: `${picture.width} × ${picture.height}` };
    const more = Object.entries(card.details).map((pair) => pair.map(phrase));
    const details = { [t("photo.file")]: card.path, ...size, ...Object.fromEntries(more) };
    openDialog(this.root, t("photo.title", { id: String(card.photo) }), [definitions(Object.entries(details))]);
  }

  #stopClock() {
    const now = performance.now();
    if (this.panel.entry) this.panel.entry.seconds += (now - this.#shownAt) / 1000;
    this.#shownAt = now;
  }

  #draw() {
    const { queue, lastEvent, info } = this.session;
    const entry = queue.pictures.of(queue.entries[0]) ? queue.entries[0] : null;
    this.root.dataset.state = entry ? "reviewing" : "empty";
    if (entry !== this.panel.entry) this.#drawEntry(entry);
    else this.viewer.sharpen(queue.pictures.of(entry));
    this.viewer.prepare(queue.pictures.of(queue.entries[1]));
    if (!entry) this.#drawEmpty();
    const filter = describeFilter({ ...queue.filter, audits: queue.filter.audits || info.role === "reviewer" });
    drawTags(this.root, this.session, entry);
    part(this.root, "pass-on").hidden = !canPassOn(this.session, entry);
    setText(part(this.root, "filter-text"), t(filter ? "action.filtered" : "action.filter", { filter }));
    part(this.root, "filter").ariaPressed = String(Boolean(filter));
    const last = lastEvent ? t(lastEvent.key, lastEvent.values) : "";
    setText(part(this.root, "last"), last || " ");
    part(this.root, "last").title = last;
    part(this.root, "last").classList.toggle("cr-warns", last.startsWith("⚠"));
    this.compare.followSaving(this.session.outbox.waiting.length > 0);
    if (entry && this.#resumeAt) {
      // A page can be reloaded in the middle of a sentence, whose next letters must not become commands.
      const { photo, field } = this.#resumeAt;
      this.#resumeAt = null;
      if (field && photo === entry.card.photo) this.panel.focus(field);
    }
    this.#status.show(this.session);
  }

  /** @param {Entry | null} entry */
  #drawEntry(entry) {
    const { root, session } = this;
    this.#stopClock();
    this.panel.show(entry);
    Object.assign(root.dataset, { photo: entry?.card.photo ?? "", role: entry?.card.role ?? "" });
    const picture = session.queue.pictures.of(entry);
    this.viewer.show(picture);
    const fault = picture && "fault" in picture ? picture.fault : "";
    part(root, "fault").hidden = !fault;
    part(root, "fault-text").textContent = fault;
    part(root, "context").textContent = Object.values(entry?.card.context ?? {}).join(" · ");
    part(root, "skip-text").textContent = t(entry && isDecided(entry.card) ? "action.leave" : "action.skip");
    const enabled = { save: this.decidable || entry?.stranded, reject: this.decidable, skip: entry };
    for (const [command, isEnabled] of Object.entries(enabled)) {
      root.querySelector(`[data-command="${command}"]`)?.toggleAttribute("disabled", !isEnabled);
    }
    part(root, "first").hidden = !(session.isNewcomer && entry?.card.role === "answer" && !entry.notice);
    const correction = entry?.card.role === "answer" && session.lastCorrection;
    part(root, "repeat").hidden = !correction;
    setText(
      part(root, "repeat-text"),
      correction && t("action.repeat", { correction: describeCorrection(correction) }),
    );
    this.#seenCaption = "";
    this.#drawForm();
    this.#lookForCaption();
  }

  #drawForm() {
    const { entry } = this.panel;
    if (!entry) return;
    this.suggestion.show(entry);
    this.compare.show(entry);
    this.#drawSaveText();
    // Not at once: a tap on the button closes a list that hid the caption, and must not then save.
    if (this.#isCaptionUnseen) requestAnimationFrame(() => this.#lookForCaption());
    this.session.drafts.save(entry, this.panel.focusedField);
  }

  #drawSaveText() {
    if (this.panel.entry) part(this.root, "save-text").textContent = this.#saveText(this.panel.entry);
  }

  /** @param {Entry} entry */
  #saveText(entry) {
    const { missingField } = this.panel;
    if (entry.stranded) return t("save.go_on");
    if (entry.rejecting) return t("save.reject", { reason: wordFor("reject_reason", entry.rejecting) });
    if (missingField) return t(missingField === "crop" ? "save.name_crop" : "save.name_disease");
    if (!this.#needsMending && this.#isCaptionUnseen) return t("save.read_caption");
    if (owedVerdicts(entry).length) return t("caption.judge_first");
    return t(this.#needsMending ? "save.mend_caption" : SAVE_TEXTS[entry.card.role][Number(isRevised(entry))]);
  }

  #drawEmpty() {
    const { title, text, next } = emptyState(this.session);
    part(this.root, "empty-title").textContent = title;
    part(this.root, "empty-text").textContent = text ?? "";
    setText(part(this.root, "go-on"), next?.text);
  }
}
