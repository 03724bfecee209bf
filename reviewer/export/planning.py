"""Working out everything that an export will hold, before any of it is written.

Rows wait in temporary files, so memory holds only a few numbers for each photo. The first pass selects; splits are then
drawn, which takes every photo's class; the second pass leaves out what the splits forbid, and has the format compose.
"""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from typing import Any

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.export import card, licences, splitting
from reviewer.export.counting import Counts
from reviewer.export.formats.base import Format
from reviewer.export.items import Item, Omitted
from reviewer.export.manifest import MAKER, Manifest, listed
from reviewer.export.options import SHARES, Options
from reviewer.export.parts import Part, Spool
from reviewer.export.selecting import Selector
from reviewer.export.texts.composer import Composer, Setting
from reviewer.export.texts.confusions import Confusions
from reviewer.labels import names, splits
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos import copies
from reviewer.plurals import counted
from reviewer.progress import Progress
from reviewer.ranking.snapshot import Array
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, exports, photos, project
from reviewer_db.records import Diagnosis, Export, Label, Photo

_BATCH = 1000


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    card: str
    parts: Spool[bytes]
    state: bytes
    drawn: Mapping[str, Array]
    """By split, the photos that are given it for good when the export is made."""
    assigned: int
    """The last event that gave any photo a split, when those were drawn."""
    empty: bool
    remarks: Sequence[str]
    """How it differs from the project and from an earlier export. They would not hold of the same export made again."""


class Planner:
    def __init__(self, store: Store, conn: Connection, options: Options, format: Format, progress: Progress) -> None:
        self._store, self._conn, self._options, self._format, self._progress = store, conn, options, format, progress
        self._selector = Selector(store, conn, options, needs_files=format.holds_photos)
        self._size = photos.last_id(conn) + 1
        self._layout = splitting.Layout.of(copies.groups(conn, self._size))
        self._classes: dict[Diagnosis, int] = {}
        self._groups: dict[str, int] = {}
        self._columns: dict[str, bool] = {}
        """Of metadata, with whether each is the group column."""
        self._confusions, self._counts = Confusions(), Counts()
        self._labels: dict[tuple[Any, ...], int] = {}
        self._before, self._state = np.zeros(self._size, np.uint32), np.zeros(self._size, np.uint32)

    def plan(self, earlier: Sequence[Export], base: Export | None, parts: Spool[bytes], *, redraw: bool) -> Plan:
        options, layout = self._options, self._layout
        if base:
            then = np.frombuffer(zlib.decompress(exports.state(self._conn, base.id)), "<u4")
            self._before[: len(then)] = then
        with Spool[tuple[list[int], Part]](self._store) as selected:
            layout.drawn[list(photos.drawn(self._conn))] = True
            selected.extend(self._selected())
            layout.usable[self._selector.unusable] = False
            had = layout.split.copy()
            wanted = (layout.kind > 0) & (had == 0) | layout.drawn & redraw
            splitting.draw(layout, wanted, options.split or SHARES)
            facts = [its.manifest["facts"] for its in earlier if its.manifest["options"]["format"] == options.format]
            known = (self._selector.lineup.vocabulary, [Label(*its) for its in self._labels], self._confusions)
            composer = self._format.composer(Setting(options, *known, facts[-1] if facts else {}))
            leaks, digest = splitting.leaks(layout), hashlib.sha256()
            for span, part in selected:
                final = self._composed(span, part, leaks, composer)
                self._counts.add(final)
                parts.extend([packed := final.packed()])
                digest.update(packed)
                self._progress("Planning", span[-1], self._size - 1)
        manifest = self._manifest(composer.notes(), composer.facts())
        licensed = licences.of_project(self._store, self._conn)
        manifest = replace(manifest, licences=[dict(zip(its._fields[:-1], its, strict=False)) for its in licensed])
        text = card.write(manifest, self._format, licensed)
        digest.update(json.dumps([asdict(manifest), text]).encode())
        moved = np.flatnonzero(layout.split != had)
        given = np.array(layout.names, object)[layout.split[moved]]
        drawn = {name: moved[given == name] for name in sorted(set(given), key=splits.held_out)}
        state = zlib.compress(self._state.astype("<u4").tobytes(), 1)
        remarks = [*self._of_draws(drawn), *self._of_changes(base)]
        manifest, empty = replace(manifest, id=digest.hexdigest()[:16]), not (manifest.photos or self._counts.removed)
        return Plan(manifest, text, parts, state, drawn, photos.last_assignment(self._conn), empty, remarks)

    def _selected(self) -> Iterator[tuple[list[int], Part]]:
        """Each batch after the ids of all its photos."""
        layout = self._layout
        for batch in photos.batches(self._conn, _BATCH):
            self._lay_out(batch.values())
            part = self._selector.select(batch)
            layout.kind[[its.photo for its in part.items]] = [self._kind(its.label[:-1]) for its in part.items]
            for item in part.items:
                if item.was:
                    self._confusions.add(diagnosis(item.label), item.was)
            yield list(batch), part
            self._progress("Reading labels", max(batch), self._size - 1)
        if self._options.group and not any(self._columns.values()):
            known = (
                f"Choose from: {', '.join(list(self._columns)[:30])}." if self._columns else "Import a table with one."
            )
            raise ReviewerError(f"No photo has a column called {self._options.group!r} to group by. {known}")

    def _kind(self, fields: tuple[Any, ...]) -> int:
        """The number of the class of a label less its caption."""
        if fields not in self._labels:
            self._labels[fields] = self._classes.setdefault(diagnosis(Label(*fields)), len(self._classes) + 1)
        return self._labels[fields]

    def _lay_out(self, batch: Iterable[Photo]) -> None:
        layout, options = self._layout, self._options
        places = {name: place for place, name in enumerate(layout.names)}
        for photo in batch:
            layout.split[photo.id] = places.setdefault(photo.split or "", len(places))
            if not photo.split or layout.drawn[photo.id]:
                layout.lot[photo.id] = splitting.lot(options.seed, photo.sha256 or photo.path)
            for column, value in photo.metadata.items() if options.group else ():
                if column not in self._columns:
                    self._columns[column] = names.key(names.words(column)) == names.key(
                        names.words(options.group or "")
                    )
                if self._columns[column] and (group := names.name(value)):
                    layout.group[photo.id] = self._groups.setdefault(group, photo.id)
        layout.names = list(places)

    def _composed(self, span: Sequence[int], part: Part, leaks: Array, composer: Composer) -> Part:
        layout, only_changes = self._layout, self._options.include == "changed"
        ids = [its.photo for its in part.items]
        keepers = photos.get(self._conn, set(leaks[ids].tolist()))
        items, left_out, unwritten = [], list(part.left_out), []
        for found, place, group, leak in zip(
            part.items, *(its[ids].tolist() for its in (layout.split, layout.copy_of, leaks)), strict=True
        ):
            split = layout.names[place]
            item = found._replace(split=split, copy_group=group or None) if group or split != found.split else found
            if reason := self._against(item, keepers.get(leak)):
                left_out.append(item.omitted(reason))
                continue
            self._state[item.photo] = digest = item.digest()
            if only_changes and digest == self._before[item.photo]:
                continue
            if isinstance(made := composer.compose(item), str):
                unwritten.append(item.omitted(made))
            else:
                items.append(made)
        written = {its.photo for its in items} if part.missing else ()
        removed = self._removed(span, left_out) if only_changes else []
        return Part(items, sorted(left_out + unwritten), [its for its in part.missing if its.photo in written], removed)

    def _against(self, item: Item, keeper: Photo | None) -> str | None:
        if keeper:
            return f"copied in another split: {keeper.path} is in {self._layout.names[self._layout.split[keeper.id]]}"
        if self._options.settled_test and item.status != "settled" and splits.usual(item.split) == "test":
            return "unsettled in test: no expert has settled it"
        if self._options.captions_only and not item.label.caption:
            return (
                f"without a usable caption: it is {item.caption_state.replace('contradicts', 'about something else')}"
            )
        return None

    def _removed(self, span: Sequence[int], left_out: Sequence[Omitted]) -> list[Omitted]:
        """Those that the earlier export held, and that one made now would not."""
        gone = [id for id in span if self._before[id] and not self._state[id]]
        reasons, roots = {its.photo: its.reason for its in left_out}, self._selector.roots.names
        found = photos.get(self._conn, gone)
        return [Omitted(id, found[id].path, roots[found[id].root], reasons.get(id, "no longer settled")) for id in gone]

    def _manifest(self, notes: Sequence[str], facts: Mapping[str, object]) -> Manifest:
        conn, counts, options = self._conn, self._counts, self._options
        seq, at = events.latest(conn, besides="draw")
        return Manifest(
            id="",
            made_with=f"{MAKER} {version('crop-reviewer')}",
            project=project.uid(conn),
            as_of={"event": seq, "at": f"{at:%Y-%m-%dT%H:%M:%SZ}"},
            options=asdict(replace(options, split=list(options.split or SHARES))),
            simulated=project.is_simulated(conn),
            photos=counts.classes.total(),
            splits=counts.by_split(),
            classes=counts.by_class(trains=self._format.trains and options.include != "changed"),
            settled=counts.settled,
            corrected=counts.corrected,
            left_out=dict(counts.left_out.most_common()),
            licences=[],
            notes=[*counts.notes(self._selector.unfit), *notes],
            facts=facts,
        )

    def _of_draws(self, drawn: Mapping[str, Array]) -> Iterator[str]:
        options, layout = self._options, self._layout
        if drawn:
            by = f"by class, with the seed {options.seed}" + (
                f", each {options.group} in one split" if options.group else ""
            )
            yield f"New splits, drawn {by}: {listed({name: len(ids) for name, ids in drawn.items()})}. They are kept."
            filled = set(map(splits.usual, self._counts.by_split()))
            wanted = (name for name, share in zip(splitting.DRAWN, options.split or SHARES, strict=True) if share)
            if options.include != "changed" and (empty := [name for name in wanted if name not in filled]):
                yield f"The classes or groups are too few or too small to give any photo to {' or '.join(empty)}."
        grouped = (layout.group > 0) & (layout.kind > 0)
        pairs = np.unique(np.stack((layout.group[grouped], layout.split[grouped])), axis=1)
        if across := sum(count > 1 for count in Counter(pairs[0].tolist()).values()):
            yield f"Existing splits are kept, and so {counted(across, 'value')} of {options.group} lie in several."

    def _of_changes(self, base: Export | None) -> Iterator[str]:
        before, now = self._before, self._state
        if base:
            kinds = {"new": (before == 0) & (now > 0), "changed": (before > 0) & (now > 0) & (before != now)}
            counts = {name: int(its.sum()) for name, its in (kinds | {"removed": (before > 0) & (now == 0)}).items()}
            yield f"Since export {base.number}: {listed(counts) if any(counts.values()) else 'nothing has changed'}."
