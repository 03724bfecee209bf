import { get } from "./api.js";
import { staleness } from "./captions.js";
import { staleAnswers } from "./checks.js";
import { Deck } from "./deck.js";
import { DescriptionEdits } from "./description-edits.js";
import { Drafts } from "./drafts.js";
import { isDecided, isRevised } from "./form.js";
import { changedFields, describe, diagnosis } from "./label.js";
import { learn } from "./names.js";
import { FAILED, newKey, Outbox } from "./outbox.js";
import { Presence } from "./presence.js";
import { Shelf } from "./shelf.js";

const UNDO_DEPTH = 20;
const STRANDED = "Your answer is kept. Go on: this photo will return, with its proposals, once the connection is back.";
const PAST = { accept: "accepted as", revise: "revised to", reject: "rejected as" };

/** @param {Pick<Own, "verdict" | "reason" | "saved">} decision */
function inWords({ verdict, reason, saved }) {
  return `${PAST[verdict]} ${reason ?? describe(diagnosis(saved))}`;
}

/** One expert's work on one project: what is in line, what they did, and how much of it the server has. No DOM. */
export class Work {
  /** Why the server cannot be used at present. */
  trouble = "";
  /** What just happened, in words. */
  last = "";
  /** @type {(act: Act) => void} Told of each of the grid's acts when the server has saved or refused it. */
  onGrid = () => {};
  /** @type {{ entry: Entry, act: Act }[]} */
  #done = [];
  /** @type {Map<string, { entry: Entry, act: Act }>} What each undo withdrew, in case the server fails on it. */
  #undone = new Map();
  #changed;

  /**
   * @param {Session} session
   * @param {{ changed(): void, isVisible(): boolean }} screen
   */
  constructor(session, { changed, isVisible }) {
    this.session = session;
    this.#changed = changed;
    this.shelf = new Shelf(`${session.uid}:${encodeURIComponent(session.reviewer.toLowerCase())}`);
    this.drafts = new Drafts(this.shelf);
    const failed = (/** @type {Error} */ error) => {
      this.trouble = error.message;
      // The photo stays, or the Enter that would have confirmed it would accept one that the expert has not seen.
      this.deck.entries = this.deck.entries.map((entry) =>
        entry.committed && !entry.stranded ? { ...entry, stranded: true, notice: STRANDED } : entry,
      );
      changed();
    };
    this.outbox = new Outbox(this.shelf, session.uid, {
      sent: (act, pulse) => {
        this.hear(pulse);
        if (act.route === "describe") return this.descriptions.hear(act);
        if (act.photos) this.onGrid(act);
        if (act.route === "decide" && act.role === "blind") this.#reveal(act.photo).catch(failed);
        if (act.route === "undo") this.#undone.delete(String(act.body.undone));
        if (act.route === "undo") this.#reloadChoices().catch(failed);
        this.deck.fill();
      },
      refused: (act) => this.#bringBack(act).catch(failed),
      failed,
    });
    /** @type {DescriptionEdits} */
    this.descriptions = new DescriptionEdits(this.shelf, this.outbox, changed);
    /** @type {() => number[]} */
    const unsent = () => this.outbox.waiting.flatMap((act) => act.photos ?? [act.photo]).filter((id) => id > 0);
    /** @type {Deck} */
    this.deck = new Deck(session.uid, this.shelf, {
      unsent,
      mostHeld: () => this.presence.mostHeld,
      draft: (card) => this.drafts.formFor(card),
      changed,
      failed,
    });
    /** @type {Presence} */
    this.presence = new Presence(this.deck, isVisible);
    this.failed = failed;
  }

  /** The server's counts, with what it has not heard of yet. */
  get tally() {
    const { tally } = this.session.pulse;
    const more = this.outbox.waiting.reduce((sum, act) => sum + act.done, 0);
    if (tally.yours !== null) return { ...tally, yours: tally.yours + more };
    return { ...tally, done: tally.done + more, left: Math.max(0, tally.left - more) };
  }

  /** Who has yet to do anything in this project. */
  get isNewcomer() {
    return this.session.is_new && !this.last;
  }

  /** @returns {import("./form.js").Correction | null} */
  get correction() {
    return this.shelf.get("correction");
  }

  /** Send what an earlier visit left, and go back to its photo. */
  async resume() {
    const [place, refused] = [this.drafts.place, this.outbox.refused];
    await this.outbox.flush();
    const entry = place && (await this.deck.fetch(place.photo, place.role));
    const unchanged = entry && (entry.card.own?.key ?? null) === place.own;
    if (unchanged) {
      this.deck.putFirst(
        { ...entry, notice: place.notice ?? entry.notice, amending: place.amending },
        Boolean(place.own),
      );
    }
    for (const act of refused) await this.#bringBack(act);
    await this.deck.fill();
  }

  /** Called every few seconds: send what waits, and notice when the server goes or comes back. */
  async beat() {
    this.presence.check();
    if (this.outbox.waiting.length) return this.outbox.flush();
    const before = this.session.pulse;
    const pulse = await get(`${this.session.uid}/pulse`).catch(this.failed);
    if (!pulse) return;
    if (this.session.pulse === before) this.hear(pulse);
    // Filling renews the leases, which one who has walked away should lose.
    if (!this.deck.entries.length || this.presence.isActive) await this.deck.fill();
  }

  /**
   * @param {Entry} entry
   * @param {string | null} reason to reject for
   */
  decide(entry, reason) {
    const { card, form } = entry;
    const verdict = reason ? "reject" : isRevised(entry) ? "revise" : "accept";
    const checks = Object.entries(form.checks).map(([id, check]) => ({ ...check, id }));
    const said = { caption_for: form.captionFor, caption_reason: form.captionReason, probable: form.probable };
    const body = { key: newKey(), photo: card.photo, basis: card.basis, replaces: card.own?.key ?? null };
    const { role, photo } = card;
    const more = { role, asks_second: form.second, note: form.note, checks, reason, seconds: entry.seconds };
    /** @type {Act} */
    const act = { route: "decide", body: { ...body, ...said, ...more, label: form.label }, photo, role, done: 0, form };
    if (role === "blind") {
      entry.committed = true;
      if (this.last.startsWith("⚠ That was not saved")) this.last = "";
      this.#done = this.#done.filter((done) => done.act.photo !== photo);
      this.outbox.add({ ...act, words: "your blind answer" });
      return this.#changed();
    }
    if (!reason && role === "answer" && changedFields(card.start.label, form.label).length) {
      this.shelf.put("correction", { from: card.start.label, to: form });
      learn(this.session.choices, form.label);
    }
    // The next photos were fetched before the server heard of this.
    for (const asked of reason
      ? []
      : this.deck.entries.flatMap((other) => (other === entry ? [] : other.card.questions))) {
      if (asked.exchange.general && !asked.is_own) asked.check = form.checks[asked.id] ?? asked.check;
    }
    const left = [staleness(this.session.choices, entry) && "caption", staleAnswers(entry).length && "answers"].filter(
      Boolean,
    );
    const stale = !reason && left.length ? `⚠ Stale ${left.join(" and ")}. ` : "";
    const words = inWords({ verdict, reason, saved: form.label });
    const outcome = role === "caption" ? "Last caption saved" : `Last photo ${words}`;
    this.last = `${stale}${outcome}${form.second ? ", and sent for a second opinion" : ""}`;
    this.#leave(entry, { ...act, done: card.own || role !== "answer" || form.second ? 0 : 1, words });
  }

  /**
   * Put a photo aside or, where it was opened to be amended, leave its decision as it is.
   * @param {Entry} entry
   */
  skip(entry) {
    const [{ photo, role }, stands] = [entry.card, isDecided(entry.card)];
    if (entry.stranded) return this.#leave(entry, null);
    if (entry.committed) return;
    this.last = stands ? "Left as it was" : "Skipped";
    // Among the skipped photos, one that is skipped again would be dealt again at once.
    if (stands || this.deck.filter.status === "skipped") this.deck.passed.push(photo);
    this.#leave(entry, stands ? null : { route: "skip", body: { key: newKey(), photo }, photo, role, done: 0 });
    if (stands) this.deck.release([photo]).then(() => this.deck.fill());
  }

  /** Withdraw the last act, and bring its photo back with the form as it was left. */
  async undo() {
    if (this.deck.entries[0]?.amending) return this.skip(this.deck.entries[0]);
    const { entry, act } = this.#done.pop() ?? (await this.#lastSaved()) ?? {};
    if (!entry || !act) {
      this.last = "There is nothing to undo";
      return this.#changed();
    }
    this.outbox.add({
      route: "undo",
      body: { key: newKey(), undone: act.body.key },
      photo: act.photo,
      role: act.role,
      done: -act.done,
    });
    this.#undone.set(act.body.key, { entry, act });
    this.last = "Undone";
    if (act.route === "decide" && !act.form) {
      // An earlier visit's decision may have amended another, which only the server knows.
      await this.outbox.flush();
      entry.card = (await this.deck.fetch(act.photo, act.role))?.card ?? entry.card;
      entry.rejecting = (entry.card.own ?? entry.card.blind)?.reason ?? undefined;
    }
    const notice = `Undone: this photo was ${act.words ?? "skipped"}. Decide it again.`;
    this.deck.putFirst({ ...entry, notice, amending: false });
  }

  /**
   * @param {number} photo
   * @param {Role} role
   */
  async amend(photo, role) {
    await this.outbox.flush();
    const entry = await this.deck.fetch(photo, role);
    const own = entry?.card.own;
    if (!entry || !own) return;
    const next = own.reason ? "To take that back, give it a diagnosis." : "Saving replaces that decision.";
    const notice = `Your decision on this photo: ${inWords(own)}. ${next}`;
    const rejecting = role === "ruling" ? (own.reason ?? undefined) : entry.rejecting;
    this.deck.putFirst({ ...entry, notice, rejecting, amending: true });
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
    this.drafts.leave(entry.card.photo, act?.route !== "skip");
    this.deck.remove(entry);
    this.#changed();
  }

  /** @returns {Promise<{ entry: Entry, act: Act } | undefined>} */
  async #lastSaved() {
    await this.outbox.flush();
    const [key, photo, role] = (await get(`${this.session.uid}/last`)) ?? [];
    const entry = key && (await this.deck.fetch(photo, role));
    const words = entry?.card.own?.key === key ? inWords(entry.card.own) : undefined;
    return entry && { entry, act: { route: "decide", body: { key }, photo, role, done: 0, words } };
  }

  /**
   * The blind answer is safe, so the proposals may be shown.
   * @param {number} photo
   */
  async #reveal(photo) {
    const entry = await this.deck.fetch(photo, "answer");
    const blind = this.deck.entries.find((other) => other.card.photo === photo);
    if (!entry || entry.card.own) return;
    const form = { ...entry.form, note: entry.card.blind?.note ?? "", probable: entry.card.blind?.probable ?? false };
    this.deck.putNext({ ...entry, form, picture: blind?.picture });
  }

  /**
   * The server said no: show the photo again with the expert's input, and the reason.
   * @param {Act} act
   */
  async #bringBack(act) {
    if (act.route === "describe") return this.descriptions.hear(act);
    if (act.photos) {
      this.last = "⚠ A grid was not saved. The Grid page says why.";
      this.#changed();
      return this.onGrid(act);
    }
    this.#done = this.#done.filter((done) => done.act.body.key !== act.body.key);
    const undone = act.refused === FAILED && this.#undone.get(String(act.body.undone));
    if (undone) this.#done.push(undone); // so that the next Undo tries this one again, and not the one before
    if (act.route === "skip") {
      this.deck.passed.push(act.photo);
      this.last = `⚠ A skip was not saved. ${act.refused}`;
      return this.#changed();
    }
    const entry = await this.deck.fetch(act.photo, act.role);
    if (!entry) return this.outbox.forgetRefused(act.photo);
    const standing = entry.card.own ? ` It stands ${inWords(entry.card.own)}.` : "";
    const notice = act.words ? `⚠ Not saved: ${act.words}. ${act.refused}${standing}` : `⚠ ${act.refused}`;
    const rejecting = /** @type {string | undefined} */ (act.body.reason);
    this.last = "⚠ That was not saved. Its photo comes back next.";
    const form = (act.role === entry.card.role && act.form) || entry.form;
    this.deck.putNext({ ...entry, form, notice, rejecting });
  }

  /** @param {Pulse} pulse */
  hear(pulse) {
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
