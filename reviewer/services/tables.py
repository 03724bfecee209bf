"""The project's contents as tables, which become DataFrames in Python and CSV on the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reviewer.export.tables import labels as builders
from reviewer.export.tables import question_rows
from reviewer.export.tables import queue as queue_rows
from reviewer.export.tables.queue import ORDERS as ORDERS
from reviewer.export.tables.safe_csv import write_csv as write_csv
from reviewer.importing import skipped_rows
from reviewer.jobs.progress import Progress, silent
from reviewer.ranking import filters
from reviewer.ranking.filters import STATUSES as STATUSES
from reviewer.results import LeftOut, Table
from reviewer.services.project import ProjectHandle


@dataclass(frozen=True)
class QueueQuery:
    order: str = "doubt"
    limit: int | None = None
    status: str = "awaiting review"
    source: str | None = None
    crop: str | None = None
    disease: str | None = None
    split: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)


def labels(project: ProjectHandle, source: str | None, *, questions: bool) -> Table:
    build = question_rows.table if questions else builders.labels
    return project.table(lambda conn: build(project.store, conn, source))


def decisions(project: ProjectHandle) -> Table:
    return project.table(lambda conn: builders.standing_decisions(project.store, conn))


def queue(project: ProjectHandle, query: QueueQuery, progress: Progress = silent) -> Table:
    facets = {**({"split": query.split} if query.split else {}), **query.metadata}
    wanted = filters.asked_for(query.status, query.source, query.crop, query.disease, facets)
    ranked = project.queue.ranker.rank(progress)
    return project.table(lambda conn: queue_rows.table(project.store, conn, ranked, wanted, query.order, query.limit))


def copies(project: ProjectHandle, progress: Progress = silent) -> Table:
    ranked = project.queue.ranker.rank(progress)
    return project.table(lambda conn: queue_rows.copies(project.store, conn, ranked))


def problems(project: ProjectHandle, limit: int | None = None) -> Table:
    """Return the rows and photos that cannot be used, as `LeftOut` values: at most `limit` of each kind."""
    return project.table(
        lambda conn: Table(LeftOut._fields, skipped_rows.problems(project.store, conn, limit), ["reason"])
    )


def pseudonyms(project: ProjectHandle) -> Table:
    return project.table(builders.pseudonyms)


def columns(project: ProjectHandle) -> Table:
    return project.table(builders.columns)


def names(project: ProjectHandle) -> Table:
    return project.table(builders.names)


def name_suggestions(project: ProjectHandle) -> Table:
    return project.table(builders.name_suggestions)


def name_changes(project: ProjectHandle) -> Table:
    return project.table(builders.name_changes)


def users(project: ProjectHandle) -> Table:
    return project.table(builders.users)


def replies(project: ProjectHandle) -> Table:
    return project.table(builders.replies)


def descriptions(project: ProjectHandle) -> Table:
    return project.table(builders.descriptions)
