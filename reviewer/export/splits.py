"""Splits for the photos that have none, and the copies that lie across splits."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import add, itemgetter

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.export.manifest import counted
from reviewer.export.options import ExportOptions
from reviewer.export.rows import Item
from reviewer.labels import normalize, splits
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.messages import Message
from reviewer.photos.copies import search
from reviewer.photos.copies.lsh import merge_groups
from reviewer.snapshot.snapshot import Array
from reviewer_db import Connection
from reviewer_db.queries import photos
from reviewer_db.records import Diagnosis, Photo

DRAWN = ("train", "validation", "test")
_COLUMNS_OFFERED = 30


class SplitArrays:
    """The draw itself, on arrays by photo id. It reads nothing."""

    def __init__(self, copy_of: Array) -> None:
        size = len(copy_of)
        self.names = ["", *DRAWN]  # "" is no split, and imported names follow
        self.split = np.zeros(size, np.int32)  # an index into `names`
        self.is_drawn = np.zeros(size, bool)  # and not imported
        self.is_usable = np.ones(size, bool)
        self.class_id = np.zeros(size, np.int32)  # 0 for a photo that is not exported
        self.copy_of = copy_of  # the first of the photo's copies, or 0
        self.group = np.zeros(size, np.int32)  # the first photo with the same value in the group column, or 0
        self.random_key = np.zeros(size, np.int64)

    def draw(self, wanted: Array, shares: Sequence[float]) -> None:
        """Give each `wanted` photo the split of its copies, else that of most of its group, else a random one."""
        split = self.split
        split[wanted] = 0
        copied = wanted & (self.copy_of > 0)
        split[copied] = split[self._most_held_out_copy((split > 0) & self.is_usable)[copied]]
        unit = np.arange(len(split))  # the same for photos that must stay together
        for first in (self.copy_of, self.group):
            merge_groups(unit, np.flatnonzero(first), first[first > 0])
        rest = np.flatnonzero(wanted & (split == 0))
        known = np.flatnonzero((split > 0) & np.isin(unit, unit[rest]))
        counts = Counter(zip(unit[known].tolist(), split[known].tolist(), strict=True))
        commonest = np.zeros_like(split)
        for unit_id, index in sorted(
            counts, key=lambda pair: (counts[pair], splits.held_out_rank(self.names[pair[1]]))
        ):
            commonest[unit_id] = index
        split[rest] = commonest[unit[rest]]
        self.is_drawn |= wanted
        # Where the project says "valid", so do new splits.
        spellings = {
            splits.standard_name(self.names[index]): self.names[index] for index in np.unique(split[~self.is_drawn])
        }
        for index, name in enumerate(DRAWN, 1):
            self.names[index] = name if np.any(split == index) else spellings.get(name, name)
        self._stratify(unit, np.flatnonzero(wanted & (split == 0)), shares)

    def leaks(self) -> Array:
        """Return for each photo a copy of it in a split that is more held out, or else 0."""
        copy, ranks = self._most_held_out_copy(self.is_usable), self._ranks()
        return np.where(ranks[copy] > ranks, copy, 0)

    def _most_held_out_copy(self, among: Array) -> Array:
        members = np.flatnonzero(among & (self.copy_of > 0))
        best_first = members[np.argsort(-self._ranks()[members], kind="stable")]
        groups, firsts = np.unique(self.copy_of[best_first], return_index=True)
        best = np.zeros_like(self.copy_of)
        best[groups] = best_first[firsts]
        return np.asarray(best[self.copy_of])

    def _ranks(self) -> Array:
        """Return how held out each photo's split is. Two names of one split, such as "valid" and "dev", are equal."""
        order = sorted(set(map(splits.held_out_rank, self.names[1:])))
        return np.array([0, *(1 + order.index(splits.held_out_rank(name)) for name in self.names[1:])])[self.split]

    def _stratify(self, unit: Array, ids: Array, shares: Sequence[float]) -> None:
        """Put each unit whole in the split that its classes lack most, the large first and single photos last.

        Those go class by class, and each class hands its rounding error on, or many small ones would all go to train.
        """
        drawn = self.is_drawn & (self.class_id > 0)
        counts = Counter(zip(self.class_id[drawn].tolist(), self.split[drawn].tolist(), strict=True))
        shortfall_by_class: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(DRAWN))
        for (class_id, index), count in counts.items():
            for at, share in enumerate(shares):
                is_there = splits.standard_name(self.names[index]) == DRAWN[at]
                shortfall_by_class[class_id][at] += count * (share / 100 - is_there)
        sizes = np.bincount(unit[ids], minlength=len(unit))[unit[ids]]
        unit_key, class_key = (_group_maximum(self.random_key[ids], by[ids]) for by in (unit, self.class_id))
        ids = ids[np.lexsort((unit[ids], unit_key, class_key * (sizes == 1), -sizes))]
        candidates = [at for at in reversed(range(len(DRAWN))) if shares[at]]
        chosen, previous = list[int](), None
        for _, members in groupby(zip(unit[ids].tolist(), self.class_id[ids].tolist(), strict=True), itemgetter(0)):
            shortfalls = [shortfall_by_class[class_id] for _, class_id in members]
            if len(shortfalls) == 1:
                if previous and previous is not shortfalls[0] and max(map(abs, previous)) < 1:
                    shortfalls[0][:] = map(add, shortfalls[0], previous)
                previous = shortfalls[0]
            totals = [round(sum(column), 6) for column in zip(*shortfalls, strict=True)]
            best = max(candidates, key=totals.__getitem__)
            for shortfall in shortfalls:
                shortfall[best] -= 1
            chosen += [best + 1] * len(shortfalls)
        self.split[ids] = chosen


class Splitter:
    """The splits of one export. Call `add` with every photo, then `draw`, and then `assign`."""

    def __init__(self, conn: Connection, options: ExportOptions, size: int) -> None:
        self._conn, self._options = conn, options
        self._arrays = SplitArrays(search.group_by_photo(conn, size))
        self._arrays.is_drawn[list(photos.with_drawn_split(conn))] = True
        self._leaks, self._kept = np.zeros(size, np.int32), 0
        self._class_ids: dict[Diagnosis, int] = defaultdict(lambda: len(self._class_ids) + 1)
        self._columns: dict[str, None] = {}
        self._groups: dict[str, int] = {}
        self.drawn: dict[str, Array] = {}
        """By split, the photos that are given it for good when the export is made."""

    def add(self, batch: Iterable[Photo], selected: Sequence[Item]) -> None:
        arrays, options = self._arrays, self._options
        indices = {name: index for index, name in enumerate(arrays.names)}
        for photo in batch:
            arrays.split[photo.id] = indices.setdefault(photo.split or "", len(indices))
            if not photo.split or arrays.is_drawn[photo.id]:
                content = f"{options.seed}:{photo.sha256 or photo.path}"  # so that the order of imports does not matter
                arrays.random_key[photo.id] = int.from_bytes(hashlib.blake2b(content.encode(), digest_size=7).digest())
            for column, value in photo.metadata.items() if options.group else ():
                self._columns[column] = None
                if _column_key(column) == _column_key(options.group) and (group := normalize.name(value)):
                    arrays.group[photo.id] = self._groups.setdefault(normalize.metadata_key(group), photo.id)
        arrays.names = list(indices)
        class_ids = [self._class_ids[diagnosis_of(item.label)] for item in selected]
        arrays.class_id[[item.photo for item in selected]] = class_ids

    def draw(self, unusable: Sequence[int], unlabelled: Sequence[int], *, redraw: bool) -> None:
        """The `unlabelled` photos, which only the learner can label, are drawn last, so that they move no other."""
        arrays, column = self._arrays, self._options.group
        if column and not self._columns:
            raise ReviewerError("export.splits.no_columns", column=column)
        if column and _column_key(column) not in map(_column_key, self._columns):
            choices = list(self._columns)[:_COLUMNS_OFFERED]
            raise ReviewerError("export.splits.unknown_column", column=column, choices=choices)
        arrays.is_usable[unusable] = False
        self._kept = 0 if redraw else int(arrays.is_drawn[arrays.class_id > 0].sum())
        before = arrays.split.copy()
        arrays.draw((arrays.class_id > 0) & (before == 0) | arrays.is_drawn & redraw, self._options.shares)
        if unlabelled:
            spellings, own_class = list(arrays.names), len(self._class_ids) + 1
            arrays.class_id[unlabelled] = own_class
            arrays.draw((arrays.class_id == own_class) & (arrays.split == 0), self._options.shares)
            arrays.names = spellings
        self._leaks = arrays.leaks()
        moved = np.flatnonzero(arrays.split != before)
        names = np.array(arrays.names, object)[arrays.split[moved]]
        self.drawn = {name: moved[names == name] for name in sorted(set(names), key=splits.held_out_rank)}

    def in_test(self) -> Array:
        """Flag the photos that are in a test split after the draw, and their copies."""
        arrays = self._arrays
        is_test = np.array(list(map(splits.is_test, arrays.names)))[arrays.split]
        return np.asarray(is_test | ((arrays.copy_of > 0) & np.isin(arrays.copy_of, arrays.copy_of[is_test])))

    def assign(self, items: Sequence[Item]) -> Iterator[tuple[Item, str | None]]:
        """Yield each item with its split and its group of copies, and the reason if a copy keeps it out."""
        arrays, ids = self._arrays, [item.photo for item in items]
        indices, groups, leaks = (array[ids].tolist() for array in (arrays.split, arrays.copy_of, self._leaks))
        reasons = {
            id: f"copied in another split: {copy.path} is in {arrays.names[arrays.split[id]]}"
            for id, copy in photos.get(self._conn, set(leaks)).items()
        }
        for item, split, group, leak in zip(items, map(arrays.names.__getitem__, indices), groups, leaks, strict=True):
            is_new = group or split != item.split
            yield item._replace(split=split, copy_group=group or None) if is_new else item, reasons.get(leak)

    def remarks(self) -> Iterator[Message]:
        options, arrays = self._options, self._arrays
        filled = {splits.standard_name(arrays.names[index]) for index in np.unique(arrays.split[arrays.class_id > 0])}
        empty = [name for name, share in zip(DRAWN, options.shares, strict=True) if share and name not in filled]
        if self.drawn:
            key = "export.splits.drawn_by_group" if options.group else "export.splits.drawn"
            sizes = counted({name: len(ids) for name, ids in self.drawn.items()})
            yield Message(key, seed=str(options.seed), column=options.group, splits=sizes)
            if empty:
                yield Message("export.splits.too_few", splits=empty)
        if self._kept and empty and not self.drawn:
            yield Message("export.splits.kept_with_empty", count=self._kept, splits=empty)
        elif self._kept:
            yield Message("export.splits.kept", count=self._kept)
        grouped = (arrays.group > 0) & (arrays.class_id > 0) & (self._leaks == 0)
        pairs = np.unique(np.stack((arrays.group[grouped], arrays.split[grouped])), axis=1)
        if divided := sum(count > 1 for count in Counter(pairs[0].tolist()).values()):
            yield Message("export.splits.groups_divided", count=divided, column=options.group)


def _group_maximum(values: Array, groups: Array) -> Array:
    """Return for each value the highest in its group."""
    highest = np.zeros(groups.max(initial=0) + 1, values.dtype)
    np.maximum.at(highest, groups, values)
    return np.asarray(highest[groups])


@cache
def _column_key(heading: str) -> str:
    return normalize.comparison_key(normalize.normalized_text(heading))
