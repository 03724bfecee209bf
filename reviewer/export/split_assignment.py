"""Splits for photos that have none, and copies that lie across splits. Pure: arrays by photo id."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import add, itemgetter

import numpy as np

from reviewer.labels import splits
from reviewer.photos.copies.lsh import join
from reviewer.snapshot.snapshot import Array

DRAWN = ("train", "validation", "test")


@dataclass
class Layout:
    names: list[str]
    """Of the splits: "" for none, then those of `DRAWN`, then any others."""
    split: Array
    """Places in `names`."""
    drawn: Array
    """Whether the split was drawn, and not imported."""
    kind: Array
    """A number for each class. 0 for a photo that is not exported."""
    copy_of: Array
    """The first of its copies, or 0."""
    group: Array
    """The first photo with its value in the group column, or 0."""
    usable: Array
    lot: Array
    """Its place in the seeded order."""

    @classmethod
    def of(cls, copy_of: Array) -> "Layout":
        split, drawn, kind, group, lot = (np.zeros(len(copy_of), its) for its in ("i4", bool, "i4", "i4", "i8"))
        return cls(["", *DRAWN], split, drawn, kind, copy_of, group, np.ones(len(copy_of), bool), lot)


def lot(seed: int | None, content: str) -> int:
    """By a photo's hash, so that the order of imports does not matter."""
    return int.from_bytes(hashlib.blake2b(f"{seed}:{content}".encode(), digest_size=7).digest())


def draw(layout: Layout, wanted: Array, shares: Sequence[float]) -> None:
    """Give a split to each `wanted` photo: that of its copies, else that of most of its group, else one by lot."""
    split = layout.split
    split[wanted] = 0
    copied = wanted & (layout.copy_of > 0)
    split[copied] = split[keepers(layout, (split > 0) & layout.usable)[copied]]
    unit = np.arange(len(split))
    for first in (layout.copy_of, layout.group):
        join(unit, np.flatnonzero(first), first[first > 0])
    rest = np.flatnonzero(wanted & (split == 0))
    known = np.flatnonzero((split > 0) & np.isin(unit, unit[rest]))
    held = Counter(zip(unit[known].tolist(), split[known].tolist(), strict=True))
    most = np.zeros_like(split)
    for its, place in sorted(held, key=lambda pair: (held[pair], splits.held_out(layout.names[pair[1]]))):
        most[its] = place
    split[rest] = most[unit[rest]]
    layout.drawn |= wanted
    # Where the project says "valid", so do new splits.
    spelled = {splits.usual(layout.names[its]): layout.names[its] for its in np.unique(split[~layout.drawn])}
    layout.names[1 : len(DRAWN) + 1] = [
        name if np.any(split == at) else spelled.get(name, name) for at, name in enumerate(DRAWN, 1)
    ]
    _by_lot(layout, unit, np.flatnonzero(wanted & (split == 0)), shares)


def keepers(layout: Layout, counting: Array) -> Array:
    """For each photo, the one of its `counting` copies that is in the most held-out split, or else 0."""
    members = np.flatnonzero(counting & (layout.copy_of > 0))
    best_first = members[np.argsort(-_ranks(layout)[members], kind="stable")]
    groups, places = np.unique(layout.copy_of[best_first], return_index=True)
    keeper = np.zeros_like(layout.copy_of)
    keeper[groups] = best_first[places]
    return np.asarray(keeper[layout.copy_of])


def leaks(layout: Layout) -> Array:
    """For each photo, a copy of it in a split that is more held out, or else 0."""
    keeper, ranks = keepers(layout, layout.usable), _ranks(layout)
    return np.where(ranks[keeper] > ranks, keeper, 0)


def _ranks(layout: Layout) -> Array:
    """Equal for two names of one split, such as "valid" and "validation"."""
    order = sorted(set(map(splits.held_out, layout.names[1:])))
    return np.array([0, *(1 + order.index(splits.held_out(name)) for name in layout.names[1:])])[layout.split]


def _by_lot(layout: Layout, unit: Array, ids: Array, shares: Sequence[float]) -> None:
    """Each unit goes whole to the split that its classes lack most. The large go first, and lone photos make up.

    Those go class by class, and each class hands its rounding error on, or many small ones would all go to train.
    """
    counted = layout.drawn & (layout.kind > 0)
    held = Counter(zip(layout.kind[counted].tolist(), layout.split[counted].tolist(), strict=True))
    lacking: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(DRAWN))
    for (kind, place), count in held.items():
        for at, share in enumerate(shares):
            lacking[kind][at] += count * (share / 100 - (splits.usual(layout.names[place]) == DRAWN[at]))
    sizes = np.bincount(unit[ids], minlength=len(unit))[unit[ids]]
    lots, turns = (_highest(layout.lot[ids], its[ids]) for its in (unit, layout.kind))
    ids = ids[np.lexsort((unit[ids], lots, turns * (sizes == 1), -sizes))]
    open_to = [at for at in reversed(range(len(DRAWN))) if shares[at]]
    chosen, last = list[int](), None
    for _, members in groupby(zip(unit[ids].tolist(), layout.kind[ids].tolist(), strict=True), itemgetter(0)):
        lacks = [lacking[kind] for _, kind in members]
        if len(lacks) == 1:
            if last and last is not lacks[0] and max(map(abs, last)) < 1:
                lacks[0][:] = map(add, lacks[0], last)
            last = lacks[0]
        totals = [round(sum(its), 6) for its in zip(*lacks, strict=True)]
        best = max(open_to, key=totals.__getitem__)
        for its in lacks:
            its[best] -= 1
        chosen += [best + 1] * len(lacks)
    layout.split[ids] = chosen


def _highest(values: Array, groups: Array) -> Array:
    """For each value, the highest in its group."""
    found = np.zeros(groups.max(initial=0) + 1, values.dtype)
    np.maximum.at(found, groups, values)
    return np.asarray(found[groups])
