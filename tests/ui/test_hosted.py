"""The app in a real JupyterLab, through jupyter-server-proxy as on a hub, and behind a plain proxy with a prefix."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from reviewer.ui import prefix
from tests.browsing import Screen
from tests.packs.pack_file import PackFile
from tests.support import PASSWORD, free_port
from tests.ui.answers import answered, open_whole

BASE, TOKEN = "/user/ann/", "a-token-for-this-test"
HUB = "hub.test"
"""The test's browser takes this name to loopback. Like a real hub's name, it is not one that the app knows."""


@pytest.fixture
def context(browser):
    with browser.new_context(viewport={"width": 1366, "height": 1100}) as opened:
        yield opened


@contextmanager
def jupyter(home, base, cell="", **variables):
    """Yield the port of a JupyterLab that has `app.ipynb`, with this one cell."""
    code = {"cell_type": "code", "id": "a", "source": cell, "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    (home / "app.ipynb").write_text(
        json.dumps({"cells": [code], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
    )
    variables |= {f"JUPYTER_{name}_DIR": str(home / "jupyter") for name in ("CONFIG", "DATA", "RUNTIME")}
    port = free_port()
    options = f"""
        --port={port} --ip=127.0.0.1 --no-browser --allow-root --IdentityProvider.token={TOKEN}
        --ServerApp.base_url={base} --ServerApp.local_hostnames=localhost --ServerApp.local_hostnames={HUB}
        --LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate
        --LabApp.extension_manager=readonly --LabApp.expose_app_in_browser=True --ServerApp.port_retries=0
    """
    with open(home / "lab.log", "w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options.split()]
        lab = subprocess.Popen(command, cwd=home, env=os.environ | variables, stdout=log, stderr=log)
    try:
        while "is running at" not in (logged := (home / "lab.log").read_text()):
            assert lab.poll() is None, logged
            time.sleep(0.2)
        if cell:  # left to start the kernel itself, the page now and then starts two
            session = {"path": "app.ipynb", "name": "app.ipynb", "type": "notebook", "kernel": {"name": "python3"}}
            sessions = f"http://127.0.0.1:{port}{base}api/sessions?token={TOKEN}"
            httpx.post(sessions, json=session, trust_env=False, timeout=60).raise_for_status()
        yield port
    finally:
        lab.terminate()
        with suppress(subprocess.TimeoutExpired):
            lab.wait(20)
        lab.kill()
        lab.wait()


def run_cell(page, server):
    page.goto(f"{server}lab/tree/app.ipynb?token={TOKEN}")
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle' && {kernel}.connectionStatus === 'connected'", timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")


def launching(job):
    """Return a cell that can be run twice."""
    project = f"globals().get('project') or reviewer.open({str(job.project.folder)!r})"
    return f"import reviewer\nproject = {project}\nproject.launch(port={free_port()})"


def accept_one(screen, page):
    screen.go("Review")
    photo = screen.photo
    screen.part("stage").click()
    page.keyboard.press("Enter")
    expect(screen.root).not_to_have_attribute("data-photo", str(photo))
    screen.settled()


def sign_in(frame, name):
    frame.get_by_label("Name").fill(name)
    frame.get_by_label("Password").fill(PASSWORD)
    frame.get_by_role("button", name="Sign in").click()
    return Screen(frame)


def test_with_accounts_the_frame_signs_in_whichever_name_jupyter_has(job, context, tmp_path):
    job.rusty(8).project.settings(audit_share=0)
    job.project.add_user("lead", password=PASSWORD)
    page = context.new_page()
    with jupyter(tmp_path, "/", launching(job)) as port:
        for name in ("localhost", "127.0.0.1"):
            run_cell(page, f"http://{name}:{port}/")
            accept_one(sign_in(page.frame_locator(".jp-OutputArea iframe"), "lead"), page)
            expect(page.get_by_role("link", name="Open in a tab")).to_have_attribute("href", re.compile(f"//{name}:"))
    assert list(job.project.decisions().reviewer) == ["lead", "lead"]


def test_on_a_hub_the_cell_shows_the_app_or_says_what_to_install(job, context, tmp_path):
    job.rusty(8).project.settings(audit_share=0)
    page = context.new_page()
    with jupyter(tmp_path, BASE, launching(job), JUPYTERHUB_SERVICE_PREFIX=BASE) as port:
        server = f"http://{HUB}:{port}{BASE}"
        run_cell(page, server)
        accept_one(Screen(page.frame_locator(".jp-OutputArea iframe")), page)
        with context.expect_page() as opened:
            page.get_by_role("link", name="Open in a tab").click()
        expect(opened.value.locator("#overview")).to_contain_text("1 of 8 photos")
        assert re.fullmatch(rf"{server}proxy/\d+/", opened.value.url)
        [key] = [cookie for cookie in context.cookies() if cookie["name"].startswith("reviewer-key")]
        assert re.fullmatch(rf"{BASE}proxy/\d+", key["path"])
        saved = page.locator("[data-crop-reviewer]").evaluate(
            "() => jupyterapp.shell.currentWidget.model.toJSON().cells[0].outputs[0].data['text/html']"
        )
    assert len(job.project.decisions()) == 1

    settings = {"ServerApp": {"jpserver_extensions": {"jupyter_server_proxy": False}}}
    (tmp_path / "jupyter" / "jupyter_server_config.json").write_text(json.dumps(settings))
    with jupyter(tmp_path, BASE) as port:
        page = context.new_page()
        page.goto(f"http://{HUB}:{port}{BASE}login")
        page.set_content(saved)
        expect(page.get_by_role("alert")).to_contain_text("pip install jupyter-server-proxy")
        expect(page.locator("iframe")).to_have_count(0)


def test_on_a_hub_an_app_with_no_accounts_serves_only_whoever_has_its_key(job, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", BASE)
    monkeypatch.setenv("JUPYTERHUB_PUBLIC_URL", f"https://{HUB}{BASE}")
    port = free_port()
    address, key = job.rusty(1).project.launch(port=port, inline=True).split("?key=")
    assert address == f"https://{HUB}{BASE}proxy/{port}/"
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        for path in ("/", "/review", "/reviewer/session", "/?key=", "/?key=wrong", "/?key=é"):
            refusal = client.get(path, headers={"X-Forwarded-Prefix": BASE, "X-ProxyContextPath": BASE})
            assert (refusal.status_code, "Other people use this machine" in refusal.text) == (403, True)
        assert client.get(f"/review?key={key}").headers["location"] == "review"
        page = client.get("/", headers={"X-Forwarded-Host": "other.example"})
        assert (page.status_code, "other.example" in page.text) == (200, False)
        assert page.headers["content-security-policy"] == "frame-ancestors 'self'"
        assert client.get("/reviewer/session", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
        job.project.add_user("lead", password=PASSWORD)
        assert client.get("/reviewer/session").status_code == 401


@contextmanager
def plain_proxy(ports):
    """Yield the port of a proxy that takes a path's first part off, and tells the app of that port nothing about it."""

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            _, name, *path = self.path.split("/", 2)
            if name not in ports:
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with suppress(OSError), closing(HTTPConnection("127.0.0.1", ports[name])) as app:
                app.request(self.command, f"/{path[0]}", body, {**self.headers, "X-Forwarded-For": "127.0.0.1"})
                answer = app.getresponse()
                self.send_response_only(answer.status)
                for header in answer.getheaders():
                    if header[0].lower() != "transfer-encoding":
                        self.send_header(*header)
                self.end_headers()
                while part := answer.read1():
                    self.wfile.write(part)

        do_GET = do_POST = do_PUT = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@pytest.fixture(params=["jupyter", "plain"])
def prefixed(request, job, context, tmp_path):
    """The address under a prefix of an app with accounts."""
    job.rusty(12).project.settings(audit_share=0)
    for name in ("lead", "Bo"):
        job.project.add_user(name, password=PASSWORD)
    job.project.launch(port=(port := free_port()))
    if request.param == "plain":
        with plain_proxy({"leaves": port}) as outer:
            yield f"http://localhost:{outer}/leaves/"
    else:
        with jupyter(tmp_path, BASE) as outer:
            context.new_page().goto(f"http://{HUB}:{outer}{BASE}api/status?token={TOKEN}")
            yield f"http://{HUB}:{outer}{BASE}proxy/{port}/"


def test_a_team_does_its_work_under_a_prefix(job, context, prefixed, tmp_path):
    page, asked = context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{prefixed}#browse?photo=1")
    screen = sign_in(page, "lead")
    expect(page.get_by_role("link", name=re.compile("like"))).to_be_visible()
    page.goto(prefixed)
    accept_one(screen, page)
    [cookie] = [cookie for cookie in context.cookies() if cookie["name"].startswith("reviewer-")]
    assert (cookie["path"], cookie["sameSite"]) == (httpx.URL(prefixed).path, "Lax")

    screen.go("Data")
    table = {"name": "other.csv", "mimeType": "text/csv", "buffer": b"image,crop,disease\n0.jpg,maize,common rust\n"}
    page.locator("#import input[type=file]").first.set_input_files(table)
    expect(page.get_by_role("form", name="Preview")).to_contain_text("other.csv", timeout=60_000)

    open_whole(screen, "Team")
    screen.button("Packs for experts").click()
    page.get_by_label("Pack for").fill("Bo")
    page.get_by_label("Photos in the pack").fill("2")
    screen.button("Make the pack").click()
    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("link", name="Download pack 1").click(timeout=60_000)
    download.value.save_as(tmp_path / "pack.html")
    pack = PackFile(tmp_path / "pack.html")
    pack.answer(0)
    with answered(page):
        page.locator("#pack-results input").set_input_files(pack.send_back())
    expect(page.locator("#pack-results .done")).to_contain_text("Saved 1 new answer.")

    link = screen.invite("Amina")
    assert link.startswith(f"{prefixed}reviewer/invitation#")
    assert ("your Jupyter server" in page.locator("#account-changed").inner_text()) == (HUB in prefixed)
    page.goto(link)
    screen.choose_password()
    expect(page).to_have_url(f"{prefixed}review")
    accept_one(screen, page)
    if HUB not in prefixed:  # browsers run a service worker only over HTTPS and on loopback
        assert page.evaluate("navigator.serviceWorker.ready.then(({ scope }) => scope)") == f"{prefixed}review"
    page.get_by_title("Your account").click()
    screen.button("Sign out").click()
    expect(page).to_have_url(f"{prefixed}reviewer/sign-in?next=review")
    assert not [cookie for cookie in context.cookies() if cookie["name"].startswith("reviewer-")]
    assert sorted(job.project.decisions().reviewer) == ["Amina", "Bo", "lead"]
    outside = {httpx.URL(url).path for url in asked if url.startswith("http") and not url.startswith(prefixed)}
    assert outside <= {"/manifest.json", "/favicon.ico"}


def test_the_nearest_of_two_cookies_counts_and_signing_out_ends_both(job):
    for name in ("lead", "expert"):
        job.project.add_user(name, password=PASSWORD)
    url = job.rusty(1).project.launch(port=free_port())

    def ask(method, path, **options):
        return httpx.request(method, f"{url}reviewer/{path}", trust_env=False, **options)

    signed_in = [ask("POST", "sign-in", data={"name": name, "password": PASSWORD}) for name in ("expert", "lead")]
    near, far = (answer.headers["set-cookie"].partition(";")[0] for answer in signed_in)
    assert ask("GET", "session", headers={"Cookie": f"{near}; {far}"}).json()["reviewer"] == "expert"
    ask("POST", "sign-out", headers={"Cookie": f"{near}; {far}"})
    assert [ask("GET", "session", headers={"Cookie": cookie}).status_code for cookie in (near, far)] == [401, 401]


@pytest.mark.parametrize(
    ("page", "path"),
    [
        ("", "/"),
        ("http://a.test/reviewer/sign-in?next=review", "/"),
        ("http://a.test/review/", "/review/"),
        ("http://a.test/reviewer/reviewer/invitation", "/reviewer/"),
        ("https://a.test/user/ann@lab.org/proxy/7860/review", "/user/ann@lab.org/proxy/7860/"),
        ("http://a.test/x;Domain=test/", "/"),
    ],
)
def test_the_prefix_is_read_from_the_page_that_asks(page, path):
    assert prefix.path_of({"referer": page}) == path
