"""Choosing the grid's sheets: photos whose label is to be confirmed, or corrected to the one that they look like."""

import math
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

import numpy as np

from reviewer.batches import batched
from reviewer.labels import source_list
from reviewer.labels.diagnosis import alphabetical_key, diagnosis_of, examined_diagnosis
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.labels.source_list import SourceList
from reviewer.ranking.filters import Filter
from reviewer.ranking.ranker import Ranked
from reviewer.review import assignments, settings
from reviewer.review.leases import Leases
from reviewer.review.queue import ReviewQueue
from reviewer.review.suggestions import OPEN
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer_db import Connection
from reviewer_db.queries import decisions, leases, project
from reviewer_db.queries.queue import ReviewerView, begun_without_vote, in_random_order, owed_blind
from reviewer_db.records import Diagnosis

TILES, PHOTOS_PER_TILE = 18, 24
MOST_PHOTOS = TILES * PHOTOS_PER_TILE
_MOST_KEPT_FOR_AUDIT, _MOST_CORRECTIONS_OFFERED, _BATCH = 500, 30, 200
_MOST_SHEETS_UNCHECKED = 1000
_LEAST_CONFIDENCE = 0.5
_WORTH_A_SHEET = 2.0  # a sheet that is expected to mend fewer labels is offered, and not dealt unasked


@dataclass(frozen=True)
class Topic:
    """What a sheet asks about. With no `looks_like`, it confirms what its photos are called."""

    called: Diagnosis
    """Empty for photos that have no label."""
    looks_like: Diagnosis | None = None


@dataclass(frozen=True)
class Offer:
    topic: Topic
    count: int
    """About how many such photos await review."""


@dataclass(frozen=True)
class TilePhoto:
    photo: int
    called: Diagnosis


@dataclass(frozen=True)
class EarlierAnswer:
    photo: int
    diagnosis: Diagnosis
    reason: str | None
    """Given if it was a rejection."""


@dataclass(frozen=True)
class Tile:
    photos: list[TilePhoto]
    """The photo to show, and then those of its copies that a decision may cover."""
    learned: Diagnosis | None
    """Given where it differs from what the photo is called."""
    earlier: EarlierAnswer | None
    """This reviewer's latest answer on a copy."""


@dataclass(frozen=True)
class Sheet:
    offers: list[Offer]
    """The corrections, most useful first, and then the labels to confirm, by name."""
    topic: Topic | None
    tiles: list[Tile]
    check_due: bool = False
    """There are no tiles until the reviewer has answered a random check."""

    @property
    def photos(self) -> list[int]:
        return [each.photo for tile in self.tiles for each in tile.photos]


def deal(
    queue: ReviewQueue,
    reviewer: str,
    wanted: Topic | None,
    released: Collection[int],
    again: Sequence[int] = (),
    *,
    with_checks: bool = False,
) -> Sheet:
    """Lease the surest photos of `wanted`, or else of the most useful topic that has any.

    `again` names the photos of a sheet that was undone or left unfinished. If any is still free, they are the sheet.
    `with_checks` withholds a new sheet while a random check is due.
    """
    with queue.store.read() as conn:
        sources = source_list.load(conn)
        ranked = queue.ranker.latest(conn, sources)
    ranked = ranked or queue.ranker.rank()
    with queue.store.write(durable=False) as conn:
        leases.release(conn, reviewer, released)
    with queue.store.read() as conn:
        topics = _Topics(conn, sources, ranked, assignments.of(conn, reviewer).photos)
        check_due = with_checks and _is_check_due(conn, reviewer)
    offers = topics.offers(wanted)
    if wanted and (known := [id for id in again if 0 < id < ranked.snapshot.size]):
        with queue.store.write(durable=False) as conn:
            if tiles := _Tiler(conn, sources, reviewer, topics, only=known).lease(np.array(known)):
                return Sheet(offers, wanted, tiles)
    if check_due:
        return Sheet(offers, wanted, [], check_due=True)
    is_offered = any(offer.topic == wanted for offer in offers)
    for topic in [wanted] if wanted and is_offered else topics.most_useful_first():
        ids = topics.surest_first(topic)
        with queue.store.write(durable=False) as conn:
            tiles = _Tiler(conn, sources, reviewer, topics).lease(ids)
        if tiles or topic == wanted:
            return Sheet(offers, topic, tiles)
    return Sheet(offers, None, [])


def _is_check_due(conn: Connection, reviewer: str) -> bool:
    """A sheet counts as one turn, so that working only in the grid does not turn the random checks off."""
    current = settings.load(conn)
    if not current.audit_share:
        return False
    allowed = min(max(1, round(1 / current.audit_share) - 1), _MOST_SHEETS_UNCHECKED)
    keys = decisions.grid_keys_since_blind(conn, reviewer, allowed * MOST_PHOTOS)
    if len({key.rpartition("/")[0] for key in keys}) < allowed:
        return False
    return bool(ReviewerView(conn, reviewer, current.current_overlap, time.time()).audits(1, ()))


class _Topics:
    """What the waiting photos are called and what they look like, as arrays by photo id."""

    def __init__(self, conn: Connection, sources: SourceList, ranked: Ranked, assigned: Filter) -> None:
        self.snapshot, self._learned = snapshot, learned = ranked.snapshot, ranked.learned
        self._names = [name or Diagnosis() for name in snapshot.diagnoses.distinct]
        self._called = snapshot.diagnoses.code[snapshot.reference]
        self.kept_for_audit = kept_for_audit(conn, snapshot)
        self._waiting = assignments.covered(assigned, snapshot, sources, ranked.finals)
        unassigned = assignments.covered(Filter(), snapshot, sources, ranked.finals) & ~self._waiting
        self.withheld = self.kept_for_audit | unassigned
        # The learner has learned from any answer on a photo, so its label there could give away another expert's.
        # So could its label on a copy, for as long as that photo is open.
        is_open = np.zeros(snapshot.size, bool)
        is_open[ranked.finals.photos] = ranked.finals.where(lambda outcome: outcome.status in OPEN)
        self._differs = learned.differs & (learned.confidence >= _LEAST_CONFIDENCE) & ~snapshot.with_copies(is_open)
        self._differs[ranked.finals.photos] = False
        self._correctable = self._waiting & self._differs & ~self.kept_for_audit
        taken = (*begun_without_vote(conn), *decisions.photos_since(conn, ranked.seq))
        self._correctable[[id for id in taken if id < snapshot.size]] = False
        self._corrections = self._best_corrections()

    def learned(self, photo: int) -> Diagnosis | None:
        return self._learned.classes[self._learned.label[photo]] if self._differs[photo] else None

    def offers(self, wanted: Topic | None) -> list[Offer]:
        """The label that is being confirmed stays on offer when none of it is left."""
        counts = np.bincount(self._called[self._waiting], minlength=len(self._names)).tolist()
        labels = [Offer(Topic(name), count) for name, count in zip(self._names, counts, strict=True) if _is_whole(name)]
        labels = [offer for offer in labels if offer.count or offer.topic == wanted]
        return [*self._corrections, *sorted(labels, key=lambda offer: alphabetical_key(offer.topic.called))]

    def most_useful_first(self) -> Iterator[Topic]:
        """Yield the corrections that are worth a sheet, then the surest labels to confirm, then other corrections."""
        yield from (offer.topic for offer, mended in self._corrections.items() if mended >= _WORTH_A_SHEET)
        surest = _by_first_sheet(self._called[self._waiting], 1 - self._learned.doubt[self._waiting])
        yield from map(Topic, filter(_is_whole, (self._names[code] for code, *_ in surest)))
        yield from (offer.topic for offer, mended in self._corrections.items() if mended < _WORTH_A_SHEET)

    def surest_first(self, topic: Topic) -> Array:
        learned, passes = self._learned, self._called == self._names.index(topic.called)
        if topic.looks_like:
            passes &= self._correctable & (learned.label == learned.classes.index(topic.looks_like))
        # Ties come from the far end of the random order, or the audit would find that its photos were seen already.
        shuffled = self.snapshot.shuffled[::-1]
        ids = shuffled[(passes & self._waiting)[shuffled]]
        doubt = -learned.confidence[ids] if topic.looks_like else learned.doubt[ids]
        return np.asarray(ids[np.argsort(doubt, kind="stable")])

    def _best_corrections(self) -> dict[Offer, float]:
        """Return the best offers, with the number of labels that the learner expects their first sheets to mend."""
        learned, ids, width = self._learned, np.flatnonzero(self._correctable), len(self._learned.classes)
        pairs = _by_first_sheet(self._called[ids] * width + learned.label[ids], learned.confidence[ids])
        return {
            Offer(Topic(self._names[pair // width], learned.classes[pair % width]), count): mended
            for pair, count, mended in pairs[:_MOST_CORRECTIONS_OFFERED]
        }


def _is_whole(diagnosis: Diagnosis) -> bool:
    return bool(diagnosis.problem) and CANNOT_TELL not in diagnosis


def _by_first_sheet(codes: Array, chances: Array) -> list[tuple[int, int, float]]:
    """Return each code with its count and the sum of the best chances that fill a sheet, the largest sum first."""
    distinct, counts = (each.tolist() for each in np.unique(codes, return_counts=True))
    order, starts = np.argsort(chances.astype(np.float64) / -2 + codes), list(accumulate(counts, initial=0))[:-1]
    sums = [float(chances[order[at : at + min(n, TILES)]].sum()) for at, n in zip(starts, counts, strict=True)]
    return sorted(zip(distinct, counts, sums, strict=True), key=lambda row: -row[2])


class _Tiler:
    """Makes and leases one sheet's tiles, in one write transaction. With `only`, it covers no other copies."""

    def __init__(
        self, conn: Connection, sources: SourceList, reviewer: str, topics: _Topics, only: Collection[int] = ()
    ) -> None:
        self._conn, self._vocabulary, self._reviewer, self._topics = conn, sources.vocabulary, reviewer, topics
        self._leases = Leases(conn, reviewer, "awaiting review", settings.load(conn).current_overlap)
        self._groups, self._only = topics.snapshot.arrays["copy of"], set(only)

    def lease(self, ids: Array) -> list[Tile]:
        tiles: list[Tile] = []
        met: set[int] = set()
        for photo in self._free(ids):
            if (group := int(self._groups[photo])) and group in met:
                continue
            met.add(group)
            tiles += self._tile(photo, self._topics.snapshot.group_of(photo))
            if len(tiles) == TILES:
                break
        self._leases.give({each.photo: False for tile in tiles for each in tile.photos})
        return tiles

    def _tile(self, photo: int, group: Array) -> Iterable[Tile]:
        """There is none while the reviewer owes a blind answer on a copy, since it would show them that one's label."""
        copies: list[int] = []
        earlier = None
        if others := [id for id in group.tolist() if id != photo]:
            blind = leases.given_blind(self._conn, self._reviewer, others)
            if blind and self._leases.waiting.open_among(blind):
                return []
            allowed = np.array([id for id in others if not self._only or id in self._only], int)
            copies += islice(self._free(allowed), PHOTOS_PER_TILE - 1)
            if own := decisions.latest_answer_by(self._conn, self._reviewer, others):
                diagnosis = examined_diagnosis(self._vocabulary.canonical_label(own.saved), own.examined)
                earlier = EarlierAnswer(own.photo, diagnosis, own.reason)
        labels, reference = self._topics.snapshot.labels, self._topics.snapshot.reference
        photos = [TilePhoto(id, diagnosis_of(labels[reference[id]].label)) for id in (photo, *copies)]
        return [Tile(photos, self._topics.learned(photo), earlier)]

    def _free(self, ids: Array) -> Iterator[int]:
        """Leave out the audit's photos, dealt or about to be, and those that are skipped, odd or somebody else's."""
        for batch in batched(ids[~self._topics.withheld[ids]], _BATCH):
            candidates = batch.tolist()
            states, blind = self._leases.waiting.open_among(candidates), owed_blind(self._conn, candidates)
            yield from (id for id in candidates if states.get(id) == (True, False, False) and id not in blind)


def kept_for_audit(conn: Connection, snapshot: Snapshot) -> Array:
    """Flag the photos that are next for blind checks, and their copies, whose labels would give theirs away."""
    current = settings.load(conn)
    audits = math.ceil(current.audit_share * project.counts(conn).waiting)
    upcoming, next_audits = np.zeros(snapshot.size, bool), in_random_order(conn, min(_MOST_KEPT_FOR_AUDIT, audits))
    upcoming[[id for id in (*next_audits, *current.photos_to_check) if id < snapshot.size]] = True
    return snapshot.with_copies(upcoming)
