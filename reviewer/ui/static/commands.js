/** Everything that the expert can do, with its key. Buttons name the same commands in `data-command`. */

import { confirmingRest } from "./checks.js";
import { askWhy, showList } from "./dialogs.js";
import { el, kbd } from "./dom.js";
import { askFilter } from "./filter.js";
import { keepingCaption, repeating, takingLabel, withCaption } from "./form.js";
import { showHistory } from "./history.js";
import { ALL_FIELDS, FIELDS } from "./label.js";
import { takeOpinion } from "./opinions.js";
import { candidates } from "./votes.js";

/** @typedef {{ keys?: string[], help?: string, run(key: string): unknown }} Command */

/** @type {Record<string, number[]>} */
const PAN = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/**
 * @param {import("./screen.js").Screen} screen
 * @returns {Record<string, Command>}
 */
export function commandsFor(screen) {
  const { root, work, panel, viewer } = screen;
  const { reject_reasons, caption_reasons, label_wrong } = work.session;
  const fields = ALL_FIELDS.map((field) => {
    const { key, title } = FIELDS[field];
    return [field, { keys: [key], help: `Edit the ${title.toLowerCase()}`, run: () => panel.focus(field) }];
  });

  /** @type {Record<string, Command>} */
  const commands = {
    save: {
      keys: ["Enter"],
      help: "Accept, or save your changes. In a field: finish typing",
      run: () => screen.save(),
    },
    take: {
      keys: [..."123456789"],
      help: "Take a source's label; again for its caption",
      run: (key) => {
        if (!panel.entry) return;
        const { card } = panel.entry;
        const [column, beyond] = [card.columns[Number(key) - 1], Number(key) - 1 - card.columns.length];
        const [opinion, vote] = [card.opinions[beyond], candidates(card)[beyond]];
        if (column) panel.take(column);
        else if (opinion) takeOpinion(panel, opinion);
        else if (vote) panel.diagnose((form) => takingLabel(form, vote));
      },
    },
    reject: {
      keys: ["R"],
      help: "Reject, then a number for the reason",
      run: () => {
        const entry = screen.seen;
        if (!entry || entry.card.role === "caption") return;
        const reasons = reject_reasons.filter((reason) => entry.card.role !== "blind" || reason !== label_wrong);
        askWhy(root, reasons, (reason) => screen.decide(entry, reason));
      },
    },
    skip: { keys: ["S"], help: "Skip for now", run: () => panel.entry && work.skip(panel.entry) },
    undo: { keys: ["U"], help: "Undo the last decision or skip", run: () => screen.waitFor(work.undo()) },
    history: {
      keys: ["H"],
      help: "List my decisions, to amend one",
      run: () => showHistory(root, work, (photo, role) => screen.waitFor(work.amend(photo, role))),
    },
    repeat: {
      keys: ["L"],
      help: "Repeat the last correction",
      run: () => {
        const { correction } = work;
        if (correction) panel.diagnose((form) => repeating(form, correction));
      },
    },
    group: {
      keys: ["G"],
      help: "Answer with a group, such as a virus",
      run: () => {
        panel.focus("disease");
        panel.table.box("disease").narrowTo("group");
      },
    },
    probable: {
      keys: ["B"],
      help: "Mark the answer as probable",
      run: () => panel.edit((form) => ({ ...form, probable: !form.probable })),
    },
    second: {
      keys: ["O"],
      help: "Ask for a second opinion when you save",
      run: () => panel.edit((form, card) => ({ ...form, second: card.role === "answer" && !form.second })),
    },
    compare: { keys: ["J"], help: "Compare with confirmed photos", run: () => screen.toggleCompare() },
    filter: { keys: ["/"], help: "Choose which photos to review", run: () => screen.waitFor(askFilter(root, work)) },
    note: { keys: ["N"], help: "Write a note", run: () => panel.focus("note") },
    details: { keys: ["I"], help: "Show the file and its details", run: () => screen.showDetails() },
    zoomToggle: { keys: ["Z"], help: "Switch between fit and original pixels", run: () => viewer.toggle() },
    zoomIn: { keys: ["+", "="], help: "Zoom in (or wheel, or pinch)", run: () => viewer.zoomBy(1.5) },
    zoomOut: { keys: ["-"], help: "Zoom out", run: () => viewer.zoomBy(1 / 1.5) },
    pan: {
      keys: Object.keys(PAN),
      help: "Move about the photo (or drag)",
      run: (key) => {
        const [x, y] = PAN[key];
        viewer.pan(x * 80, y * 80);
      },
    },
    ...Object.fromEntries(fields),
    mend: {
      keys: ["M"],
      help: "Mend a stale caption: swap the names, then edit",
      run: () => panel.mend(),
    },
    keep: {
      keys: ["K"],
      help: "Keep a stale caption: it fits the new diagnosis",
      run: () => panel.stale?.canKeep && panel.edit(keepingCaption),
    },
    drop: { keys: ["X"], help: "Drop the caption", run: () => panel.edit((form, card) => withCaption(form, card, "")) },
    why: {
      keys: ["W"],
      help: "Say why the caption was wrong; again for the next reason",
      run: () =>
        panel.edit((form) => {
          const next = caption_reasons[caption_reasons.indexOf(form.captionReason ?? "") + 1];
          return { ...form, captionReason: next ?? null };
        }),
    },
    questions: { keys: ["Q"], help: "Go through the questions and answers", run: () => panel.questions.focus() },
    confirmRest: { keys: ["A"], help: "Confirm the answers not yet checked", run: () => panel.edit(confirmingRest) },
    reset: { keys: ["0"], help: "Put the form back as it started", run: () => screen.reset() },
    help: { keys: ["?"], help: "Show these keys", run: () => showKeys(root, commands) },
    takeCaption: { run: () => panel.takeCaption() },
    more: { run: () => panel.open(ALL_FIELDS) },
    retry: { run: () => screen.retryPhoto() },
    goOn: { run: () => screen.goOn() },
  };
  return commands;
}

/**
 * @param {HTMLElement} root
 * @param {Record<string, Command>} commands
 */
function showKeys(root, commands) {
  /** @type {[Node, string][]} */
  const pairs = Object.values(commands).flatMap(({ keys, help }) => {
    const shown = keys && keys.length > 4 ? [`${keys[0]}–${keys.at(-1)}`] : (keys ?? []);
    return help ? [[el("span", {}, ...shown.map((key) => kbd(KEY_NAMES[key] ?? key))), help]] : [];
  });
  showList(root, "Keys", [...pairs, [kbd("Esc"), "Leave a field or close a window"]], "cr-keys");
}
