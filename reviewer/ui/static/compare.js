import { post, url } from "./api.js";
import { enlarge } from "./dialogs.js";
import { button, el, part } from "./dom.js";
import { describe, diagnosis } from "./label.js";
import { dissent } from "./votes.js";

const MOST = 4;

/**
 * The diagnoses in question: the form's, then those of other experts, of sources, and of dissenting members.
 * @param {Entry} entry
 */
function inQuestion({ card, form }) {
  const proposed = [...card.opinions, ...card.columns, ...card.columns.flatMap(dissent)];
  const likely = card.columns.flatMap((column) => column.alternatives.filter((its) => (its.confidence ?? 1) >= 0.1));
  const said = [form, ...proposed, ...likely].map(({ label }) => diagnosis(label)).filter((its) => its.problem);
  return [...new Map(said.map((its) => [describe(its), its])).values()].slice(0, MOST);
}

/** Beside the photo on request: each candidate's reference description, and photos confirmed as it. */
export class Compare {
  wanted = false;
  #shown = "";
  #root;
  #uid;

  /**
   * @param {HTMLElement} root
   * @param {string} uid
   */
  constructor(root, uid) {
    this.#root = root;
    this.#uid = uid;
  }

  /** @param {Entry} entry */
  async show(entry) {
    const box = part(this.#root, "compare");
    box.hidden = !this.wanted;
    part(this.#root, "comparing").ariaPressed = String(this.wanted);
    const asked = { candidates: this.wanted ? inQuestion(entry) : [], besides: entry.card.photo };
    const key = JSON.stringify([this.wanted, asked]);
    if (key === this.#shown) return;
    this.#shown = key;
    box.replaceChildren(asked.candidates.length ? "" : el("small", {}, "Name a diagnosis to see what it looks like."));
    if (!asked.candidates.length) return;
    /** @type {Examples[] | null} */
    const found = await post(`${this.#uid}/examples`, asked).catch(() => null);
    if (key !== this.#shown) return;
    box.replaceChildren(...(found?.map((its) => this.#line(its)) ?? [el("small", {}, "The server is away.")]));
  }

  /** @param {Examples} examples */
  #line({ diagnosis: said, description, described_by, photos }) {
    const thumbs = photos.map((photo) => {
      const image = el("img", {
        src: url(`${this.#uid}/photos/${photo}/thumb`),
        alt: `Confirmed as ${describe(said)}`,
      });
      return button(() => enlarge(this.#uid, photo, `Confirmed: ${describe(said)}`), { title: "Enlarge" }, image);
    });
    const about = el("small", {}, description ? ` — ${described_by}` : "No description.");
    const words = el("p", { dir: "auto" }, el("b", {}, describe(said)), description, about);
    return el("div", {}, words, el("div", {}, ...(thumbs.length ? thumbs : [el("small", {}, "None confirmed yet")])));
  }
}
