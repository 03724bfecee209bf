"""The screen without Gradio's page, and without a server."""

import json
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from reviewer import bundle
from tests.browsing import Screen
from tests.support import PASSWORD, free_port
from tests.ui.delays import intercept

IN_MEMORY = Path(__file__).with_name("in_memory.js")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_three_pages_work_under_a_path_prefix_with_nothing_of_gradios(alike, visit, mine, scheme):
    url, paths = alike.project.launch(port=free_port()), []

    def strip_prefix(route):
        if route.request.resource_type != "xhr":  # which only axe-core uses
            paths.append(route.request.url.removeprefix(url))
        route.fulfill(response=route.fetch(url=route.request.url.replace("/user/ann", "")))

    screen = visit(f"{url}robots.txt", color_scheme=scheme)
    intercept(screen.page, "**", strip_prefix)
    screen.page.goto(f"{url}user/ann/review")
    screen.act("Enter")
    screen.settled()
    assert (screen.ready().faults(), mine("verdict")) == ([], [["accept"]])
    background = screen.page.locator("#pages").evaluate("(pages) => getComputedStyle(pages).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 11")
    assert screen.faults() == []
    screen.go("Captions")
    expect(screen.page.get_by_label("Early stage")).to_be_editable()
    assert screen.faults() == []
    screen.page.unroute_all(behavior="ignoreErrors")
    assert [path for path in paths if not path.startswith("user/ann/reviewer/")] == ["user/ann/review"]


def test_an_empty_project_says_what_to_do_and_opens_once_it_has_photos(job, app):
    screen = app()
    expect(screen.page.get_by_role("link", name="the full app")).to_be_visible()
    job.rusty(1)
    expect(screen.ready().page.get_by_text("There are no photos yet")).to_be_hidden()


def test_an_empty_project_gives_a_reviewer_no_link_to_pages_that_they_cannot_open(job, app):
    for name in ("lead", "expert"):
        job.project.add_user(name, password=PASSWORD)
    page = app().sign_in("expert").page
    expect(page.locator(".cr-no-photos")).to_contain_text("in the full app. They", use_inner_text=True)
    expect(page.get_by_role("link")).to_have_count(0)


def test_signing_in_and_out_returns_to_it(alike, app):
    for name in ("lead", "expert"):
        alike.project.add_user(name, password=PASSWORD)
    screen = app()
    for name in ("lead", "expert"):
        assert screen.sign_in(name).ready().page.url.endswith("/review")
        expect(screen.page.get_by_role("link", name="All pages")).to_be_visible(visible=name == "lead")
        screen.page.get_by_title("Your account").click()
        screen.button("Sign out").click()


def test_the_screen_runs_on_a_backend_in_memory(job, browser, tmp_path):
    url = job.rusty(2).project.launch(port=free_port())
    with httpx.Client(base_url=url, trust_env=False) as client:
        session = client.get("reviewer/session").json()
        cards = client.get(f"reviewer/{session['uid']}/cards", params={"photo": [1, 2]}).json()
        pack = {"catalog": client.get("reviewer/catalog").json(), "session": session, "cards": cards}
    job.project.close()
    pack["catalog"]["entries"]["screen.status.counts"] = "{done:photo} done, {left:photo} left"
    parts, file = bundle.screen(str(IN_MEMORY)), tmp_path / "screen.html"
    html = f'<style>{parts.style}</style>{parts.skeleton}<script type="module">{parts.script}</script>'
    file.write_text(f'<!doctype html><meta charset="utf-8">{html}', encoding="utf-8")

    with browser.new_context() as context:
        page, asked = context.new_page(), []

        page.on("request", lambda request: asked.append(request.url))
        page.add_init_script(f"window.pack = {json.dumps(pack)}")
        page.goto(file.as_uri())
        screen = Screen(page).ready()
        expect(page.locator(".cr-status")).to_contain_text("0 photos done, 2 photos left")
        screen.enter("d", "smudge")
        screen.act("Enter")
        expect(page.locator(".cr-status")).to_contain_text("1 photo done, 1 photo left")
        screen.ready().enter("n", "Blurred")
        screen.press("Enter")
        expect(screen.part("notice")).to_contain_text("This pack takes no notes.")
        screen.field("note").fill("")
        screen.press("Enter", "Enter")
        expect(screen.part("empty-title")).to_have_text("Every photo is reviewed")
        assert page.evaluate("[...decided.values()].map((answer) => answer.label.disease)") == ["smudge", "rust"]
    assert [address for address in asked if not address.startswith("blob:")] == [file.as_uri()]
