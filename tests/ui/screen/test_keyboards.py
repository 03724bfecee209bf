"""Local names, and keyboards that are not a US one. Keys and compositions reach Chromium as its own input does."""

import unicodedata

import pytest
from playwright.sync_api import expect

from tests.ui.typist import steady_pace

CODES = [*(f"Key{letter}" for letter in "QWERTYUIOPASDFGHJKLZXCVBNM"), "BracketLeft", "Semicolon", "Comma"]
LAYOUTS = {
    "Russian": ("йцукенгшщзфывапролдячсмитьхжб", ["ырк", "гриб", "хлороз", "томат", "вирус", "кукуруза"]),
    "InScript": ("ौैाीूबहगदजोे्िुपरकतॆंमनवलसडच,", ["हरा", "रोग", "मिरच", "डाली", "काला", "बीमारी"]),
    "Arabic": ([*"ضصثقفغعهخحشسيبلاتنمئءؤر", "لا", *"ىةجكو"], ["سليم", "عفن", "قمح", "سيء"]),
    "Ethiopic": ("ቀወእረተየኡኢኦፐአሰደፈገሀጀከለዘሸቸቨበነመጠ፤፣", ["ሰበረ", "ረገፈ", "ደረቀ"]),
}
ALT, CTRL, SHIFT = 1, 2, 8


class Keyboard:
    def __init__(self, screen, letters=""):
        self.screen, self.cdp = screen, screen.page.context.new_cdp_session(screen.page)
        self.codes = dict(zip(letters, CODES, strict=False))

    def press(self, key, code, modifiers=0, key_code=0):
        event = {"key": key, "code": code, "modifiers": modifiers, "windowsVirtualKeyCode": key_code}
        text = {} if key in ("Dead", "Enter", "Process") else {"text": key}
        self.cdp.send("Input.dispatchKeyEvent", {"type": "keyDown", **event, **text})
        self.cdp.send("Input.dispatchKeyEvent", {"type": "keyUp", **event})

    def type(self, word):
        for letter in word:
            self.press(letter, self.codes[letter])

    def at(self, place):
        self.type([letter for letter, code in self.codes.items() if code == f"Key{place}"])

    def compose(self, text):
        self.press("Process", "KeyA", key_code=229)
        self.cdp.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})


def test_in_other_scripts_keys_go_by_their_place_and_words_act_on_nothing(alike, app, mine):
    screen = app()
    screen.act("2", "Enter")
    for letters, words in LAYOUTS.values():
        screen.settled()
        keyboard, photo, events = Keyboard(screen, letters), screen.photo, alike.dump()["events"]
        for word in words:
            with steady_pace(screen.page):
                keyboard.type(word)
                screen.press("Enter", "Enter")
            expect(screen.part("typing"), word).to_be_visible()
            screen.press("Escape")
        screen.settled()
        assert (screen.photo, alike.dump()["events"]) == (photo, events)
        keyboard.at("R")
        keyboard.press("१", "Digit1")
        expect(screen.root).not_to_have_attribute("data-photo", str(photo))
    screen.settled()
    assert mine("verdict") == [["revise"], *[["reject"]] * 4]


def test_azerty_s_digits_and_tag_keys_work_and_its_words_and_dead_keys_do_nothing(alike, app, mine):
    alike.project.add_tag("blurred")
    screen = app().ready()
    keyboard, photo = Keyboard(screen), screen.photo
    resistant = [("r", "KeyR"), ("é", "Digit2"), ("s", "KeyS")]
    for keys in (resistant, [("s", "KeyS"), ("Dead", "BracketLeft")], [("é", "Digit2"), ("p", "KeyP")]):
        with steady_pace(screen.page):
            for key in keys:
                keyboard.press(*key)
        expect(screen.part("typing")).to_be_visible()
        screen.press("Enter", "Escape")
    expect(screen.field("disease")).to_have_value("early blight")
    keyboard.press("2", "Digit2", SHIFT)
    expect(screen.field("disease")).to_have_value("septoria leaf spot")
    keyboard.press("&", "Digit1")
    expect(screen.field("disease")).to_have_value("early blight")
    keyboard.press("[", "Digit5", CTRL | ALT)
    expect(screen.part("tags")).to_have_text("blurred")
    assert (screen.photo, mine("verdict")) == (photo, [])
    for key in resistant[:2]:
        keyboard.press(*key)
    expect(screen.root).not_to_have_attribute("data-photo", str(photo))
    screen.settled()
    assert mine("verdict") == [["reject"]]


def test_the_enter_that_ends_a_composition_neither_picks_nor_saves(alike, app, mine):
    screen = app().ready()
    keyboard = Keyboard(screen)
    screen.field("crop").focus()
    keyboard.compose("आलू")
    keyboard.press("Enter", "Enter", key_code=13)
    keyboard.cdp.send("Input.insertText", {"text": "आलू"})
    keyboard.press("Enter", "Enter", CTRL, key_code=229)  # as Safari sends it, after the composition's end
    expect(screen.field("crop")).to_be_focused()
    expect(screen.page.get_by_role("option").first).to_have_text("potato आलू")
    screen.press("Enter")
    expect(screen.field("crop")).to_have_value("potato")
    screen.press("Escape", "/")
    screen.dialog.locator("select").first.focus()
    keyboard.press("Enter", "Enter", key_code=229)
    expect(screen.dialog).to_be_visible()
    assert mine("verdict") == []


def test_the_grid_takes_keys_by_their_place_and_no_word(job, app, mine):
    job.rusty(30)
    screen = app().ready()
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 18")
    keyboard = Keyboard(screen, LAYOUTS["Arabic"][0])
    screen.page.locator(".cr-tile").first.focus()
    keyboard.at("Z")
    expect(screen.dialog).to_be_visible()
    screen.press("Escape")
    expect(screen.dialog).to_have_count(0)
    with steady_pace(screen.page):
        keyboard.type(["لا"])
        screen.press("Enter")
        keyboard.press("Dead", "BracketLeft")
        screen.press("Enter")
    assert screen.part("grid-last").text_content() == ""
    assert screen.part("grid-accept-text").text_content() == "Accept all 18"
    assert mine("verdict") == []


@pytest.mark.parametrize(("locale", "first"), [("en-US", "papaya"), ("es-PE", "potato papa")])
def test_a_name_in_the_reader_s_language_comes_first(alike, app, locale, first):
    screen = app(locale=locale).ready()
    screen.field("crop").fill("papa")
    expect(screen.page.get_by_role("option").first).to_have_text(first)


def test_a_local_name_is_found_however_its_accents_are_typed_and_the_project_s_is_saved(alike, app, mine):
    screen = app(locale="es").ready()
    expect(screen.part("table").locator(".cr-own .cr-local")).to_have_text(["tomate", "tizón temprano"])
    for typed in ("tizón tardío", "TIZON tard", unicodedata.normalize("NFD", "tizón tardío")):
        screen.field("disease").fill(typed)
        expect(screen.page.get_by_role("option").first).to_have_text("late blight tizón tardío")
    with screen.page.expect_response("**/decide"):
        screen.press("Control+Enter")
    assert mine("crop", "disease") == [["tomato", "late blight"]]


def test_the_grid_s_question_has_the_local_names(job, app):
    job.rusty(30)
    screen = app(locale="es").ready()
    screen.go("Mosaico")
    expect(screen.part("grid-question")).to_contain_text("maize, rust (maíz, roya común)", use_inner_text=True)


def test_a_lead_s_local_name_reaches_a_browser_in_that_language(alike, app):
    screen = app(path="", locale="om").ready()
    screen.go("Names")
    page = screen.page
    page.get_by_label("Name", exact=True).last.fill("tomato")
    page.get_by_label("Give a local name").check()
    page.get_by_role("combobox", name="Language").or_(page.get_by_role("listbox", name="Language")).fill("Oromo")
    page.get_by_label("Called").fill("timaatima")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#changes")).to_contain_text("Called “tomato” “timaatima” in Oromo.")
    screen.go("Review")
    expect(screen.root).to_be_visible()
    screen.has_fetched_all()  # coming back fetches the names
    screen.act("Enter")
    expect(screen.part("table").locator(".cr-own .cr-local")).to_have_text(["timaatima"])
