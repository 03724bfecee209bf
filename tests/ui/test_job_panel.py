from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from reviewer.jobs.records import JobLog
from reviewer.messages import Message
from tests.ui.answers import answered


@pytest.fixture
def stopped(job, tmp_path):
    """The record of an export that was stopped."""

    def interrupt(*progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job.usual().project.export(tmp_path / "spring-set", format="csv", include="all", progress=interrupt)
    return JobLog(job.project.folder).get(3)


def export_panel(app):
    screen = app().ready()
    screen.go("Export")
    return screen.page.locator("#exported")


def test_a_stopped_job_names_its_file_or_folder(stopped, app):
    expect(export_panel(app)).to_contain_text("Export spring-set, started")


def test_a_long_job_that_failed_overnight_says_why_and_can_be_resumed(job, stopped, app):
    ended = datetime.now(UTC) - timedelta(hours=9)
    failed = replace(stopped.ending("failed", Message("jobs.killed")), front="page", done=2, total=4)
    JobLog(job.project.folder).save(replace(failed, started=ended - timedelta(hours=1), ended=ended))
    panel = export_panel(app)
    expect(panel).to_contain_text("when memory runs out")
    panel.get_by_role("button", name="Resume").click()
    expect(panel).to_contain_text("Exported to")


def test_a_step_of_unknown_length_is_not_shown_as_complete(job, stopped, app):
    log = JobLog(job.project.folder)
    record, lock = log.reopen(stopped, "cli")
    log.save(replace(record, done=500))
    assert export_panel(app).locator("progress").evaluate("(bar) => bar.position") == -1
    log.release(stopped, lock)


def test_a_running_job_is_followed_only_while_its_page_is_in_sight(job, stopped, app):
    log, asked = JobLog(job.project.folder), []
    _, lock = log.reopen(stopped, "cli")
    screen = app().ready()
    with answered(screen.page):  # a page finishes its opening reads even after it has been left
        screen.go("Export")
        expect(screen.button("Stop")).to_be_visible()
        with screen.page.expect_request("**/gradio_api/run/*"):
            pass
        screen.go("Review")
    screen.ready().has_fetched_all()
    screen.page.on("request", lambda request: "/gradio_api/run/" in request.url and asked.append(request))
    for _ in range(2):  # the screen asks every two seconds, and the panel twice a second
        screen.page.wait_for_event("request", lambda request: "/pulse" in request.url)
    assert asked == []
    log.release(stopped, lock)


def test_a_stopped_job_is_dismissed_for_good_and_can_still_be_resumed_elsewhere(job, stopped, app):
    panel = export_panel(app)
    panel.get_by_role("button", name="Dismiss").click()
    expect(panel).to_be_hidden()
    record = JobLog(job.project.folder).get(stopped.number)
    assert (record.state, record.dismissed) == ("stopped", True)
    job.project.resume_job(stopped.number)
    assert JobLog(job.project.folder).get(stopped.number).state == "finished"
