import { dropping, standing, vouching } from "./checks.js";
import { button, el, kbd, part, tell } from "./dom.js";
import { keyOf } from "./input.js";
import { describe } from "./label.js";

const STATES = { confirmed: "✓ confirmed", corrected: "✎ corrected", dropped: "✕ dropped" };

/** One question with its answer. It takes the keys while it has the focus. */
class Item {
  #question = el("b", { dir: "auto" });
  #answer = el("p", { dir: "auto" });
  #state = el("small");
  #editing = false;
  #panel;
  #asked;
  #areas;
  #options;
  #actions;

  /**
   * @param {import("./panel.js").Panel} panel
   * @param {Question} asked
   */
  constructor(panel, asked) {
    this.#panel = panel;
    this.#asked = asked;
    const { options } = asked.exchange;
    this.#areas = { question: this.#area("question"), answer: this.#area("answer") };
    this.#options = options.map((option, index) =>
      button(() => this.#pick(index), { value: option, tabIndex: -1, dir: "auto" }, kbd(index + 1), ` ${option}`),
    );
    this.#actions = el(
      "div",
      { className: "cr-row cr-verbs" },
      button(() => this.#act(vouching), { tabIndex: -1 }, kbd("Y"), " Confirm"),
      button(() => this.#edit(), { tabIndex: -1 }, kbd("E"), " Correct"),
      button(() => this.#act(dropping), { tabIndex: -1 }, kbd("X"), " Drop"),
    );
    const said = options.length ? el("div", { className: "cr-row" }, ...this.#options) : this.#answer;
    const head = el("div", { className: "cr-asked" }, this.#state, this.#question);
    this.element = el("li", { tabIndex: 0 }, head, said, ...Object.values(this.#areas), this.#actions);
    this.element.onkeydown = (event) => this.#onKey(event);
    // The screen takes the focus back after a click, and the next question is to have it.
    this.element.onclick = (event) => event.stopPropagation();
    this.element.addEventListener("focusout", ({ relatedTarget }) => {
      if (!this.#editing || !relatedTarget || this.element.contains(/** @type {Node} */ (relatedTarget))) return;
      this.#stopEditing();
    });
  }

  /** @param {Form} form */
  show(form) {
    const { state, writtenFor, question, answer, elsewhere, foreign } = standing(form, this.#asked);
    const { general, options } = this.#asked.exchange;
    this.element.dataset.state = foreign ? "foreign" : state;
    this.element.classList.toggle("cr-brief", foreign || elsewhere);
    tell(this.#question, question);
    tell(this.#answer, !this.#editing && answer);
    for (const option of this.#options) option.ariaPressed = String(option.value === answer);
    let words = general ? "for every photo of the class" : "";
    if (foreign) words = `left out: it is about ${describe(writtenFor)}`;
    else if (state === "stale") words = `⚠ written for ${describe(writtenFor)}`;
    else if (state !== "unconfirmed") words = STATES[state] + (general ? " for the class" : "");
    this.#state.textContent = words;
    this.#actions.hidden = foreign || this.#editing;
    this.#areas.question.hidden = !this.#editing;
    this.#areas.answer.hidden = !this.#editing || options.length > 0;
  }

  /** @param {"question" | "answer"} name */
  #area(name) {
    const area = el("textarea", { rows: 1, maxLength: 20000, dir: "auto", ariaLabel: `Corrected ${name}` });
    area.oninput = () => this.#panel.edit((form) => vouching(form, this.#asked, { [name]: area.value }));
    return area;
  }

  /** @param {(form: Form, asked: Question) => Form} change */
  #act(change) {
    if (this.element.dataset.state === "foreign") return;
    this.#panel.edit((form) => change(form, this.#asked));
    this.#panel.questions.focus(this.element);
  }

  /** @param {number} index */
  #pick(index) {
    const answer = this.#asked.exchange.options[index];
    if (answer) this.#act((form, asked) => vouching(form, asked, { answer }));
  }

  #edit() {
    const form = this.#panel.entry?.form;
    if (!form || this.element.dataset.state === "foreign") return;
    const now = standing(form, this.#asked);
    this.#areas.question.value = now.question;
    this.#areas.answer.value = now.answer;
    this.#editing = true;
    this.show(form);
    (this.#areas.answer.hidden ? this.#areas.question : this.#areas.answer).focus();
  }

  #stopEditing() {
    this.#editing = false;
    if (this.#panel.entry) this.show(this.#panel.entry.form);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
    const sibling = (/** @type {Element | null} */ other) => () => other instanceof HTMLElement && other.focus();
    const finish = () => {
      this.element.focus();
      this.#stopEditing();
    };
    /** @type {Record<string, (() => unknown) | false>} */
    const keys =
      event.target instanceof HTMLTextAreaElement
        ? { Enter: !event.shiftKey && finish, Escape: finish }
        : {
            ...Object.fromEntries([..."123456789"].map((key) => [key, () => this.#pick(Number(key) - 1)])),
            Y: () => this.#act(vouching),
            E: () => this.#edit(),
            X: () => this.#act(dropping),
            ArrowUp: sibling(this.element.previousElementSibling),
            ArrowDown: sibling(this.element.nextElementSibling),
            Escape: () => this.#panel.leaveField(),
          };
    const run = keys[keyOf(event)];
    if (!run) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || event.key.startsWith("Arrow")) run();
  }
}

/** The photo's questions and answers, under its caption. */
export class Questions {
  /** @type {Item[]} */
  #items = [];
  #root;
  #panel;

  /**
   * @param {HTMLElement} root
   * @param {import("./panel.js").Panel} panel
   */
  constructor(root, panel) {
    this.#root = root;
    this.#panel = panel;
  }

  /** @param {Card} card */
  showCard({ questions }) {
    this.#items = questions.map((asked) => new Item(this.#panel, asked));
    const rows = this.#items.map((item) => item.element);
    const sources = questions.map((asked) => asked.source);
    for (const [place, row] of new Set(sources).size > 1 ? rows.entries() : []) {
      if (sources[place] !== sources[place - 1]) row.dataset.source = sources[place];
    }
    part(this.#root, "question-list").replaceChildren(...rows);
    part(this.#root, "questions").hidden = !questions.length;
  }

  /** @param {Entry} entry */
  showForm({ card, form }) {
    if (!card.questions.length) return;
    for (const item of this.#items) item.show(form);
    const count = (/** @type {string} */ state) => this.#items.filter((i) => i.element.dataset.state === state).length;
    const open = [
      count("unconfirmed") && `${count("unconfirmed")} to check`,
      count("stale") && `⚠ ${count("stale")} stale`,
    ];
    part(this.#root, "questions-mark").textContent = open.filter(Boolean).join(", ") || "all checked";
    part(this.#root, "confirm-rest").hidden = !count("unconfirmed");
  }

  /**
   * Go to the next question that needs a look. The last one keeps the keys, so that an X too many drops no caption.
   * @param {HTMLLIElement} [after]
   */
  focus(after) {
    const rows = this.#items.map((item) => item.element);
    const later = rows.slice(after ? rows.indexOf(after) + 1 : 0);
    const next = later.find((row) => ["unconfirmed", "stale"].includes(row.dataset.state ?? ""));
    const row = next ?? after ?? rows[0];
    if (!row) return;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
}
