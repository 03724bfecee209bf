"""The lead's pages while the server is away, and once it is back."""

from playwright.sync_api import expect

from tests.browsing import Server
from tests.support import free_port
from tests.ui.answers import answered, open_whole
from tests.ui.delays import intercept, lose_request

PATIENTLY = {"timeout": 60_000}


def test_forms_outlast_a_restart_and_a_press_made_meanwhile_is_not_repeated(job, visit, tmp_path):
    job.source("council", "image,crop,disease,district\na.jpg,maize,rust,Nakuru\nb.jpg,maize,rust,")
    job.decide("a.jpg")
    with Server(job.project.folder) as server:
        screen = visit(server.url).ready()
        page, notice = screen.page, screen.page.locator("#connection p:visible")
        open_whole(screen, "Export")  # a count that the kill cut off would disable the button
        page.get_by_label("New folder").fill(str(tmp_path / "out"))
        page.get_by_text("Splits, names").click()
        page.get_by_role("checkbox", name="district").check()
        expect(page.locator("#preview")).to_contain_text("Columns of metadata: district.")
        export = page.get_by_role("button", name="Export", exact=True)

        server.kill()
        expect(notice).to_contain_text("The connection is lost")
        with page.expect_event("requestfailed", lambda call: str(tmp_path / "out") in (call.post_data or "")):
            export.click()
        screen.go("Names")
        server.start()
        expect(notice).to_contain_text("your last press got no answer", **PATIENTLY)
        expect(page.locator("#names table")).to_contain_text("maize")  # though it was opened meanwhile

        screen.go("Export")
        expect(page.get_by_label("New folder")).to_have_value(str(tmp_path / "out"))
        assert not (tmp_path / "out").exists()
        export.click()
        expect(page.locator("#exported")).to_contain_text("as number 1", **PATIENTLY)
        expect(notice).to_have_count(0)
    assert "Nakuru" in (tmp_path / "out" / "labels.csv").read_text()


def test_a_page_that_is_refused_says_why_and_goes_on_once_it_is_let_in(job, visit, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ann/")
    port = free_port()
    with_key = f"http://127.0.0.1:{port}/?{job.usual().project.launch(port=port).partition('?')[2]}"
    screen = visit(f"{with_key}#review").ready()
    page, notice = screen.page, screen.page.locator("#connection p:visible")
    open_whole(screen, "Data")
    page.get_by_label("Folder or table").fill("typed")

    page.context.clear_cookies()  # a restart has the same effect, since it makes a new key
    expect(notice).to_contain_text("Use the link under the notebook's cell", use_inner_text=True)
    expect(notice).not_to_contain_text("connection is lost", use_inner_text=True)
    hub = {"status": 403, "body": "<h1>Forbidden</h1>"}
    intercept(page, "**/config", lambda route: route.fulfill(**hub) if hub else route.fallback())
    expect(notice).to_contain_text("The server refuses this page", use_inner_text=True)
    hub.clear()
    screen.go("Names")

    page.request.get(with_key)
    expect(notice).to_have_count(0)
    expect(page.locator("#names table")).to_contain_text("apple")
    screen.go("Data")
    expect(page.get_by_label("Folder or table")).to_have_value("typed")


def test_a_count_that_is_cut_off_is_offered_again_and_other_handlers_reload_the_page(job, visit):
    job.usual().decide("a.jpg")
    screen = visit(job.project.launch(port=free_port())).ready()
    page, preview = screen.page, screen.page.locator("#preview")
    intercept(page, "**/queue/data*", lose_request)
    with answered(page):
        screen.go("Export")
        page.get_by_label("New folder").fill("typed")
    expect(preview).to_contain_text("The count was cut off")
    page.unroute_all()
    page.get_by_label("All, with corrections").check()
    expect(preview).to_contain_text("of these 4 photos")
    expect(page.get_by_label("New folder")).to_have_value("typed")

    intercept(page, "**/config", lambda route: route.fulfill(json={"dependencies": []}), times=1)
    with page.expect_event("load"):
        intercept(page, "**/pulse", lose_request, times=1)
