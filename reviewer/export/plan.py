"""Working out everything that an export will hold, before any of it is written.

Rows wait in temporary files, so memory holds only a few numbers for each photo. The first pass selects; splits are then
drawn, which takes every photo's class; the second pass leaves out what the splits forbid, and has the format compose.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from typing import Any

from reviewer.export import dataset_card, licences
from reviewer.export.changes import Changes
from reviewer.export.counts import Counts
from reviewer.export.formats.base import Format
from reviewer.export.manifest import MAKER, Manifest
from reviewer.export.options import ExportOptions
from reviewer.export.rows import Item
from reviewer.export.selection import Selector
from reviewer.export.splits import Placing
from reviewer.export.stored_rows import Part
from reviewer.export.text.base import Composer, Setting
from reviewer.export.text.distractors import Confusions
from reviewer.jobs.progress import Progress
from reviewer.labels import splits
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos import export_copy
from reviewer.snapshot.snapshot import Array
from reviewer.spool import Spool
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, photos, project
from reviewer_db.records import Export, Label

_BATCH = 1000


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    card: str
    parts: Spool[bytes]
    state: bytes
    drawn: Mapping[str, Array]
    assigned: int
    """The last event that gave any photo a split, when those were drawn."""
    empty: bool
    remarks: Sequence[str]
    """How it differs from the project and from an earlier export. They would not hold of the same export made again."""


class Planner:
    def __init__(
        self,
        store: Store,
        conn: Connection,
        options: ExportOptions,
        format: Format,
        base: Export | None,
        progress: Progress,
    ) -> None:
        """`base` is the earlier export to compare with."""
        self._store, self._conn, self._options, self._format, self._progress = store, conn, options, format, progress
        self._last = photos.last_id(conn)
        self._selector = Selector(store, conn, options, needs_files=format.holds_photos)
        self._placing = Placing(conn, options, self._last + 1)
        self._changes = Changes(conn, base, self._last + 1)
        self._confusions, self._counts = Confusions(), Counts()
        self._labels: set[tuple[Any, ...]] = set()

    def plan(self, facts: Mapping[str, Any], parts: Spool[bytes], *, redraw: bool) -> Plan:
        """`facts` are those of the last export in this format."""
        digest, placing, changes = hashlib.sha256(), self._placing, self._changes
        with Spool[tuple[list[int], Part]](self._store.scratch) as selected:
            for batch in self._selected():
                selected.append(batch)
            placing.draw(self._selector.unusable, afresh=redraw)
            labels = [Label(*its) for its in self._labels]
            setting = Setting(self._options, self._selector.lineup.vocabulary, labels, self._confusions, facts)
            composer = self._format.composer(setting)
            if self._options.include == "changed":
                changes.recall(self._options.format, composer)
            for ids, part in selected:
                final = self._composed(ids, part, composer)
                self._counts.add(final)
                packed = final.packed()
                parts.append(packed)
                digest.update(packed)
                self._progress("Planning", ids[-1], self._last)
        licensed = dataset_card.with_pseudonyms(licences.of_project(self._store, self._conn), self._selector.pseudonyms)
        manifest = self._manifest(composer.notes(), composer.facts(), licensed)
        text = dataset_card.write(manifest, self._format, licensed)
        digest.update(json.dumps([asdict(manifest), text]).encode())
        return Plan(
            manifest=replace(manifest, id=digest.hexdigest()[:16]),
            card=text,
            parts=parts,
            state=changes.state(),
            drawn=placing.drawn,
            assigned=photos.last_assignment(self._conn),
            empty=not (manifest.photos or self._counts.removed),
            remarks=[*placing.remarks(), *changes.remarks()],
        )

    def _selected(self) -> Iterator[tuple[list[int], Part]]:
        """Each batch after the ids of all its photos."""
        for batch in photos.batches(self._conn, _BATCH):
            part = self._selector.select(batch)
            self._placing.add(batch.values(), part.items)
            for item in part.items:
                self._labels.add(item.label[:-1])
                if item.was:
                    self._confusions.add(diagnosis(item.label), item.was)
            yield list(batch), part
            self._progress("Reading labels", max(batch), self._last)

    def _composed(self, ids: Sequence[int], part: Part, composer: Composer) -> Part:
        only_changes = self._options.include == "changed"
        items = list[Item]()
        left_out = list(part.left_out)
        for item, leak in self._placing.place(part.items):
            if reason := leak or self._against(item):
                left_out.append(item.omitted(reason))
            elif self._changes.add(item) or not only_changes:
                if isinstance(made := composer.compose(item), str):
                    left_out.append(item.omitted(made))
                else:
                    items.append(made)
        written = {its.photo for its in items} if part.missing else ()
        removed = self._changes.removed(ids, left_out, self._selector.roots.names) if only_changes else []
        return Part(items, sorted(left_out), [its for its in part.missing if its.photo in written], removed)

    def _against(self, item: Item) -> str | None:
        if self._options.settled_test and item.status != "settled" and splits.usual(item.split) == "test":
            return "unsettled in test: no expert has settled it"
        if self._options.captions_only and not item.label.caption:
            return f"without a usable caption: its state is {item.caption_state}"
        return None

    def _manifest(
        self, notes: Sequence[str], facts: Mapping[str, object], licensed: Sequence[licences.Licence]
    ) -> Manifest:
        conn, counts, options = self._conn, self._counts, self._options
        seq, at = events.latest(conn, besides="draw")
        return Manifest(
            id="",
            made_with=f"{MAKER} {version('crop-reviewer')}",
            project=project.uid(conn),
            as_of={"event": seq, "at": f"{at:%Y-%m-%dT%H:%M:%SZ}"},
            options=asdict(replace(options, split=list(options.shares))),
            simulated=project.is_simulated(conn),
            photos=counts.classes.total(),
            splits=counts.by_split(),
            classes=counts.by_class(trains=self._format.trains and options.include != "changed"),
            settled=counts.settled,
            corrected=counts.corrected,
            left_out=dict(counts.left_out.most_common()),
            licences=[dict(zip(its._fields[:-1], its, strict=False)) for its in licensed],
            notes=[*counts.notes(self._selector.unfit), *notes],
            facts={**facts, "photo_rules": export_copy.RULES} if self._format.holds_photos else facts,
        )
