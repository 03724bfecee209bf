"""Wrong answers worth asking about: above all, those that experts really had to correct."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from reviewer.labels.diagnosis import alphabetical, diagnosis, is_definite
from reviewer.labels.normalize import GROUPS, HEALTHY, overlap
from reviewer_db.records import Diagnosis, Label, Term


class Confusions:
    def __init__(self) -> None:
        self._corrected: dict[Diagnosis, Counter[Diagnosis]] = defaultdict(Counter)

    def add(self, right: Diagnosis, wrong: Diagnosis) -> None:
        self._corrected[right][wrong] += 1
        self._corrected[wrong][right] += 1

    def of(self, said: Diagnosis) -> Counter[Diagnosis]:
        """What it was taken for or mistaken for, and how often."""
        return self._corrected.get(said, Counter())


class Rivals:
    """The classes that a photo is not, the most plausible first."""

    def __init__(
        self, confusions: Confusions, labels: Iterable[Label], listed: Mapping[Diagnosis, tuple[str, Term]]
    ) -> None:
        self._confusions = confusions
        self._species = {
            said: term.scientific_name.lower().split()[1:2]
            for said, (_, term) in listed.items()
            if term.scientific_name
        }
        self._in_use = {diagnosis(label) for label in labels}
        known = (its for its in self._in_use.union(listed) if its.problem)
        self._known = sorted(known, key=alphabetical)
        self._tiers = cache(self._tiers_of)

    def in_turn(self, said: Diagnosis, was: Diagnosis | None, chance: random.Random) -> Iterator[Diagnosis]:
        """Its own corrected diagnosis; its class's confusions, by how often; then classes of its crop; then any."""
        if was:
            yield was
        confused = self._confusions.of(said)
        yield from sorted(confused, key=lambda its: chance.expovariate(confused[its]))
        for tier in self._tiers(said):
            left = list(tier)
            while left:
                yield left.pop(chance.randrange(len(left)))

    def _tiers_of(self, said: Diagnosis) -> list[list[Diagnosis]]:
        """A class of its crop with the same species, under whatever genus, is itself by another name."""
        own = self._species.get(said)
        others = [its for its in self._known if not (own and its.crop == said.crop and self._species.get(its) == own)]
        keys = ((True, True), (True, False), (False, True), (False, False))
        return [[its for its in others if (its.crop == said.crop, its in self._in_use) == key] for key in keys]


def wrong_problem(label: Label) -> Callable[[str | None], bool]:
    """Whether a photo with this label surely lacks a problem. Of "a fungus", only that it is not healthy."""
    main = diagnosis(label).problem
    own = [name for name in (main, label.disease, label.pest, *label.further) if name and is_definite(name)]
    vague = any(name in GROUPS for name in (label.disease, label.pest, *label.further))

    def is_wrong(name: str | None) -> bool:
        if not name or not is_definite(name) or not (is_definite(main) or main in GROUPS):
            return False
        return main != HEALTHY if name == HEALTHY else not vague and not any(overlap(name, its) for its in own)

    return is_wrong


def wrong_crop(label: Label) -> Callable[[str | None], bool]:
    return lambda name: bool(
        name and label.crop and is_definite(label.crop) and is_definite(name) and not overlap(name, label.crop)
    )
