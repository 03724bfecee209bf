from playwright.sync_api import expect

from tests.review.test_known_answers import Screen, marked
from tests.ui.answers import open_whole

__all__ = ["marked"]


def test_a_lead_marks_known_answers_and_sees_who_is_flagged(marked, app):
    marked.project.unmark_known("lead")
    screen = app().ready()
    open_whole(screen, "Team")
    section = screen.page.locator("#known-answers")
    screen.page.get_by_role("button", name="Known answers").click()
    section.get_by_role("button", name="Mark", exact=True).click()
    expect(section.locator(".message")).to_contain_text("Marked 20 photos")
    Screen(marked, "<b>${6*7}").work(48, careful=False)
    section.locator("[name=share]").fill("90")
    section.get_by_role("button", name="Set the share").click()
    expect(section.locator(".message")).to_contain_text("from 1% to 30%")
    expect(screen.page.locator("[data-flag]")).to_contain_text("<b>${6*7} seems to accept labels without looking")
    screen.page.set_viewport_size({"width": 390, "height": 800})
    assert screen.faults() == []
    section.get_by_role("button", name="Unmark").click()
    expect(screen.page.locator("[data-flag]")).to_have_count(0)


def test_practice_shows_the_answer_and_counts_for_nothing(marked, app):
    marked.project.set_practice(2)
    screen, notices = app().ready(), []
    for _ in range(2):
        expect(screen.page.get_by_text("it is for practice")).to_be_visible()
        screen.act("Enter")
        expect(screen.part("notice")).to_contain_text("again to go on")
        notices.append(screen.part("notice").inner_text().split()[0])
        screen.act("Enter")
    screen.settled()
    expect(screen.page.get_by_text("it is for practice")).to_have_count(0)
    assert sorted(notices) == ["Right:", "The"]
    assert marked.project.people().known.sum() == 0
    assert len(marked.project.decisions()) == 20


def test_a_lead_asks_for_more_checks_on_a_crop_and_takes_that_back(marked, app):
    screen = app().ready()
    open_whole(screen, "Team")
    page, section = screen.page, screen.page.locator("#crop-checks")
    page.get_by_role("button", name="More random checks on one crop").click()
    page.get_by_label("Crop to check").click()
    page.get_by_role("option", name="teff").click()
    page.get_by_label("How many more checks").fill("15")
    page.get_by_role("button", name="Ask for them").click()
    expect(section.locator("[data-request=teff]")).to_contain_text("15 of 15")
    page.set_viewport_size({"width": 390, "height": 800})
    assert screen.faults() == []
    section.get_by_role("button", name="Take back").click()
    expect(section.locator(".message")).to_contain_text("No further checks are asked for on teff")
    expect(section.locator("[data-request]")).to_have_count(0)
