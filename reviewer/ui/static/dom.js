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
export function setText(element, text) {
  element.hidden = !text;
  if (element.textContent !== (text || "")) element.textContent = text || "";
}

/**
 * Call `start` with the element that matches, now or as soon as there is one.
 * @param {HTMLElement} root
 * @param {string} selector
 * @param {AbortSignal} signal
 * @param {(element: HTMLElement) => void} start
 */
export function whenPresent(root, selector, signal, start) {
  const element = root.querySelector(selector);
  if (element instanceof HTMLElement) return start(element);
  new MutationObserver((_, observer) => {
    observer.disconnect();
    if (!signal.aborted) whenPresent(root, selector, signal, start);
  }).observe(root, { childList: true, subtree: true });
}

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
