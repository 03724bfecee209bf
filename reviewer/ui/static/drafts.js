import { isTouched } from "./form.js";

/** Unfinished forms, kept in the browser by photo, and where the expert was. */
export class Drafts {
  #shelf;

  /** @param {import("./shelf.js").Shelf} shelf */
  constructor(shelf) {
    this.#shelf = shelf;
  }

  /** @returns {{ photo: number, role: Role, own: string | null, notice?: string, amending?: boolean, field?: Field } | null} */
  get place() {
    return this.#shelf.get("place");
  }

  /**
   * @param {Entry} entry the one on screen
   * @param {string | undefined} field the one being typed in
   */
  keep(entry, field) {
    const { card, form, amending } = entry;
    const notice = entry.stranded ? undefined : entry.notice; // after a reload it has its proposals
    const own = card.own?.key ?? null;
    if (isTouched(entry)) this.#shelf.put(`draft:${card.photo}`, { own, role: card.role, form });
    else this.#shelf.remove(`draft:${card.photo}`);
    this.#shelf.put("place", { photo: card.photo, role: card.role, own, notice, amending, field });
  }

  /**
   * The unfinished form for a card, unless the photo has been decided since.
   * @param {Card} card
   * @returns {Form | null}
   */
  formFor(card) {
    const draft = this.#shelf.get(`draft:${card.photo}`);
    return draft?.own === (card.own?.key ?? null) && draft.role === card.role ? draft.form : null;
  }

  /**
   * @param {number} photo
   * @param {boolean} finished false keeps its form for when it comes back
   */
  leave(photo, finished) {
    this.#shelf.remove("place");
    if (finished) this.#shelf.remove(`draft:${photo}`);
  }
}
