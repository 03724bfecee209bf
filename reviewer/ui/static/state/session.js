import { t, wordFor } from "../messages.js";
import { CaptionLibrary } from "./caption_library.js";
import { canShare, staleness } from "./captions.js";
import { DescriptionEdits } from "./description_edits.js";
import { Drafts } from "./drafts.js";
import { isDecided, isRevised, restoredForm } from "./form.js";
import { addNames, changedFields, describeLabel, diagnosis } from "./label.js";
import { LocalStore } from "./local_store.js";
import { newKey, Outbox } from "./outbox.js";
import { PrefetchQueue } from "./prefetch.js";
import { Presence } from "./presence.js";
import { staleAnswers } from "./question_state.js";
import { SharedEdits } from "./shared_edits.js";
import { followTagging, toggleTag } from "./tags.js";

const UNDO_DEPTH = 20;
/** Stored under this and a decision's key is the key of the shared edit that was made with it. */
const SHARED_WITH = "shared with:";
/** These reasons to reject are about one file or its label, and not about the picture. */
const NOT_FOR_COPIES = ["duplicate", "label wrong with the right one unknown"];
const DECISION_TEXTS = { accept: "decision.accept", revise: "decision.revise", reject: "decision.reject" };

/** @param {{ verdict: Verdict, reason: string | null, saved: Api.Label }} decision */
function describeDecision({ verdict, reason, saved }) {
  return t(DECISION_TEXTS[verdict], { outcome: reason ? wordFor("reject_reason", reason) : describeLabel(saved) });
}

/** One expert's work on one project: the next photos, what they did, and how much of it the server has. No DOM. */
export class ReviewSession {
  /** @type {Error | null} Why the server cannot be used at present. */
  serverError = null;
  /** @type {{ key: string, values?: Record<string, string> } | null} What just happened, as a catalogue entry. */
  lastEvent = null;
  /** @type {(action: Action) => void} Called when the server has saved or refused one of the grid's actions. */
  onGridAnswer = () => {};
  /** @type {{ entry: Entry, action: Action }[]} */
  #undoStack = [];
  /** @type {Map<string, { entry: Entry, action: Action }>} What each undo withdrew, in case the server fails on it. */
  #undone = new Map();
  /** @type {Set<string>} The keys of the decisions that were undone or amended, which a card in line can still name. */
  #withdrawn = new Set();
  #onChange;

  /**
   * @param {Api.Session} info
   * @param {ProjectBackend} backend
   * @param {{ onChange(): void, isVisible(): boolean }} screen
   */
  constructor(info, backend, { onChange, isVisible }) {
    this.info = info;
    this.backend = backend;
    this.#onChange = onChange;
    this.store = new LocalStore(`${info.uid}:${encodeURIComponent(info.reviewer.toLowerCase())}`);
    // A former lead may have been among the disputes, which the server would now refuse them.
    if (this.store.get("account")?.role === "lead" && info.role === "reviewer")
      for (const name of ["place", "filter"]) this.store.remove(name);
    if (info.role) this.store.put("account", { role: info.role });
    this.drafts = new Drafts(this.store);
    this.outbox = new Outbox(this.store, backend, {
      onSaved: (action, pulse) => this.#onSaved(action, pulse),
      onRefused: (action) => this.#bringBack(action).catch(this.onError),
      onError: this.onError,
    });
    /** @type {SharedEdits} */
    this.sharedEdits = new SharedEdits(this.store, this.outbox, onChange);
    /** @type {DescriptionEdits} */
    this.descriptions = new DescriptionEdits(this.store, this.outbox, onChange);
    this.captions = new CaptionLibrary(backend);
    /** @type {PrefetchQueue} */
    this.queue = new PrefetchQueue(backend, this.store, {
      unsentPhotos: () =>
        this.outbox.waiting.flatMap((action) => action.photos ?? [action.photo]).filter((id) => id > 0),
      maxHeld: () => this.presence.maxHeld,
      draftFor: (card) => this.drafts.formFor(card),
      onChange: () => {
        // Not before, or they would slow the first photo.
        if (this.queue.pictures.of(this.queue.entries[0])) this.captions.load();
        onChange();
      },
      onError: this.onError,
    });
    /** @type {Presence} */
    this.presence = new Presence(this.queue, isVisible);
  }

  /** @param {Error} error */
  onError = (error) => {
    this.serverError = error;
    // The photo stays, or the Enter that would have confirmed it would accept one that the expert has not seen.
    this.queue.entries = this.queue.entries.map((entry) =>
      entry.committed && !entry.stranded ? { ...entry, stranded: true, notice: t("notice.stranded") } : entry,
    );
    this.#onChange();
  };

  /** The server's counts, with the actions that it does not have yet. */
  get tally() {
    const { tally } = this.info.pulse;
    const unsent = this.outbox.waiting.reduce((sum, action) => sum + action.done, 0);
    if (tally.yours !== null) return { ...tally, yours: tally.yours + unsent };
    return { ...tally, done: tally.done + unsent, left: Math.max(0, tally.left - unsent) };
  }

  /** Whether the expert has yet to do anything in this project. */
  get isNewcomer() {
    return this.info.is_new && !this.lastEvent;
  }

  /** Whether there is unsaved work that the browser could not store. */
  get wouldLoseWork() {
    return !this.store.durable && this.outbox.waiting.length + this.descriptions.all.length > 0;
  }

  /** @returns {import("./form.js").Correction | null} */
  get lastCorrection() {
    return this.store.get("correction");
  }

  /**
   * Return the expert's latest answer on a copy of the photo. Copies are often dealt together, before any is answered.
   * @param {Api.Card} card
   * @returns {Api.AnswerOnCopy | null}
   */
  earlierAnswer(card) {
    if (!card.copy_of || card.role !== "answer" || card.blind || card.own) return null;
    const recent = this.#undoStack
      .filter(({ entry, action }) => entry.card.copy_of === card.copy_of && action.photo !== card.photo)
      .flatMap(({ action: { role, form, body } }) =>
        role === "answer" && form
          ? [{ key: body.key, label: form.label, reason: /** @type {string | null} */ (body.reason) }]
          : [],
      );
    const stands = (/** @type {Api.AnswerOnCopy | null} */ answer) =>
      answer && !this.#withdrawn.has(answer.key) && !NOT_FOR_COPIES.includes(answer.reason ?? "");
    return [card.earlier, ...recent].findLast(stands) ?? null;
  }

  /** Send what an earlier visit left, and go back to its photo. */
  async resume() {
    const [place, refused] = [this.drafts.place, this.outbox.refused];
    this.descriptions.send();
    await this.outbox.flush();
    const entry = place && (await this.queue.load(place.photo, place.role));
    if (entry && (entry.card.own?.key ?? null) === place.own) {
      const { notice = entry.notice, amending, own } = place;
      this.queue.putFirst({ ...entry, notice, amending }, Boolean(own));
    }
    for (const action of refused) await this.#bringBack(action);
    await this.queue.fill();
  }

  /** Send what waits, and notice when the server goes or comes back. This is called every few seconds. */
  async poll() {
    this.presence.check();
    if (this.outbox.waiting.length) return this.outbox.flush();
    const before = this.info.pulse;
    const pulse = await this.backend.pulse().catch(this.onError);
    if (!pulse) return;
    this.captions.load();
    if (this.info.pulse === before) this.#onPulse(pulse);
    // Filling renews the leases, which an expert who has walked away should lose.
    if (!this.queue.entries.length || this.presence.isActive) await this.queue.fill();
  }

  /**
   * @param {Entry} entry
   * @param {string | null} reason to reject for
   */
  decide(entry, reason) {
    const { card, form } = entry;
    const { role, photo } = card;
    if (card.practice && !card.own && !entry.revealed) {
      const [answer, given] = [card.practice, diagnosis(form.label)];
      const isRight = !reason && given.problem === answer.problem && (!answer.crop || given.crop === answer.crop);
      const values = { answer: [answer.crop, answer.problem].filter(Boolean).join(", ") };
      const notice = t(isRight ? "practice.right" : "practice.wrong", values);
      this.lastEvent = null;
      return this.queue.putFirst({ ...entry, notice, revealed: true, rejecting: undefined });
    }
    /** @type {Action} */
    const action = { route: "decide", body: answerBody(entry, reason), photo, role, done: 0, form };
    if (role === "blind") {
      entry.committed = true;
      if (this.lastEvent?.key === "last.not_saved") this.lastEvent = null;
      this.#undoStack = this.#undoStack.filter((earlier) => earlier.action.photo !== photo);
      this.outbox.add({ ...action, words: t("decision.blind") });
      return this.#onChange();
    }
    if (card.own) this.#withdrawn.add(card.own.key);
    if (!reason && role === "answer" && changedFields(card.start.label, form.label).length) {
      this.store.put("correction", { from: card.start.label, to: form });
      addNames(this.info.choices, form.label);
    }
    // The next photos were fetched before the server heard of these checks.
    const others = reason ? [] : this.queue.entries.filter((other) => other !== entry);
    for (const question of others.flatMap((other) => other.card.questions)) {
      if (question.exchange.general && !question.is_own)
        question.check = /** @type {Api.ExchangeCheck | null} */ (form.checks[question.id] ?? question.check);
    }
    const verdict = reason ? "reject" : isRevised(entry) ? "revise" : "accept";
    const words = describeDecision({ verdict, reason, saved: form.label });
    if (!reason) this.captions.remember(entry);
    const isShared = !reason && form.captionForAll && canShare(entry);
    const saved = role === "caption" ? t("last.caption") : t("last.photo", { decision: words });
    const outcome = form.second ? t("last.with_second_opinion", { outcome: saved }) : saved;
    this.lastEvent = { key: reason ? "last.saved" : this.#staleWarning(entry), values: { outcome } };
    if (isShared) {
      // It goes first: the server refuses the edit of a text that no photo carries any longer.
      const [old, text] = [card.start.label.caption ?? "", form.label.caption ?? ""];
      this.store.put(SHARED_WITH + action.body.key, { key: this.sharedEdits.edit(diagnosis(form.label), old, text) });
      this.lastEvent = { key: "caption.shared", values: { outcome } };
    }
    this.#leave(entry, { ...action, done: card.own || role !== "answer" || form.second ? 0 : 1, words });
  }

  /**
   * Put a photo aside or, where it was opened to be amended, leave its decision as it is.
   * @param {Entry} entry
   * @param {string} [crop] whose experts are to have it
   */
  skip(entry, crop) {
    const [{ photo, role }, decided] = [entry.card, isDecided(entry.card)];
    if (entry.stranded) return this.#leave(entry, null);
    if (entry.committed) return;
    this.lastEvent = { key: decided ? "last.left_as_it_was" : "last.skipped" };
    if (crop) this.lastEvent = { key: "last.passed_on", values: { crop } };
    if (entry.form.note.trim() && entry.form.note !== entry.card.own?.note) {
      this.lastEvent = { key: "last.note_not_sent", values: { outcome: t(this.lastEvent.key, this.lastEvent.values) } };
    }
    // Among the skipped photos, one that is skipped again would be served again at once.
    if (decided || this.queue.filter.status === "skipped") this.queue.passed.push(photo);
    const body = { key: newKey(), photo, passed_to: crop };
    this.#leave(entry, decided ? null : { route: "skip", body, photo, role, done: 0 });
    if (decided) this.queue.release([photo]).then(() => this.queue.fill());
  }

  /**
   * @param {Entry} entry
   * @param {Api.Tag} tag to put on its photo, or to take off
   */
  tag(entry, tag) {
    const key = toggleTag(this, entry.card, tag) ? "tags.put_on" : "tags.taken_off";
    this.lastEvent = { key, values: { name: tag.name } };
    this.#onChange();
  }

  /** Withdraw the last action, and bring its photo back with the form as it was left. */
  async undo() {
    if (this.queue.entries[0]?.amending) return this.skip(this.queue.entries[0]);
    const { entry, action } = this.#undoStack.pop() ?? (await this.#lastSaved()) ?? {};
    if (!entry || !action) {
      this.lastEvent = { key: "last.nothing_to_undo" };
      return this.#onChange();
    }
    const { photo, role, body, done, words } = action;
    this.#undoSharedEdit(body.key);
    this.captions.forget(photo);
    this.outbox.add({ route: "undo", body: { key: newKey(), undone: body.key }, photo, role, done: -done });
    this.#undone.set(body.key, { entry, action });
    this.#withdrawn.add(body.key).delete(String(body.replaces));
    this.lastEvent = { key: "last.undone" };
    if (action.route === "decide" && !action.form) {
      // An earlier visit's decision may have amended another, which only the server knows.
      await this.outbox.flush();
      entry.card = (await this.queue.load(photo, role))?.card ?? entry.card;
      entry.rejecting = (entry.card.own ?? entry.card.blind)?.reason ?? undefined;
    }
    const notice = words ? t("notice.undone", { decision: words }) : t("notice.skip_undone");
    this.queue.putFirst({ ...entry, notice, amending: false });
  }

  /**
   * @param {number} photo
   * @param {Role} role
   */
  async amend(photo, role) {
    await this.outbox.flush();
    const entry = await this.queue.load(photo, role);
    const own = entry?.card.own;
    if (!entry || !own) return;
    const notice = t(own.reason ? "notice.amending_rejection" : "notice.amending", { decision: describeDecision(own) });
    const rejecting = role === "ruling" ? (own.reason ?? undefined) : entry.rejecting;
    this.queue.putFirst({ ...entry, notice, rejecting, amending: true });
  }

  /** @param {string} decision the key of one that is being undone */
  #undoSharedEdit(decision) {
    const edit = this.store.get(SHARED_WITH + decision)?.key;
    this.store.remove(SHARED_WITH + decision);
    if (this.sharedEdits.refused.some(({ key }) => key === edit)) this.sharedEdits.discard(edit);
    else if (edit) this.sharedEdits.undo(edit);
  }

  /**
   * After the expert's own shared edit, bring the photo on screen up to date, which a refresh leaves as it is. Nobody
   * else's edit does that, or Enter could confirm a text that changed a moment before.
   */
  async #followSharedEdit() {
    const [entry] = this.queue.entries;
    const card = entry?.card.start.label.caption && (await this.backend.card(entry.card.photo, entry.card.role));
    if (!card || card.role !== entry.card.role || card.own?.key !== entry.card.own?.key) return;
    const [before, { caption }] = [entry.card.start.label, card.start.label];
    const isUntouched = entry.form.label.caption === before.caption && this.queue.entries.includes(entry);
    if (!isUntouched || changedFields(before, card.start.label).join() !== "caption") return;
    Object.assign(entry, { card, form: { ...entry.form, label: { ...entry.form.label, caption } } });
    this.captions.onChange();
  }

  /** @param {Entry} entry */
  #staleWarning(entry) {
    const hasStaleCaption = staleness(this.info.choices, entry);
    if (staleAnswers(entry).length) return hasStaleCaption ? "last.stale_caption_and_answers" : "last.stale_answers";
    return hasStaleCaption ? "last.stale_caption" : "last.saved";
  }

  /**
   * @param {Entry} entry
   * @param {Action | null} action
   */
  #leave(entry, action) {
    if (action) {
      this.outbox.add(action);
      this.#undoStack = [...this.#undoStack.slice(1 - UNDO_DEPTH), { entry, action }];
    }
    this.outbox.forgetRefused(entry.card.photo);
    this.drafts.leave(entry.card.photo, action?.route !== "skip");
    this.queue.remove(entry);
    this.#onChange();
  }

  /** @returns {Promise<{ entry: Entry, action: Action } | undefined>} */
  async #lastSaved() {
    await this.outbox.flush();
    const last = await this.backend.lastAction();
    if (!last) return;
    const [key, photo, role] = last;
    const entry = await this.queue.load(photo, role);
    const words = entry?.card.own?.key === key ? describeDecision(entry.card.own) : undefined;
    return entry && { entry, action: { route: "decide", body: { key }, photo, role, done: 0, words } };
  }

  /**
   * @param {Action} action
   * @param {Api.Pulse} pulse
   */
  #onSaved(action, pulse) {
    if (action.route === "tag") followTagging(this.queue.entries, action);
    this.#onPulse(pulse);
    if (action.route.startsWith("captions/")) this.#followSharedEdit().catch(this.onError);
    if (action.route.startsWith("captions/")) return this.sharedEdits.onServerAnswer(action);
    if (action.route === "describe" || action.route === "undo") this.captions.reload();
    if (action.route === "describe") return this.descriptions.onServerAnswer(action);
    if (action.photos) this.onGridAnswer(action);
    if (action.route === "decide" && action.role === "blind") this.#revealProposals(action.photo).catch(this.onError);
    if (action.route === "undo") {
      this.#undone.delete(String(action.body.undone));
      this.#reloadChoices().catch(this.onError);
    }
    this.queue.fill();
  }

  /** @param {number} photo one whose blind answer is saved */
  async #revealProposals(photo) {
    const entry = await this.queue.load(photo, "answer");
    if (!entry || entry.card.own) return;
    const form = { ...entry.form, note: entry.card.blind?.note ?? "", probable: entry.card.blind?.probable ?? false };
    this.queue.putNext({ ...entry, form });
  }

  /**
   * Show the photo of a refused action again, with the expert's input and the server's reason.
   * @param {Action} action
   */
  async #bringBack(action) {
    const { route, body, photo, words, refused: cause = "" } = action;
    if (route.startsWith("captions/")) {
      this.lastEvent = {
        key: route === "captions/edit" ? "captions.last_not_saved" : "status.warning",
        values: { cause },
      };
      return this.sharedEdits.onServerAnswer(action);
    }
    if (route === "tag") {
      followTagging(this.queue.entries, action);
      this.lastEvent = { key: "tags.not_saved", values: { cause } };
      return this.#onChange();
    }
    if (route === "describe") return this.descriptions.onServerAnswer(action);
    if (action.photos) {
      this.lastEvent = { key: "last.grid_not_saved" };
      this.#onChange();
      return this.onGridAnswer(action);
    }
    this.#undoStack = this.#undoStack.filter((earlier) => earlier.action.body.key !== body.key);
    const undone = action.serverFailed && this.#undone.get(String(body.undone));
    if (undone) this.#undoStack.push(undone); // so that the next Undo tries this one again, and not the one before
    if (route === "skip") {
      this.queue.passed.push(photo);
      this.lastEvent = { key: "last.skip_not_saved", values: { cause } };
      return this.#onChange();
    }
    const entry = await this.queue.load(photo, action.role);
    if (!entry) return this.outbox.forgetRefused(photo);
    const { own, role } = entry.card;
    const key = !words ? "status.warning" : own ? "notice.not_saved_over_decision" : "notice.not_saved";
    const notice = t(key, { decision: words ?? "", cause, standing: own && describeDecision(own) });
    this.lastEvent = { key: "last.not_saved" };
    const form = action.role === role && action.form ? restoredForm(entry.card, action.form) : entry.form;
    this.queue.putNext({ ...entry, form, notice, rejecting: /** @type {string | undefined} */ (body.reason) });
  }

  async #reloadChoices() {
    this.info.choices = (await this.backend.choices()) ?? this.info.choices;
  }

  /** @param {Api.Pulse} pulse */
  #onPulse(pulse) {
    const areCardsOutdated = pulse.stamp !== this.info.pulse.stamp;
    this.info.pulse = pulse;
    this.serverError = null;
    if (areCardsOutdated) this.captions.reload();
    if (areCardsOutdated) this.#reloadChoices().then(() => this.queue.refresh(false), this.onError);
    this.#onChange();
  }
}

/**
 * @param {Entry} entry
 * @param {string | null} reason
 */
function answerBody({ card, form, seconds }, reason) {
  const { photo, role, basis, own } = card;
  const { label, probable, note, second: asks_second } = form;
  const caption = {
    caption_for: form.captionFor,
    caption_verdicts: form.captionVerdicts,
    caption_language: form.captionLanguage,
    caption_taken: form.captionTaken,
  };
  const checks = Object.entries(form.checks).map(([id, check]) => ({ ...check, id }));
  const answer = { label, probable, note, asks_second, ...caption, checks, reason };
  return { key: newKey(), replaces: own?.key ?? null, photo, role, basis, seconds, ...answer };
}
