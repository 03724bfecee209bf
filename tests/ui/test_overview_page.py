"""The overview and the bar of places, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from reviewer.services import accounts
from tests.browsing import Server
from tests.review.test_known_answers import Screen, marked
from tests.support import PASSWORD, free_port
from tests.ui.delays import intercept, lose_request

__all__ = ["marked"]


def test_a_lead_lands_on_the_overview_and_settles_from_it(job, app):
    job.usual().decide("a.jpg", "one")
    job.decide("a.jpg", "two", disease="leaf mold")
    job.project.add_user("lead", password=PASSWORD)
    accounts.invite(job.project._handle, "<b>${6*7}", "reviewer")
    screen = app(at=None).sign_in("lead")
    overview = screen.page.locator("#overview")
    expect(overview).to_contain_text("1 disputed photo to settle")
    expect(overview).to_contain_text("<b>${6*7} has not used their invitation yet.")
    expect(overview).to_contain_text("No estimate yet.")
    assert not job.dump()["handouts"]
    screen.button("Settle them").click()
    expect(screen.root).to_have_attribute("data-role", "ruling")
    screen.act("r", "1")
    screen.page.go_back()
    expect(overview.locator('[data-question="waiting"]')).to_contain_text("Nothing.")


def test_the_overview_is_read_again_after_a_restart_and_a_reload_keeps_the_page(job, visit):
    job.usual().project.close()
    with Server(job.project.folder) as server:
        screen = visit(server.url, at="no-such-page")
        page = screen.page
        expect(page.locator("[data-step=begin]")).to_be_visible()
        screen.go("Names")
        page.reload()
        expect(page.locator("#names table")).to_be_visible()
        expect(page.locator("nav [aria-current]")).to_have_text(["Settings", "Names"])
        expect(page.locator("body")).to_have_attribute("data-project", "open")
        server.kill()
        screen.go("Overview")
        expect(page.locator("#overview [role=alert]")).to_be_visible()
        server.start()
        expect(page.locator("#overview [role=alert]")).to_have_count(0)
        expect(page.locator("[data-step=begin]")).to_be_visible()


@pytest.mark.parametrize("lost", ["static/app.js", "static/css/review.css", "catalog", "session"])
def test_a_page_that_loses_the_server_while_it_starts_says_so_and_starts_later(job, visit, lost):
    page = visit(job.usual().project.launch(port=free_port()) + "robots.txt").page
    intercept(page, f"**/reviewer/{lost}*", lose_request)
    page.goto(page.url.removesuffix("robots.txt"))
    expect(page.locator("#not-started")).to_contain_text("The connection is lost.")
    expect(page.locator("#overview")).to_be_hidden()
    page.unroute_all()
    expect(page.locator("#overview")).to_contain_text("0 of 4 photos")
    expect(page.locator("#not-started")).to_be_hidden()


def test_an_open_overview_follows_the_work(job, visit):
    page = visit(job.usual().project.launch(port=free_port()) + "robots.txt").page
    page.clock.install()
    page.goto(page.url.removesuffix("robots.txt"))
    expect(page.locator("#overview")).to_contain_text("0 of 4 photos")
    job.decide("a.jpg")
    expect(page.locator(".cr-status")).to_contain_text("1 done")
    page.clock.fast_forward(60_000)
    expect(page.locator("#overview")).to_contain_text("1 of 4 photos")


def test_enter_on_a_place_goes_there_and_accepts_nothing(alike, app):
    screen = app().ready()
    for name, loaded in (("Review", ".cr canvas"), ("Grid", ".cr-tile canvas")):
        screen.go(name)
        expect(screen.page.locator(loaded).filter(visible=True).first).to_be_visible()
        screen.page.get_by_role("link", name="Overview").press("Enter")
        expect(screen.page).to_have_url(re.compile("#overview$"))
        expect(screen.page.locator('[data-question="progress"]')).to_contain_text("1 of 13 photos")


def test_a_link_opens_its_section_and_a_flag_does_not_hide_the_step_after_it(marked, app):
    marked.decide("w20-oat-rust.jpg", "other")
    screen = app(at=None)
    page = screen.page
    page.get_by_role("link", name="known answer").click()
    expect(page.locator("#known-answers")).to_be_in_viewport()
    Screen(marked, "careless").work(48, careful=False)
    page.go_back()
    expect(page.locator("[data-step=flag] small")).to_contain_text("If you trust that work")
    expect(page.locator("[data-step=flag] a")).to_have_count(2)


def test_unsaved_instructions_are_not_left_without_a_warning(job, app):
    job.usual()
    screen = app(at="settings")
    warns = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    screen.button("Instructions for your experts").click()
    screen.page.get_by_label("What your experts should know").fill("Reject blurred photos.")
    assert screen.page.evaluate(warns)
    screen.button("Save instructions").click()
    expect(screen.page.locator("#instructions")).to_contain_text("✓ Saved")
    assert not screen.page.evaluate(warns)
