import { t, wordFor } from "../messages.js";
import { initialForm, isTouched } from "./form.js";
import { describeLabel } from "./label.js";
import { AFTER_PAINT_MS } from "./picture.js";
import { QueuePictures } from "./queue_pictures.js";

/** @type {Filter} */
export const NO_FILTER = {
  status: "awaiting review",
  source: null,
  crop: null,
  disease: null,
  facets: [],
  final: null,
  audits: true,
};

const [MIN_LENGTH, MAX_LENGTH] = [6, 20];
// Photos are asked for a few at a time, which costs the server half as much as one by one.
const SPARE = 3;
const MINUTE_MS = 60_000;

/** @param {Entry[]} entries */
const photosOf = (entries) => entries.map((entry) => entry.card.photo);

/** @param {Entry} entry */
const isInUse = (entry) => entry.pinned || isTouched(entry);

/** @type {(entry: Entry, index: number) => boolean} */
const mustStay = (entry, index) => index === 0 || isInUse(entry);

/** The photo on screen and the next few, leased to this reviewer, and fetched and decoded ahead of time. */
export class PrefetchQueue {
  /** @type {Entry[]} */
  entries = [];
  /** The server has no more to give. */
  exhausted = false;
  heldByOthers = false;
  /** Its photos have been given back, because the page or the reviewer is leaving. */
  closed = false;
  /** @type {Filter} */
  filter;
  /** @type {number[]} The photos that the expert has looked at and left as they were. */
  passed = [];
  /** @type {number[]} The photos of the grid's sheet, which are given back when the queue's are. */
  inGrid = [];
  /** @type {Promise<unknown>} Requests for cards go one at a time, so that none returns a photo twice. */
  #lastStep = Promise.resolve();
  #leasedAt = 0;
  /** @type {number[]} The photos that another expert had taken, as of the last request. */
  #lost = [];
  /** @type {number[]} When the latest photos left the screen. */
  #leftAt = [];
  #backend;
  #store;
  #owner;

  /**
   * @param {ProjectBackend} backend
   * @param {LocalStore} store
   * @param {{ unsentPhotos(): number[], maxHeld(): number, draftFor(card: Api.Card): Form | null, onChange(): void, onError(error: Error): void }} owner
   */
  constructor(backend, store, owner) {
    this.#backend = backend;
    this.#store = store;
    this.#owner = owner;
    this.filter = store.get("filter") ?? NO_FILTER;
    const cards = () => this.entries.map((entry) => entry.card);
    this.pictures = new QueuePictures(backend, { cards, onChange: owner.onChange, onError: owner.onError });
  }

  /** As many photos as the expert gets through in a minute, so that losing the connection for that long stops nobody. */
  get #targetLength() {
    return Math.max(MIN_LENGTH, this.#leftAt.filter((at) => Date.now() - at < MINUTE_MS).length);
  }

  /** @param {Entry} entry */
  remove(entry) {
    this.entries = this.entries.filter((other) => other !== entry);
    this.#leftAt = [...this.#leftAt, Date.now()].slice(-MAX_LENGTH);
    setTimeout(() => this.pictures.update(), AFTER_PAINT_MS);
  }

  /**
   * @param {Filter} filter
   * @param {number} [first] a photo to rule on before the others
   */
  setFilter(filter, first) {
    const released = photosOf(this.entries);
    Object.assign(this, { filter, entries: [], passed: [], exhausted: false });
    this.#store.put("filter", filter);
    this.#owner.onChange();
    return this.#enqueue(async () => {
      const entry = first ? await this.load(first, "ruling") : null;
      if (entry) this.entries = [{ ...entry, pinned: true }];
      await this.#topUp(released);
    });
  }

  /**
   * Let others have these photos, unless they are still in the queue.
   * @param {number[]} photos
   */
  async release(photos) {
    const released = photos.filter((photo) => this.closed || !photosOf(this.entries).includes(photo));
    if (released.length) await this.#backend.release(released).catch(() => null);
  }

  /**
   * Let others have all but the first few. They stay loaded, and are held again by `renew` unless they are taken.
   * @param {number} kept
   */
  releaseAfter(kept) {
    return this.#enqueue(async () => {
      const released = photosOf(this.entries.slice(kept));
      if (released.length) await this.#backend.release(released);
    });
  }

  renew() {
    return this.#enqueue(() => this.#topUp([]));
  }

  /** Give back every photo, including any that are on their way here. */
  close() {
    this.closed = true;
    return Promise.all([this.release([...photosOf(this.entries), ...this.inGrid]), this.#lastStep]);
  }

  /** @param {Entry} entry */
  putFirst(entry, pinned = true) {
    entry.pinned = pinned;
    this.entries = [entry, ...this.entries.filter((other) => other.card.photo !== entry.card.photo)];
    this.#owner.onChange();
    this.pictures.update();
  }

  /**
   * Insert behind the photo on screen, so that a key meant for that one does not land on this.
   * @param {Entry} entry
   */
  putNext(entry) {
    const others = this.entries.filter((other) => other.card.photo !== entry.card.photo);
    this.entries = others.toSpliced(this.entries[0] === others[0] ? 1 : 0, 0, { ...entry, pinned: true });
    this.pictures.update();
    this.#owner.onChange();
  }

  /**
   * Return one photo as the server has it now.
   * @param {number} photo
   * @param {Role} role
   * @returns {Promise<Entry | undefined>}
   */
  async load(photo, role) {
    const card = await this.#backend.card(photo, role === "blind" ? "answer" : role);
    return card && this.#entryFor(card);
  }

  fill() {
    return this.#enqueue(async () => {
      if (this.entries.length < this.#targetLength || Date.now() - this.#leasedAt > MINUTE_MS) await this.#topUp([]);
    });
  }

  /**
   * Catch up with new sources, and with decisions made elsewhere. The photo on screen stays, so that no key lands on
   * one that the expert has not seen; it is brought up to date only when they are `returning` to the screen.
   * @param {boolean} returning
   */
  refresh(returning) {
    return this.#enqueue(async () => {
      const before = [...this.entries];
      const latest = returning && before[0] ? await this.load(before[0].card.photo, before[0].card.role) : null;
      const held = this.entries.filter(mustStay);
      const cards = await this.#lease(held, photosOf(this.entries.filter((entry) => !held.includes(entry))));
      const kept = this.entries.filter(mustStay);
      const gone = before.filter((entry) => !this.entries.includes(entry));
      const taken = new Set([...photosOf([...kept, ...gone]), ...this.#owner.unsentPhotos()]);
      if (latest && kept[0] === before[0] && !isInUse(kept[0])) {
        const decidedElsewhere =
          latest.card.own?.key !== kept[0].card.own?.key || this.#lost.includes(latest.card.photo);
        kept.splice(0, 1, ...(decidedElsewhere ? [] : [this.#updated(latest.card)]));
      }
      this.entries = [...kept, ...cards.filter((card) => !taken.has(card.photo)).map((card) => this.#updated(card))];
    });
  }

  /** @param {number[]} released */
  async #topUp(released) {
    const cards = await this.#lease(this.entries, released);
    const held = new Set([...photosOf(this.entries), ...this.#owner.unsentPhotos()]);
    this.entries.push(...cards.filter((card) => !held.has(card.photo)).map((card) => this.#entryFor(card)));
  }

  /**
   * Keep `kept`, give back `released`, and ask for enough to fill the queue.
   * @param {Entry[]} kept
   * @param {number[]} released
   */
  async #lease(kept, released) {
    const maxHeld = this.#owner.maxHeld();
    if (this.closed || !maxHeld) return [];
    const [{ filter }, limit] = [this, Math.max(0, Math.min(maxHeld, this.#targetLength + SPARE) - kept.length)];
    const passed = [...this.passed, ...this.#owner.unsentPhotos()];
    const request = { limit, filter, held: photosOf(kept.slice(0, maxHeld)), released, passed };
    const { cards, lost, matching, held_by_others } = await this.#backend.nextCards(request);
    if (filter !== this.filter || this.closed) {
      await this.release(cards.map((card) => card.photo));
      return [];
    }
    this.#leasedAt = Date.now();
    this.#lost = lost;
    this.entries = this.entries.filter((entry, index) => mustStay(entry, index) || !lost.includes(entry.card.photo));
    this.exhausted = cards.length < limit && matching !== null;
    this.heldByOthers = held_by_others;
    return cards;
  }

  /**
   * @param {Api.Card} card
   * @returns {Entry}
   */
  #entryFor(card) {
    const entry = { card, form: this.#owner.draftFor(card) ?? initialForm(card), seconds: 0 };
    // A rejection stays one until the expert gives a diagnosis, which an unfinished form may hold already.
    const isDiagnosed = describeLabel(entry.form.label) !== describeLabel(initialForm(card).label);
    const rejection = card.role === "answer" && !isDiagnosed && (card.own ?? card.blind)?.reason;
    if (!card.blind || card.own) return { ...entry, rejecting: rejection || undefined };
    const { reason, saved } = card.blind;
    const notice = t("notice.blind_saved", {
      answer: reason ? wordFor("reject_reason", reason) : describeLabel(saved),
    });
    return { ...entry, notice, rejecting: rejection || undefined };
  }

  /**
   * Return the entry already held for this card, or a new one if the card has changed.
   * @param {Api.Card} card
   */
  #updated(card) {
    const old = this.entries.find((entry) => entry.card.photo === card.photo);
    return old && JSON.stringify(old.card) === JSON.stringify(card) ? old : this.#entryFor(card);
  }

  /** @param {() => Promise<void>} step */
  #enqueue(step) {
    this.#lastStep = this.#lastStep
      .then(step)
      .catch(this.#owner.onError)
      .then(() => {
        this.#owner.onChange();
        this.pictures.retry();
      });
    return this.#lastStep;
  }
}
