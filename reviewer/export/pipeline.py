"""Making an export, and making it again. Both write from the same stored rows."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.export import formats, history, stored_rows
from reviewer.export.file_writer import FileWriter
from reviewer.export.manifest import FILE, SIMULATED, THIN, Manifest, counted, file_text, first_few
from reviewer.export.options import ExportOptions
from reviewer.export.output_folder import OutputFolder, Target
from reviewer.export.plan import Measure, Plan, planned
from reviewer.export.rows import Item, Omitted
from reviewer.garbage_collection import infrequent_gc
from reviewer.jobs.progress import Progress
from reviewer.messages import Message, Text, lines
from reviewer.photos import scan
from reviewer.photos.roots import Roots
from reviewer.results import Result
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import exports, photos

_DRAWN_PER_WRITE, _PREVIEWED = 5000, 200


@dataclass(frozen=True, repr=False)
class Exported(Result):
    """The result of an export."""

    folder: Path
    photos: int
    splits: Mapping[str, int]
    photos_left_out: int
    message: Text
    number: int | None
    """None for a dry run, and for a read-only project."""

    def __fspath__(self) -> str:
        return str(self.folder)


@dataclass(frozen=True)
class Preview:
    manifest: Manifest
    remarks: Sequence[Message]
    first_left_out: Sequence[Omitted]


@infrequent_gc()
def preview(store: Store, options: ExportOptions, progress: Progress, *, redraw: bool) -> Preview:
    with planned(store, options, progress, redraw=redraw) as plan:
        manifest = plan.manifest
        left_out = (entry for part in plan.parts for entry in stored_rows.unpack(part).left_out)
        first = list(islice(left_out, min(_PREVIEWED, sum(manifest.left_out.values()))))
    settled = Message("export.settled", settled=manifest.settled, count=manifest.photos, corrected=manifest.corrected)
    learned = manifest.learned.message() if manifest.learned else None
    remarks = filter(None, (settled, learned, manifest.left_out_message(), *plan.remarks))
    return Preview(manifest, list(remarks), first)


@infrequent_gc()
def export(
    store: Store,
    target: Target,
    options: ExportOptions,
    measure: Measure,
    progress: Progress,
    *,
    redraw: bool,
    dry_run: bool,
) -> Exported:
    output, number = OutputFolder(store, target), None
    with planned(store, options, progress, redraw=redraw, measure=None if dry_run else measure) as plan:
        manifest = plan.manifest
        output.require_no_loss(manifest.options)
        if not dry_run:
            with output.writer(manifest) as writer:
                checksum = _write(writer, manifest.as_json(), plan.card, plan.parts, progress)
                number = None if store.read_only else _record(store, plan, output.folder, checksum)
    key = "export.would_export" if dry_run else "export.exported" if number else "export.exported_unrecorded"
    warning = Message("export.splits_not_kept") if plan.drawn and not (dry_run or number) else None
    return _result(key, output.folder, manifest, number, warning, plan.remarks)


@infrequent_gc()
def remake(store: Store, which: int | str, target: Target, progress: Progress) -> Exported:
    output = OutputFolder(store, target)
    with store.read() as conn:
        original = history.find(history.load(conn), which)
        manifest = original.manifest
        if formats.named(manifest.options.format).holds_photos:
            _require_originals(store, conn, original, progress)
        output.require_no_loss(manifest.options)
        with output.writer(manifest) as writer:
            card, parts = exports.card(conn, manifest.id), exports.parts(conn, manifest.id)
            checksum = _write(writer, original.manifest_json, card, parts, progress)
    comparison = Message("export.same_bytes" if checksum == original.checksum else "export.other_bytes")
    if manifest.options.name_experts:
        comparison = Message("common.sentences", items=[comparison, Message("export.names_experts")])
    notes = map(_read_note, manifest.notes)
    return _result("export.remade", output.folder, manifest, original.number, comparison, notes)


def _read_note(note: str) -> Message:
    """A manifest's notes are in the command line's words. The one command that they can name is worded anew."""
    before, command, after = note.partition(file_text(Message("export.accept_changed")))
    return Message("export.stored_note", before=before, after=after) if command else Message("common.text", text=note)


def _write(
    writer: FileWriter, manifest_json: Mapping[str, Any], card: str, parts: Iterable[bytes], progress: Progress
) -> str:
    """Write all of an export's files, and return the checksum of its list of checksums."""
    manifest = writer.manifest

    def items() -> Iterator[Item]:
        done = 0
        for part in map(stored_rows.unpack, parts):
            for name, entries in (("left_out", part.left_out), ("missing", part.missing), ("removed", part.removed)):
                if rows := [(entry.image, entry.root, entry.reason) for entry in entries]:
                    writer.add_rows(f"{name}.csv", ("image", "root", "reason"), rows)
            for item in part.items:
                yield item
                done += 1
                if not done % 50 or done == manifest.photos:
                    progress(Message("export.exporting"), done, manifest.photos)

    formats.named(manifest.options.format).write(writer, items())
    writer.text("README.md").write(card)
    if manifest.simulated:
        writer.text("SIMULATED.txt").write(SIMULATED + "\n")
    writer.json(FILE, manifest_json)
    return writer.finish()


def _record(store: Store, plan: Plan, folder: Path, checksum: str) -> int:
    """Store the export in short transactions, and return its number. The next try uses what an interruption leaves."""
    with store.read() as conn:
        if plan.drawn and photos.last_assignment(conn) != plan.last_assignment:
            raise ReviewerError("export.splits.given_meanwhile")
    for split, ids in plan.drawn.items():
        for batch in batched(ids, _DRAWN_PER_WRITE):
            with store.write(durable=False) as conn:
                photos.assign_splits(conn, dict.fromkeys(batch.tolist(), (split, False)), draw=True)
    for place, part in enumerate(plan.parts):
        with store.write(durable=False) as conn:
            exports.add_part(conn, plan.manifest.id, place, part)
    with store.write() as conn:
        name = os.fsencode(folder).decode(errors="replace")
        return exports.add(conn, plan.manifest.id, name, plan.manifest.as_json(), plan.card, checksum, plan.digests)


def _require_originals(store: Store, conn: Connection, export: history.PastExport, progress: Progress) -> None:
    roots, faults, done = Roots(store, conn), [], 0
    for part in map(stored_rows.unpack, exports.parts(conn, export.manifest.id)):
        by_id = photos.get(conn, [item.photo for item in part.items])
        for item in part.items:
            file = roots.file(by_id[item.photo])
            if fault := scan.file_mismatch(by_id[item.photo], file, item.sha256):
                faults.append(Message(f"export.original.{fault}", file=file))
        done += len(part.items)
        progress(Message("photos.checking"), done, None)
    if faults:
        raise ReviewerError("export.originals_gone", number=export.number, faults=first_few(faults, len(faults)))


def _result(
    key: str, folder: Path, manifest: Manifest, number: int | None, caveat: Message | None, remarks: Iterable[Message]
) -> Exported:
    """Sum an export up under the headline `key`. A page shows only that and the caveat, since it has the preview."""
    details = [manifest.learned.message(), *remarks] if manifest.learned else list(remarks)
    if manifest.left_out:
        details.append(Message("export.left_out_listed", causes=counted(manifest.left_out, "cause")))
    if manifest.thin_classes:
        details.append(Message("export.thin_classes", limit=THIN, classes=manifest.thin_classes))
    if manifest.unlicensed:
        details.append(Message("export.licence.unknown", names=manifest.unlicensed))
    if manifest.simulated:
        details.append(Message("export.simulated"))
    headline = Message(key, folder=folder, number=number, contents=manifest.contents())
    message = lines(headline, caveat, Message("export.details", items=details))
    return Exported(folder, manifest.photos, dict(manifest.splits), sum(manifest.left_out.values()), message, number)
