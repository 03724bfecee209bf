"""What a lead wants to know first: how far the review is, how good the labels are, who needs help, and what waits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from typing import Literal

from reviewer.agreement import forecast, html, people
from reviewer.agreement.forecast import Forecast
from reviewer.agreement.people import Person
from reviewer.jobs.progress import Progress, silent
from reviewer.jobs.records import JobRecord
from reviewer.messages import Message
from reviewer.review import settings
from reviewer.services import accounts, assignments, embeddings, inbox, jobs, reports
from reviewer.services.project import ProjectHandle
from reviewer.services.reports import Report, ReportOptions
from reviewer_db.queries import project as project_queries

Step = Literal[
    "flag", "resume", "settle", "inbox", "export", "label", "begin", "name", "audit", "embed", "checks", "go on"
]
_PANELS = {"embed": "embed", "relocate": "relocate", "scan": "check"}
"""Where a kind of job is shown, if not with the rest of its lane."""


@dataclass(frozen=True)
class Overview:
    report: Report
    forecast: Forecast | None
    people: Sequence[Person]
    team_size: int
    troubles: Sequence[Message]
    """What keeps somebody from working or from being checked. Flags are in `people`."""
    inbox: int
    unassigned: int
    cut_short: Sequence[tuple[JobRecord, str]]
    """Jobs that wait for a lead to resume or dismiss them, each with the panel that shows it."""
    audit_share: float
    lacks_embeddings: bool

    @property
    def left(self) -> int:
        return self.report.statuses["awaiting review"]

    @property
    def figure_to_quote(self) -> str:
        """As HTML, in the words of the Agreement page."""
        return html.figure_to_quote(self.report)

    @property
    def next_step(self) -> Step:
        return self.steps[0]

    @property
    def steps(self) -> list[Step]:
        """What spoils the figures comes first, then what waits for the lead, and then what the project lacks."""
        report = self.report
        is_estimated = bool(report.reference and report.reference.estimates.get("diagnosis"))
        due: dict[Step, object] = {
            "flag": any(person.flag for person in self.people),
            "resume": self.cut_short,
            "settle": report.statuses["disputed"],
            "inbox": self.inbox,
            "export": not self.left,
            "label": not (report.sources or report.work.decisions),
            "begin": not report.work.decisions,
            "name": not report.sources,
            "audit": report.reference and not (is_estimated or self.audit_share),
            "embed": self.lacks_embeddings and not is_estimated,  # only at first, since a lead may not want it
            "checks": report.reference and not is_estimated,
            "go on": True,
        }
        return [step for step, is_due in due.items() if is_due]


def _read(
    project: ProjectHandle,
    progress: Progress = silent,
    *,
    lead: str,
    members: Sequence[accounts.Member],
    division: assignments.Division,
) -> Overview:
    report = reports.report(project, progress, options=ReportOptions(shared=False, stopping=False))
    with project.store.read() as conn:
        current, waiting = settings.load(conn), project_queries.counts(conn).waiting
        team = people.read(conn, report.experts)
    return Overview(
        report=report,
        forecast=forecast.at_recent_pace(report.over_time, waiting * current.answers_each, date.today()),
        people=team,
        team_size=max(len(team), len(members)),
        troubles=_troubles(team, members, division) if waiting else [],
        inbox=inbox.waiting(project, lead),
        unassigned=division.unassigned,
        cut_short=_cut_short(project),
        audit_share=current.audit_share,
        lacks_embeddings=not report.simulated and embeddings.offer(project) is not None,
    )


def for_page(project: ProjectHandle, lead: str, own: ProjectHandle | None = None) -> Overview:
    """Return the overview. The sample has no accounts of its own, and uses those of the user's `own` project."""
    division = assignments.division(project)  # it needs the ranking, which this process has and a worker has not
    work = partial(_read, lead=lead, members=accounts.members(own or project), division=division)
    return jobs.compute_for_page(project, work)


def _cut_short(project: ProjectHandle) -> list[tuple[JobRecord, str]]:
    """A panel shows only its running or latest job, so a lead could neither resume nor dismiss an earlier one."""
    recent = sorted(jobs.recent(project, jobs.KINDS), key=lambda job: (job.state == "running", job.changed))
    shown = {_PANELS.get(job.kind, jobs.KINDS[job.kind].lane): job for job in recent}
    # The app resumes a scan by itself.
    return [(job, panel) for panel, job in shown.items() if job.waits_for_a_lead and job.kind != "scan"]


def _troubles(
    team: Sequence[Person], members: Sequence[accounts.Member], division: assignments.Division
) -> list[Message]:
    visits, now = {person.name: person.last_visit for person in team}, datetime.now().astimezone()
    shares = {share.assignment.name: share for share in division.shares}
    troubles = [person.unchecked for person in team if person.unchecked]
    for member in members:
        name, share = member.user.name, shares.get(member.user.name)
        if member.user.disabled:
            continue
        if not member.has_password:
            troubles.append(Message("overview.invited" if member.link_days else "overview.link_ran_out", name=name))
        elif share and share.assignment.photos.narrows and not share.waiting:
            troubles.append(Message("overview.no_photos_left", name=name))
        elif member.user.role != "lead" and (visit := visits.get(name)) and (now - visit).days >= forecast.DAYS:
            troubles.append(Message("overview.away", name=name, days=(now - visit).days))
    return troubles
