"""The line that offers the learned label, or one's own answer on a copy."""

import pytest
from playwright.sync_api import expect

from tests.review.looks import blights
from tests.ui.typist import type_steadily

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@pytest.mark.parametrize("options", [{}, PHONE], ids=["laptop", "phone"])
def test_the_learned_label_is_taken_by_one_key_or_tap_as_a_revision(job, app, mine, options):
    blights(job)
    screen = app(**options).ready()
    offer = screen.part("suggestion").get_by_role("button", name="Learned label: tomato, late blight")
    expect(screen.part("because")).to_contain_text("it looks like 4 photos that experts called late blight")
    expect(screen.field("disease")).to_have_value("early blight")
    for shown in ("first", "suggestion"):
        expect(screen.part(shown)).to_be_in_viewport(ratio=0.99)
    screen.part("suggestion").get_by_role("img", name="Confirmed as tomato, late blight").nth(2).click()
    expect(screen.dialog).to_contain_text("Confirmed: tomato, late blight")
    screen.press("Escape")
    assert screen.faults() == []
    assert screen.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    offer.tap() if options else screen.press("y")
    expect(screen.part("stale")).to_contain_text("Written for tomato, early blight")
    expect(offer).to_have_count(0)
    expect(screen.part("save-text")).to_have_text("Save revision")  # on a phone, once the caption is in sight
    screen.press("Enter")
    expect(screen.part("last")).to_contain_text("Stale caption")
    screen.settled()
    assert mine("verdict", "disease") == [["revise", "late blight"]]


def test_a_word_with_a_y_takes_nothing_and_the_help_lists_the_key(job, app):
    blights(job)
    screen = app().ready()
    for word, gap in (("yellow", 0), ("yes", 350), ("by", 0)):
        type_steadily(screen.page, word, gap)
        expect(screen.part("typing")).to_be_visible()
        expect(screen.field("disease")).to_have_value("early blight")
        expect(screen.field("caption")).to_have_value("Dark rings of early blight.")
        screen.press("Escape")
    screen.press("?")
    expect(screen.dialog.locator("section", has_text="Change the label")).to_contain_text("YTake the learned label")


def test_a_diagnosis_that_a_source_gives_has_no_second_button(job, app):
    blights(job).source("model", "image,crop,disease\nlate4.jpg,tomato,late blight\nlate5.jpg,tomato,late blight")
    screen = app().ready()
    expect(screen.part("suggestion")).to_have_text("The learned label agrees with model:")
    expect(screen.part("suggestion").locator("button:not(.cr-thumb)")).to_have_count(0)


def test_an_answer_is_offered_on_a_copy_that_was_already_in_line_until_it_is_undone(job, app, mine):
    job.project.import_labels(job.many(3))
    job.project.check()
    screen = app().ready()
    line, first = screen.part("suggestion"), screen.photo
    screen.enter("d", "late blight")
    screen.press("Enter")
    expect(line).to_have_text("Y Your answer on a copy of this photo: tomato, late blight")
    screen.settled()
    screen.page.reload()  # from here on, it is the server that knows
    expect(line).to_contain_text("tomato, late blight")
    screen.press("u")
    screen.shows(first)
    screen.press("Escape", "s")
    expect(screen.root).not_to_have_attribute("data-photo", str(first))
    expect(line).to_be_hidden()
    screen.act("r", "5")
    expect(line).to_contain_text("rejected: not a plant")
    screen.press("Escape", "y", "Enter")
    expect(screen.part("empty-title")).to_have_text("Only skipped photos are left")
    screen.settled()
    assert mine("reason") == [["not a plant"], ["not a plant"]]
