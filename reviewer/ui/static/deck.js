import { get, picture, post } from "./api.js";
import { EVERYTHING } from "./filter.js";
import { isTouched, opening } from "./form.js";
import { describe, diagnosis } from "./label.js";

const [FEWEST, MOST] = [6, 20];
// Photos are asked for a few at a time, which costs the server half as much as one by one.
const SPARE = 3;
const MINUTE_MS = 60_000;

/** @param {Entry[]} entries */
const photosOf = (entries) => entries.map((entry) => entry.card.photo);

/** @param {Entry} entry */
const isOwn = (entry) => entry.pinned || isTouched(entry);

/** The photo on screen and the next few, leased to this reviewer, and fetched and decoded ahead of time. */
export class Deck {
  /** @type {Entry[]} */
  entries = [];
  /** The server has no more to give. */
  exhausted = false;
  heldByOthers = false;
  /** Its photos have been given back, because the page or the reviewer is leaving. */
  closed = false;
  /** @type {Filter} */
  filter;
  /** @type {number[]} Looked at and left as they were. */
  passed = [];
  /** @type {Promise<unknown>} Requests for cards go one at a time, so that none returns a photo twice. */
  #turn = Promise.resolve();
  #dealtAt = 0;
  /** @type {number[]} Those that another expert had taken, as of the last deal. */
  #lost = [];
  /** @type {number[]} When the latest photos left the screen. */
  #leftAt = [];
  #uid;
  #shelf;
  #owner;

  /**
   * @param {string} uid
   * @param {import("./shelf.js").Shelf} shelf
   * @param {{ unsent(): number[], mostHeld(): number, draft(card: Card): Form | null, changed(): void, failed(error: Error): void }} owner
   */
  constructor(uid, shelf, owner) {
    this.#uid = uid;
    this.#shelf = shelf;
    this.#owner = owner;
    this.filter = shelf.get("filter") ?? EVERYTHING;
  }

  /** As many as the expert gets through in a minute, so that losing the connection for that long stops nobody. */
  get #wanted() {
    return Math.max(FEWEST, this.#leftAt.filter((at) => Date.now() - at < MINUTE_MS).length);
  }

  /** @param {Entry} entry */
  remove(entry) {
    this.entries = this.entries.filter((other) => other !== entry);
    this.#leftAt = [...this.#leftAt, Date.now()].slice(-MOST);
  }

  /**
   * @param {Filter} filter
   * @param {number} [first] a photo to rule on before the others
   */
  choose(filter, first) {
    const released = photosOf(this.entries);
    Object.assign(this, { filter, entries: [], passed: [], exhausted: false });
    this.#shelf.put("filter", filter);
    this.#owner.changed();
    return this.#inTurn(async () => {
      const entry = first ? await this.fetch(first, "ruling") : null;
      if (entry) this.entries = [{ ...entry, pinned: true }];
      await this.#topUp(released);
    });
  }

  /**
   * Let others have these.
   * @param {number[]} photos
   */
  async release(photos) {
    const released = photos.filter((photo) => this.closed || !photosOf(this.entries).includes(photo));
    if (released.length) await post(`${this.#uid}/next`, { limit: 0, released }, true).catch(() => null);
  }

  /**
   * Let others have all but the first few. They stay loaded, and are held again by `renew` unless they are taken.
   * @param {number} kept
   */
  giveBack(kept) {
    return this.#inTurn(async () => {
      const released = photosOf(this.entries.slice(kept));
      if (released.length) await post(`${this.#uid}/next`, { limit: 0, released }, true);
    });
  }

  renew() {
    return this.#inTurn(() => this.#topUp([]));
  }

  close() {
    this.closed = true;
    return this.release(photosOf(this.entries));
  }

  /** @param {Entry} entry */
  putFirst(entry, pinned = true) {
    entry.pinned = pinned;
    this.entries = [entry, ...this.entries.filter((other) => other.card.photo !== entry.card.photo)];
    this.#owner.changed();
    this.loadPictures();
  }

  /**
   * Behind the photo on screen, so that a key meant for that one does not land on this.
   * @param {Entry} entry
   */
  putNext(entry) {
    const others = this.entries.filter((other) => other.card.photo !== entry.card.photo);
    this.entries = others.toSpliced(this.entries[0] === others[0] ? 1 : 0, 0, { ...entry, pinned: true });
    this.loadPictures();
    this.#owner.changed();
  }

  /**
   * One photo as the server has it now.
   * @param {number} photo
   * @param {Role} role
   * @returns {Promise<Entry | undefined>}
   */
  async fetch(photo, role) {
    const cards = await get(`${this.#uid}/cards`, { photo, role: role === "blind" ? "answer" : role });
    return cards.map((/** @type {Card} */ card) => this.#entryFor(card))[0];
  }

  fill() {
    return this.#inTurn(async () => {
      if (this.entries.length < this.#wanted || Date.now() - this.#dealtAt > MINUTE_MS) await this.#topUp([]);
    });
  }

  /**
   * Catch up with new sources, and with decisions made elsewhere. The photo on screen stays, so that no key lands on
   * one that the expert has not seen; it is brought up to date only when they are `returning` to the screen.
   * @param {boolean} returning
   */
  refresh(returning) {
    return this.#inTurn(async () => {
      const [asked, stays] = [[...this.entries], (/** @type {Entry} */ its, at = 0) => at === 0 || isOwn(its)];
      const latest = returning && asked[0] ? await this.fetch(asked[0].card.photo, asked[0].card.role) : null;
      const held = this.entries.filter(stays);
      const cards = await this.#deal(held, photosOf(this.entries.filter((entry) => !held.includes(entry))));
      const kept = this.entries.filter(stays);
      const gone = asked.filter((entry) => !this.entries.includes(entry));
      const taken = new Set([...photosOf([...kept, ...gone]), ...this.#owner.unsent()]);
      if (latest && kept[0] === asked[0] && !isOwn(kept[0])) {
        const decidedElsewhere =
          latest.card.own?.key !== kept[0].card.own?.key || this.#lost.includes(latest.card.photo);
        kept.splice(0, 1, ...(decidedElsewhere ? [] : [this.#updated(latest.card)]));
      }
      this.entries = [...kept, ...cards.filter((card) => !taken.has(card.photo)).map((card) => this.#updated(card))];
    });
  }

  /** @param {number[]} released */
  async #topUp(released) {
    const cards = await this.#deal(this.entries, released);
    const held = new Set([...photosOf(this.entries), ...this.#owner.unsent()]);
    this.entries.push(...cards.filter((card) => !held.has(card.photo)).map((card) => this.#entryFor(card)));
  }

  /**
   * Keep `kept`, give back `released`, and ask for enough to fill the deck.
   * @param {Entry[]} kept
   * @param {number[]} released
   */
  async #deal(kept, released) {
    const most = this.#owner.mostHeld();
    if (this.closed || !most) return [];
    const [{ filter }, limit] = [this, Math.max(0, Math.min(most, this.#wanted + SPARE) - kept.length)];
    const passed = [...this.passed, ...this.#owner.unsent()];
    const asked = { limit, filter, held: photosOf(kept.slice(0, most)), released, passed };
    /** @type {{ cards: Card[], lost: number[], matching: number | null, held_by_others: boolean }} */
    const { cards, lost, matching, held_by_others } = await post(`${this.#uid}/next`, asked);
    if (filter !== this.filter) {
      this.release(cards.map((card) => card.photo));
      return [];
    }
    this.#dealtAt = Date.now();
    this.#lost = lost;
    this.entries = this.entries.filter((entry, at) => at === 0 || isOwn(entry) || !lost.includes(entry.card.photo));
    this.exhausted = cards.length < limit && matching !== null;
    this.heldByOthers = held_by_others;
    return cards;
  }

  /**
   * @param {Card} card
   * @returns {Entry}
   */
  #entryFor(card) {
    const entry = { card, form: this.#owner.draft(card) ?? opening(card), seconds: 0 };
    // A rejection stays one until the expert gives a diagnosis, which an unfinished form may hold already.
    const isDiagnosed = describe(diagnosis(entry.form.label)) !== describe(diagnosis(opening(card).label));
    const rejection = card.role === "answer" && !isDiagnosed && (card.own ?? card.blind)?.reason;
    if (!card.blind || card.own) return { ...entry, rejecting: rejection || undefined };
    const { reason, saved } = card.blind;
    const notice = `Your blind answer is saved: ${reason ?? describe(diagnosis(saved))}. Keep it, or change it.`;
    return { ...entry, notice, rejecting: rejection || undefined };
  }

  /**
   * The entry already held for this card, or a new one that reuses its picture.
   * @param {Card} card
   */
  #updated(card) {
    const old = this.entries.find((entry) => entry.card.photo === card.photo);
    return old && JSON.stringify(old.card) === JSON.stringify(card)
      ? old
      : { ...this.#entryFor(card), picture: old?.picture };
  }

  loadPictures() {
    for (const entry of this.entries.filter((candidate) => !candidate.picture && !candidate.loading)) {
      entry.loading = true;
      picture(`${this.#uid}/photos/${entry.card.photo}/screen${entry.card.role === "blind" ? "?blind=true" : ""}`)
        .then((loaded) => {
          entry.picture = loaded;
          if (entry === this.entries[0]) this.#owner.changed();
        }, this.#owner.failed)
        .finally(() => {
          entry.loading = false;
        });
    }
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    this.#turn = this.#turn
      .then(work)
      .catch(this.#owner.failed)
      .then(() => {
        this.loadPictures();
        this.#owner.changed();
      });
    return this.#turn;
  }
}
