/** Where a lead writes the instructions, on the Settings page. */

import { button, el } from "../dom.js";
import { ConnectionLost } from "../errors.js";
import { t } from "../lead_messages.js";
import { useCatalog } from "../messages.js";

/**
 * @param {HTMLElement} panel
 * @param {InstructionsBackend} backend
 */
export async function mountInstructionsEditor(panel, backend) {
  const [catalog, draft] = await Promise.all([backend.catalog(), backend.draft()]);
  useCatalog(catalog);
  let { version } = draft.current;
  let examples = draft.current.examples.map((example) => ({ ...example }));
  let { uid, candidates } = draft;
  let [edits, savedEdits] = [0, 0];
  /** @type {Parameters<InstructionsBackend["save"]>[0] | null} The save that has had no reply. */
  let unanswered = null;

  const status = el("span", { role: "status" });
  const text = el("textarea", { value: draft.current.text, maxLength: 20000, dir: "auto", oninput: onEdit });
  const chosen = el("div", { className: "cr-instruction-photos" });
  const offered = el("div", { className: "cr-instruction-offers" });
  const diagnoses = el("select", { onchange: drawPhotos });
  const picker = el("label", {}, t("instructions.add_from"), diagnoses);
  const nothing = el("small", {}, t("instructions.no_candidates"));
  const image = (/** @type {number} */ photo, alt = "") =>
    el("img", { loading: "lazy", src: backend.photoSource(uid ?? "", photo), alt });

  function onEdit() {
    edits += 1;
    status.textContent = t("instructions.unsaved");
  }

  /** @param {typeof examples} changed */
  function setExamples(changed) {
    examples = changed;
    onEdit();
    drawPhotos();
  }

  /** @param {(typeof examples)[number]} example */
  function figure(example) {
    const label = t("instructions.note");
    const note = el("input", { value: example.note, maxLength: 500, ariaLabel: label, placeholder: label });
    note.oninput = () => {
      example.note = note.value;
      onEdit();
    };
    const remove = button(
      () => setExamples(examples.filter((other) => other !== example)),
      {},
      t("instructions.remove"),
    );
    const name = el("b", {}, example.diagnosis ?? t("instructions.withheld"));
    return el(
      "figure",
      {},
      example.diagnosis !== null && image(example.photo),
      el("figcaption", {}, name, note, remove),
    );
  }

  function drawPhotos() {
    const [diagnosis, photos] = candidates.find(([name]) => name === diagnoses.value) ?? ["", []];
    const offers = photos
      .filter((photo) => !examples.some((example) => example.photo === photo))
      .map((photo, index) => {
        const add = () => setExamples([...examples, { photo, diagnosis, note: "" }]);
        return button(add, {}, image(photo, t("instructions.add", { number: index + 1, diagnosis })));
      });
    chosen.replaceChildren(...examples.map(figure));
    offered.replaceChildren(...offers);
  }

  function drawDiagnoses() {
    const { value } = diagnoses;
    const options = candidates.map(([name]) => el("option", { value: name, selected: name === value }, name));
    diagnoses.replaceChildren(el("option", { value: "" }, t("instructions.choose")), ...options);
    picker.hidden = !candidates.length;
    nothing.hidden = !picker.hidden;
  }

  async function save() {
    const sent = edits;
    saveButton.disabled = true;
    try {
      // It may have been stored, and the next edit must not take that version for somebody else's.
      if (unanswered) version = await backend.save(unanswered);
      unanswered = { version, text: text.value, examples: examples.map(({ photo, note }) => ({ photo, note })) };
      version = await backend.save(unanswered);
      unanswered = null;
      savedEdits = sent;
      if (edits === sent) status.textContent = t("instructions.saved");
    } catch (error) {
      if (!(error instanceof ConnectionLost)) unanswered = null;
      status.textContent = t("status.warning", { cause: /** @type {Error} */ (error).message });
    }
    saveButton.disabled = false;
  }

  const saveButton = button(save, {}, t("instructions.save"));
  const parts = [el("label", {}, t("instructions.text"), text), chosen, picker, nothing, offered];
  const editor = el("div", { className: "cr cr-instructions-editor" }, ...parts, el("p", {}, saveButton, " ", status));
  drawDiagnoses();
  drawPhotos();
  panel.append(editor);
  window.addEventListener("beforeunload", (event) => edits > savedEdits && event.preventDefault());

  // The lead may have settled more photos since. What they have typed stays.
  new IntersectionObserver(async (changes) => {
    const latest = changes.at(-1)?.isIntersecting && (await backend.draft().catch(() => null));
    if (!latest || JSON.stringify(latest.candidates) === JSON.stringify(candidates)) return;
    ({ uid, candidates } = latest);
    drawDiagnoses();
  }).observe(editor);
}
