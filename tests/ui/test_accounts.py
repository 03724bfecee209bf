import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from reviewer.ui import network
from tests.support import PASSWORD, free_port
from tests.ui.answers import open_whole
from tests.ui.delays import Delay, intercept, lose_request


@pytest.fixture
def team(alike):
    for name in ("lead", "expert"):
        alike.project.add_user(name, password=PASSWORD)
    return alike.project


def test_a_lead_makes_accounts_in_the_app(alike, app):
    screen = app().ready()
    page = screen.page
    said = page.locator("#account-changed")
    open_whole(screen, "Team")
    for password, again, answer in (("", "", "Type a password"), (PASSWORD, f"{PASSWORD}s", "passwords differ")):
        screen.make_first_account("lead", password, again)
        expect(said).to_contain_text(answer)
    screen.make_first_account("lead")
    open_whole(screen.sign_in("lead"), "Team")
    cancelled = screen.invite("<i>expert</i>")
    expect(said).to_contain_text("works only on this computer")
    screen.button("Cancel link").click()
    expect(page.locator("#accounts")).to_contain_text("needs a new link")
    screen.button("New link").click()
    link = said.locator("[data-invitation]").inner_text()
    screen.button("Copy the link").click()
    expect(screen.button("Copied")).to_be_visible()
    screen.button("Make lead").click()
    expect(said).to_contain_text("is now a lead")
    asked = []
    page.on("request", lambda request: asked.append(f"{request.url.partition('#')[0]} {request.headers}"))
    page.goto(cancelled)
    expect(page.get_by_role("alert")).to_contain_text("was cancelled")
    page.goto(link)
    expect(page.get_by_label("Name")).to_have_value("<i>expert</i>")
    assert screen.faults() == []
    open_whole(screen.choose_password(), "Team")
    assert link.partition("#")[2] not in "".join(asked)
    screen.button("Disable").click()
    expect(page.locator("#account-changed")).to_contain_text("lead is shut out")
    assert alike.project.users().values.tolist() == [["<i>expert</i>", "lead", False], ["lead", "lead", True]]


def test_a_reviewer_has_their_own_pages_and_changes_their_password(team, app, mine):
    screen = app().sign_in("expert", "not the password")
    page = screen.page
    expect(page.get_by_role("alert")).to_contain_text("do not match")
    screen.sign_in("Expert").act("Enter")
    screen.settled()
    expect(page.get_by_role("tab")).to_have_text(["Review", "Grid", "Captions"])
    screen.go("Captions")
    expect(page.get_by_label("Class", exact=True)).to_have_value("tomato, early blight")
    page.get_by_label("Early stage").fill("Pale flecks.")
    screen.button("Save description").click()
    expect(page.locator("#description-saved")).to_contain_text("Saved")
    page.get_by_title("Your account").click()
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill("another long password")
    screen.button("Change password").click()
    expect(screen.dialog).to_contain_text("Changed")
    screen.button("Sign out").click()
    screen.sign_in("expert", "another long password").ready()
    assert mine("reviewer", "verdict") == [["expert", "accept"]]


def test_work_that_was_not_saved_waits_for_its_author(team, app, mine):
    screen = app().sign_in("expert").ready()
    intercept(screen.page, "**/decide", lose_request)
    screen.act("Enter")
    expect(screen.saved).to_contain_text("not saved yet")
    team.change_user("expert", disabled=True)
    screen.page.unroute("**/decide")
    screen.sign_in("lead").ready().settled()
    assert mine("reviewer") == []
    team.change_user("expert", disabled=False)
    screen.page.get_by_title("Your account").click()
    screen.button("Sign out").click()
    screen.sign_in("expert").ready().settled()
    assert mine("reviewer") == [["expert"]]


class Blank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


TRIES = """async (base) => {
  const image = Object.assign(new Image(), { src: `${base}/photos/1/screen` });
  const shown = await image.decode().then(() => true, () => false);
  const read = await fetch(image.src, { credentials: "include" }).then((response) => response.ok, () => false);
  const post = { method: "POST", credentials: "include", body: JSON.stringify({ key: "key", photo: 1 }) };
  for (const more of [{ mode: "no-cors" }, { headers: { "Content-Type": "application/json" } }]) {
    await fetch(`${base}/skip`, { ...post, ...more }).catch(() => {});
  }
  return [shown, read];
}"""


@pytest.mark.parametrize("has_accounts", [False, True])
def test_another_site_in_the_same_browser_neither_reads_photos_nor_posts(alike, app, visit, has_accounts):
    if has_accounts:
        alike.project.add_user("lead", password=PASSWORD)
    screen = (app().sign_in("lead") if has_accounts else app()).ready()
    base = f"{screen.address}reviewer/{alike.dump()['project'][0].uid}"
    with ThreadingHTTPServer(("127.0.0.1", free_port()), Blank) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        other = visit(f"http://127.0.0.1:{site.server_port}/").page
        site.shutdown()
    assert (other.evaluate(TRIES, base), len(alike.dump()["skips"])) == ([False, False], 0)
    assert (screen.page.evaluate(TRIES, base), len(alike.dump()["skips"])) == ([True, True], 1)


def test_the_team_page_lets_the_network_in_and_shuts_it_out(team, app, monkeypatch):
    monkeypatch.setattr(network, "own_addresses", lambda: ["127.0.0.2"])
    screen = app().sign_in("lead", f" {PASSWORD} ").ready()  # as pasted from a message
    page, link = screen.page, screen.address.replace("127.0.0.1", "127.0.0.2")
    open_whole(screen, "Team")
    expect(page.locator("#network")).to_contain_text("unencrypted")
    page.get_by_role("switch", checked=False).click()
    expect(page.locator("[data-link]")).to_have_text(link)
    expect(page.get_by_alt_text("QR code of the address")).to_be_visible()
    assert screen.invite("Ann").startswith(f"{link}reviewer/invitation#")
    assert screen.faults() == []
    assert httpx.get(link, trust_env=False).status_code == 303
    page.get_by_role("switch", checked=True).click()
    expect(page.locator("#network")).to_contain_text("Only this computer")
    with pytest.raises(httpx.ConnectError):
        httpx.get(link, trust_env=False)


def test_the_next_account_can_be_typed_while_one_is_added(job, app):
    job.usual().project.add_user("lead", password=PASSWORD)
    screen = app().sign_in("lead").ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "accounts_panel.add_account")
    open_whole(screen, "Team")
    page.get_by_label("Account name").fill("Ann")
    page.get_by_label("A lead, who also").check()
    screen.button("Invite").click()
    slow.wait()
    page.get_by_label("Account name").fill("Ben")
    slow.release()
    expect(page.get_by_label("A lead, who also")).not_to_be_checked()
    expect(page.get_by_label("Account name")).to_have_value("Ben")


def test_signing_in_returns_to_the_review_page_and_nowhere_else(team):
    url = team.launch(port=free_port(), inline=False).rstrip("/")
    form = {"name": "expert", "password": PASSWORD}
    for asked, destination in {"review": "../review", "/review": "../", "//127.0.0.1:1/": "../"}.items():
        response = httpx.post(f"{url}/reviewer/sign-in", params={"next": asked}, data=form, trust_env=False)
        assert (response.status_code, response.headers["location"]) == (303, destination)


def test_an_expert_who_is_signed_out_on_the_review_page_comes_back_to_it(team, visit):
    url = team.launch(port=free_port(), inline=False).rstrip("/")
    screen = visit(f"{url}/review")

    def sign_in():
        expect(screen.page).to_have_url(f"{url}/reviewer/sign-in?next=review")
        screen.page.get_by_label("Name").fill("expert")
        screen.page.get_by_label("Password").fill(PASSWORD)
        screen.button("Sign in").click()
        expect(screen.page).to_have_url(f"{url}/review")
        screen.ready()

    sign_in()
    team.set_password("expert", PASSWORD)
    screen.page.keyboard.press("Enter")
    sign_in()
