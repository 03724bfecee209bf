"""Whether a new export may take the place of an earlier one, which can hold the only copies of some photos."""

from collections.abc import Iterator
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.export import formats
from reviewer.export.manifest import Manifest
from reviewer.export.output_folder import export_in
from reviewer.export.stored_rows import Part
from reviewer.photos import scan
from reviewer.photos.roots import Roots
from reviewer.plurals import counted, some
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import exports, final_labels, photos
from reviewer_db.records import Export, Photo


def require_no_loss(store: Store, folder: Path, new: Manifest) -> None:
    """Refuse to replace a whole export by changes, or one whose photos could not be exported again."""
    if (id := export_in(folder)) is None:
        return
    with store.read() as conn:
        old = next((export for export in exports.list_all(conn) if export.id == id), None)
        if old and new.options["include"] == "changed" != old.manifest["options"]["include"]:
            raise ReviewerError(
                f"The export in {folder} was not replaced, because the new one holds only changes. Name a new folder."
            )
        both = (old.manifest["options"], new.options) if old else ()
        if both and not any(formats.named(options["format"]).holds_photos for options in both):
            return  # a table keeps the rows of photos that are away
        roots = Roots(store, conn)
        lost = [photo.path for photo in _held(conn, old) if scan.fault(photo, roots.file(photo), photo.sha256)]
    if lost:
        raise ReviewerError(
            f"The export in {folder} was not replaced, because the new one would lack {counted(len(lost), 'photo')} "
            f"that cannot be reached now, or changed on disk: {some(lost)}. Put the originals back, "
            "run `reviewer relocate` if they have moved, or name a new folder."
        )


def _held(conn: Connection, export: Export | None) -> Iterator[Photo]:
    """Its photos, less those rejected since. One that the project has no record of may hold any that was ever read."""
    if export is None:
        yield from (photo for batch in photos.batches(conn) for photo in batch.values() if photo.sha256)
        return
    for part in map(Part.unpacked, exports.parts(conn, export.id)):
        ids = {item.photo for item in part.items} - {entry.photo for entry in part.missing}
        rejected = {id for id, final in final_labels.get(conn, ids).items() if final.status == "rejected"}
        yield from photos.get(conn, ids - rejected).values()
