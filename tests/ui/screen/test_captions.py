"""The caption on the review screen: the choices after a relabel, clauses, verdicts and shared edits."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.council.test_judge import marking
from tests.support import read_csv
from tests.ui.typist import type_steadily

RUST = "An image of Maize leaves diseased by rust with symptoms of small, brown pustules, yellow halos, and holes."
SMUT = "An image of Maize leaves diseased by smut with symptoms of grey galls."
CLAUSES = """async (captions) => {
    const { clausesOf, withSymptom } = await import("./reviewer/static/state/clauses.js");
    return captions.map((caption) => [clausesOf(caption), withSymptom(caption, "white dots")]);
}"""


@pytest.fixture
def maize(job):
    """Five photos of rust, which come first, and two of smut. Each class has one caption."""
    rows = [f'{n}.jpg,maize,rust,0.3,"{RUST}"' for n in range(5)] + [f"s{n}.jpg,maize,smut,1,{SMUT}" for n in range(2)]
    return job.source("council", "\n".join(["image,crop,disease,confidence,caption", *rows])) and job


def rows(screen):
    return screen.part("caption-list").locator("> button")


def test_a_relabel_offers_the_classs_words_without_a_server_and_a_taken_caption_is_not_the_experts(maize, job, app):
    screen = app().has_fetched(3).ready()
    screen.has_fetched_all()
    assert screen.part("panel").inner_text().count("small, brown pustules") == 0  # it is in the box alone
    screen.page.context.set_offline(True)
    screen.enter("d", "smut")
    expect(rows(screen).first).to_have_text(f"2 Usual {SMUT}")
    screen.press("2")
    expect(screen.part("stale")).to_be_hidden()
    screen.act("Enter")
    screen.ready().enter("d", "healthy")
    expect(rows(screen)).to_have_text([re.compile(r"^2 Description Healthy maize with no visible symptoms\. ")])
    screen.press("2", "Enter")
    screen.page.context.set_offline(False)
    screen.settled()
    job.project.export(job.folder / "out", format="csv")
    exported = {row["disease"]: row for row in read_csv(next((job.folder / "out").glob("labels.csv")))}
    assert exported["smut"]["caption"] == SMUT
    assert {row["caption_source"] for row in exported.values()} == {"chosen by expert-1"}


def test_a_written_caption_completes_says_its_language_and_is_offered_again(maize, app, mine):
    screen = app().ready()
    screen.has_fetched_all()
    screen.press("e", "ControlOrMeta+a")
    screen.page.keyboard.type("Some yellow ha")
    screen.press("Tab")
    expect(screen.field("caption")).to_have_value("Some yellow halos")
    screen.field("caption").fill("Madoa ya kahawia.")
    screen.press("Tab")
    screen.page.keyboard.type("Swah")  # whose S would skip the photo anywhere else
    screen.press("Enter", "Enter")
    screen.settled()
    screen.page.reload()
    screen.ready().has_fetched_all()
    screen.press("m", "m")
    rows(screen).filter(has_text="Yours Madoa ya kahawia.").click()
    screen.press("Enter")
    screen.act("m", "1", "Enter")
    screen.settled()
    assert mine("caption_language") == [["sw"], ["sw"], [None]]


def test_one_key_strikes_or_adds_a_symptom_and_a_typed_word_does_neither(maize, job, app):
    job.project.import_descriptions(job.table("descriptions.csv", "crop,problem,early\nmaize,rust,Pale flecks."))
    screen = app().ready()
    screen.has_fetched_all()
    screen.press("m", "3")
    expect(screen.field("caption")).to_have_value(re.compile(r"of small, brown pustules and yellow halos\.$"))
    screen.press("3", "1", "4")
    expect(screen.field("caption")).to_have_value(re.compile(r"of yellow halos, holes, and pale flecks\.$"))
    screen.press("0")
    type_steadily(screen.page, "mildew 1 * wilting 2")
    expect(screen.part("typing")).to_be_visible()
    expect(screen.field("caption")).to_have_value(RUST)
    expect(screen.part("caption-list")).to_be_hidden()


def test_an_edit_goes_to_all_photos_of_the_text_and_undo_takes_it_back(maize, job, app):
    screen, edited = app().ready(), RUST.replace(", yellow halos, and", " and")
    expect(screen.part("caption-mark")).to_contain_text("This text is on 5 photos")
    first = screen.act("m", "2", "*", "Enter")
    expect(screen.page.locator(f'.cr[data-photo="{first}"]')).to_have_count(0)
    expect(screen.field("caption")).to_have_value(edited)
    expect(screen.part("save-text")).to_have_text("Accept")
    screen.press("u")
    screen.shows(first)
    screen.settled()
    screen.has_fetched_all()  # the next photo is brought up to date only while it is not on screen
    screen.press("s")
    expect(screen.field("caption")).to_have_value(RUST)
    assert [edit["undone"] for edit in job.project.caption_edits().to_dict("records")] == [True]


def test_an_unfinished_form_follows_a_shared_edit_and_does_not_overrule_it(maize, app):
    screen, edited = app().ready(), RUST.replace(", yellow halos, and", " and")
    screen.part("probable").click()
    left = screen.act("s")
    expect(screen.page.locator(f'.cr[data-photo="{left}"]')).to_have_count(0)
    mended = screen.act("m", "1", "*", "s")
    expect(screen.page.locator(f'.cr[data-photo="{mended}"]')).to_have_count(0)
    screen.act("m", "2", "*", "Enter")
    screen.settled()
    screen.press("/")
    screen.select({"Status": "skipped"})
    screen.press("Enter")
    screen.shows(left)
    expect(screen.part("probable")).to_have_attribute("aria-pressed", "true")
    expect(screen.field("caption")).to_have_value(edited)
    screen.press("Enter")
    screen.shows(mended)
    expect(screen.field("caption")).to_have_value(RUST.replace("small, brown pustules, yellow halos,", "yellow halos"))
    expect(screen.part("share")).to_have_attribute("aria-pressed", "false")


def test_a_double_click_on_a_choice_presses_nothing_else(maize, app):
    screen = app().ready()
    screen.has_fetched_all()  # the captions redraw the list when they arrive
    screen.press("w")
    rows(screen).first.dblclick(position={"x": 30, "y": 8})
    expect(screen.part("judge-text")).to_have_text("specific and right")
    screen.press("w")
    rows(screen).nth(1).dblclick(position={"x": 30, "y": 8})
    expect(screen.part("judge-text")).to_have_text("true but generic")
    expect(screen.part("panel").locator('[aria-pressed="true"]:visible')).to_have_count(0)
    expect(screen.part("note-box")).to_be_hidden()


@pytest.mark.usefixtures("alike")
def test_each_sources_caption_takes_a_verdict_and_a_random_check_asks_for_it(job, app, mine):
    screen = app().ready()
    screen.press("w", "2", "w", "w", "5")
    expect(screen.part("judge-text")).to_have_text("true but generic")
    expect(screen.part("source-captions")).to_contain_text("wrong disease")
    screen.press("Enter")
    screen.settled()
    assert mine("caption_verdict") == [["generic"]]
    screen.page.close()

    screen = app(audit_share=1).ready()
    while screen.ready().root.get_attribute("data-role") != "blind":
        screen.act("s")
    screen.enter("c", "tomato")
    screen.page.keyboard.type("early blight\n\n")
    expect(screen.part("save-text")).to_have_text("Judge the caption")
    photo = screen.act("Enter", "Enter")
    screen.shows(photo)  # Enter is no verdict
    screen.press("1")  # the model's was written for another disease, and is not asked about
    screen.settled()
    assert mine("caption_verdict")[-1] == ["specific"]


def test_the_judges_marks_stand_beside_a_new_caption(job, provider, app):
    provider.set_members(job.rusty(1).project, one={"caption": "Sooty ears."})
    job.decide("0.jpg", "somebody", disease="smut")
    job.project.caption(stale=True)
    provider.set_members(job.project, stern=marking(lambda _: 2))
    job.project.judge(new=True)
    screen = app()
    expect(screen.root).to_have_attribute("data-state", "empty")
    screen.press("/")
    screen.select({"Status": "new captions"})
    screen.press("Enter")
    expect(screen.field("caption")).to_have_value("Sooty ears.")
    expect(screen.part("judges")).to_have_text("⚠ Judge stern: 2/10. Because.")


@pytest.mark.usefixtures("alike")
def test_striking_leaves_the_grammar_whole(app):
    cases = {
        "A leaf with symptoms of small, dark spots, curling, and browning of leaves.": [
            "A leaf with symptoms of curling and browning of leaves.",
            "A leaf with symptoms of small, dark spots and browning of leaves.",
            "A leaf with symptoms of small, dark spots and curling.",
        ],
        "A leaf with symptoms of pustules on leaves, stems, and pods.": ["A leaf."],
        "Brown spots with yellow halos, leading to wilting; leaves drop early.": [
            "Leaves drop early.",
            "Brown spots, leading to wilting; leaves drop early.",
            "Brown spots with yellow halos; leaves drop early.",
            "Brown spots with yellow halos, leading to wilting.",
        ],
        "It is maize. Symptoms include holes.": ["Symptoms include holes.", "It is maize."],
        "叶片有斑点。边缘发黄。": ["边缘发黄。", "叶片有斑点。"],
    }
    results = app().ready().page.evaluate(CLAUSES, list(cases))
    assert [[clause["struck"] for clause in clauses] for clauses, _ in results] == list(cases.values())


@pytest.mark.usefixtures("alike")
def test_no_strike_or_addition_leaves_a_loose_word_or_mark_in_real_captions(app, data):
    captions = {row["caption"] for row in read_csv(data / "plantdoc" / "council.csv")} - {""}
    captions |= set(json.loads((data / "leafnet" / "class_captions.json").read_text(encoding="utf-8")))
    answers = json.loads((data / "cddm" / "model_answers.json").read_text(encoding="utf-8"))
    captions = sorted(captions | {" ".join(answer["image_caption"].split()) for answer in answers[::10]})
    loose = re.compile(
        r"\b(?:and|or|with|of|by|include|shows|has)[,.;]|\b(?:of|include|by) (?:and|or|with)\b|, ?[,.]|  "
    )
    for caption, (clauses, added) in zip(captions, app().ready().page.evaluate(CLAUSES, captions), strict=True):
        assert "white dots" in added
        for text in (added, *(clause["struck"] for clause in clauses)):
            assert len(loose.findall(text)) <= len(loose.findall(caption)), (caption, text)


def test_on_a_phone_a_caption_out_of_sight_is_shown_before_it_can_be_confirmed(alike, app, mine):
    screen = app(viewport={"width": 360, "height": 600}, has_touch=True).ready()
    photo, says = screen.photo, screen.part("save-text")
    expect(says).to_have_text("Read the caption")
    screen.part("save").tap()
    expect(screen.field("caption")).to_be_in_viewport(ratio=0.9)
    expect(says).to_have_text("Accept")
    assert screen.act("Enter") == photo  # a tap so soon would count as the second of a double one
    expect(says).to_have_text("Read the caption")
    screen.field("caption").scroll_into_view_if_needed()
    expect(says).to_have_text("Accept")
    screen.settled()
    assert mine("verdict") == [["accept"]]


def test_on_a_phone_the_button_follows_a_turn_and_a_list_of_names_opens_in_sight(alike, app):
    screen = app(viewport={"width": 360, "height": 600}, has_touch=True).ready()
    says, resize = screen.part("save-text"), screen.page.set_viewport_size
    expect(says).to_have_text("Read the caption")
    screen.field("disease").tap()
    expect(screen.page.get_by_role("option").nth(3)).to_be_in_viewport(ratio=0.9)
    expect(screen.field("disease")).to_be_in_viewport(ratio=0.9)
    expect(says).to_have_text("Read the caption")  # the list lies over it
    screen.press("Escape")
    resize({"width": 500, "height": 1000})
    expect(says).to_have_text("Accept")
    resize({"width": 360, "height": 600})
    screen.part("body").evaluate("(body) => body.scrollTo(0, 0)")
    expect(screen.field("caption")).not_to_be_in_viewport()
    expect(says).to_have_text("Accept")
