"""The random audit: which photos are in it, what the experts said of them, and what that tells of each source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.agreement import estimator, sampling
from reviewer.agreement.estimator import Estimate, Known, Sample
from reviewer.agreement.field_match import AGREED, DISPUTED, MISSED, NOT_EXAMINED, UNKNOWN
from reviewer.agreement.report_data import DAMAGED, OWED, Evidence, Judge
from reviewer.snapshot.snapshot import Array

_OPEN = (NOT_EXAMINED, UNKNOWN, DISPUTED)


@dataclass(frozen=True)
class Counts:
    sampled: int
    blind: int
    not_blind: int
    """Decided in some other way before the audit came to them."""
    owed: int
    unsampled: int
    """Photos of a new import that the audit has hardly begun on."""


class Tally:
    """Every answered photo, sampled or not, counted by the judge's label and the experts' answer."""

    def __init__(self, evidence: Evidence, judge: Judge, outcomes: Array) -> None:
        """`outcomes` gives each photo's answer, as a place in the evidence's outcomes."""
        self.outcomes, self._marker = outcomes, evidence.marker
        self.photos = np.bincount(judge.said, minlength=len(evidence.snapshot.saids))
        """How many photos have each label, answered or not."""
        answered, kinds = np.flatnonzero(outcomes != OWED), len(evidence.outcomes)
        pairs = judge.said[answered].astype(np.int64) * kinds + outcomes[answered]
        pairs, self._counts = np.unique(pairs, return_counts=True)
        self._labels, self._answers = np.divmod(pairs, kinds)

    def known(self, field: str, among: Array) -> Known:
        """Count the photos that have one of the labels which `among` marks in the snapshot's `saids`."""
        rows = among[self._labels]
        marks = self._marker.of(field, self._labels[rows], self._answers[rows]).marks
        return _known(int(self.photos @ among), marks, self._counts[rows])


class Audit:
    def __init__(self, evidence: Evidence, skipped: Sequence[int], broken: Sequence[int]) -> None:
        self._evidence, snapshot = evidence, evidence.snapshot
        self._sums: dict[tuple[int, int | None], list[tuple[Array, Array, Array]]] = {}
        self.final = evidence.final.copy()
        answered = np.array([its.status != "awaiting review" or its.below_overlap for its in evidence.outcomes])
        self.final[[id for id in broken if id < snapshot.size and not answered[self.final[id]]]] = DAMAGED
        blind = evidence.answers.where(evidence.answers.blind)
        photos, first = np.unique(blind.photo, return_index=True)
        self.first = self.final.copy()
        """By photo: the first blind answer, where it has one."""
        self.first[photos] = blind.outcome[first]
        asked = answered[self.first]
        asked[[id for id in skipped if id < snapshot.size]] = True
        asked[sampling.overtaken(snapshot.shuffled, snapshot.arrays["import"], photos)] = True
        self._strata = sampling.strata(snapshot.shuffled, snapshot.arrays["import"], asked)
        self.photos = np.concatenate([its.sample for its in self._strata])
        blinds, owed = int(np.isin(self.photos, photos).sum()), int((~answered[self.first[self.photos]]).sum())
        unsampled = sum(len(its.photos) for its in self._strata if its.sampled < min(sampling.FEWEST, len(its.photos)))
        self.counts = Counts(len(self.photos), blinds, len(self.photos) - blinds - owed, owed, unsampled)

    def estimates(self, judge: Judge, fields: Sequence[str]) -> tuple[dict[str, Estimate | None], Estimate | None]:
        """For each field by the blind answers, and for the diagnosis by the final labels."""
        if len(self.photos) < estimator.ENOUGH:
            return dict.fromkeys(fields), None

        first, final = (Tally(self._evidence, judge, outcomes) for outcomes in (self.first, self.final))

        def of(field: str, tally: Tally) -> Estimate | None:
            among = self._evidence.marker.gives(field)
            sampled = estimator.estimate(self.samples(judge, field, tally.outcomes, among))
            return estimator.bounded(sampled, tally.known(field, among))

        # A blind answer is a diagnosis and no more.
        blind = ("diagnosis", "crop", "disease", "pest")
        found = {its: of(its, first if its in blind else final) for its in fields if its != "caption"}
        if "caption" in fields:
            found["caption"] = self._of_captions(judge)
        return found, of("diagnosis", final)

    def samples(self, judge: Judge, field: str, outcomes: Array, among: Array) -> list[Sample]:
        """Of the photos where the judge says one of the labels that `among` marks in the snapshot's `saids`."""
        trust, found = self._evidence.snapshot.of("trust", judge.source.id, judge.member), []
        for sampled, counts, totals in self._sums_for(judge):
            photos = sampled[among[judge.said[sampled]]]
            marks = self._evidence.mark(judge, field, photos, outcomes[photos]).marks
            found.append(sample(int(counts @ among), float(totals @ among), trust[photos], marks))
        return found

    def _sums_for(self, judge: Judge) -> list[tuple[Array, Array, Array]]:
        """For each stratum: its sample and, by label, its photos and their trust."""
        key, snapshot = (judge.source.id, judge.member), self._evidence.snapshot
        if key not in self._sums:
            trust, size = snapshot.of("trust", *key), len(snapshot.saids)
            self._sums[key] = [
                (its.sample, np.bincount(said, minlength=size), np.bincount(said, trust[its.photos], size))
                for its in self._strata_for(judge)
                for said in [judge.said[its.photos]]
            ]
        return self._sums[key]

    def _strata_for(self, judge: Judge) -> list[sampling.Stratum]:
        """What a source may have been trained on is counted in full, and says nothing of the other photos."""
        known = self._evidence.snapshot.known(judge.source.id)
        if known is None:
            return self._strata
        rest = (
            sampling.Stratum(its.photos[~known[its.photos]], int((~known[its.sample]).sum())) for its in self._strata
        )
        return [sampling.Stratum(np.flatnonzero(known), int(known.sum())), *rest]

    def _of_captions(self, judge: Judge) -> Estimate | None:
        """Only a caption that the form started from has been judged."""
        evidence, lineup, snapshot = self._evidence, self._evidence.lineup, self._evidence.snapshot
        if judge.source != lineup.captioner:
            return None
        theirs, samples = snapshot.of("caption", judge.source.id), []
        leaning = lineup.reference if lineup.reference and snapshot.known(lineup.reference.id) is None else judge.source
        trust = snapshot.of("trust", leaning.id)

        def mark(photos: Array) -> Array:
            marks = evidence.mark(judge, "caption", photos, self.final[photos]).marks
            marks[(marks == MISSED) & (evidence.offered[photos] != theirs[photos])] = NOT_EXAMINED
            return marks

        for stratum in self._strata_for(judge):
            given, photos = (its[theirs[its] > 0] for its in (stratum.photos, stratum.sample))
            samples.append(sample(len(given), float(trust[given].sum(dtype=float)), trust[photos], mark(photos)))
        answered = np.flatnonzero((theirs > 0) & (self.final != OWED))
        known = _known(sum(part.population for part in samples), mark(answered), np.ones(len(answered), int))
        return estimator.bounded(estimator.estimate(samples), known)


def _known(population: int, marks: Array, counts: Array) -> Known:
    """`counts` says how many answered photos have each of `marks`."""
    right, wrong, open = (int(counts[np.isin(marks, wanted)].sum()) for wanted in (AGREED, MISSED, _OPEN))
    return Known(right, wrong, open + population - int(counts.sum()))


def sample(population: int, total_trust: float, trust: Array, marks: Array) -> Sample:
    open = np.isin(marks, _OPEN)
    return Sample(
        population, total_trust / (population or 1), trust.astype(float), marks == AGREED, marks <= MISSED, open
    )
