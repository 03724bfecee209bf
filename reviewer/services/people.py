"""Checking a team: the table of people, and the known-answer photos behind its flags."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewer.agreement import inter_rater, people, report_data
from reviewer.agreement.people import Person
from reviewer.jobs.progress import Progress, silent
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.messages import Message
from reviewer.results import Table
from reviewer.review import settings
from reviewer.review.known_answers import marking, scores
from reviewer.services import jobs
from reviewer.services.project import ProjectHandle
from reviewer_db.queries import events, known_answers, photos


@dataclass(frozen=True)
class KnownPhotos:
    marked: Mapping[str, int]
    """How many are in use, by the person on whose word they were marked."""
    deciders: Sequence[str]
    share: float
    practice: int


def list_all(project: ProjectHandle, progress: Progress = silent) -> list[Person]:
    snapshot = project.queue.ranker.snapshot(progress)
    with project.store.read() as conn:
        data = report_data.load(conn, snapshot, fallbacks=True)
        return people.read(conn, inter_rater.build(data, settings.load(conn)))


def list_for_page(project: ProjectHandle) -> list[Person]:
    return jobs.compute_for_page(project, list_all)


def table(project: ProjectHandle) -> Table:
    return Table(Person._fields, iter(list_all(project)), ("flag", "unchecked"))


def known_photos(project: ProjectHandle) -> KnownPhotos:
    with project.store.read() as conn:
        marked, truths = known_answers.marked(conn), marking.truths(conn)
        in_use = Counter(name for id, name in marked.items() if id in truths)
        counts = {name: in_use[name] for name in sorted(set(marked.values()))}
        current = settings.load(conn)
        return KnownPhotos(counts, events.active_reviewers(conn), current.known_share, current.practice)


def known_table(project: ProjectHandle) -> Table:
    """Return a row for each answer on a known photo, and one for each such photo that has had none."""
    with project.store.read() as conn:
        marked, truths, scored = known_answers.marked(conn), marking.truths(conn), scores.by_reviewer(conn)
        records = photos.get(conn, truths)
    answers: dict[int, list[tuple[object, ...]]] = {id: [] for id in sorted(truths)}
    for name in sorted(scored):
        for each in scored[name]:
            shown, saved = (diagnosis_text(diagnosis_of(x)) for x in (each.decision.started, each.decision.saved))
            answers[each.decision.photo].append((name, shown, each.decision.reason or saved, each.is_right))
    rows = (
        (records[id].path, *truths[id], marked[id], *answer)
        for id in answers
        for answer in answers[id] or [(None,) * 4]
    )
    return Table(("image", "crop", "problem", "decided_by", "reviewer", "shown", "answer", "right"), rows)


def mark_known(project: ProjectHandle, reviewer: str) -> Message:
    return marking.mark(project.store, reviewer)


def unmark_known(project: ProjectHandle, reviewer: str) -> Message:
    return marking.unmark(project.store, reviewer)


def set_known_share(project: ProjectHandle, share: float) -> Message:
    return marking.set_share(project.store, share)


def set_practice(project: ProjectHandle, count: int) -> Message:
    return marking.set_practice(project.store, count)
