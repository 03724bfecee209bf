"""Many photos of one label at a time: the expert picks out the odd ones, and the rest are confirmed in bulk."""

import math
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from reviewer.batches import batched
from reviewer.labels import canonical, source_list
from reviewer.labels.diagnosis import alphabetical, diagnosis, main_problem, only
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.ranking import filters
from reviewer.ranking.ranker import Ranked
from reviewer.review import initial_form, settings
from reviewer.review.decisions import RefusedError
from reviewer.review.derived_tables import settle
from reviewer.review.queue import LEASE_S, ReviewQueue
from reviewer.snapshot.snapshot import Array
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, events, leases, photos, project, queue, sources
from reviewer_db.records import Decision, Diagnosis, Event, Proposal

SIZE = 18
_SPARED, _STRETCH = 500, 200


@dataclass(frozen=True)
class Sheet:
    labels: list[tuple[Diagnosis, int]]
    """The reference's diagnoses, each with about how many photos await review."""
    shown: Diagnosis | None
    photos: list[int]


@dataclass(frozen=True)
class Picks:
    key: str
    diagnosis: Diagnosis
    accepted: tuple[int, ...]
    odd: tuple[int, ...]
    seconds: float | None = None


def deal(desk: ReviewQueue, reviewer: str, wanted: Diagnosis | None, released: Collection[int]) -> Sheet:
    """The least doubtful photos of `wanted`, or else of the commonest label that has any."""
    with desk.store.read() as conn:
        lineup = source_list.load(conn)
        ranked = desk.ranker.latest(conn, lineup)
    ranked = ranked or desk.ranker.rank()
    with desk.store.write(durable=False) as conn:
        id, now = events.enrol(conn, reviewer)[0], time.time()
        leases.release(conn, reviewer, released)
    snapshot = ranked.snapshot
    waiting = filters.matching(filters.Filter(), snapshot, lineup, ranked.decided)
    listed = snapshot.diagnoses.listed
    codes = snapshot.diagnoses.code[snapshot.reference] * waiting
    counts = np.bincount(codes, minlength=len(listed)).tolist()
    left = {said: count for said, count in zip(listed, counts, strict=True) if said and CANNOT_TELL not in said}
    left = {said: count for said, count in left.items() if count or said == wanted}
    labels = sorted(left.items(), key=lambda its: alphabetical(its[0]))
    for shown in [wanted] if wanted in left else sorted(left, key=lambda said: -left[said]):
        with desk.store.write(durable=False) as conn:
            found = _free(conn, reviewer, ranked, codes == listed.index(shown), now)
            leases.give(conn, id, dict.fromkeys(found, False), now + LEASE_S)
        if found or shown == wanted:
            return Sheet(labels, shown, found)
    return Sheet(labels, None, [])


def _free(conn: Connection, reviewer: str, ranked: Ranked, passes: Array, now: float) -> list[int]:
    rules, order = settings.load(conn), ranked.ranking.order
    spared = set(queue.in_random_order(conn, min(_SPARED, math.ceil(rules.audit_share * project.counts(conn).waiting))))
    taker, ids, found = queue.Taker(conn, reviewer, rules.overlap, now), order[passes[order]], []
    surest = ids[np.argsort(ranked.ranking.odds[ids], kind="stable")]
    for stretch in batched(surest, _STRETCH):
        part = [id for id in stretch.tolist() if id not in spared]
        standing, blind = taker.open_among(part), leases.given_blind(conn, reviewer, part)
        found += [id for id in part if standing.get(id) == (True, False, False) and id not in blind]
        if len(found) >= SIZE:
            break
    return found[:SIZE]


def accept(store: Store, reviewer: str, picks: Picks) -> None:
    """Confirm the diagnosis of the accepted, and nothing else of them. The odd ones go to the front of the queue."""
    ids = {*picks.accepted, *picks.odd}
    with store.write() as conn:
        if events.batch(conn, picks.key):
            return
        if len(ids) > SIZE or len(photos.get(conn, ids)) != len(picks.accepted) + len(picks.odd):
            raise RefusedError("These are not the photos of one grid. Reload the page.")
        lineup, standing = source_list.load(conn), decisions.standing_on(conn, ids)
        fresh = [id for id in picks.accepted if "answer" not in decisions.own(standing[id], reviewer)]
        if fresh:
            stored = sources.proposals_for(conn, fresh, lineup.ids)
            made = [_confirmed(lineup, reviewer, picks, id, stored[id]) for id in fresh]
            source_list.pin_if_unpinned(conn, lineup)
            decisions.add(conn, made)
        for id in picks.odd:
            queue.skip(conn, id, reviewer, f"{picks.key}/{id}", odd=True)
        leases.release(conn, reviewer, ids)
        settle(conn, ids)


def _confirmed(
    lineup: source_list.SourceList, reviewer: str, picks: Picks, photo: int, stored: Mapping[int, Proposal]
) -> Decision:
    basis = lineup.basis(stored)
    begun = initial_form.from_reference(canonical.of_photo(lineup, stored), basis)
    if diagnosis(begun.label) != picks.diagnosis or not picks.diagnosis.problem:
        raise RefusedError("The labels have changed since this grid was shown, so nothing was saved.")
    column = "disease" if main_problem(only(begun.label, ["disease"])) == picks.diagnosis.problem else "pest"
    made = Decision(
        key=f"{picks.key}/{photo}",
        photo=photo,
        reviewer=reviewer,
        verdict="accept",
        served="grid",
        started=begun.label,
        saved=begun.label,
        examined=("crop", column),
        caption_for=begun.caption_for,
        seen=(basis.reference,) if basis.reference else (),
        reference=basis.reference,
        seconds=picks.seconds and picks.seconds / len(picks.accepted),
    )
    return canonical.to_store(lineup.vocabulary, made, stored)


def last(conn: Connection, reviewer: str) -> Picks | None:
    """The reviewer's latest grid of which anything stands."""
    if not (latest := decisions.last_in_grid(conn, reviewer)):
        return None
    key = latest.rpartition("/")[0]
    made, odd = _contents(conn, _not_undone(conn, reviewer, key))
    shown = diagnosis(source_list.load(conn).vocabulary.read(made[0].saved)) if made else Diagnosis()
    return Picks(key, shown, tuple(decision.photo for decision in made), odd)


def undo(store: Store, reviewer: str, key: str, undone_key: str) -> None:
    """Withdraw one grid. Doing so again withdraws nothing more, and a photo that was amended since stays amended."""
    with store.write() as conn:
        batch = _not_undone(conn, reviewer, undone_key)
        made, odd = _contents(conn, batch)
        for event in batch:
            events.undo(conn, event, f"{key}/{event.seq}")
        ids = [*(decision.photo for decision in made), *odd]
        settle(conn, ids)
        leases.hold(conn, reviewer, ids, time.time() + LEASE_S)  # they are back on the screen


def _not_undone(conn: Connection, reviewer: str, key: str) -> list[Event]:
    own = (event for event in events.batch(conn, key) if (event.reviewer or "").casefold() == reviewer.casefold())
    return [event for event in own if event.kind != "undo" and not events.is_undone(conn, event.seq)]


def _contents(conn: Connection, batch: Collection[Event]) -> tuple[list[Decision], tuple[int, ...]]:
    """Its decisions, and the photos that were picked out."""
    made = [decisions.get(conn, event.seq) for event in batch if event.kind == "decision"]
    return made, tuple(queue.skipped_photo(conn, event.seq) for event in batch if event.kind == "skip")
