"""Finding photos by words, filters and likeness."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reviewer.browse import likeness
from reviewer.browse.index import STATUSES, Index, Standing, flags
from reviewer.labels import source_list
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.labels.normalize import metadata_key
from reviewer.review import tags
from reviewer.review.decisions import RefusedError
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import browse
from reviewer_db.records import Diagnosis, Status, Verdict

_MOST_WORDS = 12
_WORD = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')


@dataclass(frozen=True)
class Search:
    """A photo must meet all that is given. Links hold these fields by name, so their names must stay."""

    q: str = ""
    """Words, and phrases in quotes."""
    crop: str | None = None
    problem: str | None = None
    status: Literal[Status, "sent"] | None = None
    reviewer: str | None = None
    verdict: Verdict | None = None
    """With a reviewer, it is theirs."""
    tag: str | None = None
    metadata: tuple[tuple[str, str], ...] = ()
    source: str | None = None
    said_crop: str | None = None
    said_problem: str | None = None
    """With a source, these two are what it proposed, and they and the class are exact: None is "not given"."""
    like: int | None = None


class Found(NamedTuple):
    photos: Array
    standing: Standing
    compared_by: likeness.Method | None


def find(store: Store, conn: Connection, index: Index, snapshot: Snapshot, wanted: Search) -> Found:
    """Return the photos in the order of their import, or of likeness."""
    sources, size = source_list.load(conn), snapshot.size
    standing, passes = index.standing(conn, snapshot, sources.vocabulary), snapshot.exists
    if wanted.status == "sent":
        passes &= flags(size, browse.sent(conn))
    elif wanted.status:
        passes &= standing.status == STATUSES.index(wanted.status)
    # A link goes on working after its class was renamed.
    named = sources.vocabulary.canonical_diagnosis(Diagnosis(wanted.crop, wanted.problem))
    if wanted.source:
        said = sources.vocabulary.canonical_diagnosis(Diagnosis(wanted.said_crop, wanted.said_problem))
        if not snapshot.has(source := sources.find(wanted.source).id):
            raise RefusedError("browse.no_labels", source=wanted.source)
        labels = snapshot.column("label", source)
        passes &= (labels > 0) & np.array([diagnosis_of(entry.label) == said for entry in snapshot.labels])[labels]
    if any(named):
        fits = [each == named if wanted.source else _fits(each, named) for each in standing.classes]
        passes &= np.array(fits)[standing.class_]
    for name, value in wanted.metadata:
        if name not in snapshot.facets:
            raise RefusedError("browse.no_column", name=name)
        alike = [metadata_key(known or "") == metadata_key(value) for known in snapshot.facets[name]]
        passes &= np.array(alike)[snapshot.facet(name)]
    if wanted.reviewer or wanted.verdict:
        passes &= flags(size, browse.decided(conn, wanted.reviewer, wanted.verdict))
    if wanted.tag:
        passes &= flags(size, browse.tagged(conn, tags.find(conn, wanted.tag).id))
    if words := _words(wanted.q):
        texts = index.texts(conn, snapshot)
        for word in words:
            passes = texts.holding(conn, word, passes)
    if wanted.like is None:
        return Found(np.flatnonzero(passes), standing, None)
    if not 0 < wanted.like < size:
        raise RefusedError("review.refused.no_photo", photo=wanted.like)
    nearest, method = likeness.nearest(store, conn, index, wanted.like, passes)
    return Found(nearest, standing, method)


def _fits(diagnosis: Diagnosis, wanted: Diagnosis) -> bool:
    return wanted.crop in (None, diagnosis.crop) and wanted.problem in (None, diagnosis.problem)


def _words(typed: str) -> list[str]:
    """Return the longest first, since it tends to leave the fewest photos for the others."""
    words = {phrase or word for phrase, word in _WORD.findall(typed.casefold())}
    if len(words) > _MOST_WORDS:
        raise RefusedError("browse.too_many_words", most=_MOST_WORDS)
    return sorted(words, key=len, reverse=True)
