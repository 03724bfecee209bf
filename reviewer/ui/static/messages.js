/** Wording from the catalogue's `[screen]` section. messages/locales/en/common.toml explains the notation. */

/** @type {Catalog["entries"]} */
let entries = {};
let numbers = new Intl.NumberFormat("en");
let plurals = new Intl.PluralRules("en");

/** @param {Catalog} catalog */
export function useCatalog(catalog) {
  entries = catalog.entries;
  numbers = new Intl.NumberFormat(catalog.language);
  plurals = new Intl.PluralRules(catalog.language);
  return catalog;
}

/**
 * Word an entry. A key that the catalogue lacks is returned as it is.
 * @param {string} key without `screen.`
 * @param {Record<string, string | number | null>} values
 */
export function t(key, values = {}) {
  return fill(entries[`screen.${key}`] ?? key, values).join("");
}

/**
 * Word a stored key, such as a reason or a status. One that the catalogue lacks is shown as it is stored.
 * @param {string} family
 * @param {string} stored
 */
export function wordFor(family, stored) {
  return String(entries[`screen.${family}.${stored}`] ?? stored);
}

/** @param {string} text */
export function capitalized(text) {
  return text.replace(/^./u, (letter) => letter.toUpperCase());
}

/**
 * Fill in the entries that a skeleton names in `data-text`, `data-title`, `data-aria-label` and `data-placeholder`.
 * A child with a `slot` is the entry's value of that name. Any other child, such as a key, stays before the text.
 * @param {HTMLElement} root
 */
export function wordSkeleton(root) {
  for (const element of root.querySelectorAll("[data-text]")) {
    const children = [...element.children];
    const values = Object.fromEntries(children.map((child) => [child.slot, child]));
    const text = fill(entries[`screen.${element.getAttribute("data-text")}`], values);
    element.replaceChildren(...children.flatMap((child) => (child.slot ? [] : [child, " "])), ...text);
  }
  for (const name of ["title", "aria-label", "placeholder"]) {
    for (const element of root.querySelectorAll(`[data-${name}]`)) {
      element.setAttribute(name, t(element.getAttribute(`data-${name}`) ?? ""));
    }
  }
}

/**
 * @param {Catalog["entries"][string]} entry
 * @param {Record<string, string | number | Element | null>} values
 * @returns {(string | Element)[]}
 */
function fill(entry, values) {
  const text = typeof entry === "string" ? entry : (entry[plurals.select(Number(values.count))] ?? entry.other);
  return text.split(/\{(.+?)\}/).flatMap((piece, index) => {
    if (index % 2 === 0) return piece;
    const [name, noun] = piece.split(":");
    const value = values[name] ?? "";
    if (noun) return fill(entries[`noun.${noun}`], { count: value });
    return typeof value === "number" ? numbers.format(value) : value;
  });
}
