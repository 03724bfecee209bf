"""Dealing photos to reviewers. Each is leased to whoever gets it, so that no more experts see it than the overlap."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from reviewer.labels import source_list
from reviewer.ranking import filters
from reviewer.ranking.filters import IN_QUEUE, Filter
from reviewer.ranking.ranker import Ranked, Ranker
from reviewer.review import audit_schedule, cards, settings, visible_columns
from reviewer.snapshot import final_arrays
from reviewer.snapshot.snapshot import Array
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, final_labels, leases, photos, queue
from reviewer_db.records import Role

LEASE_S = 15 * 60
_LINES, _STRETCH = 32, 8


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
    """The photos that pass one reviewer's filter, in order. Those found to be done with are struck off its head."""

    ranked: Ranked
    seq: int
    passes: Array
    """By photo, packed eight to a byte."""
    order: Array
    """This and `passes` are shared by all who have the same filter."""
    taken: int = 0
    """How many of `order` have moved to the head."""
    head: list[int] = field(default_factory=list)

    def stretch(self, at: int, length: int) -> list[int]:
        """The photos from place `at` on."""
        more = self.order[self.taken :][: max(0, at + length - len(self.head))].tolist()
        self.head += more
        self.taken += len(more)
        return self.head[at:]

    def keep(self, at: int, kept: Collection[int]) -> int:
        """Strike off all from `at` on but `kept`, and return the place that follows them."""
        self.head[at:] = [id for id in self.head[at:] if id in kept]
        return len(self.head)

    @property
    def length(self) -> int:
        return len(self.head) + len(self.order) - self.taken

    def passing(self, ids: Sequence[int]) -> list[int]:
        return [id for id in ids if id < self.ranked.snapshot.size and self.passes[id // 8] >> (id % 8) & 1]


class ReviewQueue:
    """One project's queue, as one process serves it. Who holds what is in the database, and so shared with others."""

    def __init__(self, store: Store) -> None:
        self.store, self.ranker = store, Ranker(store)
        self._lines: dict[tuple[str, Filter], FilteredQueue] = {}

    def deal(self, reviewer: str, request: Request) -> Deal:
        wanted, now = request.filter, time.time()
        with self.store.read() as conn:
            lineup = source_list.load(conn)
            ranked = self.ranker.latest(conn, lineup)
            line = ranked and self._line(conn, lineup, ranked, reviewer, wanted)
        with self.store.write(durable=False) as conn:
            dealer = _Assigner(conn, reviewer, request, line, now)
            picked = dealer.pick()
        if line and len(picked) < request.limit and self._has_aged(line):
            # An undo, or a decision made elsewhere, can have put photos back since the line was drawn up.
            with self.store.read() as conn:
                line = self._line(conn, lineup, line.ranked, reviewer, wanted, afresh=True)
            with self.store.write(durable=False) as conn:
                dealer = _Assigner(conn, reviewer, request, line, now)
                picked = dealer.pick()
        with self.store.read() as conn:
            dealt = cards.for_photos(conn, lineup, reviewer, list(picked), role_for(wanted.status), ranked)
        short = len(picked) < request.limit
        return Deal(dealt, dealer.lost, line.length if line else None, dealer.met_leases and short)

    def _has_aged(self, line: FilteredQueue) -> bool:
        with self.store.read() as conn:
            return events.last(conn) != line.seq

    def _line(
        self,
        conn: Connection,
        lineup: source_list.SourceList,
        ranked: Ranked,
        reviewer: str,
        wanted: Filter,
        *,
        afresh: bool = False,
    ) -> FilteredQueue:
        visible_columns.require_shown(conn, wanted.facets, ranked.snapshot.facets)
        key = (reviewer.casefold(), wanted)
        line = self._lines.get(key)
        if afresh or line is None or line.ranked is not ranked:
            seq = events.last(conn) if afresh or (line is None and wanted.status not in IN_QUEUE) else ranked.seq
            current = [(its, known) for its, known in list(self._lines.items()) if known.ranked is ranked]
            if twin := next((known for (_, its), known in current if (its, known.seq) == (wanted, seq)), None):
                line = FilteredQueue(ranked, seq, twin.passes, twin.order)
            else:
                size, order = ranked.snapshot.size, ranked.ranking.order
                finals = ranked.decided if seq == ranked.seq else final_arrays.load(conn, lineup.vocabulary, size)
                passes = filters.matching(wanted, ranked.snapshot, lineup, finals)
                line = FilteredQueue(ranked, seq, np.packbits(passes, bitorder="little"), order[passes[order]])
            self._lines = dict([*current[-_LINES:], (key, line)])
        return line


def role_for(status: str) -> Role:
    return "answer" if status in IN_QUEUE else "caption" if status.endswith("captions") else "ruling"


class _Assigner:
    """One deal, inside the transaction that leases its photos."""

    def __init__(
        self, conn: Connection, reviewer: str, request: Request, line: FilteredQueue | None, now: float
    ) -> None:
        self._conn, self._reviewer, self._request, self._line, self._now = conn, reviewer, request, line, now
        self._rules = settings.load(conn)
        self._taker = queue.Taker(conn, reviewer, self._rules.overlap, now)
        self._besides = {*request.held, *request.passed}
        self.lost: list[int] = []
        self.met_leases = False

    def pick(self) -> Mapping[int, bool]:
        conn, request, until = self._conn, self._request, self._now + LEASE_S
        wanted, (id, turns) = request.filter, events.enrol(conn, self._reviewer)
        leases.release(conn, self._reviewer, request.released)
        renewed = leases.renew(conn, self._reviewer, request.held, self._now, until)
        regained = self._regain(set(request.held) - renewed)
        share = self._rules.audit_share if wanted.status == "awaiting review" and wanted.audits else 0
        first = turns + len(renewed) + len(regained)
        picked = audit_schedule.interleave(range(first, first + request.limit), share, self._audits(), self._doubts())
        leases.give(conn, id, dict.fromkeys(regained, False) | picked, until)
        if wanted.status != "skipped":  # why else a photo is dealt would be a hint
            leases.unblind(conn, self._reviewer, [photo for photo, is_audit in picked.items() if not is_audit])
        return picked

    def _regain(self, lapsed: Collection[int]) -> list[int]:
        if not lapsed:
            return []
        if self._request.filter.status in IN_QUEUE:
            free = [id for id, (is_free, *_) in self._taker.open_among(lapsed).items() if is_free]
        else:
            free = list(set(lapsed) - leases.held_by_others(self._conn, self._reviewer, lapsed, self._now))
        self.lost = sorted(set(lapsed) - set(free))
        return free

    def _audits(self) -> Iterator[int]:
        """A filter does not apply to these: it would give the label away, and leave part of the dataset unsampled."""
        yield from self._taker.audits(self._request.limit, self._besides)

    def _doubts(self) -> Iterator[int]:
        wanted, line = self._request.filter, self._line
        if line is None and (wanted.narrows or wanted.status not in IN_QUEUE):
            return
        if wanted.status == "skipped":
            skipped = [id for id in queue.skipped(self._conn, self._reviewer) if id not in self._besides]
            blind = leases.given_blind(self._conn, self._reviewer, skipped)
            passing = set(self._passing(skipped))
            skipped = [id for id in skipped if (wanted.audits if id in blind else id in passing)]
            standing = self._taker.open_among(skipped)
            self.met_leases = not all(free for free, *_ in standing.values())
            yield from (id for id in skipped if standing[id][0])
        elif wanted.status == "awaiting review":
            begun = self._passing(self._taker.begun(200 if wanted.narrows else self._request.limit, self._besides))
            yield from chain(begun, self._in_line(line) if line is not None else ())
            if not wanted.narrows:  # photos that the ranking does not know yet
                yield from self._taker.last(2 * self._request.limit, self._besides)
        elif line is not None:
            yield from self._in_line(line)

    def _passing(self, ids: Sequence[int]) -> Sequence[int]:
        return self._line.passing(ids) if self._line and self._request.filter.narrows else ids

    def _in_line(self, line: FilteredQueue) -> Iterator[int]:
        at, length = 0, _STRETCH
        while part := line.stretch(at, length):
            free = self._free_among(part)
            at, length = line.keep(at, free), min(4 * length, 4096)
            self.met_leases |= not all(free.values())
            yield from (id for id in part if free.get(id) and id not in self._besides)

    def _free_among(self, ids: Sequence[int]) -> dict[int, bool]:
        """Those that still have the wanted status, and whether this reviewer may take each now."""
        status = self._request.filter.status
        if status in IN_QUEUE:
            return {id: free for id, (free, skipped, _) in self._taker.open_among(ids).items() if not skipped}
        ids = photos.showable(self._conn, ids)
        if status == "conflicting copies":
            settled = final_labels.settled(self._conn, ids)
            return {id: free for id, (free, *_) in self._taker.open_among(ids).items()} | dict.fromkeys(settled, True)
        if status == "new captions":
            assert self._line is not None
            captions = self._line.ranked.snapshot.arrays["caption"]
            still = [id for id, its in final_labels.offered(self._conn, ids).items() if its != captions[id]]
        else:
            found = final_labels.get(self._conn, ids)
            still = [id for id, its in found.items() if status in (its.status, f"{its.caption_state} captions")]
        taken = (
            ()
            if status in ("settled", "rejected")
            else leases.held_by_others(self._conn, self._reviewer, still, self._now)
        )
        return {id: id not in taken for id in still}
