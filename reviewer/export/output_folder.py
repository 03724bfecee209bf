"""Where an export goes, and what it may replace there. It appears whole or not at all."""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.export import formats, history, stored_rows
from reviewer.export.file_writer import CHECKSUMS, FileWriter, read_checksums
from reviewer.export.manifest import FILE, MAKER, Manifest, first_few
from reviewer.export.options import ExportOptions
from reviewer.photos import scan
from reviewer.photos.roots import Roots
from reviewer.review import pseudonyms
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import exports, final_labels, photos
from reviewer_db.records import Photo


@dataclass(frozen=True)
class Target:
    """The folder that a job writes to. Make one with `at`."""

    folder: Path
    overwrite: bool
    link: bool
    replaces: str | None
    """The id of the export that the folder held when the job was started. No other is replaced."""
    scratch_prefix: str
    """How the job's temporary folders are named, so that it can delete what a killed attempt has left."""

    @classmethod
    def at(cls, folder: Path, *, overwrite: bool = False, link: bool = False) -> "Target":
        return cls(folder, overwrite, link, export_in(folder), f".exporting-{secrets.token_hex(4)}-")


def export_in(folder: Path) -> str | None:
    """Return the id of the export that a folder holds, if it holds one."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((folder / FILE).read_bytes())["id"])
    return None


class OutputFolder:
    def __init__(self, store: Store, target: Target) -> None:
        """Raise ReviewerError unless the folder is new or empty, or holds only an export that may be replaced."""
        self.folder, self._store, self._target = Path(os.path.realpath(target.folder)), store, target
        with store.read() as conn:
            self._roots = Roots(store, conn)
        with self._explained():
            for scratch in self.folder.parent.glob(f"{target.scratch_prefix}*"):
                self._put_back(scratch)
                shutil.rmtree(scratch, ignore_errors=True)
            self._require_free()

    @contextmanager
    def writer(self, manifest: Manifest) -> Iterator[FileWriter]:
        """Yield a writer into a temporary folder, which takes this one's place if the block ends well."""
        roots = {pseudonyms.of_folder(id): folder for id, folder in self._roots.folders.items()}
        roots |= {name: self._roots.folder(id) for id, name in self._roots.names.items()}
        with self._explained():
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=self._target.scratch_prefix, dir=self.folder.parent) as scratch:
                (new := Path(scratch, "new")).mkdir()
                with FileWriter(new, manifest, roots, link=self._target.link) as writer:
                    yield writer
                self._require_free()
                try:
                    if self.folder.exists():
                        self.folder.rename(Path(scratch, "old"))
                    new.rename(self.folder)
                finally:
                    self._put_back(Path(scratch))

    def require_no_loss(self, new: ExportOptions) -> None:
        """Refuse to replace a whole export by changes, or one that may hold the only copies of some photos."""
        if (id := export_in(self.folder)) is None:
            return
        with self._store.read() as conn:
            old = next((export.manifest for export in history.load(conn) if export.manifest.id == id), None)
            if old and new.include == "changed" != old.options.include:
                raise ReviewerError("export.only_changes", folder=self.folder)
            if old and not any(formats.named(options.format).holds_photos for options in (old.options, new)):
                return  # a table keeps the rows of photos that are missing
            file = Roots(self._store, conn).file
            lost = [
                photo.path for photo in _photos_in(conn, old) if scan.file_mismatch(photo, file(photo), photo.sha256)
            ]
        if lost:
            named = first_few(lost, len(lost))
            raise ReviewerError("export.would_lose_photos", folder=self.folder, count=len(lost), photos=named)

    def _put_back(self, scratch: Path) -> None:
        """Restore the earlier export if it was moved away, and the new one did not take its place."""
        if (scratch / "old").exists() and (scratch / "new").exists() and not self.folder.exists():
            (scratch / "old").rename(self.folder)

    def _require_free(self) -> None:
        folder = self.folder
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return
        if not self._target.overwrite:
            raise ReviewerError("export.folder_not_empty", folder=folder)
        if any(used.is_relative_to(folder) for used in (self._store.folder, *self._roots.folders.values())):
            raise ReviewerError("export.folder_in_use", folder=folder)
        exported = _exported_files(folder)
        for parent, _, names in os.walk(folder):
            within = Path(parent).relative_to(folder)
            for path in ((within / name).as_posix() for name in names if name not in (".DS_Store", "Thumbs.db")):
                if path not in exported:
                    raise ReviewerError("export.foreign_file", folder=folder, file=path)
        if not exported:
            raise ReviewerError("export.no_export_there", folder=folder)
        if export_in(folder) != self._target.replaces:
            raise ReviewerError("export.newer_export", folder=folder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise ReviewerError("export.folder_unwritable", folder=self.folder, cause=cause) from error


def _exported_files(folder: Path) -> set[str]:
    """Return the files in a folder's list of checksums, if this product wrote its manifest."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        if json.loads((folder / FILE).read_bytes())["made_with"].startswith(MAKER):
            return {CHECKSUMS, *read_checksums(folder)}
    return set()


def _photos_in(conn: Connection, export: Manifest | None) -> Iterator[Photo]:
    """Yield an export's photos, less those rejected since. An unknown export may hold any that was ever read."""
    if export is None:
        yield from (photo for batch in photos.batches(conn) for photo in batch.values() if photo.sha256)
        return
    for part in map(stored_rows.unpack, exports.parts(conn, export.id)):
        ids = {item.photo for item in part.items} - {entry.photo for entry in part.missing}
        rejected = {id for id, final in final_labels.get(conn, ids).items() if final.status == "rejected"}
        yield from photos.get(conn, ids - rejected).values()
