/** The Descriptions page. */

import { get, url } from "./api.js";
import { Combobox } from "./combobox.js";
import { button, el } from "./dom.js";

/**
 * @typedef {import("./description-edits.js").DescribedClass} DescribedClass
 * @typedef {{ member: string, score: number, clarity: number, relevance: number, reason: string | null }} Mark
 * @typedef {{ texts: Record<string, { words: string, author: string }>, marks: Record<string, Mark[]> }} Description
 */

/** @type {Record<string, string>} */
const PARTS = { early: "Early stage", late: "Late stage", knowledge: "Cause, spread and control" };
const [LISTED, LONGEST_TEXT, RETRY_MS] = [200, 20_000, 2000];
const NO_CLASSES =
  "No photo has a diagnosis yet. Each crop and disease appears here once a source or an expert names it.";

document.head.append(el("link", { rel: "stylesheet", href: url("static/descriptions.css") }));

/**
 * Send the edits that an earlier visit left, and draw the page once Gradio has made its place.
 * @param {import("./work.js").Work} work
 * @param {AbortSignal} signal
 */
export function startDescriptions(work, signal) {
  const start = () => {
    const root = document.querySelector(".cr-descriptions");
    if (root instanceof HTMLElement) new DescriptionsPage(root, work, signal);
  };
  window.addEventListener("reviewer-descriptions", start, { signal });
  start();
  work.descriptions.send();
}

class DescriptionsPage {
  /** @type {DescribedClass[]} */
  #classes = [];
  /** @type {DescribedClass | null} */
  #chosen;
  /** @type {Description | null} What the server has of the chosen class. No box takes text before it is known. */
  #stored = null;
  /** Only the answer to the latest request is used. */
  #requests = 0;
  #about = el("div", { id: "described", className: "report" });
  #message = el("div", { id: "description-saved", className: "report", role: "status" });
  #elsewhere = el("div", { className: "report" });
  #boxes = Object.keys(PARTS).map((part) => this.#makeBox(part));
  #chooser;
  #work;
  #edits;
  #signal;

  /**
   * @param {HTMLElement} root
   * @param {import("./work.js").Work} work
   * @param {AbortSignal} signal
   */
  constructor(root, work, signal) {
    this.#work = work;
    this.#edits = work.descriptions;
    this.#signal = signal;
    this.#chosen = this.#edits.refused[0]?.of ?? work.shelf.get("described");
    this.#chooser = new Combobox("described-class", {
      options: (typed) => {
        const words = typed.toLowerCase().split(/[\s,]+/);
        const matches = this.#classes.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
        return matches.slice(0, LISTED).map(({ name }) => ({ value: name }));
      },
      choose: (name) => this.#choose(this.#classes.find((candidate) => candidate.name === name)),
      leave: () => this.#chooser.input.blur(),
    });
    this.#chooser.input.addEventListener("keydown", (event) => {
      if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) this.#chooser.input.blur();
    });
    this.#chooser.input.disabled = true;
    root.dataset.state = "open";
    root.replaceChildren(
      el("h2", {}, "Reference descriptions"),
      el("small", {}, "They guide captions and questions, and experts see them in Compare."),
      el("div", {}, el("label", { htmlFor: this.#chooser.input.id }, "Class"), this.#chooser.element),
      this.#about,
      ...this.#boxes.map((box) => box.element),
      button(() => this.#edits.send(), {}, "Save description"),
      this.#message,
      this.#elsewhere,
    );
    this.#edits.onAnswer = (saved) => {
      this.#message.replaceChildren(saved ? message("done", `Saved the description of ${saved.name}.`) : "");
      this.#draw();
      this.#load();
    };
    // Another tab of this browser shares the edits.
    window.addEventListener("storage", ({ key }) => key?.includes(":description:") && this.#draw(), { signal });
    const watcher = new IntersectionObserver((changes) => changes.at(-1)?.isIntersecting && this.#loadClasses());
    watcher.observe(root);
    signal.addEventListener("abort", () => watcher.disconnect());
    this.#draw();
  }

  /** @param {string} part */
  #makeBox(part) {
    const input = el("textarea", { id: `described-${part}`, maxLength: LONGEST_TEXT, dir: "auto" });
    const refusal = el("div", { className: "report", role: "alert" });
    const element = el("div", {}, el("label", { htmlFor: input.id }, PARTS[part]), input, refusal);
    const box = { part, input, refusal, element, before: "" };
    input.addEventListener("input", () => {
      if (this.#chosen) this.#edits.type(this.#chosen, part, box.before, input.value);
      box.before = input.value;
      this.#message.replaceChildren();
    });
    input.addEventListener("blur", () => this.#edits.send());
    return box;
  }

  /** @param {DescribedClass | undefined} chosen */
  #choose(chosen) {
    if (!chosen) return;
    this.#chosen = chosen;
    this.#stored = null;
    this.#work.shelf.put("described", chosen);
    this.#about.replaceChildren();
    for (const box of this.#boxes) box.before = box.input.value = "";
    this.#draw();
    this.#load();
  }

  async #loadClasses() {
    const answer = await this.#get("classes", {}, () => true);
    if (!answer) return;
    this.#classes = answer.classes;
    this.#chooser.input.disabled = false;
    const name = this.#chosen?.name;
    const isOffered = [...this.#classes, ...this.#edits.all.map((edit) => edit.of)].some((of) => of.name === name);
    if (isOffered) this.#load();
    else if (answer.first) this.#choose(answer.first);
    else this.#about.replaceChildren(el("p", {}, NO_CLASSES));
  }

  async #load() {
    const request = ++this.#requests;
    const isLatest = () => request === this.#requests;
    /** @type {Description | null} */
    const stored = this.#chosen && (await this.#get("description", this.#chosen.diagnosis, isLatest));
    if (!stored || !isLatest()) return;
    const wasWritable = Boolean(this.#stored);
    this.#stored = stored;
    for (const box of this.#boxes) {
      // The server tidies spaces, which must not move the cursor of somebody who is typing.
      if (!wasWritable || document.activeElement !== box.input)
        box.before = box.input.value = stored.texts[box.part]?.words ?? "";
    }
    this.#about.replaceChildren(...about(stored));
    this.#draw();
  }

  /**
   * Ask until the server answers, or the answer is no longer wanted.
   * @param {string} route
   * @param {Record<string, string | null>} query
   * @param {() => boolean} isWanted
   */
  async #get(route, query, isWanted) {
    while (isWanted() && !this.#signal.aborted) {
      const answer = await get(`${this.#work.session.uid}/${route}`, query).catch((error) => {
        if (!this.#stored && isWanted())
          this.#about.replaceChildren(message("failed", `${error.message} Trying again…`));
      });
      if (answer) return answer;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    return null;
  }

  #draw() {
    const [chosen, stored] = [this.#chosen, this.#stored];
    this.#chooser.show(chosen?.name ?? "");
    for (const box of this.#boxes) {
      const edit = chosen && this.#edits.find(chosen, box.part);
      if (edit && box.input.value !== edit.text) box.before = box.input.value = edit.text;
      box.input.readOnly = !stored;
      box.refusal.replaceChildren(edit?.refused && stored ? this.#refusal(edit, stored) : "");
    }
    const others = this.#edits.refused.filter((edit) => edit.of.name !== chosen?.name);
    this.#elsewhere.replaceChildren(
      ...others.map(({ of, part }) => {
        const show = button(() => this.#choose(of), {}, "Show it");
        return message("failed", `Not saved: “${PARTS[part]}” of ${of.name}. `, show);
      }),
    );
  }

  /**
   * @param {import("./description-edits.js").Edit} edit
   * @param {Description} stored
   */
  #refusal({ of, part, refused }, stored) {
    const theirs = stored.texts[part]?.words ?? "";
    /** @param {boolean} keepMine */
    const settle = (keepMine) => {
      const edit = this.#edits.find(of, part);
      if (edit && keepMine) this.#edits.insist(edit, theirs);
      else if (edit) this.#edits.discard(edit);
      this.#choose(of);
    };
    const choices = [button(() => settle(true), {}, "Save mine instead"), button(() => settle(false), {}, "Drop mine")];
    const current = el("span", { dir: "auto" }, theirs ? `The saved text is: ${theirs}` : "The saved text is empty.");
    return message("failed", `Not saved. ${refused}`, current, el("span", {}, ...choices));
  }
}

/**
 * @param {"done" | "failed"} kind
 * @param {...(Node | string)} children
 */
function message(kind, ...children) {
  const [first, ...rest] = children;
  return el("p", { className: `message ${kind}` }, el("span", {}, first), ...rest);
}

/**
 * The vocabulary's description, and the judges' marks.
 * @param {Description} description
 */
function about({ texts: { general }, marks }) {
  const note = general && el("small", {}, ` — ${general.author}. This serves until a stage is described below.`);
  const judged = Object.entries(marks).flatMap(([part, given]) => {
    if (!given.length) return [];
    const mean = given.reduce((sum, mark) => sum + mark.score, 0) / given.length;
    const lines = given.map(({ member, clarity, relevance, reason }) =>
      el("li", {}, `${member}: clarity ${clarity}, relevance ${relevance}. ${reason ?? ""}`),
    );
    const summary = el("summary", {}, `Judges give the ${part} description ${mean.toFixed(1)} out of 10`);
    return el("details", {}, summary, el("ul", {}, ...lines));
  });
  return general ? [el("p", { dir: "auto" }, general.words, note), ...judged] : judged;
}
