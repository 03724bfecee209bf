/** The window of one tile of the grid: the labels that it can be given, boxes for any other name, and its copies. */

import { button, el, kbd } from "../dom.js";
import { isComposing } from "../input/keys.js";
import { t, wordFor } from "../messages.js";
import { NO_LABEL } from "../state/form.js";
import {
  addNames,
  DIAGNOSIS_FIELDS,
  describeDiagnosis,
  diagnosis,
  isNamed,
  isNewName,
  isSame,
} from "../state/label.js";
import { fieldFor, nameOptions } from "./autocomplete.js";
import { Combobox } from "./combobox.js";
import { openDialog, overlay } from "./dialogs.js";
import { nameOf } from "./grid_sheet.js";

/** @typedef {import("./grid_sheet.js").MarkedSheet} MarkedSheet */
/** @typedef {import("./grid_sheet.js").Mark} Mark */

/**
 * @param {ReviewSession} session
 * @param {MarkedSheet} sheet
 * @param {Api.Tile} tile
 * @param {NameField | null} field the box to start in
 * @param {() => void} onChange
 */
export function openTileWindow({ backend, info }, sheet, tile, field, onChange) {
  const choose = (/** @type {Mark} */ mark) => {
    sheet.mark(tile, mark);
    onChange();
    dialog.close();
  };
  const { own, learned } = sheet.keyed(tile);
  const earlier = tile.earlier?.diagnosis.problem && !tile.earlier.reason ? tile.earlier.diagnosis : null;
  const rest = [own, learned].some((given) => isSame(given, sheet.target)) ? null : sheet.target;
  /** @type {(key: string, given: Api.Diagnosis | null, digit?: number) => HTMLButtonElement | null} */
  const choice = (key, given, digit) =>
    given &&
    button(
      () => choose({ diagnosis: given }),
      { className: "cr-choice" },
      digit ? kbd(digit) : null,
      t(key, { diagnosis: describeDiagnosis(given) }),
    );
  const keyed = [choice("grid.take_own", own, 1), choice("grid.take_learned", learned, 2)];
  const current = sheet.markOf(tile);
  const { crop } = current === "odd" ? sheet.target : current.diagnosis;
  const side = el(
    "div",
    {},
    ...keyed,
    choice("grid.take_earlier", earlier),
    choice("grid.take_sheet", rest),
    button(() => choose("odd"), { className: "cr-choice" }, t("grid.take_odd")),
    nameBoxes(info.choices, crop, choose, () => dialog.close()),
  );
  const image = el("img", { src: backend.photoSource(tile.photos[0].photo, "screen"), alt: t("photo.under_review") });
  const body = el("div", { className: "cr-tile-window" }, image, side, copies(backend, sheet, tile, onChange));
  const dialog = openDialog(overlay(), t("grid.window"), [body], (key) => keyed[Number(key) - 1]?.click());
  if (field) document.getElementById(`cr-tile-${field}`)?.focus();
  return dialog;
}

/**
 * Enter in a box only leads to the button, which names the whole label. A stray word thus marks nothing.
 * @param {Api.Choices} choices
 * @param {string | null} crop
 * @param {(mark: Mark) => void} choose
 * @param {() => void} close
 */
function nameBoxes(choices, crop, choose, close) {
  const label = { ...NO_LABEL, crop };
  const entry = /** @type {Entry} */ (/** @type {unknown} */ ({ card: { columns: [] }, form: { label } }));
  const isWhole = () => Boolean(diagnosis(label).problem && (label.crop || !choices.needs_crop));
  const take = button(() => {
    if (!isWhole()) return;
    addNames(choices, label);
    choose({ diagnosis: diagnosis(label), is_pest: isNamed(label.pest) });
  }, {});
  const leave = () => {
    take.focus();
    if (!isWhole()) boxes[label.crop || !choices.needs_crop ? 1 : 0].input.focus();
  };
  const fields = /** @type {NameField[]} */ (DIAGNOSIS_FIELDS);
  const boxes = fields.map(
    (field) =>
      new Combobox(`cr-tile-${field}`, {
        options: (typed) => nameOptions(choices, entry, field, typed),
        choose: (value) => {
          // The grid gives one problem, so a disease takes the place of a pest, and a pest that of a disease.
          Object.assign(label, field === "crop" ? {} : { disease: null, pest: null }, {
            [fieldFor(choices, field, value)]: value,
          });
          draw();
        },
        leave,
      }),
  );
  const draw = () => {
    for (const [index, field] of fields.entries()) boxes[index].show(label[field] ?? "");
    const isNew = fields.some((field) => isNewName(choices, field, label[field]));
    const words = t(isWhole() ? "grid.take_typed" : "grid.take_nothing", { diagnosis: nameOf(diagnosis(label)) });
    take.replaceChildren(words, " ", el("small", {}, isNew && t("table.new_name")));
    take.ariaDisabled = String(!isWhole());
  };
  draw();

  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    event.stopPropagation(); // the window's digits and arrows are not for the boxes
    const inBox = event.target !== take;
    if (isComposing(event)) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && inBox) leave();
    else if (inBox || !(event.key === " " || event.repeat)) return;
    event.preventDefault();
  };
  const lines = fields.flatMap((field, index) => [
    el("label", { htmlFor: boxes[index].input.id }, wordFor("field", field)),
    boxes[index].element,
  ]);
  return el("div", { className: "cr-tile-names", onkeydown }, ...lines, take);
}

/**
 * @param {ProjectBackend} backend
 * @param {MarkedSheet} sheet
 * @param {Api.Tile} tile
 * @param {() => void} onChange
 */
function copies(backend, sheet, tile, onChange) {
  const thumb = (/** @type {number} */ photo) => el("img", { src: backend.photoSource(photo, "tile"), alt: "" });
  const others = tile.photos.slice(1).map((copy) => {
    const ariaLabel = t("grid.cover", { id: String(copy.photo), diagnosis: nameOf(copy.called) });
    const tick = el("input", { type: "checkbox", checked: sheet.covered(tile).includes(copy), ariaLabel });
    tick.onchange = () => {
      sheet.cover(copy.photo, tick.checked);
      onChange();
    };
    return el("label", {}, thumb(copy.photo), el("span", {}, tick, nameOf(copy.called)));
  });
  const earlier = tile.earlier && el("div", {}, thumb(tile.earlier.photo), el("span", {}, sheet.noteOn(tile)));
  if (!others.length && !earlier) return null;
  const heading = others.length > 0 && el("p", {}, t("grid.copies_heading"));
  return el("div", { className: "cr-tile-copies" }, heading, ...others, earlier);
}
