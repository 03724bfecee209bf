/** The bar of places, which stands in for Gradio's tabs. The address says which page is open, so a reload keeps it. */

/** Each place's pages, by the ids that ui/app.py gives them. @type {Record<string, Record<string, string>>} */
const PLACES = {
  Overview: { overview: "" },
  Review: { review: "Photos", grid: "Grid", captions: "Captions", browse: "Browse" },
  Results: { agreement: "Agreement", export: "Export" },
  Data: { data: "" },
  Models: { models: "Predict and train", council: "Council" },
  Team: { team: "" },
  Settings: { settings: "Reviewing", names: "Names" },
};

/** @param {string} id */
function showPage(id) {
  location.hash = id;
}

/**
 * Open the folded section whose title starts as the address says, as in `#team?open=Known`. While Gradio draws the
 * page it can fold the section again, and tables push it down. So this is repeated until the user does something.
 */
function openAskedSection() {
  const title = new URLSearchParams(location.hash.split("?")[1]).get("open");
  if (!title) return;
  const timer = setInterval(() => {
    const titles = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#pages button.label-wrap"));
    const section = [...titles].find((each) => each.checkVisibility() && each.textContent?.trim().startsWith(title));
    if (section && !section.classList.contains("open")) section.click();
    section?.scrollIntoView();
  }, 250);
  const stop = () => clearInterval(timer);
  setTimeout(stop, 10_000);
  for (const type of ["wheel", "pointerdown", "keydown", "hashchange"])
    window.addEventListener(type, stop, { once: true, capture: true });
}

/** @param {HTMLElement} bar Gradio's own bar, whose tabs frame.css hides */
function mountPlaces(bar) {
  const [places, pages] = ["Places", "Pages"].map((name) =>
    Object.assign(document.createElement("nav"), { id: `${name.toLowerCase()}-bar`, ariaLabel: name }),
  );
  /** @type {(text: string, id: string) => HTMLAnchorElement} */
  const link = (text, id) => Object.assign(document.createElement("a"), { textContent: text, href: `#${id}` });
  for (const [name, ids] of Object.entries(PLACES)) {
    places.append(link(name, Object.keys(ids)[0]));
    for (const [id, title] of Object.entries(ids)) if (title) pages.append(link(title, id));
  }
  bar.prepend(places, pages);

  let shown = "";
  function follow() {
    const asked = location.hash.slice(1).split("?")[0];
    const here = Object.values(PLACES).find((ids) => Object.hasOwn(ids, asked));
    const [id, place] = here ? [asked, here] : ["overview", PLACES.Overview];
    const isHere = (/** @type {HTMLAnchorElement} */ each) => Object.hasOwn(place, each.hash.slice(1));
    for (const each of places.querySelectorAll("a")) each.ariaCurrent = isHere(each) ? "true" : null;
    for (const each of pages.querySelectorAll("a")) {
      each.hidden = !isHere(each);
      each.ariaCurrent = each.hash === `#${id}` ? "page" : null;
    }
    pages.hidden = Object.keys(place).length === 1;
    const tabs = [...bar.querySelectorAll('[role="tab"], .overflow-dropdown button')];
    const tab = tabs.find((each) => each.textContent?.trim() === id);
    if (!(tab instanceof HTMLElement))
      requestAnimationFrame(follow); // Gradio has not drawn its tabs yet
    else if (id !== shown) {
      shown = id;
      tab.click();
      scrollToTop();
      openAskedSection();
    }
  }
  window.addEventListener("hashchange", follow);
  follow();
}
