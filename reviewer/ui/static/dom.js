/** Building the page. Strings always become text nodes, so nobody's words are read as HTML. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string | null | false | undefined)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children.filter((child) => child instanceof Node || typeof child === "string"));
  return element;
}

/**
 * @param {() => void} onclick
 * @param {Partial<HTMLButtonElement>} properties
 * @param {...(Node | string | null | false | undefined)} children
 */
export function button(onclick, properties, ...children) {
  return el("button", { type: "button", onclick, ...properties }, ...children);
}

/** @param {string | number} key */
export function kbd(key) {
  return el("kbd", {}, String(key));
}

/**
 * @param {HTMLElement} root
 * @param {string} name
 */
export function part(root, name) {
  return /** @type {HTMLElement} */ (root.querySelector(`[data-part="${name}"]`));
}

/**
 * Show `text` in `element`, or hide the element when there is none.
 * @param {HTMLElement} element
 * @param {string | null | false | undefined} text
 */
export function tell(element, text) {
  element.hidden = !text;
  if (element.textContent !== (text || "")) element.textContent = text || "";
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en");
}
