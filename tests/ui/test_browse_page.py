"""The Browse page in a browser."""

import re

from playwright.sync_api import expect

from tests.support import PASSWORD, free_port
from tests.ui.delays import intercept, lose_reply


def has_choices(page):
    """They are read apart from the photos, and a window lists only those that had arrived when it was opened."""
    expect(page.locator(".cr-browse-filters select[name=crop]")).to_contain_text("apple, scab")


def test_a_link_survives_signing_in_a_reload_and_back(job, visit):
    job.usual().decide("c.jpg", about={"note": "<img src=x> ${6*7}"})
    job.project.add_user("lead", password=PASSWORD)
    page = visit(job.project.launch(port=free_port()) + "#browse?crop=apple").page
    page.get_by_label("Name").fill("lead")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    tiles = page.locator(".cr-browse-tiles a")
    expect(tiles).to_have_count(2)
    page.get_by_role("searchbox").fill("${6*7}")
    page.keyboard.press("Enter")
    expect(tiles).to_have_count(1)
    tiles.press("Enter")
    expect(page).to_have_url(re.compile("photo="))
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("Their note: “<img src=x> ${6*7}”")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_back()
    expect(tiles).to_have_count(2)
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.get_by_role("link", name="Captions").click()
    expect(page).not_to_have_url(re.compile("browse"))
    page.go_back()
    expect(tiles.first).to_be_visible()


def test_a_ruling_whose_reply_was_lost_is_sent_again_and_undone_after_a_reload(job, app):
    job.usual()
    screen = app().ready()
    page = screen.page
    screen.go("Browse")
    has_choices(page)
    page.get_by_label("Select a.jpg").click()
    page.get_by_label("Select c.jpg").click(modifiers=["Shift"])
    screen.button("Rule…").click()
    screen.dialog.get_by_role("combobox").select_option(label="apple, scab")
    intercept(page, "**/browse/act", lose_reply, times=1)
    screen.button("Rule on 3 photos").click()
    screen.button("Try again").click()
    expect(page.locator(".cr-browse-notice")).to_contain_text(re.compile(r"ruled \d photos to be apple, scab"))
    assert job.project.decisions().image.is_unique
    page.reload()
    expect(page.locator(".cr-browse-tiles a", has_text="settled").first).to_be_visible()
    has_choices(page)
    screen.button("Past actions").click()
    screen.dialog.get_by_role("button", name="Undo").click()
    expect(page.locator(".cr-browse-tiles a", has_text="awaiting review")).to_have_count(4)


def test_a_ruling_counts_the_photos_not_shown_and_a_double_click_opens_none(job, app):
    job.rusty(62)
    screen = app().ready()
    screen.go("Browse")
    screen.button("Select all 62").click()
    screen.button("Rule…").click()
    expect(screen.dialog).to_contain_text("pages that hold 2 photos")
    screen.dialog.get_by_role("combobox").select_option(index=1)
    held = []
    intercept(screen.page, "**/browse/act", lambda route: held.append(route), times=1)
    with screen.page.expect_request("**/browse/act"):
        screen.button("Rule on 62 photos").dblclick()
    expect(screen.button("Tag…")).to_be_disabled()
    held[0].continue_()
    expect(screen.page.locator(".cr-browse-notice")).to_contain_text("62 photos")
    assert "photo=" not in screen.page.url
