"""Tags in the app: the lead's list, the expert's key, and the Export page."""

from playwright.sync_api import expect

from reviewer.services import tags
from reviewer_db.queries import tags as tag_queries
from tests.ui.delays import intercept, lose_reply
from tests.ui.typist import type_steadily

NAME = "<b>${6*7}"


def test_the_lead_defines_tags_an_expert_taps_one_and_the_export_leaves_its_photo_out(job, app):
    job.usual()
    screen = app().ready()
    page, button = screen.page, screen.page.locator('[data-part="tags"]')
    expect(button).to_be_hidden()
    screen.go("Settings")
    page.get_by_role("button", name="Tags").click()
    page.get_by_label("Add watermark").click()
    expect(page.locator("#tags-changed")).to_contain_text("The key [")
    page.get_by_label("New tag", exact=True).fill("logo")
    page.get_by_label("Key of the new tag").select_option("F2")
    page.get_by_label("New tag", exact=True).press("Enter")
    page.get_by_label("Name of logo").fill(NAME)
    expect(page.get_by_label("New tag", exact=True)).to_have_value("")
    page.get_by_label("Save logo").click()
    expect(page.locator("#tags-changed")).to_contain_text(f"now called {NAME!r}")
    page.get_by_label("Retire watermark").click()
    expect(page.locator("#tags input").first).to_have_value(NAME)
    expect(page.locator("#tags select").first).to_have_value("F2")

    with page.expect_request("**/pulse") as asked:  # the last one may have brought the tags half made
        screen.go("Review")
    screen.has_drawn(asked.value.response())
    button.click()
    page.get_by_role("dialog").get_by_role("button", name=NAME).click()
    expect(button).to_have_text(NAME)
    screen.go("Export")
    page.get_by_label("All, with corrections").check()
    page.get_by_role("button", name="Also leave out").click()
    page.get_by_label(f"Photos tagged {NAME}").check()
    expect(page.locator("#preview")).to_contain_text("Left out: 1 tagged")


def test_one_key_tags_a_blind_photo_once_despite_a_lost_reply_and_a_word_tags_nothing(job, app):
    job.usual()
    for name in tags.SUGGESTED:
        job.project.add_tag(name)
    page = app(audit_share=1).ready().page
    review, button = page.locator(".cr-review"), page.locator('[data-part="tags"]')
    expect(review).to_have_attribute("data-role", "blind")
    photo = int(review.get_attribute("data-photo"))
    intercept(page, "**/tag", lose_reply, times=1)
    for key, shown in (("[", "watermark"), ("]", "watermark, collage"), ("[", "collage")):
        page.keyboard.press(key)
        expect(button).to_have_text(shown)
    page.reload()
    expect(button).to_have_text("collage")
    type_steadily(page, "a; spot;")
    page.keyboard.press("Escape")
    page.locator('[data-command="skip"]').click()
    expect(review).not_to_have_attribute("data-photo", str(photo))
    expect(button).to_have_text("Tag")
    with job.store.read() as conn:
        steps = [(step.tag, step.action) for step in tag_queries.history(conn, photo)]
    assert steps == [("watermark", "put on"), ("collage", "put on"), ("watermark", "taken off")]
    assert job.project.decisions().empty


def test_a_word_that_starts_with_a_tags_key_leaves_the_tags_as_they_were(job, app):
    job.usual()
    for name in tags.SUGGESTED:
        job.project.add_tag(name)
    screen = app().ready()
    type_steadily(screen.page, "][sic]")
    expect(screen.part("typing")).to_be_visible()
    expect(screen.part("tags")).to_have_text("collage")
