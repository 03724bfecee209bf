"""A project's status, and the report on how far its sources and its experts agree."""

import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from reviewer.agreement import as_json, html, stopping
from reviewer.agreement import status as project_status
from reviewer.agreement.caption_verdicts import SourceVerdicts as SourceVerdicts
from reviewer.agreement.options import PRECISION as PRECISION
from reviewer.agreement.options import ReportOptions as ReportOptions
from reviewer.agreement.quality import DatasetQuality as DatasetQuality
from reviewer.agreement.report import Report as Report
from reviewer.agreement.report import SourceReport as SourceReport
from reviewer.agreement.report import build
from reviewer.agreement.status import ProjectStatus as ProjectStatus
from reviewer.agreement.stopping import Stopping as Stopping
from reviewer.errors import ReviewerError
from reviewer.jobs import worker
from reviewer.jobs.progress import Progress, silent
from reviewer.messages import Message
from reviewer.paper import files as paper
from reviewer.ranking.ranker import MAX_PHOTOS_IN_PROCESS
from reviewer.results import Done
from reviewer.services import jobs
from reviewer.services.project import ProjectHandle

status_json, report_json, report_table = project_status.as_json, as_json.as_json, as_json.table
html_heading, html_saving, html_stopping = html.heading, html.saving, html.when_to_stop
html_fragment, html_document = html.fragment, html.document
require_paper_folder = paper.require_free
STOPPING_TABLES = as_json.STOPPING_TABLES
_fitting = threading.Lock()  # a second page waits for the first one's fits, and then finds them in the cache


def status(project: ProjectHandle) -> ProjectStatus:
    with project.store.read() as conn:
        return project_status.read(conn)


def report(project: ProjectHandle, progress: Progress = silent, *, options: ReportOptions) -> Report:
    snapshot = project.queue.ranker.snapshot(progress)
    with project.store.read() as conn:
        figures = build(conn, project.folder.name, snapshot, options)
    return figures._replace(stopping=when_to_stop(project, progress)) if options.stopping else figures


def report_for_page(project: ProjectHandle, options: ReportOptions) -> Report:
    figures = jobs.compute_for_page(project, partial(report, options=options._replace(stopping=False)))
    return figures._replace(stopping=when_to_stop(project)) if options.stopping else figures


def when_to_stop(project: ProjectHandle, progress: Progress | None = None) -> Stopping:
    """Return the dataset's quality and the errors found. Without `progress`, a large project is fitted in a worker."""
    snapshot = project.queue.ranker.snapshot(progress)
    if progress is None and snapshot.size > MAX_PHOTOS_IN_PROCESS:
        if snapshot.size <= worker.LARGE:
            with suppress(stopping.NotFittedError):
                return stopping.build(project.store, snapshot, silent, may_fit=False)
        with _fitting:
            return jobs.compute(project, when_to_stop)
    return stopping.build(project.store, snapshot, progress or silent)


def dataset_quality(project: ProjectHandle, progress: Progress | None = None) -> DatasetQuality | None:
    """Return how right the dataset is as it would be exported either way, or None while the audit is too small.

    In a large project this can take minutes, so a page asks for it after it has shown the rest.
    """
    return when_to_stop(project, progress).quality


def write_html(report: Report, file: Path) -> None:
    try:
        file.write_text(html.document(report), encoding="utf-8")
    except OSError as error:
        raise ReviewerError("agreement.not_written", file=file, cause=error.strerror) from error


def write_paper(report: Report, options: ReportOptions, folder: Path) -> Done:
    """Write the methods paragraph, the figures and their numbers to a new or empty folder."""
    paper.write(files := paper.contents(report, options), folder)
    return Done(Message("paper.written", count=len(files), folder=folder))


def zipped_paper(report: Report, options: ReportOptions) -> bytes:
    return paper.zipped(paper.contents(report, options))
