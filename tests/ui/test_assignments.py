import pytest
from playwright.sync_api import expect

from tests.support import PASSWORD
from tests.ui.answers import open_whole


@pytest.mark.slow
def test_a_lead_assigns_crops_and_an_expert_passes_a_photo_on(alike, app):
    for name in ("lead", "expert"):
        alike.project.add_user(name, password=PASSWORD)
    lead = app().sign_in("lead").ready()
    alike.project.assign("lead", crop="apple")
    open_whole(lead, "Team")
    page = lead.page
    lead.button("Who reviews what").click()
    page.get_by_label("Assign photos to expert").click()
    page.get_by_label("Weekly target").fill("200")
    page.get_by_label("Their crops").click()
    page.get_by_role("option", name="tomato (12)").click()
    page.get_by_label("Weekly target").click()
    lead.button("Save assignment").click()
    expect(page.locator("#assigned")).to_contain_text("expert now has tomato, with a target of 200 a week")
    page.get_by_title("Your account").click()
    lead.button("Sign out").click()

    screen = lead.sign_in("expert").ready()
    screen.act("Enter")
    expect(page.locator(".cr-status")).to_contain_text("1 of 200 this week")
    screen.press("/")
    expect(screen.dialog).to_contain_text("Your lead has given you: tomato")
    expect(screen.dialog.get_by_label("Keep the random checks")).to_have_count(0)
    screen.dialog.get_by_label("Crop").select_option(label="tomato (11)")
    screen.dialog.get_by_role("combobox").nth(2).select_option("apple")
    screen.button("Show these photos").click()
    expect(screen.ready().part("filter")).to_contain_text("tomato, apple")
    passed = screen.photo
    screen.press(">")
    screen.act("1")
    screen.settled()
    expect(screen.part("last")).to_have_text("Passed on as apple")
    assert [card.photo for card in alike.deal("lead").cards] == [int(passed)]


@pytest.mark.slow
def test_the_grid_sends_a_reviewer_to_a_random_check(job, app):
    job.rusty(60)
    for name in ("lead", "expert"):
        job.project.add_user(name, password=PASSWORD)
    screen = app(audit_share=0.5).sign_in("expert").ready()
    screen.go("Grid")
    screen.button("Accept all").click()
    expect(screen.page.get_by_text("A random check is due")).to_be_visible()
    screen.go("Review")
    screen.has_fetched_all()  # the photo that was on screen may have been on the sheet
    if screen.ready().root.get_attribute("data-role") != "blind":
        screen.act("Enter")
    expect(screen.root).to_have_attribute("data-role", "blind")
    screen.ready().enter("C", "maize")
    screen.enter("D", "rust")
    screen.press("Enter")
    expect(screen.root).to_have_attribute("data-role", "answer")
    screen.go("Grid")
    expect(screen.button("Accept all")).to_be_visible()
