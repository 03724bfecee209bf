"""A lead's requests for more random checks on one crop."""

from typing import NamedTuple

import numpy as np

from reviewer.agreement import by_crop, report_data
from reviewer.agreement.audit import Audit
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress, silent
from reviewer.labels import normalize, vocabulary
from reviewer.labels.vocabulary import Vocabulary
from reviewer.messages import Message
from reviewer.results import Table
from reviewer.review import settings
from reviewer.services import jobs
from reviewer.services.project import ProjectHandle
from reviewer_db import Connection
from reviewer_db.queries import project as project_queries
from reviewer_db.queries import queue
from reviewer_db.records import Diagnosis

MOST_CHECKS = 500


class Requested(NamedTuple):
    """A request, and the reference's estimate for its crop, which rests on all the crop's `audited` photos."""

    crop: str
    asked: int
    owed: int
    audited: int = 0
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def ask(project: ProjectHandle, crop: str, count: float) -> Message:
    """Ask for the next `count` photos of the random order that the reference gives this crop, or with 0 for none.

    This replaces the crop's earlier request, so asking twice does no harm.
    """
    if not (0 <= count <= MOST_CHECKS and count == int(count)):
        raise ReviewerError("crop_checks.bad_count", most=MOST_CHECKS)
    if not count:
        return _take_back(project, crop)
    snapshot = project.queue.ranker.snapshot()
    with project.store.read() as conn:
        name = _canonical(vocabulary.load(conn), crop)
        unasked = np.array(queue.in_random_order(conn, None), np.int64)
    if name not in crops(project):
        raise ReviewerError("crop_checks.no_such_crop" if name else "crop_checks.no_crop", crop=crop)
    unasked = unasked[unasked < snapshot.size]
    chosen = unasked[snapshot.naming(snapshot.reference[unasked], Diagnosis(crop=name))][: int(count)].tolist()
    if not chosen:
        raise ReviewerError("crop_checks.none_left", crop=name)
    with project.store.write() as conn:
        earlier = _requests_for(conn, name)
        if earlier != {name: chosen}:
            project_queries.set_setting(conn, settings.CROP_CHECKS, {old: [] for old in earlier} | {name: chosen})
    return Message("crop_checks.asked" if len(chosen) == count else "crop_checks.all", crop=name, count=len(chosen))


def list_all(project: ProjectHandle, progress: Progress = silent) -> list[Requested]:
    snapshot = project.queue.ranker.snapshot(progress)
    with project.store.read() as conn:
        data, asked = report_data.load(conn, snapshot, fallbacks=True), dict[str, set[int]]()
        for crop, ids in settings.load(conn).crop_checks.items():
            asked.setdefault(_canonical(data.sources.vocabulary, crop), set()).update(ids)
        owed = {crop: queue.count_unasked(conn, ids) for crop, ids in asked.items()}
        audit = Audit.read(conn, data)
    reference = next(data.labellers(), None)
    rows = {row.crop: row for row in by_crop.rows(data, audit, reference)} if reference else {}
    requests = [Requested(crop, len(asked[crop]), owed[crop]) for crop in sorted(asked)]
    return [
        each._replace(audited=row.audited, estimate=row.quotable, low=row.low, high=row.high)
        if (row := rows.get(each.crop))
        else each
        for each in requests
    ]


def list_for_page(project: ProjectHandle) -> list[Requested]:
    with project.store.read() as conn:
        if not settings.load(conn).crop_checks:
            return []
    return jobs.compute_for_page(project, list_all)


def crops(project: ProjectHandle) -> list[str]:
    """Return the crops that the labels under review give."""
    snapshot = project.queue.ranker.snapshot()
    named = {snapshot.labels[label].label.crop for label in np.flatnonzero(np.bincount(snapshot.reference)).tolist()}
    return sorted(crop for crop in named if crop and crop != normalize.CANNOT_TELL)


def table(project: ProjectHandle) -> Table:
    return Table(Requested._fields, iter(list_all(project)))


def _take_back(project: ProjectHandle, crop: str) -> Message:
    with project.store.write() as conn:
        if not (earlier := _requests_for(conn, crop)):
            raise ReviewerError("crop_checks.not_asked", crop=crop)
        project_queries.set_setting(conn, settings.CROP_CHECKS, {old: [] for old in earlier})
    return Message("crop_checks.taken_back", crop=crop)


def _requests_for(conn: Connection, crop: str) -> dict[str, list[int]]:
    """A crop can have several, made under names that were merged since."""
    names, requests = vocabulary.load(conn), settings.load(conn).crop_checks
    return {old: ids for old, ids in requests.items() if _canonical(names, old) == _canonical(names, crop)}


def _canonical(names: Vocabulary, crop: str) -> str:
    return names.canonical_name("crop", normalize.name(crop) or "")
