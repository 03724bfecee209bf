"""Putting known photos among the ordinary ones. The queue never hears of them, so the audit keeps its pace."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import inf
from random import Random

import numpy as np

from reviewer.labels import canonical, source_list
from reviewer.labels.diagnosis import contradicts, diagnosis_of, is_definite
from reviewer.labels.source_list import SourceList
from reviewer.messages import Message
from reviewer.ranking import filters
from reviewer.ranking.filters import Filter
from reviewer.ranking.ranker import Ranked
from reviewer.review import assignments, cards, settings
from reviewer.review.known_answers import marking, responses, schedule
from reviewer.review.queue import Deal, Request, ReviewQueue
from reviewer.snapshot.snapshot import Array
from reviewer_db import Connection
from reviewer_db.queries import events, instructions, known_answers, leases, packs, project
from reviewer_db.queries.known_answers import Dealt, Settled
from reviewer_db.records import Diagnosis


def deal(queue: ReviewQueue, reviewer: str, request: Request) -> Deal:
    """Deal as the queue does, with the known photos that are due in their places, and no more cards than were asked."""
    status = request.filter.status
    places: dict[int, Dealt] = {}
    with queue.store.read() as conn:
        is_in_use = known_answers.is_in_use(conn)
        if is_in_use:
            held, sources = known_answers.dealt_among(conn, reviewer, request.held), source_list.load(conn)
            ranked = queue.ranker.latest(conn, sources)
            if status == "skipped" and not request.filter.narrows:
                places = dict(enumerate(_skipped(conn, reviewer, request)))
    if not is_in_use:
        return queue.deal(reviewer, request)
    ordinary = replace(
        request, held=tuple(id for id in request.held if id not in held), passed=(*request.passed, *held)
    )
    if status == "awaiting review" and ranked and request.limit:
        with queue.store.write() as conn:  # if a crash lost the deal, its answer would pass for an ordinary one
            places = _plan(conn, sources, ranked, reviewer, request, len(set(ordinary.held)))
    dealt = queue.deal(reviewer, replace(ordinary, limit=request.limit - len(places)), ranked=ranked)
    merged = list(dealt.cards)
    with queue.store.read() as conn:
        is_new_work = [card.photo for card in merged if card.role in ("answer", "blind")]
        reopened = known_answers.dealt_among(conn, reviewer, is_new_work)
        beside = [card.photo for card in merged if card.role == "answer"] or ordinary.held
        for place, known in places.items():
            if place <= len(merged) and (dealt.cards or len(places) == request.limit or status == "skipped"):
                like = beside[min(place, len(beside) - 1)] if beside else known.lender
                merged.insert(place, card_for(conn, sources, ranked, reviewer, known, like))
    if reopened:
        with queue.store.write() as conn:
            known_answers.end_deals(conn, reviewer, list(reopened))
    return replace(dealt, cards=merged)


def card_for(
    conn: Connection, sources: SourceList, ranked: Ranked | None, reviewer: str, dealt: Dealt, like: int
) -> cards.Card:
    """Return a known photo's card, which gives such a reason for serving it as the waiting photo `like` would have."""
    own = responses.own_answer(conn, reviewer, dealt.photo)
    own = own and canonical.read_decision(sources.vocabulary, own)
    card = cards.as_unanswered(conn, sources, ranked, dealt.photo, lender=dealt.lender, like=like, own=own)
    if dealt.practice and (final := known_answers.servable(conn, [dealt.photo]).get(dealt.photo)):
        return replace(card, why=Message("known_answers.why"), practice=marking.truth_of(sources.vocabulary, final))
    return card


def _skipped(conn: Connection, reviewer: str, request: Request) -> list[Dealt]:
    ids = set(known_answers.answered_and_skipped(conn, reviewer)[1]) - {*request.held, *request.passed}
    return list(known_answers.dealt_among(conn, reviewer, ids).values())[: request.limit]


def _plan(
    conn: Connection, sources: SourceList, ranked: Ranked, reviewer: str, request: Request, held: int
) -> dict[int, Dealt]:
    """Return the known photos of this deal by their place in it, and record those that are new.

    One that was loaded ahead and given back unanswered comes again before any new one, as an ordinary photo would.
    """
    current = settings.load(conn)
    share, practice = current.known_share, current.practice
    reviewer_id, turns = events.ensure_reviewer(conn, reviewer)
    seed = f"{project.uid(conn)} {reviewer_id}"
    turn = turns + held + packs.count_held_for(conn, reviewer, time.time())
    practised, number, last_turn = known_answers.progress(conn, reviewer)
    due = last_turn + schedule.gap_before(seed, number, share) if share else inf
    away = {*request.held, *request.passed}
    owed = [each for each in known_answers.owed(conn, reviewer) if each.photo not in away]
    owed = [each for each in owed if (practice if each.practice else share)]
    if not owed and practised >= practice and due >= turn + request.limit:
        return {}
    servable, fresh = known_answers.servable(conn, [each.photo for each in owed]), known_answers.unseen(conn, reviewer)
    for example in instructions.current(conn).examples:
        fresh.pop(example.photo, None)
    if not servable and not fresh:
        return {}
    offer = _Offer(sources, ranked, request.filter, assignments.of(conn, reviewer).photos)
    owed = [each for each in owed if each.photo in servable and offer.could_deal(each.lender)]
    places: dict[int, Dealt] = {}
    for place in range(request.limit):
        is_apart, is_practice = place - 1 not in places, practised < practice
        if owed and (owed[0].practice or (is_apart and owed[0].turn <= turn)):
            places[place] = owed.pop(0)
        elif fresh and (is_practice or (is_apart and not owed and due <= turn)):
            wrong = schedule.is_wrong(f"{seed} practice", practised) if is_practice else schedule.is_wrong(seed, number)
            if chosen := offer.choose(fresh, wrong, Random(f"{seed} photo {practised + number}"), away):
                places[place] = Dealt(*chosen, turn, is_practice)
                known_answers.add_deal(conn, reviewer_id, places[place])
                leases.grant(conn, reviewer_id, {chosen[0]: False}, 0)  # it can never be blind for them now
                del fresh[chosen[0]]
                practised, number = practised + is_practice, number + (not is_practice)
                due = turn + schedule.gap_before(seed, number, share) if share else inf
            else:
                fresh = {}
        turn += place not in places
    return places


class _Offer:
    """The diagnoses that one reviewer's queue proposes. A known photo shown with another would stand out."""

    def __init__(self, sources: SourceList, ranked: Ranked, wanted: Filter, assigned: Filter) -> None:
        self._names, self._snapshot = sources.vocabulary, ranked.snapshot
        self._narrows = wanted.narrows or assigned.narrows
        passes = filters.matching(wanted, ranked.snapshot, sources, ranked.finals)
        if assigned.narrows:
            passes &= assignments.covered(assigned, ranked.snapshot, sources, ranked.finals)
        self._waiting: Array = np.flatnonzero(passes)
        self._labels = ranked.snapshot.reference[self._waiting]
        self._by_crop: dict[str | None, dict[int, Diagnosis]] = defaultdict(dict)
        for label in np.flatnonzero(np.bincount(self._labels)).tolist():
            if is_definite((proposed := self._diagnosis(label)).problem):
                self._by_crop[proposed.crop][label] = proposed

    def could_deal(self, photo: int) -> bool:
        """Return whether the photo's proposal is one that this queue could hold."""
        if photo >= self._snapshot.size or not len(self._waiting):
            return False
        proposed = self._proposed_for(photo)
        is_in_queue = proposed in self._by_crop.get(proposed.crop, {}).values()
        return is_in_queue or (not self._narrows and is_definite(proposed.problem))

    def choose(
        self, known: Mapping[int, Settled], wrong: bool, random: Random, away: Collection[int]
    ) -> tuple[int, int] | None:
        """Return a known photo, and the photo whose proposals to show with it.

        Those are its own if they are as right or wrong as is wanted, and else a waiting photo's of the same crop. Where
        no photo can be shown as wanted, one is shown the other way.
        """
        ids: Sequence[int] = random.sample(sorted(known), len(known))
        for is_wrong in (wrong, not wrong):
            for id in ids:
                if not (truth := marking.truth_of(self._names, known[id])):
                    continue
                if self.could_deal(id) and contradicts(truth, self._proposed_for(id)) == is_wrong:
                    return id, id
                proposed = self._by_crop.get(self._names.canonical_label(known[id].label).crop, {})
                if labels := [label for label in proposed if contradicts(truth, proposed[label]) == is_wrong]:
                    lenders = self._waiting[np.isin(self._labels, labels) & ~np.isin(self._waiting, list(away))]
                    if len(lenders):
                        return id, int(lenders[random.randrange(len(lenders))])
        return None

    def _proposed_for(self, photo: int) -> Diagnosis:
        return self._diagnosis(int(self._snapshot.reference[photo]))

    def _diagnosis(self, label: int) -> Diagnosis:
        return self._names.canonical_diagnosis(diagnosis_of(self._snapshot.labels[label].label))
