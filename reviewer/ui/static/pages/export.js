/** The Export page's script. */

/**
 * Answers can overtake one another, so a preview of an earlier state of the form is dropped.
 * @param {[unknown[], string, boolean]} answer the form that was previewed, the preview, and whether it can be exported
 * @param {unknown[]} form
 */
function showPreviewIfCurrent([previewed, html, interactive], ...form) {
  return isSameForm(previewed, form) ? [html, { ...UNCHANGED, interactive }] : [UNCHANGED, UNCHANGED];
}

/** @param {string} html takes the preview's place, and nothing can be exported meanwhile */
function showWithoutExport(html) {
  return [html, { ...UNCHANGED, interactive: false }];
}

/**
 * Returns the description of the chosen format, whether to offer links, which photos to offer, and whether to show each
 * purpose's other formats.
 * @param {{ name: string, hasOthers: boolean, cards: Record<string, string>, linkable: string[],
 *   includes: Record<string, [string, string][]> }[]} offers
 * @param {string} included the choice of photos
 * @param {string} purpose
 * @param {string[]} formats the format that is chosen for each purpose
 */
function showFormat(offers, included, purpose, ...formats) {
  const at = offers.findIndex(({ name }) => name === purpose);
  const [{ cards, linkable, includes }, format] = [offers[at], formats[at]];
  const link = linkable.includes(format) ? { visible: true } : { visible: false, value: false };
  const choices = includes[format];
  const include = choices.some(([, value]) => value === included) ? { choices } : { choices, value: choices[0][1] };
  const folds = offers.map(({ name, hasOthers }) => ({ ...UNCHANGED, visible: hasOthers && name === purpose }));
  return [cards[format], { ...UNCHANGED, ...link }, { ...UNCHANGED, ...include }, ...folds];
}
