"""Importing one part as photos and a source of labels."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.datasets.council_votes import Council
from reviewer.importing.infer_from_name import source_identity
from reviewer.importing.inputs import Part
from reviewer.importing.photo_lookup import Finder
from reviewer.importing.photo_paths import Locator, imported_paths
from reviewer.importing.records import printable
from reviewer.importing.summary import Outcome
from reviewer.importing.validate import survey
from reviewer.importing.writer import Writer
from reviewer.jobs.progress import Progress
from reviewer.labels import source_list
from reviewer.labels.consensus import default_quorum
from reviewer.plurals import counted, some
from reviewer.storage.store import Destination
from reviewer_db.queries import sources


def bring(
    destination: Destination, part: Part, quorum: int | None, progress: Progress, writing: Callable[[], None]
) -> Outcome:
    """`writing` is called once the part has been read to its end, before any of it is stored."""
    locator, council, layout = Locator(part.root), Council(), part.reader.layout
    finder = Finder(locator, partial(imported_paths, destination), on_disk=True)
    source_identity(part.name, part.kind, [])  # a bad name is refused before a long read

    @lru_cache(maxsize=64)
    def beside(file: Path) -> str:
        inside = (
            file.is_file() and file.parent.resolve().is_relative_to(part.root) and file.parent.resolve() != part.root
        )
        return Path(os.path.relpath(file.parent.resolve(), part.root)).as_posix() + "/" if inside else ""

    def find(row: Row) -> str:
        if layout.embedded and row.image in part.reader.unpacked:
            return row.image
        return finder.resolve(row.image, beside(row.file), row.split)

    rows = council.gather(part.rows(), find) if layout.makers or "member" in layout.columns else part.rows()
    with survey(
        part.files[0], rows, lambda row: beside(row.file) + (locator.within(row.image) or row.image), find, progress
    ) as found:
        if council.members and (quorum or 0) > len(council.members):
            raise ReviewerError(
                f"A quorum of {quorum} is more than the {len(council.members)} members. Give a lower one."
            )
        if not found.rows:
            return Outcome(unusable=found.unusable)
        writing()
        store = destination.open()
        with store.read() as conn:
            name, kind = source_identity(part.name, part.kind, sources.list_all(conn))
        needed = (quorum or default_quorum(len(council.members))) if council.members else 0
        writer = Writer(store, found, locator, name, kind, council.members, needed)
        for batch in found.batches(progress):
            writer.write(batch)
    if not writer.usable:
        return Outcome(unusable=found.unusable)
    writer.finish()
    idle = found.path.is_dir() and not (writer.source or writer.new_photos or writer.updated)
    return Outcome(
        writer.usable, writer.new_photos, writer.new_labels, 0, list(_summary(writer, part)), found.unusable, idle=idle
    )


def _summary(writer: Writer, part: Part) -> Iterator[str]:
    with writer.store.read() as conn:
        source = next((its for its in source_list.load(conn).sources if its.id == writer.source), None)
    as_source = f" as source {source.name} (kind {source.kind}, version {source.version})" if source else ""
    new = ((writer.new_labels, "label"), (writer.new_conversations, "conversation"))
    if not (writer.new_photos or writer.new_labels or writer.new_conversations or writer.updated):
        yield f"Already imported{as_source}. Nothing changed."
    elif source:
        with_photos = f", with {counted(writer.new_photos, 'new photo')}" if writer.new_photos else ""
        what = " and ".join(counted(*its) for its in new if its[0]) or "no new label"
        yield f"Imported {what}{as_source}{with_photos}."
    else:
        yield f"Imported {counted(writer.new_photos, 'new photo')}, with no labels."
    if outside := sorted(map(printable, writer.locator.linked_folders)):
        yield f"Links lead out of the photo folder. Photos are read from: {some(outside)}"
    if writer.members:
        yield f"Members, of whom {writer.quorum} must answer: {', '.join(writer.members)}."
    if writer.undecided:
        yield f"No consensus on {counted(writer.undecided, 'photo')}."
    if writer.fallbacks:
        yield f"{counted(writer.fallbacks, 'label')} fell back to a vendor's output."
    if writer.updated:
        yield f"{counted(writer.updated, 'photo')} got a split or metadata."
    found = writer.survey
    unread = any(column.role == "metadata" for column in part.understanding.columns)
    if found.unlabelled and source:
        yield f"{counted(found.unlabelled, 'photo' if found.path.is_dir() else 'row')} got no label."
    elif found.unlabelled and unread and not part.understanding.unmapped:
        yield "To read a column as a label, map it: --column disease=HEADING."
    if {"disease", "pest"} & found.fields and found.cropless:
        yield f"{counted(found.cropless, 'label')} gave no crop. If all are of one, say so: --value crop=NAME."
    if writer.splits_kept:
        yield f"{counted(writer.splits_kept, 'photo')} already had another split, and kept it."
