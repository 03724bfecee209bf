"""Dealing photos to reviewers: in the project's order, with the audit's photos among them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reviewer.labels import source_list
from reviewer.ranking import filters
from reviewer.ranking.filters import IN_QUEUE, Filter, FilterStatus
from reviewer.ranking.orders import Order
from reviewer.ranking.ranker import Ranked, Ranker
from reviewer.review import assignments, audit_schedule, cards, settings, stranded, suggestions, visible_columns
from reviewer.review.leases import Leases
from reviewer.snapshot import final_arrays
from reviewer.snapshot.snapshot import Array
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, leases, queue
from reviewer_db.records import DecisionRole

_QUEUES_PER_REVIEWER, _FIRST_BATCH, _LARGEST_BATCH = 3, 8, 4096


@dataclass(frozen=True)
class Request:
    limit: int
    filter: Filter = field(default_factory=Filter)
    held: tuple[int, ...] = ()
    """On the reviewer's screen, in line behind it, or decided and not yet sent. Their leases are renewed."""
    released: tuple[int, ...] = ()
    passed: tuple[int, ...] = ()
    """Looked at and left as they were, so not to be dealt again."""


@dataclass(frozen=True)
class Deal:
    cards: list[cards.Card]
    lost: list[int]
    """Those held whose lease ran out, and which another expert has taken since."""
    matching: int | None
    """About how many photos the filter has left. None while a large project is ranked for the first time."""
    held_by_others: bool
    """There would be more, but for other reviewers' leases."""


@dataclass
class FilteredQueue:
    """The photos that passed one reviewer's filter at event `seq`: `head`, and then `tail`, in one order.

    Photos move to the head as they are looked at, and are struck off it once they are done with.
    """

    ranked: Ranked
    seq: int
    passes: Array
    """A bit for each photo. This and `order` are shared by all who have the same filter."""
    order: Array
    tail: Array
    head: list[int] = field(default_factory=list)

    def batch(self, start: int, length: int) -> list[int]:
        """Return the head from `start` on, after extending it to `length` photos from there."""
        missing = max(0, start + length - len(self.head))
        self.head.extend(self.tail[:missing].tolist())
        self.tail = self.tail[missing:]
        return self.head[start:]

    def keep_only(self, start: int, kept: Collection[int]) -> None:
        self.head[start:] = [id for id in self.head[start:] if id in kept]

    def passing(self, ids: Sequence[int]) -> list[int]:
        return [id for id in ids if id < self.ranked.snapshot.size and self.passes[id // 8] >> (id % 8) & 1]


def role_for(status: str) -> DecisionRole:
    """Return what a reviewer is asked to do with photos of a status."""
    return "answer" if status in IN_QUEUE else "caption" if status.endswith("captions") else "ruling"


def _assigned(own: assignments.Assignment, status: FilterStatus) -> Filter:
    """Return the assigned photos of a status. A lead rules on any photo, and what one has skipped stays one's own."""
    return Filter() if status == "skipped" or role_for(status) == "ruling" else replace(own.photos, status=status)


class ReviewQueue:
    """One project's queue, as one process serves it. Who holds what is in the database, and so shared with others."""

    def __init__(self, store: Store) -> None:
        self.store, self.ranker = store, Ranker(store)
        self._leftovers = stranded.Leftovers()
        self._cache: dict[tuple[str, Filter, Filter, Order], FilteredQueue] = {}
        """By reviewer, their filter, their assigned photos and the order."""

    def deal(self, reviewer: str, request: Request, *, ranked: Ranked | None = None, refresh: bool = False) -> Deal:
        """Lease the next photos to a reviewer. One transaction gives them and makes their cards, so none is lost.

        A caller that has just asked for the latest ranking passes it as `ranked`.
        """
        with self.store.read() as conn:
            sources = source_list.load(conn)
            ranked = ranked or self.ranker.latest(conn, sources)
            own = assignments.of(conn, reviewer)
            assigned = _assigned(own, request.filter.status)
            filtered = ranked and self._filtered(conn, sources, ranked, reviewer, request.filter, assigned, refresh)
            passes = stranded.passes_taken_by(conn, sources.vocabulary, reviewer)
            if ranked and request.limit:
                suggestions.confirmed_photos(conn, ranked)  # read now, so that no save waits for it
        with self.store.write(durable=False) as conn:
            assigner = _Assigner(conn, reviewer, request, filtered, assigned)
            picked = assigner.pick(passes, lambda: self._leftovers.find(conn, sources, ranked) if ranked else ())
            is_short = len(picked) < request.limit
            if refresh or not (is_short and filtered and filtered.seq != events.last_seq(conn)):
                assigner.give(picked)
                dealt = cards.for_photos(conn, sources, reviewer, list(picked), role_for(request.filter.status), ranked)
                matching = len(filtered.head) + len(filtered.tail) if filtered else None
                return Deal(dealt, assigner.lost, matching, assigner.met_others_leases and is_short)
        # An undo, or a decision made elsewhere, can have put photos back since the queue was filtered.
        return self.deal(reviewer, request, refresh=True)

    def _filtered(
        self,
        conn: Connection,
        sources: source_list.SourceList,
        ranked: Ranked,
        reviewer: str,
        wanted: Filter,
        assigned: Filter,
        refresh: bool,
    ) -> FilteredQueue:
        visible_columns.require_shown(conn, wanted.facets, ranked.snapshot.facets)
        by = settings.load(conn).order_for(wanted.status)
        key = (reviewer.casefold(), wanted, assigned, by)
        cached = self._cache.get(key)
        if cached and cached.ranked is ranked and not refresh:
            return cached
        seq = events.last_seq(conn) if refresh or (cached is None and wanted.status not in IN_QUEUE) else ranked.seq
        current = [(known, other) for known, other in list(self._cache.items()) if other.ranked is ranked]
        if same := next((other for known, other in current if known[1:] == key[1:] and other.seq == seq), None):
            filtered = replace(same, tail=same.order, head=[])
        else:
            size = ranked.snapshot.size
            finals = ranked.finals if seq == ranked.seq else final_arrays.load(conn, sources.vocabulary, size)
            passes = filters.matching(wanted, ranked.snapshot, sources, finals)
            if assigned.narrows:
                passes &= assignments.covered(assigned, ranked.snapshot, sources, finals)
            order = ranked.in_order(by)[passes[ranked.in_order(by)]]
            filtered = FilteredQueue(ranked, seq, np.packbits(passes, bitorder="little"), order, tail=order)
        # The limit is each reviewer's own, so that no size of team makes its members push out each other's queues.
        dropped = [known for known, _ in current if known[0] == key[0] and known != key][: 1 - _QUEUES_PER_REVIEWER]
        self._cache = {known: other for known, other in current if known not in dropped} | {key: filtered}
        return filtered


class _Assigner:
    """Chooses the photos of one deal. Until `give`, it only renews and releases leases, which is safe to do twice."""

    def __init__(
        self, conn: Connection, reviewer: str, request: Request, filtered: FilteredQueue | None, assigned: Filter
    ) -> None:
        self._conn, self._reviewer, self._request, self._filtered = conn, reviewer, request, filtered
        self._settings, self._narrows = settings.load(conn), request.filter.narrows or assigned.narrows
        self._leases = Leases(conn, reviewer, request.filter.status, self._settings.current_overlap)
        self._excluded = {*request.held, *request.passed}
        leases.release(conn, reviewer, request.released)
        self.lost = self._leases.renew(request.held)
        self.met_others_leases = False

    def pick(self, passes: stranded.Passes, leftovers: Callable[[], Sequence[int]]) -> dict[int, bool]:
        """Return the photos in order, and whether each is an audit. Those passed on come first, and leftovers last."""
        request, wanted = self._request, self._request.filter
        has_audits = wanted.status == "awaiting review" and wanted.audits
        share, extras = (self._settings.audit_share, self._extra_audits()) if has_audits else (0, ())
        first = self._leases.turns_taken + len(set(request.held)) - len(self.lost)
        crops, photos = passes if wanted.status == "awaiting review" else stranded.Passes()
        passed = self._leases.waiting.passed(crops, set(photos), request.limit, self._excluded)
        turns = range(first + len(passed), first + request.limit)
        return passed | audit_schedule.interleave(turns, share, self._audits(), self._doubts(leftovers), extras)

    def give(self, picked: dict[int, bool]) -> None:
        self._leases.give(picked)
        if self._request.filter.status != "skipped":  # any other reason for dealing a photo is a hint at its label
            leases.unblind(self._conn, self._reviewer, [photo for photo, is_audit in picked.items() if not is_audit])

    def _audits(self) -> Iterator[int]:
        """No filter or assignment applies: it would give the label away, and leave part of the dataset unsampled."""
        yield from self._leases.waiting.audits(self._request.limit, self._excluded)

    def _extra_audits(self) -> Iterator[int]:
        """These too go to everybody: dealt by assignment, they would tell the expert the machine's crop."""
        requested = set(self._settings.photos_to_check) - self._excluded
        yield from self._leases.waiting.among(requested, self._request.limit, audits=True)

    def _doubts(self, leftovers: Callable[[], Sequence[int]]) -> Iterator[int]:
        wanted, limit, waiting = self._request.filter, self._request.limit, self._leases.waiting
        if self._filtered is None and self._narrows:
            return
        if wanted.status == "skipped":
            yield from self._skipped()
            return
        if wanted.status == "awaiting review":  # photos that wait for a second answer come first
            yield from self._passing(waiting.begun(200 if self._narrows else limit, self._excluded))
            yield from self._passing(waiting.sent(1000 if self._narrows else 2 * limit, self._excluded))
        if self._filtered:
            yield from self._by_rank(self._filtered)
        if wanted.status == "awaiting review" and not self._narrows:  # photos that the ranking does not know yet
            yield from waiting.last(2 * limit, self._excluded)
        elif wanted.status == "awaiting review" and not wanted.narrows:  # their assigned photos have run out
            yield from waiting.among(set(leftovers()) - self._excluded, limit)

    def _skipped(self) -> list[int]:
        skipped = [id for id in queue.skipped(self._conn, self._reviewer) if id not in self._excluded]
        blind, passing = leases.given_blind(self._conn, self._reviewer, skipped), set(self._passing(skipped))
        skipped = [id for id in skipped if (self._request.filter.audits if id in blind else id in passing)]
        free = {id for id, (is_free, *_) in self._leases.waiting.open_among(skipped).items() if is_free}
        self.met_others_leases = len(free) < len(skipped)
        return [id for id in skipped if id in free]

    def _passing(self, ids: Sequence[int]) -> Sequence[int]:
        return self._filtered.passing(ids) if self._filtered and self._narrows else ids

    def _by_rank(self, filtered: FilteredQueue) -> Iterator[int]:
        start, length = 0, _FIRST_BATCH
        while batch := filtered.batch(start, length):
            is_free = self._leases.availability(batch, filtered.ranked.snapshot)
            filtered.keep_only(start, is_free)
            start, length = len(filtered.head), min(4 * length, _LARGEST_BATCH)
            self.met_others_leases |= not all(is_free.values())
            yield from (id for id in batch if is_free.get(id) and id not in self._excluded)
