import pytest
from playwright.sync_api import expect

from tests.review.test_known_answers import Screen, marked
from tests.support import PASSWORD
from tests.ui.answers import answered, open_whole

__all__ = ["marked"]


def test_the_lead_withdraws_a_reviewers_work_and_restores_it(job, app):
    name = "<b>Ann</b>"
    job.usual().decide("a.jpg", name, disease="leaf mold")
    screen = app().ready()
    page = screen.page
    open_whole(screen, "Team")
    expect(page.locator("#people")).to_contain_text(name)
    page.get_by_role("button", name="Withdraw work").click()
    page.get_by_label("Whose decisions").click()
    page.get_by_role("option", name=name).click()
    page.get_by_label("From", exact=True).fill("last week")
    page.get_by_role("button", name="Withdraw…").click()
    expect(page.locator("#withdrawn")).to_contain_text("is not a date")
    page.get_by_label("From", exact=True).fill("2020-01-01")
    page.get_by_role("button", name="Withdraw…").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{name}'s decisions on 1 photo")
    job.decide("b.jpg", name)  # while the question is open
    with answered(page):
        page.get_by_role("button", name="Withdraw them").dblclick()
    expect(page.locator("#withdrawn")).to_contain_text("back in the queue")
    assert [job.final(image).status for image in ("a.jpg", "b.jpg")] == ["awaiting review", "settled"]
    page.get_by_role("button", name="Restore withdrawal 1").click()
    expect(page.locator("#withdrawals")).to_contain_text("restored")
    assert job.final("a.jpg").disease == "leaf mold"


@pytest.mark.slow
def test_the_other_sections_follow_a_withdrawal(marked, app):
    marked.project.add_user("Ann", password=PASSWORD)
    marked.project.ask_for_checks("teff", 1)
    marked.project.set_known_share(0)
    Screen(marked, "Ann").work(5)
    screen = app().sign_in("Ann").ready()
    page = screen.page
    open_whole(screen, "Team")
    for section in ("Who reviews what", "More random checks on one crop", "Withdraw work"):
        screen.button(section).click()
    this_week, owed = page.locator("#assignments td.figure").last, page.locator("[data-request=teff]")
    expect(this_week).to_have_text("5")
    expect(owed).to_contain_text("0 of 1")
    page.get_by_label("Whose decisions").click()
    page.get_by_role("option", name="Ann").click()
    screen.button("Withdraw…").click()
    screen.button("Withdraw them").click()
    expect(this_week).to_have_text("0")
    expect(owed).to_contain_text("1 of 1")
