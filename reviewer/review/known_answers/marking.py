"""Which photos have a known answer. That answer is the final label as it now is, so a ruling corrects it."""

from reviewer.errors import ReviewerError
from reviewer.labels import vocabulary
from reviewer.labels.diagnosis import contradicts, diagnosis_of, examined_diagnosis, is_definite
from reviewer.labels.vocabulary import Vocabulary
from reviewer.messages import Message
from reviewer.review import settings
from reviewer.review.known_answers import schedule
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import known_answers, project
from reviewer_db.queries.known_answers import Settled
from reviewer_db.records import Diagnosis


def truth_of(names: Vocabulary, settled: Settled) -> Diagnosis | None:
    """Return the diagnosis that the experts vouched for, unless it names no definite problem."""
    diagnosis = examined_diagnosis(names.canonical_label(settled.label), settled.examined)
    return diagnosis if is_definite(diagnosis.problem) else None


def truths(conn: Connection) -> dict[int, Diagnosis]:
    """Return the answer of each marked photo that still has one."""
    names = vocabulary.load(conn)
    return {id: truth for id, final in known_answers.answers(conn).items() if (truth := truth_of(names, final))}


def mark(store: Store, reviewer: str) -> Message:
    """Mark the photos that are settled with the diagnosis that this reviewer gave."""
    with store.write() as conn:
        names = vocabulary.load(conn)
        ids = {
            id
            for id, own, final in known_answers.settled_by(conn, reviewer)
            if (truth := truth_of(names, final)) and not contradicts(truth, diagnosis_of(names.canonical_label(own)))
        }
        if not ids:
            raise ReviewerError("known_answers.none_settled", name=reviewer)
        if count := known_answers.mark(conn, reviewer, ids):
            return Message("known_answers.marked", count=count, name=reviewer)
        return Message("known_answers.marked_already", name=reviewer)


def unmark(store: Store, reviewer: str) -> Message:
    with store.write() as conn:
        if not (count := known_answers.unmark(conn, reviewer)):
            raise ReviewerError("known_answers.none_marked", name=reviewer)
        return Message("known_answers.unmarked", count=count)


def set_share(store: Store, new: float) -> Message:
    if not (new == 0 or 0.01 <= new <= schedule.MAX_SHARE):
        raise ReviewerError("known_answers.bad_share", most=schedule.MAX_SHARE)
    with store.write() as conn:
        if new != settings.load(conn).known_share:
            project.set_setting(conn, "known_share", new)
    return Message("known_answers.share_set", share=new) if new else Message("known_answers.paused")


def set_practice(store: Store, count: int) -> Message:
    if not 0 <= count <= schedule.MAX_PRACTICE:
        raise ReviewerError("known_answers.bad_practice", most=schedule.MAX_PRACTICE)
    with store.write() as conn:
        if count != settings.load(conn).practice:
            project.set_setting(conn, "practice", count)
    return Message("known_answers.practice_set", count=count) if count else Message("known_answers.no_practice")
