import { get, picture } from "./api.js";
import { isTouched, opening } from "./form.js";

const AHEAD = 7;

/** The photo on screen and the next few, fetched and decoded ahead of time. */
export class Deck {
  /** @type {Entry[]} */
  entries = [];
  /** The server has no more to give. */
  exhausted = false;
  /** Going through the skipped photos. */
  skipped = false;
  /** @type {Promise<unknown>} Requests for cards go one at a time, so that none returns a photo twice. */
  #turn = Promise.resolve();
  #uid;
  #owner;

  /**
   * @param {string} uid
   * @param {{ unsent(): number[], draft(card: Card): Form | null, changed(): void, failed(error: Error): void }} owner
   */
  constructor(uid, owner) {
    this.#uid = uid;
    this.#owner = owner;
  }

  /** @param {Entry} entry */
  putFirst(entry, pinned = true) {
    entry.pinned = pinned;
    this.entries = [entry, ...this.entries.filter((other) => other.card.photo !== entry.card.photo)];
    this.#owner.changed();
    this.loadPictures();
  }

  /**
   * One photo as the server has it now.
   * @param {number} photo
   * @returns {Promise<Entry | undefined>}
   */
  async fetch(photo) {
    return (await get(`${this.#uid}/cards`, { photo })).map((/** @type {Card} */ card) => this.#entryFor(card))[0];
  }

  fill() {
    return this.#inTurn(async () => {
      const limit = AHEAD - this.entries.length;
      if (limit <= 0) return;
      const besides = [...this.entries.map((entry) => entry.card.photo), ...this.#owner.unsent()];
      /** @type {Card[]} */
      const cards = await get(`${this.#uid}/next`, { limit, besides, skipped: this.skipped });
      const held = new Set([...this.entries.map((entry) => entry.card.photo), ...this.#owner.unsent()]);
      this.entries.push(
        ...cards.filter((card) => !held.has(card.photo)).map((/** @type {Card} */ card) => this.#entryFor(card)),
      );
      this.exhausted = cards.length < limit;
    });
  }

  /**
   * Catch up with new sources, and with decisions made elsewhere. The photo on screen stays, so that no key lands on
   * one that the expert has not seen; it is brought up to date only when they are `returning` to the screen.
   * @param {boolean} returning
   */
  refresh(returning) {
    return this.#inTurn(async () => {
      const [asked, besides] = [[...this.entries], this.#owner.unsent()];
      const latest = returning && asked[0] ? await this.fetch(asked[0].card.photo) : null;
      /** @type {Card[]} */
      const cards = await get(`${this.#uid}/next`, { limit: AHEAD, besides, skipped: this.skipped });
      const isOwn = (/** @type {Entry} */ entry) => entry.pinned || isTouched(entry);
      const kept = this.entries.filter((entry, place) => place === 0 || isOwn(entry));
      const gone = asked.filter((entry) => !this.entries.includes(entry));
      const taken = new Set([...kept, ...gone].map((entry) => entry.card.photo).concat(this.#owner.unsent()));
      if (latest && kept[0] === asked[0] && !isOwn(kept[0])) {
        const decidedElsewhere = latest.card.own?.key !== kept[0].card.own?.key;
        kept.splice(0, 1, ...(decidedElsewhere ? [] : [this.#updated(latest.card)]));
      }
      const fresh = cards.filter((card) => !taken.has(card.photo)).map((card) => this.#updated(card));
      this.entries = [...kept, ...fresh].slice(0, Math.max(AHEAD, kept.length));
      this.exhausted = cards.length < AHEAD;
    });
  }

  /**
   * @param {Card} card
   * @returns {Entry}
   */
  #entryFor(card) {
    return { card, form: this.#owner.draft(card) ?? opening(card), seconds: 0 };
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
      picture(`${this.#uid}/photos/${entry.card.photo}/screen`)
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
