"""Saving, skipping and undoing on a known photo. Each returns False, having done nothing, for any other photo."""

from dataclasses import replace

from reviewer.labels import source_list
from reviewer.review import decisions
from reviewer.review.decisions import Answer, RefusedError
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, known_answers
from reviewer_db.queries.known_answers import Dealt
from reviewer_db.records import Decision


def decide(store: Store, reviewer: str, answer: Answer) -> bool:
    if answer.role != "answer":
        return False
    dealt, was_saved = _look_up(store, reviewer, answer.key, answer.photo)
    if not dealt:
        return was_saved
    with store.write() as conn:
        earlier = known_answers.find_response(conn, answer.key)
        if earlier and earlier.decision and earlier.photo == answer.photo:
            return True
        if earlier or events.find(conn, answer.key):
            raise RefusedError("review.refused.key_reused")
        made = decisions.derive_decision(conn, reviewer, replace(answer, photo=dealt.lender), source_list.load(conn))
        if (own := own_answer(conn, reviewer, answer.photo)) and own.key != answer.replaces:
            if (own.saved, own.reason, own.note) == (made.saved, made.reason, made.note):
                return True  # a second tab gave the same answer
            raise RefusedError("review.refused.decided_in_other_tab")
        known_answers.add_response(conn, reviewer, answer.key, answer.photo, made)
    return True


def skip(store: Store, reviewer: str, key: str, photo: int) -> bool:
    dealt, was_saved = _look_up(store, reviewer, key, photo)
    if not dealt:
        return was_saved
    with store.write() as conn:
        if not known_answers.find_response(conn, key):
            known_answers.add_response(conn, reviewer, key, photo, None)
    return True


def undo(store: Store, reviewer: str, undone_key: str) -> bool:
    with store.read() as conn:
        response = known_answers.find_response(conn, undone_key)
    if response is None:
        return False
    if response.reviewer.casefold() != reviewer.casefold():
        raise RefusedError("review.refused.undo_not_own")
    with store.write() as conn:
        keys = [each.key for each in known_answers.responses(conn, reviewer, [response.photo]) if each.decision]
        if undone_key in keys[:-1]:
            raise RefusedError("review.refused.undo_amended")
        known_answers.undo_response(conn, undone_key)
    return True


def own_answer(conn: Connection, reviewer: str, photo: int) -> Decision | None:
    given = [each.decision for each in known_answers.responses(conn, reviewer, [photo]) if each.decision]
    return given[-1] if given else None


def standing(conn: Connection, reviewer: str) -> list[known_answers.Response]:
    """Return the reviewer's latest answer, or else skip, on each of their known photos, newest first."""
    latest: dict[int, known_answers.Response] = {}
    for response in known_answers.responses(conn, reviewer):
        if response.decision or response.photo not in latest or not latest[response.photo].decision:
            latest.pop(response.photo, None)
            latest[response.photo] = response
    current = known_answers.dealt_among(conn, reviewer, list(latest))
    return [response for response in reversed(latest.values()) if response.photo in current]


def _look_up(store: Store, reviewer: str, key: str, photo: int) -> tuple[Dealt | None, bool]:
    """Return the photo's deal if it is a known one to this reviewer, and whether the key is saved for it.

    A request whose reply was lost can come again after its photo has become ordinary work.
    """
    with store.read() as conn:
        earlier = known_answers.find_response(conn, key)
        dealt = known_answers.dealt_among(conn, reviewer, [photo]).get(photo)
    return dealt, earlier is not None and earlier.photo == photo
