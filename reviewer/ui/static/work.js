import { get } from "./api.js";
import { Deck } from "./deck.js";
import { isTouched } from "./form.js";
import { changedFields, describe, diagnosis, isStale } from "./label.js";
import { learn } from "./names.js";
import { newKey, Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";

const UNDO_DEPTH = 20;
const PAST = { accept: "Accepted", revise: "Revised to", reject: "Rejected" };

/** One expert's work on one project: what is in line, what they did, and how much of it the server has. No DOM. */
export class Work {
  /** Why the server cannot be used at present. */
  trouble = "";
  /** What just happened, in words. */
  last = "";
  /** @type {{ entry: Entry, act: Act }[]} */
  #done = [];
  #changed;

  /**
   * @param {Session} session
   * @param {() => void} changed
   */
  constructor(session, changed) {
    this.session = session;
    this.#changed = changed;
    this.shelf = new Shelf(session.uid);
    const failed = (/** @type {Error} */ error) => {
      this.trouble = error.message;
      changed();
    };
    this.outbox = new Outbox(this.shelf, session.uid, {
      sent: (act, pulse) => {
        this.#hear(pulse);
        if (act.route === "undo") this.#reloadChoices().catch(failed);
        this.deck.fill();
      },
      refused: (act) => this.#bringBack(act).catch(failed),
      failed,
    });
    /** @type {() => number[]} */
    const unsent = () => this.outbox.waiting.map((act) => act.photo);
    /** @type {Deck} */
    this.deck = new Deck(session.uid, { unsent, changed, failed });
    this.failed = failed;
  }

  /** The server's counts, with what it has not heard of yet. */
  get tally() {
    const { done, left, skipped } = this.session.pulse.tally;
    const more = this.outbox.waiting.reduce((sum, act) => sum + act.done, 0);
    return { done: done + more, left: Math.max(0, left - more), skipped };
  }

  /** @returns {import("./form.js").Correction | null} */
  get correction() {
    return this.shelf.get("correction");
  }

  /** Send what an earlier visit left, and go back to its unfinished form. */
  async resume() {
    const [draft, refused] = [this.shelf.get("draft"), this.outbox.refused];
    await this.outbox.flush();
    const entry = draft && (await this.deck.fetch(draft.photo));
    if (entry && (entry.card.own?.key ?? null) === draft.own) this.deck.putFirst({ ...entry, form: draft.form });
    for (const act of refused) await this.#bringBack(act);
    await this.deck.fill();
  }

  /** @param {Entry} entry */
  keepDraft(entry) {
    const draft = { photo: entry.card.photo, own: entry.card.own?.key ?? null, form: entry.form };
    if (entry.pinned || isTouched(entry)) this.shelf.put("draft", draft);
    else if (this.shelf.get("draft")?.photo === entry.card.photo) this.shelf.remove("draft");
  }

  /** Called every few seconds: send what waits, and notice when the server goes or comes back. */
  async beat() {
    if (this.outbox.waiting.length) return this.outbox.flush();
    const before = this.session.pulse;
    const pulse = await get(`${this.session.uid}/pulse`).catch(this.failed);
    if (!pulse) return;
    if (this.session.pulse === before) this.#hear(pulse);
    await this.deck.fill();
  }

  /**
   * @param {Entry} entry
   * @param {string | null} reason to reject for
   */
  decide(entry, reason) {
    const { card, form } = entry;
    const revised = changedFields(card.start.label, form.label).length > 0;
    const verdict = reason ? "reject" : revised ? "revise" : "accept";
    const said = { caption_for: form.captionFor, caption_reason: form.captionReason, probable: form.probable };
    const body = { key: newKey(), photo: card.photo, basis: card.basis, replaces: card.own?.key ?? null };
    const answer = { ...body, ...said, label: form.label, note: form.note, reason, seconds: entry.seconds };
    if (verdict === "revise") {
      this.shelf.put("correction", { from: card.start.label, to: form });
      learn(this.session.choices, form.label);
    }
    const stale = !reason && isStale(form) ? " (caption left stale)" : "";
    this.last = `${PAST[verdict]}: ${reason ?? describe(diagnosis(form.label))}${stale}`;
    this.#leave(entry, { route: "decide", body: answer, photo: card.photo, done: card.own ? 0 : 1, form });
  }

  /**
   * Put a photo aside or, where it was opened to be amended, leave its decision as it is.
   * @param {Entry} entry
   */
  skip(entry) {
    const { photo, own } = entry.card;
    this.last = own ? "Left as it was" : "Skipped";
    this.#leave(entry, own ? null : { route: "skip", body: { key: newKey(), photo }, photo, done: 0 });
  }

  /** Withdraw the last act, and bring its photo back with the form as it was left. */
  async undo() {
    const { entry, act } = this.#done.pop() ?? (await this.#lastSaved()) ?? {};
    if (!entry || !act) {
      this.last = "There is nothing to undo";
      return this.#changed();
    }
    this.outbox.add({
      route: "undo",
      body: { key: newKey(), undone: act.body.key },
      photo: act.photo,
      done: -act.done,
    });
    this.last = "Undone";
    if (act.route === "decide" && !act.form) {
      // An earlier visit's decision may have amended another, which only the server knows.
      await this.outbox.flush();
      entry.card = (await this.deck.fetch(act.photo))?.card ?? entry.card;
    }
    this.deck.putFirst({ ...entry, notice: "Undone. Decide this photo again." });
  }

  /** @param {number} photo */
  async amend(photo) {
    await this.outbox.flush();
    const entry = await this.deck.fetch(photo);
    const own = entry?.card.own;
    if (!entry || !own) return;
    const was = own.reason ? `rejected (${own.reason})` : own.verdict === "accept" ? "accepted" : "revised";
    this.deck.putFirst({ ...entry, notice: `You ${was} this photo. Saving replaces that decision.` });
  }

  /**
   * @param {Entry} entry
   * @param {Act | null} act
   */
  #leave(entry, act) {
    if (act) {
      this.outbox.add(act);
      this.#done = [...this.#done.slice(1 - UNDO_DEPTH), { entry, act }];
    }
    this.outbox.forgetRefused(entry.card.photo);
    if (this.shelf.get("draft")?.photo === entry.card.photo) this.shelf.remove("draft");
    this.deck.entries = this.deck.entries.filter((other) => other !== entry);
    this.#changed();
  }

  /** @returns {Promise<{ entry: Entry, act: Act } | undefined>} */
  async #lastSaved() {
    await this.outbox.flush();
    const [key, photo] = (await get(`${this.session.uid}/last`)) ?? [];
    const entry = key && (await this.deck.fetch(photo));
    return entry && { entry, act: { route: "decide", body: { key }, photo, done: 0 } };
  }

  /**
   * The server said no: show the photo again with the expert's input, and the reason.
   * @param {Act} act
   */
  async #bringBack(act) {
    this.#done = this.#done.filter((done) => done.act.body.key !== act.body.key);
    const entry = await this.deck.fetch(act.photo);
    if (!entry) return this.outbox.forgetRefused(act.photo);
    const notice = act.route === "decide" ? `⚠ Not saved. ${act.refused}` : `⚠ ${act.refused}`;
    // Second in line, so that a key meant for the photo on screen does not land on this one.
    const others = this.deck.entries.filter((other) => other.card.photo !== act.photo);
    const place = this.deck.entries[0] === others[0] ? 1 : 0;
    this.deck.entries = others.toSpliced(place, 0, { ...entry, form: act.form ?? entry.form, notice, pinned: true });
    this.deck.loadPictures();
    this.#changed();
  }

  /** @param {Pulse} pulse */
  #hear(pulse) {
    const outdated = pulse.stamp !== this.session.pulse.stamp;
    this.session.pulse = pulse;
    this.trouble = "";
    if (outdated) this.#reloadChoices().then(() => this.deck.refresh(false), this.failed);
    this.#changed();
  }

  async #reloadChoices() {
    /** @type {Session | null} */
    const session = await get("session");
    if (session?.uid === this.session.uid) this.session.choices = session.choices;
  }
}
