from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from reviewer.jobs.records import JobLog
from reviewer.messages import Message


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
