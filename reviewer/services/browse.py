"""Finding photos, reading their histories, and acting on a selection. All of it is for leads."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from reviewer import memory_cache
from reviewer.browse import actions, history, likeness, search
from reviewer.browse.actions import BulkAction as BulkAction
from reviewer.browse.index import STATUSES, Index, Standing
from reviewer.browse.likeness import Method
from reviewer.browse.search import Search as Search
from reviewer.labels import canonical, source_list
from reviewer.labels.diagnosis import alphabetical_key
from reviewer.messages import Message
from reviewer.photos.roots import Roots
from reviewer.review import initial_form
from reviewer.review.decisions import RefusedError
from reviewer.review.leases import mark_seen
from reviewer.review.queue import ReviewQueue
from reviewer.services.project import ProjectHandle
from reviewer.snapshot.snapshot import Snapshot
from reviewer_db import Connection
from reviewer_db.queries import (
    bulk_actions,
    events,
    final_labels,
    known_answers,
    photo_history,
    photos,
    tags,
)
from reviewer_db.records import Diagnosis, Status

PAGE = 60
_MOST_ACTIONS, _MOST_COPIES = 50, 24


@dataclass(frozen=True)
class Thumbnail:
    photo: int
    path: str
    diagnosis: Diagnosis
    status: Status
    tags: Sequence[str]


@dataclass(frozen=True)
class Matches:
    count: int
    page: int
    pages: int
    photos: Sequence[Thumbnail]
    compared_by: Method | None


@dataclass(frozen=True)
class PastAction:
    key: str
    at: str
    text: Message
    undone: bool


@dataclass(frozen=True)
class BrowseOptions:
    classes: Sequence[Diagnosis]
    reviewers: Sequence[str]
    tags: Sequence[str]
    metadata: Mapping[str, Sequence[str]]
    actions: Sequence[PastAction]
    """The latest first."""


@dataclass(frozen=True)
class Happening:
    at: str
    text: Message


@dataclass(frozen=True)
class PhotoStory:
    now: Thumbnail
    caption: str | None
    metadata: Mapping[str, str]
    remarks: Sequence[Message]
    copies: Sequence[int]
    history: Sequence[Happening]


@dataclass(frozen=True)
class Acted:
    text: Message
    can_undo: bool


def find(project: ProjectHandle, lead: str, wanted: Search, page: int = 1) -> Matches:
    """Return a page of the photos that match. One past the end gives the last."""
    with _reading(project) as (conn, index, snapshot):
        found = search.find(project.store, conn, index, snapshot, wanted)
        pages = max(1, -(-len(found.photos) // PAGE))
        page = min(max(page, 1), pages)
        shown = _thumbnails(conn, found.standing, found.photos[(page - 1) * PAGE : page * PAGE].tolist())
    mark_seen(project.store, lead, [each.photo for each in shown])
    return Matches(len(found.photos), page, pages, shown, found.compared_by)


def select_all(project: ProjectHandle, wanted: Search) -> list[int]:
    """Return all photos that match. An action names its photos, so it reaches none that came to match later."""
    with _reading(project) as (conn, index, snapshot):
        ids = search.find(project.store, conn, index, snapshot, wanted).photos
    if len(ids) > actions.MOST_PHOTOS:
        raise RefusedError("browse.too_many_photos", most=actions.MOST_PHOTOS)
    return [int(id) for id in ids]


def options(project: ProjectHandle) -> BrowseOptions:
    with _reading(project) as (conn, index, snapshot):
        standing = index.standing(conn, snapshot, source_list.load(conn).vocabulary)
        used = set(np.flatnonzero(np.bincount(standing.class_[snapshot.exists])).tolist())
        parts = sorted(bulk_actions.latest(conn, _MOST_ACTIONS), key=lambda part: part.key)
        past = [_past(list(group)) for _, group in groupby(parts, lambda part: part.key)]
        return BrowseOptions(
            sorted((each for each, n in standing.classes.items() if n in used and any(each)), key=alphabetical_key),
            events.active_reviewers(conn),
            [tag.name for tag in tags.in_use(conn)],
            {name: sorted(filter(None, values)) for name, values in snapshot.facets.items()},
            sorted(past, key=lambda action: action.at, reverse=True),
        )


def prepare(project: ProjectHandle) -> None:
    """Read the texts and the photos' signatures, so that the first search for words or likeness need not."""
    with _reading(project) as (conn, index, snapshot):
        index.texts(conn, snapshot)
    with project.store.read() as conn:  # other searches go on meanwhile
        likeness.prepare(project.store, conn, index, snapshot.exists)


def story(project: ProjectHandle, lead: str, id: int) -> PhotoStory:
    with _reading(project) as (conn, index, snapshot):
        if not 0 < id < snapshot.size:
            raise RefusedError("review.refused.no_photo", photo=id)
        sources, photo = source_list.load(conn), photos.get(conn, [id])[id]
        [now] = _thumbnails(conn, index.standing(conn, snapshot, sources.vocabulary), [id])
        proposals, final = canonical.load_proposals(conn, sources, [id])[id], final_labels.get(conn, [id]).get(id)
        proposed = initial_form.from_reference(proposals, sources.shown_for(proposals)).label
        copies = photo_history.copies_of(conn, id)
        applies = {
            "stale": final and final.status == "settled" and final.caption_state == "stale",
            "left": not snapshot.exists[id],
            "unusable": snapshot.exists[id] and not photos.showable(conn, [id]),
            "known": known_answers.marked_among(conn, [id]),
            "copies": copies,
        }
        facts = {"split": photo.split, "folder": Roots(project.store, conn).names[photo.root], **photo.metadata}
        told = PhotoStory(
            now,
            (final.label if final and final.status == "settled" else proposed).caption,
            {name: value for name, value in facts.items() if value},
            [Message(f"browse.remark.{key}", count=len(copies)) for key, holds in applies.items() if holds],
            copies[:_MOST_COPIES],
            [Happening(entry.at.isoformat(), entry.text) for entry in history.of_photo(conn, id)],
        )
    mark_seen(project.store, lead, [id, *told.copies])
    return told


def act(project: ProjectHandle, lead: str, action: BulkAction) -> Acted:
    left_out = actions.do(project.store, lead, action)
    with project.store.read() as conn:
        past = _past(parts) if (parts := bulk_actions.with_key(conn, action.key)) else None
    said = [past.text if past else Message("browse.nothing_changed")]
    said += [Message("browse.taken_back")] if past and past.undone else []
    said += [Message(f"browse.left_out.{why}", count=count) for why, count in left_out.items()]
    return Acted(Message("common.sentences", items=said), bool(past and not past.undone))


def undo(project: ProjectHandle, key: str) -> None:
    actions.undo(project.store, key)


@contextmanager
def _reading(project: ProjectHandle) -> Iterator[tuple[Connection, Index, Snapshot]]:
    indexes = memory_cache.large().get("browse", None, WeakKeyDictionary[ReviewQueue, Index])
    index, snapshot = indexes.setdefault(project.queue, Index()), project.queue.ranker.snapshot()
    with index.lock, project.store.read() as conn:
        yield conn, index, snapshot


def _thumbnails(conn: Connection, standing: Standing, ids: Sequence[int]) -> list[Thumbnail]:
    files, tagged, classes = photos.get(conn, ids), tags.by_photo(conn, ids), list(standing.classes)
    names = {id: [tag.name for tag in tagged.get(id, ())] for id in ids}
    return [
        Thumbnail(id, files[id].path, classes[standing.class_[id]], STATUSES[standing.status[id]], names[id])
        for id in ids
    ]


def _past(parts: Sequence[bulk_actions.Part]) -> PastAction:
    first, count = parts[0], sum(part.photos for part in parts)
    text = Message(f"browse.did.{first.kind}", name=first.lead, count=count, detail=first.detail)
    return PastAction(first.key, first.at.isoformat(), text, all(part.undo for part in parts))
