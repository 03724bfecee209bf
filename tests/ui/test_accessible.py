"""Every page and window, at each size of screen, by axe-core and by what can be reached."""

import pytest
from playwright.sync_api import expect

from tests.experts import Expert, truth_of
from tests.support import PASSWORD

SCREENS = {
    "laptop": {"viewport": {"width": 1366, "height": 768}},
    "dark tablet": {"viewport": {"width": 1024, "height": 768}, "color_scheme": "dark", "has_touch": True},
    "upright tablet": {"viewport": {"width": 768, "height": 1024}, "has_touch": True},
    "dark phone": {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark", "has_touch": True},
}
PAGES = {
    "Overview": "[data-step]",
    "Settings": "#settings input",
    "Grid": ".cr-tile canvas",
    "Captions": "#described p",
    "Browse": ".cr-browse-tiles img",
    "Agreement": ".crops",
    "Data": "#contents table",
    "Names": "#names table",
    "Export": "#preview table",
    "Models": "#comparison table",
    "Council": "#members button",
    "Team": "#accounts table",
}
CUT_OFF = """() => [...document.querySelectorAll("#pages :is(button, input, select, textarea, td, p)")]
  .filter((node) => node.checkVisibility() && !node.closest(".visually-hidden, .wide, .scrolling, #figures details"))
  .filter((node) => !node.matches(".cr-compare .cr-thumb")) // each class's photos scroll sideways
  .filter((node) => node.getBoundingClientRect().right > innerWidth)
  .map((node) => node.outerHTML.slice(0, 120))"""
AT_REST = """() => ![...document.querySelectorAll(".pending")].some((node) => node.checkVisibility())
  && !document.getAnimations().some((animation) => animation instanceof CSSTransition)"""
LOOK = "(node) => [getComputedStyle(node).outlineStyle, getComputedStyle(node).boxShadow]"


def at_rest(page):
    """Wait until Gradio dims no part that it is reading again, and no transition is under way."""
    page.wait_for_function(AT_REST)


def is_sound(screen, where):
    for _ in range(20):  # a page can begin to read a part again while axe looks at it
        at_rest(screen.page)
        if not (faults := [*screen.faults(), *screen.page.evaluate(CUT_OFF)]):
            break
    assert faults == [], where


@pytest.mark.parametrize("size", SCREENS)
def test_axe_finds_nothing_serious_and_nothing_is_cut_off(job, plantdoc, data, app, size):
    Expert(plantdoc, truth_of(data / "plantdoc" / "published.csv")).review(160)
    plantdoc.check()
    for name in ("lead", "expert"):
        plantdoc.add_user(name, password=PASSWORD)
    screen = app(**SCREENS[size])
    page = screen.page
    is_sound(screen, "signing in")
    screen.sign_in("lead").act("Enter")
    screen.ready().enter("d", "sunscald")
    screen.press("j", "n")
    expect(screen.part("compare")).to_be_visible()
    is_sound(screen, "a changed form")
    screen.press("Escape", "d")
    expect(page.get_by_role("listbox")).to_be_visible()
    is_sound(screen, "the list of names")
    screen.press("Escape", "Escape")
    for key in "r/h?i":
        screen.press(key)
        expect(screen.dialog).to_be_visible()
        is_sound(screen, f"the window of {key}")
        screen.press("Escape")
    for name, loaded in PAGES.items():
        screen.go(name)
        expect(page.locator(loaded).first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach((node) => { node.open = true; })")
        is_sound(screen, name)
    screen.go("Browse")
    screen.button("More filters").click()
    screen.button("Select all").click()
    for opener, loaded in ((screen.button("Rule…"), "select"), (page.locator(".cr-browse-tiles a").first, "ol li")):
        opener.click()
        expect(screen.dialog.locator(loaded).first).to_be_visible()
        is_sound(screen, f"Browse's window with {loaded}")
        screen.press("Escape")
    is_sound(screen, "a selection in Browse")
    screen.go("Review")
    page.context.set_offline(True)
    screen.act("s")
    expect(screen.part("banner")).to_be_visible()
    is_sound(screen, "offline")


def test_an_empty_project_says_on_each_page_what_to_do(app):
    screen = app(at=None)
    expect(screen.button("Try the sample")).to_be_visible()
    is_sound(screen, "the welcome")
    for name in ("Review", "Grid", "Captions", "Browse", "Agreement", "Names", "Export", "Council", "Settings"):
        screen.go(name)
        shown = screen.page.get_by_role("tabpanel").filter(visible=True)
        expect(shown).to_have_text("There are no photos yet. Import some on the Data page.", use_inner_text=True)


@pytest.mark.parametrize(
    ("name", "loaded"), [("Review", ".cr canvas"), ("Agreement", "#agreement h3"), ("Export", "#preview h2")]
)
def test_whatever_tab_reaches_shows_that_it_has_the_focus(alike, app, name, loaded):
    screen = app().ready()
    screen.go(name)
    expect(screen.page.locator(loaded).first).to_be_visible()
    at_rest(screen.page)
    screen.page.get_by_title("Review under another name").focus()
    reached = []
    for _ in range(20):
        screen.press("Tab")
        at_rest(screen.page)
        element = screen.page.evaluate_handle("document.activeElement")
        reached.append((element, element.evaluate(LOOK)))
    screen.page.evaluate("document.activeElement.blur()")
    at_rest(screen.page)
    ours = [(element, look) for element, look in reached if element.evaluate("(node) => !!node.closest('#pages')")]
    assert len(ours) > 5
    assert [node.evaluate("(node) => node.outerHTML") for node, look in ours if node.evaluate(LOOK) == look] == []
