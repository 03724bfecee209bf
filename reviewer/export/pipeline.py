"""Making an export, and making it again. Both write from the same planned rows."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.export import formats
from reviewer.export import manifest as manifests
from reviewer.export.file_writer import Output
from reviewer.export.manifest import Manifest
from reviewer.export.options import ExportOptions, completed, in_format, numbered
from reviewer.export.output_folder import Destination
from reviewer.export.overwrite_check import require_no_loss
from reviewer.export.plan import Plan, Planner
from reviewer.export.rows import Item, Omitted
from reviewer.export.stored_rows import Part
from reviewer.garbage_collection import seldom_collected
from reviewer.jobs.progress import Progress
from reviewer.messages import Text
from reviewer.photos import scan
from reviewer.photos.copies import search
from reviewer.photos.roots import Roots
from reviewer.plurals import listed, some
from reviewer.results import Result, Table
from reviewer.review import pseudonyms
from reviewer.spool import Spool
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import exports, photos

_DRAWN_PER_WRITE = 5000
_LISTS = ("left_out.csv", "missing.csv", "removed.csv")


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
class Target:
    folder: Path
    overwrite: bool = False
    link: bool = False


@dataclass(frozen=True)
class Preview:
    manifest: Manifest
    remarks: Sequence[str]
    left_out: Sequence[Omitted]


@contextmanager
def _planned(store: Store, asked: ExportOptions, progress: Progress, *, redraw: bool) -> Iterator[Plan]:
    """Every photo is checked first, also those that stay out: one of them can be a copy of one that goes in."""
    store = store.for_derived_data()  # planning writes only what it finds out about the photos
    format = formats.named(asked.format)
    with store.read() as conn:
        earlier = exports.list_all(conn)
    options, base = completed(asked, earlier)
    alike = in_format(earlier, options.format)
    facts = alike[-1].manifest["facts"] if alike else {}
    scan.check(store, scan.UNSOUND, progress)
    search.search(store, progress)
    with Spool[bytes](store.scratch) as parts:
        with store.read() as conn:
            plan = Planner(store, conn, options, format, base, progress).plan(facts, parts, redraw=redraw)
        if plan.empty:
            raise ReviewerError(_why_empty(plan.manifest))
        yield plan


@seldom_collected()
def preview(store: Store, asked: ExportOptions, progress: Progress, *, redraw: bool, most: int) -> Preview:
    """With the first `most` of the photos that stay out."""
    with _planned(store, asked, progress, redraw=redraw) as plan:
        left_out = (its for part in plan.parts for its in Part.unpacked(part).left_out)
        first = islice(left_out, min(most, sum(plan.manifest.left_out.values())))
        return Preview(plan.manifest, plan.remarks, list(first))


@seldom_collected()
def export(
    store: Store, target: Target, asked: ExportOptions, progress: Progress, *, redraw: bool, dry: bool
) -> Exported:
    destination, roots = _opened(store, target)
    with _planned(store, asked, progress, redraw=redraw) as plan:
        manifest = plan.manifest
        require_no_loss(store, destination.folder, manifest)
        if dry:
            return _told(destination, manifest, None, "Would export to {}", plan.remarks)
        with destination.scratch() as folder:
            checksum = _write(Output(folder, manifest, roots, link=target.link), plan.card, plan.parts, progress)
            number = None if store.read_only else _record(store, plan, destination.folder, checksum)
    if number is None:
        remark = "The project is read-only, so this export was not recorded: `remake` and --since cannot use it."
        remark += " The splits that it drew were not kept, and a later export may draw others." * bool(plan.drawn)
        return _told(destination, manifest, None, "Exported to {}", [remark, *plan.remarks])
    return _told(destination, manifest, number, f"Exported to {{}}, as number {number}", plan.remarks)


@seldom_collected()
def remake(store: Store, which: int | str, target: Target, progress: Progress) -> Exported:
    destination, roots = _opened(store, target)
    with store.read() as conn:
        made = numbered(exports.list_all(conn), which)
        manifest = Manifest(**made.manifest)
        if formats.named(manifest.options["format"]).holds_photos:
            _require_photos(store, conn, made.id, made.number, progress)
        require_no_loss(store, destination.folder, manifest)
        with destination.scratch() as folder:
            output = Output(folder, manifest, roots, link=target.link)
            same = _write(output, exports.card(conn, made.id), exports.parts(conn, made.id), progress) == made.checksum
    differs = "It holds the same, but not byte for byte: another version of Pillow or PyArrow has encoded it."
    remark = "It is the same as the first time, byte for byte." if same else differs
    if manifest.options.get("name_experts", True):  # exports from before there were pseudonyms name them all
        remark += " It names the experts, as it did then. A new export gives them pseudonyms."
    return _told(destination, manifest, made.number, f"Made export {made.number} again in {{}}", [remark])


def table(conn: Connection) -> Table:
    def rows() -> Iterator[tuple[object, ...]]:
        for its in exports.list_all(conn):
            asked = [its.manifest["options"][name] for name in ("format", "include")]
            yield its.number, its.at.replace(microsecond=0), *asked, its.manifest["photos"], its.folder, its.id

    return Table(("number", "at", "format", "include", "photos", "folder", "id"), rows())


def _why_empty(manifest: Manifest) -> str:
    options = manifest.options
    hints = {
        "settled": "Review some photos, or include all of them (--include all).",
        "all": "Import labels.",
        "changed": f"Nothing has changed since export {options['since']}.",
    }
    why = f" Left out: {listed(manifest.left_out)}." if manifest.left_out else ""
    return f"There is nothing to export.{why} {formats.named(options['format']).needs or hints[options['include']]}"


def _opened(store: Store, target: Target) -> tuple[Destination, dict[str, Path]]:
    with store.read() as conn:
        roots = Roots(store, conn)
    destination = Destination(target.folder, overwrite=target.overwrite, in_use=[store.folder, *roots.folders.values()])
    unnamed = {pseudonyms.of_folder(id): folder for id, folder in roots.folders.items()}
    return destination, unnamed | {name: roots.folders[id] for id, name in roots.names.items()}


def _write(output: Output, card: str, parts: Iterable[bytes], progress: Progress) -> str:
    manifest = output.manifest

    def items() -> Iterator[Item]:
        done = 0
        for part in map(Part.unpacked, parts):
            for name, rows in zip(_LISTS, part[1:], strict=True):
                if rows:
                    output.rows(name, Omitted._fields[1:], (its[1:] for its in rows))
            for item in part.items:
                yield item
                done += 1
                if not done % 50 or done == manifest.photos:
                    progress("Exporting", done, manifest.photos)

    with output:
        formats.named(manifest.options["format"]).write(output, items())
        output.text("README.md").write(card)
        if manifest.simulated:
            output.text("SIMULATED.txt").write(manifests.SIMULATED + "\n")
        output.json(manifests.FILE, asdict(manifest))
        return output.seal()


def _record(store: Store, plan: Plan, folder: Path, checksum: str) -> int:
    """In short transactions, the export itself last. What an interruption leaves is used by the next try."""
    with store.read() as conn:
        if plan.drawn and photos.last_assignment(conn) != plan.assigned:
            raise ReviewerError(
                "Nothing was exported: an import or another export gave out splits meanwhile. Try again."
            )
    for split, ids in plan.drawn.items():
        for batch in batched(ids, _DRAWN_PER_WRITE):
            with store.write(durable=False) as conn:
                photos.assign_splits(conn, dict.fromkeys(batch.tolist(), (split, False)), draw=True)
    for place, part in enumerate(plan.parts):
        with store.write(durable=False) as conn:
            exports.add_part(conn, plan.manifest.id, place, part)
    with store.write() as conn:
        shown = os.fsencode(folder).decode(errors="replace")
        return exports.add(conn, plan.manifest.id, shown, asdict(plan.manifest), plan.card, checksum, plan.state)


def _require_photos(store: Store, conn: Connection, id: str, number: int, progress: Progress) -> None:
    roots, faults, done = Roots(store, conn), [], 0
    for part in map(Part.unpacked, exports.parts(conn, id)):
        known = photos.get(conn, [item.photo for item in part.items])
        for item in part.items:
            photo = known[item.photo]
            file = roots.file(photo)
            if fault := scan.fault(photo, file, item.sha256):
                faults.append(f"{file} is {fault}")
        done += len(part.items)
        progress("Checking photos", done, None)
    if faults:
        raise ReviewerError(
            f"Export {number} cannot be made again: {some(faults)}. Put the originals back or, if they have moved, "
            "run `reviewer relocate`."
        )


def _told(
    destination: Destination, manifest: Manifest, number: int | None, done: str, remarks: Iterable[str]
) -> Exported:
    lines = (f"{done.format(destination.folder)}. {manifest.in_brief()}.", *remarks, *manifest.lines())
    left_out = sum(manifest.left_out.values())
    return Exported(destination.folder, manifest.photos, dict(manifest.splits), left_out, "\n".join(lines), number)
