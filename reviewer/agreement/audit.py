"""The random audit: which photos are in it, what the experts answered, and what that tells of each source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from reviewer.agreement import estimator, sampling
from reviewer.agreement.estimator import Census, Estimate, Sample
from reviewer.agreement.field_match import AGREED, DISPUTED, MISSED, NOT_EXAMINED, UNKNOWN
from reviewer.agreement.report_data import DAMAGED, OWED, Labeller, ReportData
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS
from reviewer.snapshot.snapshot import Array
from reviewer_db import Connection
from reviewer_db.queries import photos as photo_queries
from reviewer_db.queries import queue
from reviewer_db.records import Diagnosis

_OPEN = (NOT_EXAMINED, UNKNOWN, DISPUTED)


class AuditCounts(NamedTuple):
    sampled: int
    blind: int
    not_blind: int
    """Decided in some other way before the audit came to them."""
    owed: int
    unsampled: int
    """Photos of a new import that the audit has hardly begun on."""
    on_trust: int = 0
    """Those of `blind` that were answered in a pack, whose file held the proposals too."""


class Audit:
    """By photo, `final` is the final label's outcome, and `first` is the first blind answer's where there is one."""

    def __init__(self, data: ReportData, skipped: Sequence[int], broken: Sequence[int]) -> None:
        self.data, snapshot = data, data.snapshot
        answered = np.array([outcome.status != "awaiting review" or outcome.below_overlap for outcome in data.outcomes])
        self.answered = answered
        """By outcome, whether it holds an answer."""
        self.final = data.final.copy()
        self.final[[id for id in broken if id < snapshot.size and not answered[self.final[id]]]] = DAMAGED
        blind_answers = data.answers.where(data.answers.blind)
        blind_photos, earliest = np.unique(blind_answers.photo, return_index=True)
        self.first = self.final.copy()
        self.first[blind_photos] = blind_answers.outcome[earliest]

        asked = answered[self.first]
        asked[[id for id in skipped if id < snapshot.size]] = True
        imports, extra = snapshot.arrays["import"], np.zeros(snapshot.size, bool)
        extra[[id for ids in data.requested.values() for id in ids]] = True
        # The further checks of one crop lie far along the order, and say nothing of how far the whole audit has come.
        asked[sampling.overtaken(snapshot.shuffled, imports, blind_photos[~extra[blind_photos]])] = True
        self.by_import = sampling.strata(snapshot.shuffled, imports, asked)
        self.by_crop = self.by_import
        """The same, but a crop that has had further checks is in strata of its own, once it has enough to be one."""
        for crop in data.requested:
            part = snapshot.naming(snapshot.reference, Diagnosis(crop=crop))
            passed_by = sampling.overtaken(snapshot.shuffled, imports, blind_photos[part[blind_photos]])
            asked[passed_by[(extra & part)[passed_by]]] = True
            split = sampling.split_off(self.by_crop, part, imports, asked)
            if sum(int(part[s.sample].sum()) for s in split) >= sampling.MIN_PER_STRATUM:
                self.by_crop = split
        self.photos = np.concatenate([stratum.sample for stratum in self.by_import])
        blind, owed = int(np.isin(self.photos, blind_photos).sum()), int((~answered[self.first[self.photos]]).sum())
        unsampled = sum(
            len(s.photos) for s in self.by_import if s.sampled < min(sampling.MIN_PER_STRATUM, len(s.photos))
        )
        self.counts = AuditCounts(len(self.photos), blind, len(self.photos) - blind - owed, owed, unsampled)

    @classmethod
    def read(cls, conn: Connection, data: ReportData) -> Self:
        return cls(data, queue.skipped_by_any(conn), photo_queries.withheld(conn))

    def estimates(
        self, labeller: Labeller, fields: Sequence[str]
    ) -> tuple[dict[str, Estimate | None], Estimate | None]:
        """Return each field's estimate, by the blind answers where they give it, and the diagnosis by final labels."""
        if len(self.photos) < estimator.MIN_PHOTOS:
            return dict.fromkeys(fields), None
        first, final = Population(self, labeller, self.first), Population(self, labeller, self.final)

        def estimate(field: str, population: Population) -> Estimate | None:
            if field == "caption":
                return self._estimate_captions(labeller)
            samples, census = population.count(field, self.data.matcher.gives(field))
            return estimator.bounded(estimator.estimate(samples), census)

        by_field = {f: estimate(f, first if f in ("diagnosis", *DIAGNOSIS_FIELDS) else final) for f in fields}
        return by_field, estimate("diagnosis", final)

    def strata(self, labeller: Labeller, *, by_crop: bool = False) -> Iterator[sampling.Stratum]:
        """Yield the strata. Photos that a source may have learned from say nothing of the rest, and count in full."""
        strata = self.by_crop if by_crop else self.by_import
        if (seen := self.data.snapshot.answered_before(labeller.source.id)) is None:
            yield from strata
        else:
            yield sampling.Stratum(np.flatnonzero(seen), int(seen.sum()))
            yield from (sampling.Stratum(s.photos[~seen[s.photos]], int((~seen[s.sample]).sum())) for s in strata)

    def _estimate_captions(self, labeller: Labeller) -> Estimate | None:
        """Only a caption that the form started from has been judged, so other sources have no estimate."""
        data, reference, snapshot = self.data, self.data.sources.reference, self.data.snapshot
        if labeller.source != data.sources.caption_reference:
            return None
        captions, samples = snapshot.column("caption", labeller.source.id), []
        trusted = reference if reference and snapshot.answered_before(reference.id) is None else labeller.source
        trust = snapshot.column("trust", trusted.id)

        def results_of(photos: Array) -> Array:
            results = data.match(labeller, "caption", photos, self.final[photos]).results
            return np.where((results == MISSED) & (data.offered[photos] != captions[photos]), NOT_EXAMINED, results)

        for stratum in self.strata(labeller):
            given, sampled = (photos[captions[photos] > 0] for photos in (stratum.photos, stratum.sample))
            total_trust = float(trust[given].sum(dtype=float))
            samples.append(sample_of(len(given), total_trust, trust[sampled], results_of(sampled)))
        answered = np.flatnonzero((captions > 0) & (self.final != OWED))
        census = census_of(samples, results_of(answered), np.ones(len(answered), int))
        return estimator.bounded(estimator.estimate(samples), census)


class Population:
    """One labeller's photos and their outcomes, summed by label once, so that any field or crop is quick to count."""

    def __init__(self, audit: Audit, labeller: Labeller, outcomes: Array, *, by_crop: bool = False) -> None:
        self._matcher, self._labels, self._outcomes = audit.data.matcher, labeller.labels, outcomes
        self._trust = audit.data.snapshot.column("trust", labeller.source.id, labeller.member)
        self._strata, size = [], len(audit.data.snapshot.labels)
        for stratum in audit.strata(labeller, by_crop=by_crop):
            labels, trust = self._labels[stratum.photos], self._trust[stratum.photos]
            self._strata.append((stratum.sample, np.bincount(labels, minlength=size), np.bincount(labels, trust, size)))
        answered = np.flatnonzero(outcomes != OWED)
        pairs = outcomes[answered].astype(np.int64) * size + self._labels[answered]
        pairs, self._pair_count = np.unique(pairs, return_counts=True)
        self._pair_outcome, self._pair_label = np.divmod(pairs, size)

    def count(self, field: str, among: Array) -> tuple[list[Sample], Census]:
        """Return the samples and the census of the photos whose label `among` flags."""
        samples = []
        for sampled, photos_by_label, trust_by_label in self._strata:
            photos = sampled[among[self._labels[sampled]]]
            results = self._matcher.match(field, self._labels[photos], self._outcomes[photos]).results
            size, total_trust = int(photos_by_label @ among), float(trust_by_label @ among)
            samples.append(sample_of(size, total_trust, self._trust[photos], results))
        pairs = among[self._pair_label]
        results = self._matcher.match(field, self._pair_label[pairs], self._pair_outcome[pairs]).results
        return samples, census_of(samples, results, self._pair_count[pairs])


def census_of(samples: Sequence[Sample], results: Array, counts: Array) -> Census:
    """`counts` says how many answered photos have each of `results`."""
    right, wrong, open = (int(counts[np.isin(results, wanted)].sum()) for wanted in (AGREED, MISSED, _OPEN))
    return Census(right, wrong, open + sum(sample.population for sample in samples) - int(counts.sum()))


def sample_of(population: int, total_trust: float, trust: Array, results: Array) -> Sample:
    agreed, counted, open = results == AGREED, results <= MISSED, np.isin(results, _OPEN)
    return Sample(population, total_trust / (population or 1), trust.astype(float), agreed, counted, open)
