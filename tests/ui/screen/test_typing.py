"""Typing a word never acts on a photo."""

import pytest
from playwright.sync_api import expect

from reviewer.labels import default_vocabulary, normalize
from tests.ui.typist import steady_pace, type_steadily

pytestmark = pytest.mark.usefixtures("alike")

NAMES = sorted(
    {name for term in default_vocabulary.terms() for name in (term.crop, term.problem, *term.synonyms) if name}
    | normalize.RESERVED
)
WORDS = ("scab", "rust", "healthy", "apple", "tomato", "early blight", "blight", "unsure")
SENTENCES = ("the leaf", "dark spots", "powd", "edges are brown", "S. rolfsii", "U. maydis", "ok")
# Playwright's own typing takes minutes for all these. Keys that are not prevented go into the box, as a browser's do.
TYPE_EACH = """async ([names, before]) => {
  const root = document.querySelector("#screen .cr");
  const press = (key) => {
    const event = new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true });
    if (document.activeElement.dispatchEvent(event) && key.length === 1) document.execCommand("insertText", false, key);
  };
  const state = () => [root.dataset.photo, root.dataset.held, document.querySelector(".cr-last").textContent].join();
  const first = state();
  return names.filter((name) => {
    for (const key of [...before, ...name]) press(key);
    const acted = state() !== first;
    press("Escape");
    root.querySelector("dialog")?.close();
    press("Escape");
    return acted;
  });
}"""


def reach(state, job, app):
    """The screen in that state, with a decision behind it that Undo or Repeat could act on."""
    if state == "questions":
        job.source("asked", "image,question,answer\n" + "".join(f"{n}.jpg,Is it sick?,Yes.\n" for n in range(12)))
    screen = app(audit_share=0.5 if state in ("blind", "after blind") else 0)
    screen.act("2", "Enter")
    if state in ("blind", "after blind"):
        expect(screen.root).to_have_attribute("data-role", "blind")
    if state == "after blind":
        screen.act("r", "1")
        expect(screen.root).to_have_attribute("data-role", "answer")
    if status := {"ruling": "settled", "caption": "stale captions", "ending": "disputed"}.get(state):
        job.decide(job.queue("somebody")[0], "somebody", disease="leaf mold")
        screen.press("/")
        screen.select({"Status": status})
        screen.press("Enter")
        expect(screen.part("filter")).to_contain_text(status)
    if state == "ending":
        expect(screen.part("empty-title")).to_have_text("No disputes are left")
    else:
        screen.ready()
    screen.settled()
    return screen


@pytest.mark.parametrize(
    ("state", "before"),
    [
        *((state, []) for state in ("answer", "blind", "after blind", "ruling", "caption", "ending")),
        *(("answer", [key]) for key in "lr?"),
        ("questions", ["q"]),
    ],
)
def test_no_name_in_the_vocabulary_skips_rejects_undoes_or_saves(job, app, state, before):
    screen = reach(state, job, app)
    events = job.dump()["events"]
    with steady_pace(screen.page):
        assert screen.page.evaluate(TYPE_EACH, [NAMES, before]) == []
    screen.settled()
    assert job.dump()["events"] == events


@pytest.mark.parametrize("keys", ["\napple\nscab\n\n", "apple\nscab\n\n", "capple\nscab\n\n"])
def test_a_random_check_is_answered_by_typing_the_crop_and_the_disease(job, app, keys):
    screen = app(audit_share=1)
    photo = screen.photo
    type_steadily(screen.page, keys, gap=30)
    expect(screen.part("notice")).to_contain_text("Your blind answer is saved: apple, scab")
    assert (screen.photo, job.dump()["skips"]) == (photo, [])


@pytest.mark.parametrize("word", [*WORDS, *SENTENCES])
def test_a_word_with_no_box_open_changes_nothing_and_its_enter_saves_nothing(app, mine, word):
    screen = app()
    photo = screen.photo
    type_steadily(screen.page, f"{word}\n\n", gap=60)
    expect(screen.part("typing")).to_be_visible()
    assert (screen.photo, mine("verdict")) == (photo, [])
    screen.press("Escape", "Enter")
    screen.settled()
    assert mine("verdict", "probable") == [["accept", False]]


def test_a_sentence_is_not_taken_for_a_stage(app, mine):
    screen = app().ready()
    screen.page.keyboard.type("tspots have a yellow halo\n\n")
    expect(screen.page.get_by_role("option")).to_contain_text("a sentence is no name")
    screen.press("Escape", "Enter")
    screen.settled()
    assert mine("verdict", "stage") == [["accept", None]]


def test_the_start_of_a_crop_whose_first_letter_opens_another_box_goes_to_the_crop(app):
    screen = app(audit_share=1).ready()
    type_steadily(screen.page, "pot\nlate blight\n\n", gap=30)
    expect(screen.part("notice")).to_contain_text("Your blind answer is saved: potato, late blight")


def test_shortcuts_in_quick_succession_are_no_word(job, app, mine):
    job.source("asked", "image,question,answer\n" + "".join(f"{n}.jpg,Q{q}?,Yes.\n" for n in range(12) for q in "123"))
    screen = app()
    screen.act("z", "r", "1")
    screen.act("q", "y", "x", "a", "Enter")
    screen.act("x", "b", "j", "Enter")
    screen.settled()
    assert mine("verdict", "probable") == [["reject", False], ["revise", False], ["revise", True]]
    assert job.project.labels(questions=True).state.value_counts()[["confirmed", "dropped"]].tolist() == [2, 1]
