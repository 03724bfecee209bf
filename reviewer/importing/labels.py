"""Importing a folder or a table as photos and a source of labels."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.locating import Locator, photo_folder
from reviewer.importing.naming import source_identity
from reviewer.importing.summary import Imported, counted, keep_left_out, nothing_usable
from reviewer.importing.survey import survey
from reviewer.importing.writer import Writer
from reviewer.labels import lineup as lineups
from reviewer.progress import Progress
from reviewer.store import Store
from reviewer_db.queries import sources


def import_labels(
    open_store: Callable[[], Store],
    path: Path,
    name: str | None,
    kind: str | None,
    images: Path | None,
    progress: Progress,
) -> Imported:
    """The store is opened, and so made, only once the input has been read to its end."""
    path = Path(os.path.abspath(path))
    images = images and photo_folder(images)
    locator = Locator(images or (path if os.path.isdir(path) else path.parent).resolve())
    name = name or (path.name if os.path.isdir(path) else path.stem)
    with survey(path, images, lambda row: locator.within(row.image) or row.image, progress) as found:
        if "member" in found.extra_columns and found.conflicts:
            raise ReviewerError(f"{path} holds a row per council member. Import a table with one row per photo.")
        store = open_store()
        with store.read() as conn:
            writer = Writer(store, found, locator, *source_identity(name, kind, sources.list_all(conn)))
        for batch in found.batches(progress):
            writer.write(batch)
    if not writer.usable:
        raise nothing_usable(path, found.unusable)
    writer.finish()
    left_out = keep_left_out(store, path, found.unusable)
    summary = "\n".join(_summary(writer))
    return Imported(writer.new_photos, writer.new_labels, 0, left_out, summary)


def _summary(writer: Writer) -> Iterator[str]:
    with writer.store.read() as conn:
        lineup = lineups.load(conn)
    source = next((source for source in lineup.sources if source.id == writer.source), None)
    as_source = f" as source {source.name} (kind {source.kind}, version {source.version})" if source else ""
    if not (writer.new_photos or writer.new_labels or writer.updated):
        yield f"Already imported{as_source}. Nothing changed."
    elif source:
        with_photos = f", with {counted(writer.new_photos, 'new photo')}" if writer.new_photos else ""
        yield f"Imported {counted(writer.new_labels, 'label')}{as_source}{with_photos}."
    else:
        yield f"Imported {counted(writer.new_photos, 'new photo')}, with no labels."
    if writer.updated:
        yield f"{counted(writer.updated, 'photo')} got a split or metadata."
    found = writer.survey
    if found.unlabelled and found.path.is_dir():
        some = f"{counted(found.unlabelled, 'photo')} got no label. " if source else ""
        yield f"{some}Folders label their photos when named like Tomato,Late blight or Tomato___Late_blight."
    elif found.unlabelled:
        some = f"{counted(found.unlabelled, 'row')} gave no label. " if source else ""
        yield f"{some}Labels are read from columns headed crop, disease, pest or caption."
    if found.extra_columns:
        yield f"Kept as metadata: {', '.join(sorted(found.extra_columns))}."
    if writer.splits_kept:
        yield f"{counted(writer.splits_kept, 'photo')} already had another split, and kept it."
    if lineup.reference:
        stays = "stays" if lineup.pinned else "is"
        yield f"The source under review {stays} {lineup.title(lineup.reference)}."
    if found.unusable:
        yield f"{len(found.unusable):,} could not be used."
