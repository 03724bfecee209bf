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
    "Grid": ".cr-tile img",
    "Descriptions": "#described p",
    "Agreement": ".crops",
    "Data": "#contents table",
    "Names": "#names table",
    "Export": "#preview table",
    "Models": "#comparison table",
    "Council": "#members pre",
    "Team": "#accounts table",
}
CUT_OFF = """() => [...document.querySelectorAll("#pages :is(button, input, select, textarea, td, p)")]
  .filter((its) => its.checkVisibility() && !its.closest(".visually-hidden, .wide, .scrolling, #figures details"))
  .filter((its) => its.getBoundingClientRect().right > innerWidth)
  .map((its) => its.outerHTML.slice(0, 120))"""
LOOK = "(its) => [getComputedStyle(its).outlineStyle, getComputedStyle(its).boxShadow]"


def is_sound(screen, where):
    for _ in range(20):  # Gradio dims a part while it is being read again
        screen.page.wait_for_timeout(300)
        if not (found := [*screen.faults(), *screen.page.evaluate(CUT_OFF)]):
            break
    assert found == [], where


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
        page.evaluate("document.querySelectorAll('details').forEach((its) => { its.open = true; })")
        is_sound(screen, name)
    screen.go("Review")
    page.context.set_offline(True)
    screen.act("s")
    expect(screen.part("banner")).to_be_visible()
    is_sound(screen, "offline")


def test_an_empty_project_says_on_each_page_what_to_do(app):
    screen = app()
    expect(screen.button("Try the sample")).to_be_visible()
    is_sound(screen, "the welcome")
    for name in ("Grid", "Descriptions", "Agreement", "Names", "Export", "Council"):
        screen.go(name)
        shown = screen.page.get_by_role("tabpanel").filter(visible=True)
        expect(shown).to_have_text("There are no photos yet. Import some on the Data page.", use_inner_text=True)


@pytest.mark.parametrize("name", ["Review", "Agreement", "Export"])
def test_whatever_tab_reaches_shows_that_it_has_the_focus(alike, app, name):
    screen = app().ready()
    screen.go(name)
    screen.page.wait_for_timeout(1500)
    screen.page.get_by_title("Review under another name").focus()
    reached = []
    for _ in range(20):
        screen.press("Tab")
        screen.page.wait_for_timeout(300)
        element = screen.page.evaluate_handle("document.activeElement")
        reached.append((element, element.evaluate(LOOK)))
    screen.page.evaluate("document.activeElement.blur()")
    screen.page.wait_for_timeout(300)
    ours = [(element, look) for element, look in reached if element.evaluate("(its) => !!its.closest('#pages')")]
    assert len(ours) > 5
    assert [its.evaluate("(its) => its.outerHTML") for its, look in ours if its.evaluate(LOOK) == look] == []
