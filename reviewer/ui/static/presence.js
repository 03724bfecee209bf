/** Whether the expert is reviewing. Photos are held only for one who is. */

export const AWAY_MS = 60_000;
const IDLE_MS = 3 * 60_000;

export class Presence {
  #activeAt = Date.now();
  #seenAt = Date.now();
  /** How many photos at the head of the deck are still held, once the others have been given back. */
  #kept = Number.POSITIVE_INFINITY;
  #deck;
  #isVisible;

  /**
   * @param {import("./deck.js").Deck} deck
   * @param {() => boolean} isVisible whether the Review page is the app's open page
   */
  constructor(deck, isVisible) {
    this.#deck = deck;
    this.#isVisible = isVisible;
  }

  /** None for one who is on another page or has been in another tab for a while, and one for one who is idle. */
  get mostHeld() {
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

  /** Give back the photos that are no longer to be held, or hold them again for one who has returned. */
  check() {
    const [before, kept] = [this.#kept, this.mostHeld];
    this.#kept = kept;
    if (kept < before) this.#deck.giveBack(kept);
    if (kept > before) this.#deck.renew();
  }
}
