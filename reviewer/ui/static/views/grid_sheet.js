/** A sheet of the grid with the expert's marks: what saving would do to each photo, and the words for it. No DOM. */

import { capitalized, t, wordFor } from "../messages.js";
import { describeDiagnosis, isSame } from "../state/label.js";

/** @typedef {{ diagnosis: Api.Diagnosis, is_pest?: boolean }} Given */
/** @typedef {Given | "odd"} Mark */
/** @typedef {{ topic: Api.Topic | null, photos: number[], marks: Record<number, Mark> }} Draft It is kept in the browser. */

/** @param {Api.Diagnosis} diagnosis */
export function nameOf(diagnosis) {
  return diagnosis.problem ? describeDiagnosis(diagnosis) : t("grid.no_label");
}

export class MarkedSheet {
  /** @type {Set<Api.Tile>} The tiles whose picture is on screen. No other is saved. */
  shown = new Set();
  /** @type {Record<number, Mark>} By a tile's first photo. On one of its copies, "odd" leaves that copy out. */
  #marks;

  /**
   * @param {Api.Topic} topic
   * @param {Api.Tile[]} tiles
   * @param {Record<number, Mark>} marks
   */
  constructor(topic, tiles, marks) {
    this.topic = topic;
    this.tiles = tiles;
    /** What an unmarked photo is saved as. */
    this.target = topic.looks_like ?? topic.called;
    this.#marks = { ...marks };
  }

  /** @returns {Draft} */
  get draft() {
    const photos = this.tiles.flatMap((tile) => tile.photos.map(({ photo }) => photo));
    return { topic: this.topic, photos, marks: this.#marks };
  }

  /**
   * An unmarked tile follows the expert's answer on a copy, so that Enter never contradicts it unasked.
   * @param {Api.Tile} tile
   * @returns {Mark}
   */
  markOf(tile) {
    const { earlier, photos } = tile;
    const mark = this.#marks[photos[0].photo];
    if (mark || !earlier) return mark ?? { diagnosis: this.target };
    const { crop, problem } = earlier.diagnosis;
    return earlier.reason || !problem ? "odd" : { diagnosis: { crop: crop ?? this.target.crop, problem } };
  }

  /**
   * @param {Api.Tile} tile
   * @param {Mark} mark
   */
  mark(tile, mark) {
    this.#marks[tile.photos[0].photo] = mark;
  }

  /** @param {Api.Tile} tile */
  toggleOdd(tile) {
    this.mark(tile, this.markOf(tile) === "odd" ? { diagnosis: this.target } : "odd");
  }

  /** @param {Api.Tile} tile */
  covered({ photos }) {
    return photos.filter(({ photo }, index) => index === 0 || this.#marks[photo] !== "odd");
  }

  /**
   * @param {number} copy
   * @param {boolean} isCovered
   */
  cover(copy, isCovered) {
    if (isCovered) delete this.#marks[copy];
    else this.#marks[copy] = "odd";
  }

  /**
   * Return the diagnoses that the keys 1 and 2 give. The sheet's own word outranks a learner that has changed its mind.
   * @param {Api.Tile} tile
   */
  keyed({ photos: [{ called }], learned }) {
    return { own: called.problem ? called : null, learned: this.topic.looks_like ?? learned };
  }

  /** Return the diagnosis of each photo on screen that has one, and the odd ones. */
  outcome() {
    /** @type {{ labelled: Api.Labelled[], odd: number[] }} */
    const outcome = { labelled: [], odd: [] };
    for (const tile of this.tiles.filter((each) => this.shown.has(each))) {
      const [mark, covered] = [this.markOf(tile), this.covered(tile)];
      for (const each of tile.photos) {
        if (mark === "odd" || !covered.includes(each)) outcome.odd.push(each.photo);
        else outcome.labelled.push({ ...each, diagnosis: mark.diagnosis, is_pest: mark.is_pest ?? false });
      }
    }
    return outcome;
  }

  /** Say what Enter will do. */
  get action() {
    const { labelled, odd } = this.outcome();
    const count = labelled.filter(({ diagnosis }) => isSame(diagnosis, this.target)).length;
    const marked = labelled.length - count;
    if (!count) return marked ? t("grid.save_marked", { count: marked }) : t("grid.send_all");
    const keys = this.topic.looks_like
      ? ["grid.relabel_all", "grid.relabel_rest"]
      : ["grid.accept_all", "grid.accept_rest"];
    const action = t(keys[marked || odd.length ? 1 : 0], { count, diagnosis: this.brief(this.target) });
    return marked ? t("grid.and_marked", { action, count: marked }) : action;
  }

  /**
   * Say what the expert should know of a tile before leaving it with the rest.
   * @param {Api.Tile} tile
   */
  noteOn(tile) {
    const { earlier, learned } = tile;
    if (earlier?.reason) return t("grid.note_rejected", { reason: wordFor("reject_reason", earlier.reason) });
    if (earlier?.diagnosis.problem) return t("grid.note_earlier", { diagnosis: this.brief(earlier.diagnosis) });
    const expected = [this.topic.called, this.target];
    const other = this.covered(tile).find(({ called }) => called.problem && !expected.some((d) => isSame(d, called)));
    const key = other === tile.photos[0] ? "grid.note_called" : "grid.note_copy_called";
    if (other) return t(key, { diagnosis: this.brief(other.called) });
    return learned && !this.topic.looks_like ? t("grid.note_learned", { diagnosis: this.brief(learned) }) : "";
  }

  /**
   * Name a diagnosis, without its crop where the whole sheet is about that one.
   * @param {Api.Diagnosis} diagnosis
   */
  brief(diagnosis) {
    const isImplied = diagnosis.crop === this.topic.called.crop && diagnosis.crop === this.target.crop;
    return nameOf(isImplied ? { ...diagnosis, crop: null } : diagnosis);
  }
}

/**
 * Say what the server stored of a sheet.
 * @param {Api.Picks} picks
 * @param {Api.SheetCounts} counts
 */
export function describeSaved({ diagnosis, accepted, odd, labelled = [] }, counts) {
  /** @type {(count: number, given: Api.Diagnosis[], keys: string[]) => string} */
  const clause = (count, given, [several, one]) => {
    const isOne = given.length > 0 && given.every((each) => isSame(each, given[0]));
    return count ? t(isOne ? one : several, { count, diagnosis: describeDiagnosis(given[0]) }) : "";
  };
  const [kept, changed] = [true, false].map((keeps) =>
    labelled.flatMap((each) => (isSame(each.called, each.diagnosis) === keeps ? [each.diagnosis] : [])),
  );
  if (accepted.length) kept.push(diagnosis);
  const before = accepted.length + labelled.length + odd.length - counts.accepted - counts.revised - counts.odd;
  const clauses = [
    clause(counts.revised, changed, ["grid.saved_revised", "grid.saved_revised_as"]),
    clause(counts.accepted, kept, ["grid.saved_accepted", "grid.saved_accepted_as"]),
    counts.odd && t("grid.saved_odd", { count: counts.odd }),
    before && t("grid.saved_before", { count: before }),
  ];
  return capitalized(clauses.filter(Boolean).join("; "));
}
