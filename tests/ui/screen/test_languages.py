"""The reviewer's pages in each language: how one is chosen, and that they fit."""

import re

import pytest
from playwright.sync_api import expect

from reviewer.messages import catalog, languages
from tests.support import PASSWORD, REPOSITORY

SIZES = {"laptop": {"width": 1366, "height": 768}, "phone": {"width": 360, "height": 740}}
CUT_OFF = """(ours) => [...document.querySelectorAll(":is(#pages, main) *")].filter((node) => {
  const text = [...node.childNodes].filter((child) => child instanceof Text).map(({ data }) => data).join("");
  if (!node.checkVisibility() || !ours.some((words) => text.includes(words))) return false;
  if (node.closest("option, .cr-last, .cr-compare .cr-thumb")) return false; // these are shortened or scroll by design
  const box = node.getBoundingClientRect();
  const overflows = node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1;
  const room = node.parentElement.getBoundingClientRect().right || innerWidth;
  return overflows || box.left < 0 || box.right > Math.min(room, innerWidth) + 1;
}).map((node) => node.outerHTML.slice(0, 150))"""
SPILLS = "({ scrollWidth, scrollHeight }) => [scrollWidth > innerWidth, innerWidth > 900 && scrollHeight > innerHeight]"
SHOWN = """() => [document.body.innerText, ...[...document.querySelectorAll("*")].flatMap((node) =>
  ["title", "aria-label", "placeholder", "alt"].map((name) => node.getAttribute(name) ?? ""))].join(" ")"""


def tour(screen):
    """Open each page and window of a reviewer, and yield its name while it is on screen."""
    page = screen.ready().page
    yield "first"
    screen.act("Enter")
    screen.ready().enter("d", "sunscald")
    screen.press("j", "n")
    expect(screen.part("compare")).to_be_visible()
    yield "changed"
    screen.press("Escape")
    screen.part("more").click()
    yield "all fields"
    for name, key in {"reject": "r", "filter": "/", "history": "h", "keys": "?", "details": "i"}.items():
        screen.press(key)
        expect(screen.dialog.locator("div > *").first).to_be_visible()
        yield name
        screen.press("Escape")
    for name, opener in {"language": ".cr-language", "account": ".cr-language + button"}.items():
        page.locator(opener).click()
        expect(screen.dialog).to_be_visible()
        yield name
        screen.press("Escape")
    for name, loaded in {"grid": ".cr-tile", "captions": ".cr-description textarea"}.items():
        page.locator(f"[aria-controls={name}]").click()
        expect(page.locator(loaded).first).to_be_visible()
        yield name


@pytest.mark.parametrize("language", [code for code in languages.LANGUAGES if code != "en"])
def test_nothing_is_cut_off_on_a_laptop_or_a_phone(alike, app, language):
    ours = {
        word for entry in catalog.own_entries(language).values() for word in re.findall(r"[^\s{}'.]{3,}", str(entry))
    }
    screen, faults = app(locale=language), {}
    page = screen.page
    expect(page.locator("html")).to_have_attribute("lang", language)
    for place in tour(screen):
        for name, size in reversed(SIZES.items()):
            page.set_viewport_size(size)
            spills = page.locator("html").evaluate(SPILLS)
            faults[place, name] = [*page.evaluate(CUT_OFF, list(ours)), *(["the page scrolls"] if any(spills) else [])]
    assert {where: found for where, found in faults.items() if found} == {}


def test_in_amharic_the_only_english_is_the_projects_own_and_the_keys(alike, app):
    screen = app(locale="am")
    shown = {word for _ in tour(screen) for word in re.findall(r"[A-Za-z]{2,}", screen.page.evaluate(SHOWN))}
    data = (alike.folder / "council.csv").read_text() + (alike.folder / "model.csv").read_text()
    starter = (REPOSITORY / "reviewer" / "labels" / "default_vocabulary.csv").read_text(encoding="utf-8")
    data += " ".join(re.findall(r"^tomato,(?:early blight|septoria).*", starter, re.MULTILINE))
    own = set(re.findall(r"[A-Za-z]+", f"{data} starter model-written council other somebody apple scab sunscald"))
    keys = {"Enter", "Esc", "Ctrl", "Tab", "Space", "Shift", "Backspace"}
    names = {"English", "Espa", "ol", "Fran", "ais", "Kiswahili", "AM", "AI"}
    assert " ".join(shown - own - keys - names - {screen.page.locator(".cr-language + button").inner_text()}) == ""


def test_a_choice_is_remembered_from_signing_in_on_and_changes_nothing_that_is_saved(alike, app, mine):
    alike.project.add_user("lead", password=PASSWORD)
    screen = app(locale="fr-FR")
    page = screen.page
    page.get_by_label("Langue").select_option("sw")
    page.get_by_label("Jina").fill("lead")
    page.get_by_label("Nenosiri").fill(PASSWORD)
    screen.button("Ingia").click()
    expect(screen.ready().part("because")).to_contain_text("model hakubaliani")
    screen.act("r")
    screen.button("Dalili haziko wazi").click()
    expect(screen.saved).to_have_text("✓ Imehifadhiwa")
    page.get_by_title("Lugha: Kiswahili").click()
    screen.button("Español").click()
    expect(screen.part("save-text")).to_have_text("Aceptar")
    assert mine("verdict", "reason") == [["reject", "symptoms unclear"]]

    page.get_by_role("link", name="Más páginas").click()
    screen.go("Review")
    expect(screen.button("Rechazar")).to_be_visible()
    expect(screen.root).to_have_attribute("lang", "es")
    screen.go("Browse")
    expect(screen.button("More filters")).to_be_visible()
