from playwright.sync_api import expect

from reviewer.jobs import worker
from tests.ui.answers import open_whole


def test_a_job_that_cannot_start_says_why(job, app, monkeypatch, tmp_path):
    job.usual().project.check()
    screen = app().ready()
    open_whole(screen, "Models")
    monkeypatch.setattr(worker, "_COMMAND", [tmp_path / "deleted-python"])
    screen.button("Predict").click()
    expect(screen.page.locator("#job")).to_contain_text("No process could be started")
