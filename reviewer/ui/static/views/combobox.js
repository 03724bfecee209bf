import { el, kbd } from "../dom.js";
import { hasModifier, isComposing, keyInList, LETTER } from "../input/keys.js";
import { t } from "../messages.js";
import { localName } from "./local_name.js";

/**
 * A text box with a list that narrows as you type. Enter chooses and leaves; it never saves the decision. Until something
 * is typed, a line's number can do the same.
 */
export class Combobox {
  /** @type {import("./autocomplete.js").Option[]} */
  #options = [];
  #active = -1;
  #value = "";
  #typed = "";
  #isNumbered = false;
  #list;
  #owner;

  /**
   * @param {string} id
   * @param {{
   *   options(typed: string): import("./autocomplete.js").Option[],
   *   choose(value: string | null): void,
   *   leave(): void,
   *   finish?(): void,
   * }} owner with `finish`, which a number key calls, the list is numbered
   */
  constructor(id, owner) {
    this.#owner = owner;
    this.#list = el("ul", {
      id: `${id}-list`,
      role: "listbox",
      hidden: true,
      tabIndex: -1,
      ariaLabel: t("names.list"),
    });
    this.input = el("input", {
      id,
      role: "combobox",
      autocomplete: "off",
      spellcheck: false,
      maxLength: 200,
      dir: "auto",
    });
    this.input.setAttribute("aria-controls", this.#list.id);
    this.input.ariaExpanded = "false";
    this.element = el("div", { className: "cr-combobox" }, this.input, this.#list);

    // The value turns into the placeholder, so that typing starts afresh however the box was entered.
    this.input.addEventListener("focus", () => {
      this.input.value = this.#typed;
      this.#open();
    });
    this.input.addEventListener("input", () => {
      this.#typed = this.input.value;
      this.#open();
    });
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    this.input.addEventListener("blur", () => {
      // Switching to another window, to look something up, is not leaving the box.
      if (document.activeElement !== this.input) this.#close();
    });
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** @param {string} value */
  show(value) {
    this.#value = value;
    this.input.placeholder = value;
    this.input.title = value;
    if (document.activeElement !== this.input) this.input.value = value;
  }

  /** @param {string} text as if it had been typed here */
  type(text) {
    this.input.value = this.#typed = text;
    this.#open();
  }

  /** Forget what was typed, so that leaving chooses nothing. */
  cancel() {
    this.#active = -1;
  }

  listGroupsOnly() {
    this.#open(this.#options.filter((option) => option.isGroup));
    this.#activate(0);
  }

  #open(options = this.#owner.options(this.#typed)) {
    this.#options = options;
    // Where a name starts with a digit, as "2,4-D damage" does, digits are for typing.
    this.#isNumbered =
      Boolean(this.#owner.finish) && !this.#typed && !options.some(({ value }) => /^\d/.test(value ?? ""));
    const items = options.map(({ value, hint, local }, index) => {
      const onclick = () => {
        this.#active = index;
        this.#owner.leave();
      };
      const properties = { id: `${this.#list.id}-${index}`, role: "option", onclick };
      const key = this.#isNumbered && index < 9 && Object.assign(kbd(index + 1), { ariaHidden: "true" });
      return el(
        "li",
        properties,
        key,
        el("span", {}, value ?? "—", local && " ", localName(local)),
        hint && el("small", {}, hint),
      );
    });
    this.#list.replaceChildren(...items);
    this.#list.hidden = items.length === 0;
    this.#list.scrollTop = 0;
    // On a phone the list opens below the edge. Where both do not fit, the box stays in sight.
    for (const each of [this.#list, this.input]) each.scrollIntoView({ block: "nearest" });
    this.input.ariaExpanded = "true";
    this.#activate(this.#typed.trim() && !options[0]?.unlikely ? 0 : -1);
  }

  /** Leaving by any way takes the marked name, so that what was typed is not lost to a click on Save. */
  #close() {
    const chosen = this.#options[this.#active];
    this.#typed = "";
    this.#activate(-1);
    this.#list.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.value = this.#value;
    if (chosen) this.#owner.choose(chosen.value);
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = index;
    for (const [place, item] of [...this.#list.children].entries()) item.ariaSelected = String(place === index);
    const item = this.#list.children[index];
    item?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", item?.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const count = this.#options.length;
    if (isComposing(event)) return;
    // A letter on the row of digits starts a name here, as in "épinard".
    const number = this.#isNumbered && !hasModifier(event) && !LETTER.test(event.key) ? Number(keyInList(event)) : 0;
    if (number >= 1 && number <= count) {
      if (event.repeat) return event.preventDefault();
      this.#active = number - 1;
      this.#owner.finish?.();
    } else if (event.key === "ArrowDown") this.#activate((this.#active + 1) % count);
    else if (event.key === "ArrowUp") this.#activate((Math.max(this.#active, 0) + count - 1) % count);
    else if (event.key === "Escape") this.cancel();
    else if (event.key === "Enter" && this.#active < 0 && this.#typed.trim()) event.stopPropagation();
    else return;
    event.preventDefault();
  }
}
