"""How often a source's diagnoses are right in each class, and for each value of metadata, over the whole dataset."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.agreement import by_crop, estimator
from reviewer.agreement.audit import Audit, census_of, sample_of
from reviewer.agreement.field_match import FALLBACK
from reviewer.agreement.options import MIN_SHARED_GROUP
from reviewer.agreement.report_data import OWED, Labeller
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.snapshot.snapshot import Array, encode

_RESULTS = FALLBACK + 1


class GroupEstimate(NamedTuple):
    """The share right among a group's `photos` on which the source gives a diagnosis, with its 95% interval."""

    by: str
    value: str
    source: str
    photos: int
    audited: int
    open: int
    estimate: float | None = None
    """None also where over a tenth of the checks are open, which leaves only the range."""
    low: float | None = None
    high: float | None = None


def classes(audit: Audit, reference: Labeller) -> list[GroupEstimate]:
    """Return a row for each diagnosis that the reference gives, from the same answers and strata as its crops."""
    names, codes = encode([diagnosis_text(diagnosis_of(entry.label)) or None for entry in audit.data.snapshot.labels])
    groups = _Groups(audit, reference, by_crop.outcomes(audit.data, audit), by_crop=True)
    return _worst_first(groups.rows("class", names, codes[reference.labels], smallest=1))


def metadata(audit: Audit, labellers: Sequence[Labeller], columns: Sequence[str]) -> dict[str, list[GroupEstimate]]:
    """Return for each column a row per source and value, from the same answers as the whole dataset's estimate."""
    snapshot, by_column = audit.data.snapshot, {name: list[GroupEstimate]() for name in columns}
    for labeller in labellers if columns else ():
        groups = _Groups(audit, labeller, audit.first, by_crop=False)
        for name, rows in by_column.items():
            rows += _worst_first(groups.rows(name, snapshot.facets[name], snapshot.facet(name), MIN_SHARED_GROUP))
    return by_column


def _worst_first(rows: Iterator[GroupEstimate]) -> list[GroupEstimate]:
    def key(row: GroupEstimate) -> tuple[bool, float, int, str]:
        return row.low is None, row.estimate or row.low or 0, -row.photos, row.value

    return sorted(rows, key=key)


class _Groups:
    """The photos on which one source gives a diagnosis, matched once, so that any grouping is quick to count."""

    def __init__(self, audit: Audit, labeller: Labeller, outcomes: Array, *, by_crop: bool) -> None:
        data, self._title = audit.data, labeller.title
        gives = data.matcher.gives("diagnosis")[labeller.labels]
        self._trust = data.snapshot.column("trust", labeller.source.id)
        strata = audit.strata(labeller, by_crop=by_crop)
        self._strata = [(s.photos[gives[s.photos]], s.sample[gives[s.sample]]) for s in strata]
        self._sampled = [data.match(labeller, "diagnosis", ids, outcomes[ids]).results for _, ids in self._strata]
        self._answered = np.flatnonzero(gives & (outcomes != OWED))
        self._results = data.match(labeller, "diagnosis", self._answered, outcomes[self._answered]).results

    def rows(self, by: str, names: Sequence[str | None], codes: Array, smallest: int) -> Iterator[GroupEstimate]:
        """Yield the groups that have `smallest` photos or more. `codes` gives each photo's index into `names`."""
        size = len(names)
        sizes = [np.bincount(codes[ids], minlength=size) for ids, _ in self._strata]
        trusts = [np.bincount(codes[ids], self._trust[ids], size) for ids, _ in self._strata]
        sampled = [(codes[ids], self._trust[ids]) for _, ids in self._strata]
        cells = codes[self._answered].astype(np.int64) * _RESULTS + self._results
        counts = np.bincount(cells, minlength=size * _RESULTS).reshape(size, _RESULTS)
        for code in np.flatnonzero((photos := np.sum(sizes, axis=0)) >= smallest):
            samples = [
                sample_of(int(whole[code]), float(total[code]), trust[own == code], results[own == code])
                for whole, total, (own, trust), results in zip(sizes, trusts, sampled, self._sampled, strict=True)
            ]
            census = census_of(samples, np.arange(_RESULTS), counts[code])
            audited, open = sum(int(s.counted.sum()) for s in samples), sum(int(s.open.sum()) for s in samples)
            row = GroupEstimate(by, names[int(code)] or "(none)", self._title, int(photos[code]), audited, open)
            if (judged := census.right + census.wrong) >= smallest and not census.undecided:
                row = row._replace(estimate=(rate := census.right / judged), low=rate, high=rate)
            elif whole := estimator.bounded(estimator.estimate(samples, by_crop.MIN_CHECKS), census):
                row = row._replace(estimate=whole.quotable, low=whole.low, high=whole.high)
            yield row
