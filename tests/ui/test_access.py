"""Every route and handler of the running app, signed out, as a reviewer and as a lead."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import gradio as gr
import httpx
import pytest
from fastapi.routing import iter_route_contexts

import reviewer
from reviewer.ui import middleware, permissions
from tests.support import PASSWORD, free_port

OPEN = """
    /reviewer/sign-in /reviewer/catalog /reviewer/static/{name:path} /assets/{path:path} /static/{path:path}
    /svelte/{path:path} /theme.css /gradio_api/theme.css /favicon.ico /robots.txt /manifest.json
    /gradio_api/startup-events /reviewer/invitation /reviewer/invitation/check /reviewer/invitation/accept /review/
"""
FOR_LEADS = """
    /reviewer/instructions/draft /reviewer/instructions/save
    /reviewer/{uid}/inbox /reviewer/{uid}/inbox/imported /reviewer/{uid}/inbox/answer /reviewer/{uid}/inbox/all-done
    /reviewer/{uid}/inbox/import-done /reviewer/{uid}/inbox/keep /reviewer/{uid}/inbox/merge
    /reviewer/{uid}/inbox/take-back /reviewer/{uid}/overview
    /reviewer/{uid}/browse/options /reviewer/{uid}/browse/prepare /reviewer/{uid}/browse/search
    /reviewer/{uid}/browse/all /reviewer/{uid}/browse/photo /reviewer/{uid}/browse/act /reviewer/{uid}/browse/undo
    /reviewer/{uid}/agreement.{form} /reviewer/upload /reviewer/upload/check
    /reviewer/upload/discard /reviewer/import/preview /reviewer/import/start
    /reviewer/{uid}/captions/preview /reviewer/{uid}/captions/replace
    /config /gradio_api/info /gradio_api/queue/data /gradio_api/app_id
"""
# What Gradio offers and the app has no use for.
UNUSED = re.compile(
    r"/(openapi.json|login|logout|pwa_icon|monitoring|config/)|/gradio_api/(deep_link|user|login_check|token|dev|runs"
    r"|openapi|custom_component|proxy|file|stream|reset|api/|call/|cancel|component_server|queue/status|upload"
    r"|process_recording|(undo-)?vibe|(app_id|info|run/.*)/$)"
)
CALLS = ("/gradio_api/run/predict", "/gradio_api/queue/join")


@pytest.fixture
def served(job):
    job.usual().project.settings(audit_share=0)
    return job.project.launch(port=free_port())


@pytest.fixture
def client(job, served):
    """Signed in as one of two accounts, or as nobody."""
    for name in ("lead", "expert"):
        job.project.add_user(name, password=PASSWORD)
    made = []

    def of(name=None):
        made.append(httpx.Client(base_url=served, trust_env=False, timeout=60))
        if name:
            assert made[-1].post("/reviewer/sign-in", data={"name": name, "password": PASSWORD}).status_code == 303
        return made[-1]

    yield of
    for own in made:
        own.close()


def base(job):
    return f"/reviewer/{job.dump()['project'][0].uid}"


def routes(job):
    return [(route.path, route.methods) for route in iter_route_contexts(job.project._running.blocks.app.routes)]


def status(client, method, path):
    with client.stream(method, re.sub(r"{.*?}", "1", path)) as response:
        return response.status_code


def without_rule(job):
    return [path for path, _ in routes(job) if (path in permissions.ROUTES) == bool(UNUSED.match(path))]


def test_every_route_has_a_rule(job, served):
    assert without_rule(job) == []
    assert set(permissions.ROUTES) <= {path for path, _ in routes(job)}


def test_a_new_route_is_noticed_and_refused(job, served):
    job.project._running.blocks.app.get("/reviewer/forgotten")(lambda: "a secret")
    assert without_rule(job) == ["/reviewer/forgotten"]
    assert httpx.get(f"{served}reviewer/forgotten", trust_env=False).status_code == 403


def test_every_route_answers_by_its_rule(job, client):
    nobody, expert, lead = client(), client("expert"), client("lead")
    for path, methods in routes(job):
        for method in methods:
            if UNUSED.match(path):
                assert [status(visitor, method, path) for visitor in (nobody, expert, lead)] == [403] * 3, path
            elif path in OPEN.split():
                assert status(nobody, method, path) != 403, path
            else:
                assert status(nobody, method, path) == (303 if path in ("/", "/review") else 401), path
                if not re.search("queue/join|run/|heartbeat|sign-out", path):
                    assert (status(expert, method, path) == 403) == (path in FOR_LEADS.split()), path
                    assert status(lead, method, path) not in (401, 403), path


def test_a_reviewer_reaches_no_handler(job, client):
    nobody, expert, reached = client(), client("expert"), set()
    for number, handler in job.project._running.blocks.fns.items():
        for call in CALLS:
            body = {"fn_index": number, "data": [None] * len(handler.inputs), "session_hash": "tab"}
            assert nobody.post(call, json=body).status_code == 401
            if expert.post(call, json=body).status_code != 403:
                reached.add(handler.fn.__module__)
            for disguised in (str(number), float(number), None):
                assert expert.post(call, json={**body, "fn_index": disguised}).status_code == 403
    assert reached == set()


def test_only_a_lead_sees_and_settles_a_dispute(job, client):
    job.decide("a.jpg", "one")
    job.decide("a.jpg", "two", disease="leaf mold")
    card = job.card("a.jpg", "lead", "ruling")
    ruling = {"key": "k", "photo": card.photo, "basis": vars(card.basis), "label": card.start.label, "role": "ruling"}
    for name, expected, after in (("expert", 409, "disputed"), ("lead", 200, "settled")):
        own = client(name)
        assert ("disputed" in own.get(f"{base(job)}/filters").json()["statuses"]) == (name == "lead")
        answers = [
            own.post(f"{base(job)}/next", json={"limit": 1, "filter": {"status": "disputed"}}),
            own.get(f"{base(job)}/cards", params={"photo": card.photo, "role": "ruling"}),
            own.post(f"{base(job)}/decide", json=ruling),
        ]
        assert ([answer.status_code for answer in answers], job.final("a.jpg").status) == ([expected] * 3, after)


def test_a_reviewer_cannot_act_as_another_and_is_shut_out_at_once(job, client):
    theirs, expert = job.decide("a.jpg", "lead"), client("expert")
    job.decide("b.jpg", "expert")
    undo = {"key": "k", "undone": theirs}
    assert expert.post(f"{base(job)}/undo", json=undo).status_code == 409
    assert expert.post(f"{base(job)}/undo", json=undo, headers={"Reviewer": "lead"}).status_code == 401
    assert expert.get(f"{base(job)}/photos/1/screen").status_code == 200
    job.project.change_user("expert", disabled=True)
    assert expert.get(f"{base(job)}/photos/1/screen").status_code == 401
    assert expert.post("/reviewer/sign-in", data={"name": "expert", "password": PASSWORD}).status_code == 401
    assert sorted(job.project.decisions().reviewer) == ["expert", "lead"]


def test_not_even_a_lead_is_served_the_database_or_the_settings(job, client):
    lead = client("lead")
    for name in ("review.db", "reviewer.toml"):
        file = str(job.project.folder / name)
        climbing = "..%2F" * 12 + file[1:].replace("/", "%2F")
        ways = [f"/{name}", f"/gradio_api/file={file}", f"/gradio_api/file/{file}", f"/static/{file}"]
        for way in (*ways, *(f"/{folder}/{climbing}" for folder in ("static", "assets", "svelte", "reviewer/static"))):
            assert lead.get(way).status_code in (403, 404), way


@pytest.mark.filterwarnings("ignore:A page on")
def test_the_cookie_and_the_limits_of_a_request(job, client):
    form = {"name": "lead", "password": PASSWORD}
    cookie = client().post("/reviewer/sign-in", data=form, headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
    assert client().post("/reviewer/sign-in", content=b"x" * (middleware.LARGEST_BODY + 1)).status_code == 413
    skip, lead = {"key": "k", "photo": 1}, client("lead")
    assert lead.post(f"{base(job)}/skip", json=skip, headers={"Origin": "http://other.example"}).status_code == 403
    assert lead.get("/").headers["content-security-policy"] == "frame-ancestors 'self'"


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"X-Forwarded-For": "192.0.2.1"}])
def test_with_no_accounts_neither_a_proxy_nor_another_name_is_served(served, headers):
    response = httpx.get(f"{served}reviewer/session", headers=headers, trust_env=False)
    assert (response.status_code, "Team page" in response.text) == (403, True)


def test_only_scripts_and_style_sheets_are_served_from_the_static_folder(client):
    nobody = client()
    for name in ("main.js", "state/outbox.js", "css/review.css"):
        assert nobody.get(f"/reviewer/static/{name}").status_code == 200
    for name in ("backend.d.ts", "state", "", "..%2Fapp.py", "css%2F..%2F..%2F..%2Fagreement%2Ftemplates%2Freport.css"):
        assert nobody.get(f"/reviewer/static/{name}").status_code == 404, name


def test_a_share_link_needs_accounts(job, monkeypatch):
    monkeypatch.setattr(gr.Blocks, "launch", lambda *args, **options: pytest.fail("it was launched"))
    with pytest.raises(reviewer.ReviewerError, match="add_user"):
        job.usual().project.launch(share=True)


def test_a_save_that_waits_for_the_database_holds_up_no_photo(job, client):
    expert, other, card = client("expert"), client("lead"), job.card("a.jpg")
    answer = {"key": "k", "photo": card.photo, "basis": vars(card.basis), "label": card.start.label}
    with closing(reviewer.open(job.project.folder)) as elsewhere, ThreadPoolExecutor(1) as pool:
        with elsewhere._handle.store.write():
            saving = pool.submit(expert.post, f"{base(job)}/decide", json=answer)
            assert not wait([saving], 0.5).done
            assert other.get(f"{base(job)}/photos/1/screen", timeout=10).status_code == 200
        assert saving.result().json()["tally"]["done"] == 1


@pytest.mark.parametrize("body", [b"", b"{", b'{"limit": "many"}', b"[" * 100_000, b"\xff"], ids=len)
def test_a_body_that_makes_no_sense_is_refused(job, client, body):
    assert client("expert").post(f"{base(job)}/next", content=body).status_code == 422
