"""Keeps a project's snapshot and ranking up to date, and never has a reviewer wait for either."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress, silent
from reviewer.jobs.worker import Worker
from reviewer.labels import source_list
from reviewer.ranking import copy_conflicts, error_model
from reviewer.snapshot import build, final_arrays, snapshot
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, photos

T = TypeVar("T")

LEARNS_EVERY = 10
"""Events between one ranking and the next."""
_SMALL = 3000  # photos that are read in about a tenth of a second
_REST = 20  # times as long as a ranking took, before the next
_RETRY_S = 20


class Ranked(NamedTuple):
    snapshot: Snapshot
    ranking: error_model.Ranking
    decided: final_arrays.Decided
    seq: int
    """The last event that it knows of."""
    conflicting: Array
    """By photo, whether a copy of it has another label. These come first."""


class Ranker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._snapshot: Snapshot | None = None
        self._ranked: Ranked | None = None
        self._building, self._working = threading.Lock(), threading.Lock()
        self._helpers: set[Worker[Any]] = set()
        self._closed = False
        self._rests_until = 0.0

    def snapshot(self, progress: Progress | None = None) -> Snapshot:
        """As the project is now. With nobody to show `progress` to, a large one is made by a process of its own."""
        with self._building:
            with self._store.read() as conn:
                stamp, last_id = build.stamp(conn, source_list.load(conn)), photos.last_id(conn)
            if self._snapshot and self._snapshot.stamp == stamp:
                return self._snapshot
            found = snapshot.load(self._store.cache, stamp)
            if found is None and progress is None and last_id > _SMALL:
                found = snapshot.load(self._store.cache, self._apart(partial(_built, self._store)))
            self._snapshot = found or build.build(self._store, progress or silent)
            return self._snapshot

    def rank(self, progress: Progress | None = None) -> Ranked:
        """With every decision so far. `progress` chooses the process, as for `snapshot`."""
        made = self.snapshot(progress)
        started, is_apart = time.monotonic(), progress is None and made.last_id > _SMALL
        found = self._apart(partial(_from_cache, self._store, made.stamp)) if is_apart else None
        self._ranked = Ranked(made, *(found or _learned(self._store, made)))
        self._rests_until = time.monotonic() + _REST * (time.monotonic() - started)
        return self._ranked

    def current(self) -> Ranked:
        """With every decision so far, though its order may not have learned from the last."""
        made, ranked = self.snapshot(), self._ranked
        if ranked is None or ranked.snapshot is not made:
            return self.rank()
        with self._store.read() as conn:
            seq = events.last(conn)
            finals = (
                ranked.decided
                if seq == ranked.seq
                else final_arrays.load(conn, source_list.load(conn).vocabulary, made.size)
            )
        return ranked._replace(decided=finals, seq=seq)

    def latest(self, conn: Connection, lineup: source_list.SourceList) -> Ranked | None:
        """The ranking at hand. In a large project it can be behind, or missing, while the next is being made."""
        ranked = self._ranked
        if ranked and ranked.snapshot.last_id > _SMALL and time.monotonic() < self._rests_until:
            return ranked
        outdated = ranked is None or ranked.snapshot.stamp != build.stamp(conn, lineup)
        if outdated or (ranked and events.last(conn) - ranked.seq >= LEARNS_EVERY):
            if photos.last_id(conn) <= _SMALL:
                return self.rank()
            if time.monotonic() >= self._rests_until and self._working.acquire(blocking=False):
                threading.Thread(target=self._work, name="ranker", daemon=True).start()
        return ranked

    def close(self) -> None:
        self._closed = True
        for helper in list(self._helpers):
            helper.kill()
        with self._working:
            pass

    def _work(self) -> None:
        try:
            self.rank()
        except ReviewerError as error:
            self._rests_until = time.monotonic() + _RETRY_S
            if not self._closed:
                logging.getLogger(__name__).warning("Ranking paused: %s", error)
        finally:
            self._working.release()

    def _apart(self, work: Callable[..., T]) -> T:
        self._helpers.add(helper := Worker(work))
        try:
            if self._closed:
                helper.kill()
            return helper.result()
        finally:
            self._helpers.remove(helper)


_Learned = tuple[error_model.Ranking, final_arrays.Decided, int, Array]


def _built(store: Store, progress: Progress) -> str:
    return build.build(store, progress).stamp


def _learned(store: Store, made: Snapshot) -> _Learned:
    with store.read() as conn:
        seq = events.last(conn)
        finals = final_arrays.load(conn, source_list.load(conn).vocabulary, made.size)
    ranking = error_model.rank(made, *error_model.lessons(made, finals))
    conflicting = copy_conflicts.find(made, finals)
    is_first = conflicting[ranking.order]
    order = np.append(ranking.order[is_first], ranking.order[~is_first])
    return replace(ranking, order=order), finals, seq, conflicting


def _from_cache(store: Store, stamp: str, progress: Progress) -> _Learned | None:
    made = snapshot.load(store.cache, stamp)
    return None if made is None else _learned(store, made)
