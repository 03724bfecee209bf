/** Whether the expert is reviewing. Photos are held only while they are. */

export const AWAY_MS = 60_000;
const IDLE_MS = 3 * 60_000;

export class Presence {
  #activeAt = Date.now();
  #seenAt = Date.now();
  /** How many photos at the head of the queue are still held, once the others have been given back. */
  #kept = Number.POSITIVE_INFINITY;
  #queue;
  #isVisible;

  /**
   * @param {PrefetchQueue} queue
   * @param {() => boolean} isVisible whether the Review page is the app's open page
   */
  constructor(queue, isVisible) {
    this.#queue = queue;
    this.#isVisible = isVisible;
  }

  /** How many photos to hold: none on another page or after a while in another tab, and one when idle. */
  get maxHeld() {
    if (!document.hidden) this.#seenAt = Date.now();
    if (!this.#isVisible() || Date.now() - this.#seenAt > AWAY_MS) return 0;
    return Date.now() - this.#activeAt > IDLE_MS ? 1 : Number.POSITIVE_INFINITY;
  }

  get isActive() {
    return Date.now() - this.#activeAt < AWAY_MS;
  }

  /** A key was pressed or the mouse was moved. */
  wake() {
    this.#activeAt = Date.now();
    this.check();
  }

  /** Give back the photos that are no longer to be held, or hold them again when the expert has returned. */
  check() {
    const [before, kept] = [this.#kept, this.maxHeld];
    this.#kept = kept;
    if (kept < before) this.#queue.releaseAfter(kept);
    if (kept > before) this.#queue.renew();
  }
}
