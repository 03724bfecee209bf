"""Each photo's split in one export: gathering what `splitting` needs of the project, and saying what it did."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.export import split_assignment
from reviewer.export.options import ExportOptions
from reviewer.export.rows import Item
from reviewer.labels import normalize, splits
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos.copies import search
from reviewer.plurals import counted, listed
from reviewer.snapshot.snapshot import Array
from reviewer_db import Connection
from reviewer_db.queries import photos
from reviewer_db.records import Diagnosis, Label, Photo

_OFFERED = 30


class Placing:
    """`add` every photo, `draw`, and then `place`."""

    def __init__(self, conn: Connection, options: ExportOptions, size: int) -> None:
        self._conn, self._options = conn, options
        self._layout = split_assignment.Layout.of(search.groups(conn, size))
        self._layout.drawn[list(photos.drawn(conn))] = True
        self._leaks, self._kept = np.zeros(size, np.int32), 0
        self._classes: dict[Diagnosis, int] = {}
        self._kind = cache(self._kind_of)
        self._columns: dict[str, None] = {}
        self._groups: dict[str, int] = {}
        self.drawn: dict[str, Array] = {}
        """By split, the photos that are given it for good when the export is made."""

    def add(self, batch: Iterable[Photo], chosen: Sequence[Item]) -> None:
        layout, options = self._layout, self._options
        places = {name: place for place, name in enumerate(layout.names)}
        for photo in batch:
            layout.split[photo.id] = places.setdefault(photo.split or "", len(places))
            if not photo.split or layout.drawn[photo.id]:
                layout.lot[photo.id] = split_assignment.lot(options.seed, photo.sha256 or photo.path)
            if not options.group:
                continue
            for column, value in photo.metadata.items():
                self._columns[column] = None
                if self._is_group(column) and (group := normalize.name(value)):
                    layout.group[photo.id] = self._groups.setdefault(group, photo.id)
        layout.names = list(places)
        layout.kind[[its.photo for its in chosen]] = [self._kind(its.label[:3]) for its in chosen]

    def draw(self, unusable: Sequence[int], *, afresh: bool) -> None:
        layout, group = self._layout, self._options.group
        if group and not any(map(self._is_group, self._columns)):
            known = ", ".join(list(self._columns)[:_OFFERED])
            next_step = f"Choose from: {known}." if known else "Import a table with one."
            raise ReviewerError(f"No photo has a column called {group!r} to group by. {next_step}")
        layout.usable[unusable] = False
        self._kept = 0 if afresh else int(layout.drawn[layout.kind > 0].sum())
        had = layout.split.copy()
        split_assignment.draw(layout, (layout.kind > 0) & (had == 0) | layout.drawn & afresh, self._options.shares)
        self._leaks = split_assignment.leaks(layout)
        moved = np.flatnonzero(layout.split != had)
        given = np.array(layout.names, object)[layout.split[moved]]
        self.drawn = {name: moved[given == name] for name in sorted(set(given), key=splits.held_out)}

    def place(self, items: Sequence[Item]) -> Iterator[tuple[Item, str | None]]:
        """Each with its split and its group of copies, and the reason if one of those keeps it out."""
        layout, ids = self._layout, [its.photo for its in items]
        places, groups, leaks = (its[ids].tolist() for its in (layout.split, layout.copy_of, self._leaks))
        reasons = {
            id: f"copied in another split: {keeper.path} is in {layout.names[layout.split[id]]}"
            for id, keeper in photos.get(self._conn, set(leaks)).items()
        }
        for item, split, group, leak in zip(items, map(layout.names.__getitem__, places), groups, leaks, strict=True):
            is_new = group or split != item.split
            yield item._replace(split=split, copy_group=group or None) if is_new else item, reasons.get(leak)

    def remarks(self) -> Iterator[str]:
        options, layout = self._options, self._layout
        if self.drawn:
            by = f"by class, with the seed {options.seed}"
            if options.group:
                by += f", each {options.group} in one split"
            yield f"New splits, drawn {by}: {listed({name: len(ids) for name, ids in self.drawn.items()})}."
            if empty := self._empty_splits():
                yield f"The photos or groups are too few to give any to {empty}."
        if self._kept:
            lack = f" They give none to {empty}." if not self.drawn and (empty := self._empty_splits()) else ""
            kept = f"Splits drawn earlier are kept, for {counted(self._kept, 'photo')}."
            yield f"{kept}{lack} --redraw draws them afresh."
        grouped = (layout.group > 0) & (layout.kind > 0) & (self._leaks == 0)
        pairs = np.unique(np.stack((layout.group[grouped], layout.split[grouped])), axis=1)
        if across := sum(count > 1 for count in Counter(pairs[0].tolist()).values()):
            yield f"Existing splits are kept, though they divide {counted(across, 'group')} of {options.group}."

    def _empty_splits(self) -> str:
        """Those that have a share and no photo, joined by "or"."""
        layout = self._layout
        filled = {splits.usual(layout.names[place]) for place in np.unique(layout.split[layout.kind > 0])}
        wanted = (name for name, share in zip(split_assignment.DRAWN, self._options.shares, strict=True) if share)
        return " or ".join(name for name in wanted if name not in filled)

    def _is_group(self, column: str) -> bool:
        return _plain(column) == _plain(self._options.group or "")

    def _kind_of(self, named: tuple[Any, ...]) -> int:
        return self._classes.setdefault(diagnosis(Label(*named)), len(self._classes) + 1)


@cache
def _plain(heading: str) -> str:
    return normalize.key(normalize.words(heading))
