import { mount } from "../main.js";

/**
 * Mount the screen in templates/standalone.html, whose tabs lead to the grid and the captions. A reload keeps the tab.
 * @param {Backend} backend
 */
export function mountWithTabs(backend) {
  const pages = /** @type {HTMLElement} */ (document.getElementById("pages"));
  const tabs = /** @type {HTMLElement[]} */ ([...pages.querySelectorAll('[role="tab"]')]);
  for (const chosen of tabs) {
    chosen.addEventListener("click", () => {
      for (const tab of tabs) {
        tab.ariaSelected = String(tab === chosen);
        pages.querySelector(`#${tab.getAttribute("aria-controls")}`)?.toggleAttribute("hidden", tab !== chosen);
      }
      history.replaceState({ tab: tabs.indexOf(chosen) }, "");
    });
  }
  tabs[history.state?.tab]?.click();
  return mount(pages, backend, { statusParent: pages.children[0] });
}
