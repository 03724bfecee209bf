"""Working out everything that an export will hold, before any of it is written.

Rows wait in temporary files, so memory holds only a few numbers for each photo. The first pass selects; splits are then
drawn, which takes every photo's class; the second pass leaves out what the splits forbid, and has the format compose.
Learned labels come between the draw and the second pass, so that they change no split and keep out of test.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.export import dataset_card, formats, history, licences, metadata, stored_rows, tagged
from reviewer.export.changes import Changes
from reviewer.export.history import PastExport
from reviewer.export.learned_labels import LearnedLabels
from reviewer.export.manifest import MAKER, Counts, LearnedCount, Manifest, file_text
from reviewer.export.options import ExportOptions
from reviewer.export.review_figures import ReviewFigures
from reviewer.export.rows import Item, Part
from reviewer.export.selection import Selector
from reviewer.export.splits import Splitter
from reviewer.export.text.base import Composer, Context
from reviewer.export.text.distractors import Confusions
from reviewer.jobs.progress import Progress
from reviewer.labels import splits
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.messages import Message
from reviewer.photos import export_copy, scan
from reviewer.photos.copies import search
from reviewer.snapshot.snapshot import Array
from reviewer.spool import Spool
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import events, photos, project
from reviewer_db.records import Label

_BATCH = 1000
Measure = Callable[[], ReviewFigures]


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    card: str
    parts: Spool[bytes]
    digests: bytes
    drawn: Mapping[str, Array]
    last_assignment: int
    """The last event that gave any photo a split, at the time of the draw."""
    remarks: Sequence[Message]
    """How the export differs from the project and from an earlier one, and then the manifest's notes."""


@contextmanager
def planned(
    store: Store, asked: ExportOptions, progress: Progress, *, redraw: bool, measure: Measure | None = None
) -> Iterator[Plan]:
    """Check every photo and yield the plan. Even a photo that stays out can be a copy of one that goes in."""
    store = store.for_derived_data()  # planning writes only what it finds out about the photos
    formats.named(asked.format)  # a wrong option is refused before the long check
    with store.read() as conn:
        earlier = history.load(conn)
        options, base = history.complete_options(asked, earlier)
        options = tagged.with_present_names(conn, options, base)
        carried = base.manifest.options.metadata if base and options.include == "changed" else None
        options = replace(options, metadata=metadata.chosen(conn, asked.metadata, carried))
    alike = history.in_format(earlier, options.format)
    scan.check(store, scan.NOT_OK, progress)
    search.update_groups(store, progress)
    review = measure() if measure else None
    with Spool[bytes](store.scratch) as parts:
        with store.read() as conn:
            planner = _Planner(store, conn, options, base, progress)
            plan = planner.plan(alike[-1].manifest.facts if alike else {}, review, parts, redraw=redraw)
        yield plan


class _Planner:
    def __init__(
        self, store: Store, conn: Connection, options: ExportOptions, base: PastExport | None, progress: Progress
    ) -> None:
        self._store, self._conn, self._options, self._progress = store, conn, options, progress
        self._format, self._last_id = formats.named(options.format), photos.last_id(conn)
        self._selector = Selector(store, conn, options, needs_files=self._format.holds_photos)
        self._splitter = Splitter(conn, options, self._last_id + 1)
        self._changes = Changes(conn, base, self._last_id + 1)
        self._tagged = tagged.Tagged(conn, options, self._last_id + 1)
        self._confusions, self._counts = Confusions(), Counts()
        self._contributors = licences.Contributors(conn, self._selector.sources, self._selector.roots)
        continues = options.include == "changed" and base and base.manifest.options.format == options.format
        self._base_facts = base.manifest.facts if base and continues else {}

    def plan(
        self, earlier_facts: Mapping[str, Any], review: ReviewFigures | None, parts: Spool[bytes], *, redraw: bool
    ) -> Plan:
        digest, options, selector = hashlib.sha256(), self._options, self._selector
        with Spool[tuple[list[int], Part]](self._store.scratch) as selected:
            for batch in self._select():
                selected.append(batch)
            self._splitter.draw(selector.unusable, selector.unlabelled, redraw=redraw)
            context = Context(options, selector.sources.vocabulary, selector.labels, self._confusions, earlier_facts)
            context = replace(context, base_facts=self._base_facts)
            batches: Iterable[tuple[list[int], Part]] = selected
            learned = None
            if options.learned:
                withheld = self._splitter.in_test()
                context = replace(context, outside_test=_without(context, selected, withheld))
                learned = LearnedLabels(self._store, self._conn, selector.sources, withheld, self._progress)
                selector.start_again(learned)
                batches = ((list(batch), selector.select(batch)) for batch in photos.batches(self._conn, _BATCH))
            composer = self._format.composer(context)
            if options.include == "changed":
                self._changes.replay(options.format, composer)
            for ids, part in batches:
                self._counts.add(composed := self._compose(ids, part, composer))
                header, packed = stored_rows.pack(
                    composed, learned=options.learned, has_metadata=bool(options.metadata)
                )
                digest.update(packed)
                parts.append(header + packed)
                self._progress(Message("export.planning"), ids[-1], self._last_id)
        notes = [*self._counts.notes(selector.answers_left_out), *self._tagged.notes(), *composer.notes()]
        notes += metadata.notes(options.metadata)
        manifest = replace(self._manifest(notes, composer.facts(), learned), review=review)
        if not (manifest.photos or self._counts.removed):
            advice = self._format.needs or Message(f"export.empty.{options.include}", since=options.since)
            raise ReviewerError("export.empty.refusal", reasons=[manifest.left_out_message(), advice])
        card = dataset_card.write(manifest, self._format)
        digest.update(json.dumps([manifest.as_json(), card]).encode())
        remarks = [*self._splitter.remarks(), *self._changes.remarks(), *self._tagged.remarks()]
        return Plan(
            manifest=replace(manifest, id=digest.hexdigest()[:16]),
            card=card,
            parts=parts,
            digests=self._changes.packed_digests(),
            drawn=self._splitter.drawn,
            last_assignment=photos.last_assignment(self._conn),
            remarks=[*remarks, *notes, *metadata.remarks(self._conn, options.metadata)],
        )

    def _select(self) -> Iterator[tuple[list[int], Part]]:
        """Yield the ids of each batch of photos, and what is selected of it."""
        for batch in photos.batches(self._conn, _BATCH):
            part = self._selector.select(batch)
            self._splitter.add(batch.values(), part.items)
            for item in part.items:
                if item.replaced_diagnosis:
                    self._confusions.add(diagnosis_of(item.label), item.replaced_diagnosis)
            yield list(batch), part
            self._progress(Message("export.reading_labels"), max(batch), self._last_id)

    def _compose(self, ids: Sequence[int], part: Part, composer: Composer) -> Part:
        only_changes = self._options.include == "changed"
        items, left_out = list[Item](), list(part.left_out)
        for item, leak in self._splitter.assign(part.items):
            if reason := self._tagged.exclusion(item) or leak or self._exclusion(item):
                left_out.append(item.omitted(reason))
            elif self._changes.add(item) or not only_changes:
                if isinstance(composed := composer.compose(item), str):
                    left_out.append(item.omitted(composed))
                else:
                    items.append(composed)
        self._contributors.add(items)
        self._tagged.add_exported(items)
        written = {item.photo for item in items} if part.missing else ()
        removed = self._changes.removed(ids, left_out, self._selector.roots.names) if only_changes else []
        return Part(items, sorted(left_out), [entry for entry in part.missing if entry.photo in written], removed)

    def _exclusion(self, item: Item) -> str | None:
        if self._options.settled_test and item.status != "settled" and splits.standard_name(item.split) == "test":
            return "unsettled in test: no expert has settled it"
        if self._options.captions_only and not item.label.caption:
            return f"without a usable caption: its state is {item.caption_state}"
        return None

    def _manifest(
        self, notes: Sequence[Message], facts: Mapping[str, object], learned: LearnedLabels | None
    ) -> Manifest:
        conn, counts = self._conn, self._counts
        event, at = events.latest(conn, besides="draw")
        applying = licences.of_project(self._store, conn, self._contributors)
        return Manifest(
            id="",
            made_with=f"{MAKER} {version('crop-reviewer')}",
            project=project.uid(conn),
            as_of={"event": event, "at": f"{at:%Y-%m-%dT%H:%M:%SZ}"},
            options=self._options,
            simulated=project.is_simulated(conn),
            photos=counts.splits.total(),
            splits={split: counts.splits[split] for split in sorted(counts.splits, key=splits.held_out_rank)},
            classes=list(counts.by_class(for_training=self._format.trains and self._options.include != "changed")),
            settled=counts.settled,
            corrected=counts.corrected,
            left_out=dict(counts.left_out.most_common()),
            licences=[licence.with_pseudonyms(self._selector.pseudonyms) for licence in applying],
            notes=list(map(file_text, notes)),
            facts={**facts, "photo_rules": export_copy.RULES_VERSION} if self._format.holds_photos else facts,
            learned=LearnedCount(counts.learned, counts.relabelled, learned.learned_from) if learned else None,
        )


def _without(context: Context, selected: Iterable[tuple[list[int], Part]], withheld: Array) -> Context:
    """Return the context that the export would have without the `withheld` photos."""
    labels, confusions = set[Label](), Confusions()
    for item in (item for _, part in selected for item in part.items if not withheld[item.photo]):
        labels.add(item.label._replace(caption=None))
        if item.replaced_diagnosis:
            confusions.add(diagnosis_of(item.label), item.replaced_diagnosis)
    return replace(context, labels=labels, confusions=confusions)
