"""What the overview tells a lead. The experts are simulated."""

from datetime import date

import pytest

from reviewer.agreement import forecast, throughput
from reviewer.jobs.records import JobLog
from reviewer.services import accounts, overview
from tests.support import PASSWORD

TODAY = date(2026, 3, 20)


def days(**answers):
    """Return the work of days in March, such as `d20=(answers, imported ones)`."""
    none = throughput.total(())
    return {f"2026-03-{day[1:]}": none._replace(decisions=n, imported=i) for day, (n, i) in answers.items()}


@pytest.mark.parametrize(
    ("work", "left", "expected"),
    [
        (days(d20=(100, 0)), 250, (100, 1, date(2026, 3, 23))),
        (days(d18=(30, 0)), 100, (30, 3, date(2026, 3, 30))),
        (days(d01=(9000, 0), d13=(500, 0), d14=(70, 0)), 100, (70, 7, date(2026, 3, 30))),
        (days(d01=(9000, 9000), d20=(510, 500)), 100, (10, 1, date(2026, 3, 30))),
        (days(d20=(5, 0)), 10**9, (5, 1, None)),
        (days(d20=(1, 0)), 100, None),
        (days(d13=(500, 0), d20=(40, 40)), 100, None),
    ],
)
def test_the_forecast_follows_the_last_week_in_the_app(work, left, expected):
    assert forecast.at_recent_pace(work, left, TODAY) == expected


def test_the_next_step_follows_the_project(job):
    def step():
        return overview.for_page(job.project._handle, "lead").next_step

    job.usual().project.settings(audit_share=0)
    assert step() == "begin"
    job.decide("a.jpg", "one")
    assert step() == "audit"
    job.project.settings(audit_share=0.2)
    assert step() == "embed"
    job.decide("b.jpg", "one", about={"note": "Is this a leaf?"})
    assert step() == "inbox"
    job.decide("a.jpg", "two", disease="leaf mold")
    assert step() == "settle"


def test_those_who_cannot_work_are_named(job):
    project = job.usual().project
    for name in ("lead", "busy", "idle", "gone"):
        project.add_user(name, password=PASSWORD)
    accounts.invite(project._handle, "new", "reviewer")
    accounts.invite(project._handle, "lost", "reviewer")
    accounts.revoke_invitation(project._handle, "lost")
    for name in ("idle", "gone"):
        project.assign(name, crop="tomato")
    project.change_user("gone", disabled=True)
    job.decide("a.jpg", "busy")
    assert "idle" not in str(overview.for_page(project._handle, "lead").troubles)
    job.decide("b.jpg", "busy")
    assert sorted(map(str, overview.for_page(project._handle, "lead").troubles)) == [
        "idle has no assigned photos left.",
        "lost cannot sign in, and needs a new link.",
        "new has not used their invitation yet.",
    ]


def test_experts_who_name_photos_themselves_are_not_sent_to_a_model_for_ever(job):
    job.source("photos", "image\na.jpg\nb.jpg")
    assert overview.for_page(job.project._handle, "lead").next_step == "label"
    job.decide("a.jpg", "one", crop="coffee", disease="rust")
    assert overview.for_page(job.project._handle, "lead").next_step == "name"


def test_a_stopped_job_waits_only_while_its_page_shows_it(job):
    log = JobLog(job.usual().project.folder)

    def waiting_after(kind, state):
        record, lock = log.add(kind, {}, "page")
        log.release(record.ending(state), lock)
        return sorted(each.kind for each, _ in overview.for_page(job.project._handle, "lead").cut_short)

    assert waiting_after("export", "stopped") == ["export"]
    assert waiting_after("embed", "interrupted") == ["embed", "export"]
    assert waiting_after("predict", "finished") == ["embed", "export"]
    assert waiting_after("remake", "finished") == ["embed"]
    assert waiting_after("scan", "interrupted") == ["embed"]
