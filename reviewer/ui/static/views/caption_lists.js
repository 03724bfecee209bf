import { button, el, kbd, part } from "../dom.js";
import { keyOf } from "../input/keys.js";
import { t, wordFor } from "../messages.js";
import { isEnglish, owedVerdicts, sourceCaptions, verdictOn, withVerdict } from "../state/captions.js";
import { clausesOf, withSymptom } from "../state/clauses.js";
import { hasOwnCaption, takeCaption, withCaption } from "../state/form.js";
import { describeLabel, diagnosis, plainName } from "../state/label.js";
import { keyedVotes } from "./votes.js";

/**
 * @typedef {{ content: (Node | string)[], run(): void, isOn?: boolean }} Row
 * @typedef {{ name: "captions" }
 *   | { name: "symptoms", base: Form, present: string[], absent: string[], toggled: Set<string> }
 *   | { name: "verdict", text: string, onDone?: () => void }} OpenList
 */

const [KEYS, LEAST_ADDED] = [9, 3];

/**
 * The numbered list under the caption: of other captions, of symptoms, or of verdicts.
 *
 * A list that was opened by its key has all the number keys. Captions are also offered unasked where the form has none
 * that fits. Their numbers then follow the sources', so that every key does what it did a moment before.
 */
export class CaptionLists {
  /** @type {OpenList | null} */
  #open = null;
  /** @type {Row[]} */
  #rows = [];
  #firstKey = 1;
  /** @type {{ key: string, choices: import("../state/caption_library.js").Choice[] }} They are only ever added to. */
  #offered = { key: "", choices: [] };
  /** @type {Api.Label | null} The label as last drawn. A change that the open list did not make closes it. */
  #label = null;
  #isEditing = false;
  #element;
  #session;
  #panel;

  /**
   * @param {HTMLElement} root
   * @param {ReviewSession} session
   * @param {Panel} panel
   * @param {AbortSignal} signal
   */
  constructor(root, session, panel, signal) {
    this.#element = part(root, "caption-list");
    this.#session = session;
    this.#panel = panel;
    root.addEventListener("keydown", (event) => keyOf(event) === "Escape" && this.close(), { signal });
    // A choice closes the list, so the second half of a double click would land on whatever has moved into its place.
    let wasInList = false;
    const ignoreSecond = (/** @type {MouseEvent} */ event) => {
      if (event.detail < 2) wasInList = this.#element.contains(/** @type {Node} */ (event.target));
      else if (wasInList && this.#open?.name !== "symptoms") {
        event.preventDefault();
        event.stopPropagation();
      }
    };
    for (const type of /** @type {const} */ (["mousedown", "click"]))
      root.addEventListener(type, ignoreSecond, { capture: true, signal });
  }

  /** The captions that the list shows at present, and which need no line of their own. */
  get printed() {
    const open = this.#open;
    if (open?.name === "verdict") return [open.text];
    if (open?.name === "symptoms") return [open.base.label.caption];
    return this.#rows.length ? this.#offered.choices.map(({ text }) => text) : [];
  }

  /** Forget the photo that was on screen. */
  reset() {
    this.#open = null;
    this.#offered = { key: "", choices: [] };
  }

  close() {
    if (this.#open) this.#switchTo(null);
  }

  /** Open the symptoms, then the other captions, then neither. A caption that does not fit has no symptoms to mend. */
  mend() {
    const { entry, stale, missingField } = this.#panel;
    if (!entry || missingField) return;
    if (this.#open?.name === "captions") return this.close();
    const { label, captionLanguage } = entry.form;
    if (this.#open?.name === "symptoms" || stale || !label.caption) return this.#switchTo({ name: "captions" });
    const present = clausesOf(label.caption).flatMap(({ text }) =>
      plainName(text) === diagnosis(label).problem ? [] : text,
    );
    const known = isEnglish(captionLanguage) ? this.#session.captions.symptomsFor(label) : [];
    const absent = known
      .filter((symptom) => !label.caption?.toLowerCase().includes(symptom.toLowerCase()))
      .slice(0, Math.max(LEAST_ADDED, KEYS - present.length));
    if (!present.length && !absent.length) return this.#switchTo({ name: "captions" });
    this.#switchTo({ name: "symptoms", base: entry.form, present, absent, toggled: new Set() });
  }

  /** Open the verdicts on the caption under review, then on each other source's, then on none. */
  judge() {
    if (!this.#panel.entry) return;
    const texts = sourceCaptions(this.#panel.entry.card).map(({ text }) => text);
    const text = texts[this.#open?.name === "verdict" ? texts.indexOf(this.#open.text) + 1 : 0];
    this.#switchTo(text ? { name: "verdict", text } : null);
  }

  /**
   * Ask for the verdicts that a random check needs.
   * @param {() => void} onDone called once the last is given
   */
  askForVerdicts(onDone) {
    const [owed] = this.#panel.entry ? owedVerdicts(this.#panel.entry) : [];
    if (owed) this.#switchTo({ name: "verdict", text: owed.text, onDone });
    else onDone();
  }

  /**
   * Act on a number key, and return whether it was the list's.
   * @param {number} key
   */
  takeKey(key) {
    const row = this.#rows[key - this.#firstKey];
    const isOwn = Boolean(row || this.#open);
    row?.run();
    return isOwn;
  }

  /**
   * @param {Entry} entry
   * @param {boolean} isUsed whether the form has a caption field
   */
  show(entry, isUsed) {
    const { card, form } = entry;
    if (!isUsed || (form.label !== this.#label && !this.#isEditing)) this.#open = null;
    this.#label = form.label;
    const open = this.#open;
    const isLacking = form.label.caption
      ? this.#panel.stale && !hasOwnCaption(form, card)
      : !card.start.label.caption && document.activeElement?.id !== "cr-caption";
    const isOffering = isUsed && isLacking && !entry.rejecting && !this.#panel.missingField;
    if (open?.name === "symptoms") this.#rows = this.#symptomRows(open, form);
    else if (open?.name === "verdict") this.#rows = this.#verdictRows(open, form);
    else this.#rows = open || isOffering ? this.#captionRows(entry) : [];
    this.#firstKey = open ? 1 : 1 + card.columns.length + card.opinions.length + keyedVotes(card).length;
    const rows = this.#rows.map(({ content, run, isOn }, at) => {
      const key = this.#firstKey + at;
      const properties = isOn === undefined ? {} : { ariaPressed: String(isOn) };
      return button(run, properties, key <= KEYS && kbd(key), " ", el("span", { dir: "auto" }, ...content));
    });
    this.#element.replaceChildren(...(open ? this.#heading(open, entry) : []), ...rows);
    this.#element.hidden = !open && !rows.length;
    if (open) this.#element.dataset.open = open.name;
    else delete this.#element.dataset.open;
  }

  scrollIntoView() {
    if (!this.#element.hidden) this.#element.scrollIntoView({ block: "nearest" });
  }

  /** @param {OpenList | null} list */
  #switchTo(list) {
    this.#open = list;
    if (list) this.#panel.leaveField();
    this.#panel.open(list ? ["caption"] : []);
    this.scrollIntoView();
  }

  /**
   * @param {OpenList} open
   * @param {Entry} entry
   */
  #heading(open, { card, form }) {
    const line = (/** @type {string} */ title, /** @type {HTMLElement | false} */ next) => {
      const close = button(() => this.close(), {}, kbd("Esc"), " ", t("caption.close"));
      return el("div", { className: "cr-row" }, el("b", {}, title), next, close);
    };
    if (open.name === "symptoms") {
      const others = button(() => this.mend(), {}, kbd("M"), " ", t("caption.other_captions"));
      return [line(t("caption.symptoms"), others)];
    }
    if (open.name === "captions") {
      const title = t(this.#rows.length ? "caption.captions" : "caption.no_captions", {
        diagnosis: describeLabel(form.label),
      });
      return [line(title, false)];
    }
    const captions = sourceCaptions(card);
    const at = captions.findIndex(({ text }) => text === open.text);
    const hasNext = !open.onDone && at + 1 < captions.length;
    const next = hasNext && button(() => this.judge(), {}, kbd("W"), " ", t("caption.next_verdict"));
    const title = line(t("caption.verdict_on", { source: captions[at]?.titles ?? "" }), next);
    return open.text === form.label.caption ? [title] : [title, el("p", { dir: "auto" }, open.text)];
  }

  /**
   * @param {Entry} entry
   * @returns {Row[]}
   */
  #captionRows(entry) {
    const { form } = entry;
    const key = JSON.stringify([describeLabel(form.label), form.label.stage]);
    if (key !== this.#offered.key) this.#offered = { key, choices: [] };
    const { choices } = this.#offered;
    for (const choice of this.#session.captions.choicesFor(entry))
      if (!choices.some(({ text }) => text === choice.text)) choices.push(choice);
    const isInBox = (/** @type {string} */ text) => text === form.label.caption && !this.#panel.stale;
    return choices
      .filter(({ text }) => !isInBox(text))
      .map((choice) => ({
        content: [el("small", {}, wordFor("caption_choice", choice.kind)), " ", choice.text],
        run: () => {
          this.#open = null;
          this.#panel.edit((now) => takeCaption(now, choice));
        },
      }));
  }

  /**
   * Each change starts again from the caption that the list opened with, so that a second press takes back the first.
   * @param {Extract<OpenList, { name: "symptoms" }>} open
   * @param {Form} form
   * @returns {Row[]}
   */
  #symptomRows({ base, present, absent, toggled }, form) {
    const toggle = (/** @type {string} */ text) => {
      if (!toggled.delete(text)) toggled.add(text);
      let caption = base.label.caption ?? "";
      for (const added of absent.filter((each) => toggled.has(each))) caption = withSymptom(caption, added);
      for (const struck of present.filter((each) => toggled.has(each)).reverse()) {
        const clause = clausesOf(caption).find((each) => each.text.toLowerCase() === struck.toLowerCase());
        caption = clause?.struck ?? caption;
      }
      const { captionTaken, captionLanguage } = base;
      this.#isEditing = true;
      this.#panel.edit((now, card) => {
        const edited = { ...withCaption(now, card, caption), captionTaken, captionLanguage };
        return { ...edited, captionFor: base.captionFor };
      });
      this.#isEditing = false;
    };
    const isIn = (/** @type {string} */ text) => form.label.caption?.toLowerCase().includes(text.toLowerCase());
    return [
      ...present.map((text) => ({ content: [isIn(text) ? text : el("s", {}, text)], run: () => toggle(text) })),
      ...absent.map((text) => ({
        content: [el("small", {}, t("caption.add")), " ", text],
        run: () => toggle(text),
        isOn: toggled.has(text),
      })),
    ];
  }

  /**
   * @param {Extract<OpenList, { name: "verdict" }>} open
   * @param {Form} form
   * @returns {Row[]}
   */
  #verdictRows({ text, onDone }, form) {
    return this.#session.info.caption_verdicts.map((verdict) => {
      const isOn = verdictOn(form, text) === verdict;
      const run = () => {
        this.#open = null;
        this.#panel.edit((now) => withVerdict(now, text, isOn ? null : verdict));
        if (onDone) this.askForVerdicts(onDone);
      };
      return { content: [wordFor("caption_verdict", verdict)], run, isOn };
    });
  }
}
