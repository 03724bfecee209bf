import pytest
from playwright.sync_api import sync_playwright

from tests.browsing import Screen, chromium
from tests.support import free_port


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)


@pytest.fixture
def visit(browser):
    """Opens a tab. Tabs of one test share a browser profile; none may raise an error or call outside."""
    contexts, trouble = [], []

    def open_tab(url, **options):
        if not contexts:
            contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}))
        page = contexts[0].new_page()
        page.on("pageerror", lambda error: "/reviewer/" in (error.stack or "") and trouble.append(error.stack))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or trouble.append(request.url))
        page.goto(url)
        return Screen(page)

    yield open_tab
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def app(job, visit):
    def open_app(audit_share=0, **options):
        if job.project._exists():
            job.project.settings(audit_share=audit_share)
        return visit(job.project.launch(port=free_port()), **options)

    return open_app


@pytest.fixture
def alike(job):
    """Twelve photos on which the council and the model differ in the same way, and names on other crops."""
    rows = {
        "council": "tomato,early blight,0.6,Tomato leaf with early blight and dark rings.",
        "model": "tomato,septoria leaf spot,0.61,Tomato leaf with small grey spots.",
    }
    for name, row in rows.items():
        job.source(name, "image,crop,disease,confidence,caption\n" + "".join(f"{n}.jpg,{row}\n" for n in range(12)))
    job.source("other-model", "image,crop,disease\nknown.jpg,apple,scab")
    job.decide("known.jpg", "somebody", crop="apple", disease="scab")
    job.project.settings(audit_share=0)
    return job


@pytest.fixture
def mine(job):
    """The decisions made in the app, oldest first."""

    def read(*columns):
        rows = job.project.decisions().query("reviewer != 'somebody'").sort_values("at")[list(columns)]
        return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()

    return read
