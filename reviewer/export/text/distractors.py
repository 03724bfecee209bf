"""Wrong answers worth asking about: above all, those that experts really had to correct."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from reviewer.labels.diagnosis import alphabetical_key, diagnosis_of, is_definite
from reviewer.labels.normalize import HEALTHY, PROBLEM_GROUPS, names_overlap
from reviewer_db.records import Diagnosis, Label, Term


class Confusions:
    def __init__(self) -> None:
        self._corrected: dict[Diagnosis, Counter[Diagnosis]] = defaultdict(Counter)

    def add(self, right: Diagnosis, wrong: Diagnosis) -> None:
        self._corrected[right][wrong] += 1
        self._corrected[wrong][right] += 1

    def of(self, class_: Diagnosis) -> Counter[Diagnosis]:
        """Return the classes that experts corrected to or from this one, and how often."""
        return self._corrected.get(class_, Counter())


class Distractors:
    """The classes that a photo is not, the most plausible first."""

    def __init__(
        self, confusions: Confusions, labels: Iterable[Label], listed: Mapping[Diagnosis, tuple[str, Term]]
    ) -> None:
        self._confusions = confusions
        self._species = {
            class_: term.scientific_name.lower().split()[1:2]
            for class_, (_, term) in listed.items()
            if term.scientific_name
        }
        self._in_use = {diagnosis_of(label) for label in labels}
        self._known = sorted((class_ for class_ in self._in_use.union(listed) if class_.problem), key=alphabetical_key)
        self._tiers = cache(self._tiers_of)

    def by_plausibility(self, class_: Diagnosis, replaced: Diagnosis | None, rng: random.Random) -> Iterator[Diagnosis]:
        """Yield the diagnosis that was replaced, then confusions by how often, then the crop's classes, then any."""
        if replaced:
            yield replaced
        confused = self._confusions.of(class_)
        yield from sorted(confused, key=lambda rival: rng.expovariate(confused[rival]))
        for tier in self._tiers(class_):
            left = list(tier)
            while left:
                yield left.pop(rng.randrange(len(left)))

    def _tiers_of(self, class_: Diagnosis) -> list[list[Diagnosis]]:
        """A class of the same crop and species, under whatever genus, is the same class by another name."""
        tiers, species = defaultdict(list), self._species.get(class_)
        for other in self._known:
            if not (species and other.crop == class_.crop and self._species.get(other) == species):
                tiers[other.crop != class_.crop, other not in self._in_use].append(other)
        return [tiers[key] for key in sorted(tiers)]


def wrong_problem(label: Label) -> Callable[[str | None], bool]:
    """Return a test of whether a photo with this label surely lacks a problem. "A fungus" rules out only healthy."""
    main = diagnosis_of(label).problem
    own = [name for name in (main, label.disease, label.pest, *label.further) if name and is_definite(name)]
    vague = any(name in PROBLEM_GROUPS for name in (label.disease, label.pest, *label.further))

    def is_wrong(name: str | None) -> bool:
        if not name or not is_definite(name) or not (is_definite(main) or main in PROBLEM_GROUPS):
            return False
        return (
            main != HEALTHY if name == HEALTHY else not vague and not any(names_overlap(name, other) for other in own)
        )

    return is_wrong


def wrong_crop(label: Label) -> Callable[[str | None], bool]:
    crop = label.crop if is_definite(label.crop) else None
    return lambda name: bool(name and crop and is_definite(name) and not names_overlap(name, crop))
