"""Tables and zips that a lead sends from a browser. Each is kept in the project's folder until it has been imported."""

import glob
import hashlib
import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import BinaryIO

from reviewer.errors import ReviewerError
from reviewer.importing.readers.registry import TABLES
from reviewer.importing.records import printable
from reviewer.services import jobs
from reviewer.services.imports import ImportDecisions, ImportLabels
from reviewer.services.project import ProjectHandle
from reviewer.storage.disk import free_bytes

FOLDER = ".uploads"
"""It is hidden, so an import of a folder above it passes it over, also before there is a project."""
EXTENSIONS = (*TABLES, ".zip")
LIMIT_BYTES = 20 * 10**9
SPARE_BYTES = 200 * 10**6
"""What an upload leaves free, so that reviewers' saves never meet a disk that it has filled."""

_PARTIAL = ".partial"
_KEPT_S, _PARTIAL_KEPT_S = 3 * 24 * 3600, 600
_SYNC_EVERY_BYTES = 16 << 20
_LONGEST_STEM_BYTES = 200
_REFUSED = re.compile(r'[\x00-\x1f\x7f<>:"|?*]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_making_folders = threading.Lock()


def safe_name(name: str) -> str:
    """Return a file's own name, changed only where a file system would refuse it or it would lead elsewhere."""
    stem, extension = os.path.splitext(_REFUSED.sub("_", re.split(r"[/\\]", printable(name))[-1]))
    if extension.lower() not in EXTENSIONS:
        raise ReviewerError("uploads.wrong_kind", file=stem + extension, extensions=EXTENSIONS)
    stem = stem.lstrip(". ").encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "upload"
    return f"{'_' if _WINDOWS_DEVICE.match(stem) else ''}{stem}{extension}"


def admit(project: ProjectHandle, name: str, size: int) -> None:
    """Raise `ReviewerError` unless a file of this name and size can be received."""
    name = safe_name(name)
    _require_within_limit(name, size)
    tidy(project)
    _require_room(project.folder, name, 2 * size if name.lower().endswith(".zip") else size)  # a zip is unpacked too


class Upload:
    """A file on its way in. Call `finish` when all of it is written, and `close` in any case."""

    def __init__(self, project: ProjectHandle, name: str) -> None:
        self._name = safe_name(name)
        self._size = self._synced = 0
        self._stream: BinaryIO | None = None
        self._made = list(takewhile(lambda place: not place.exists(), (project.folder, *project.folder.parents)))
        # A corrected table gets the path of the one before, and so replaces that one's list of rows left out.
        digest = hashlib.sha256(self._name.encode()).hexdigest()[:8]
        with _making_folders, self._explained():
            folders = (project.folder / FOLDER / f"{digest}-{number}" for number in count(1))
            self._folder = next(folder for folder in folders if not folder.exists())
            self._folder.mkdir(parents=True)

    def write(self, data: bytes | bytearray) -> None:
        self._size += len(data)
        _require_within_limit(self._name, self._size)
        _require_room(self._folder, self._name, len(data))
        with self._explained():
            self._stream = self._stream or (self._folder / _PARTIAL).open("wb")
            self._stream.write(data)
            if self._size - self._synced > _SYNC_EVERY_BYTES:  # or a save's own sync could wait behind gigabytes
                os.fsync(self._stream.fileno())
                self._synced = self._size

    def finish(self) -> Path:
        """Give the file its name, and return its path."""
        if not (self._stream and self._size):
            raise ReviewerError("uploads.empty", file=self._name)
        with self._explained():
            with self._stream as stream:
                stream.flush()
                os.fsync(stream.fileno())
            return (self._folder / _PARTIAL).replace(self._folder / self._name)

    def close(self) -> None:
        """Unless the upload was finished, delete all that it made."""
        if self._stream:
            with suppress(OSError):
                self._stream.close()
        if not (self._folder / self._name).exists():
            _delete(self._folder, *self._made)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ReviewerError("uploads.not_written", file=self._name, cause=error.strerror) from error


def discard(project: ProjectHandle, file: Path) -> None:
    """Delete an upload that will not be imported, unless a job needs it. Any other file is left alone."""
    if file in _files(project) and file.name != _PARTIAL and file not in _by_jobs(project)[0]:
        _delete(file.parent)


def tidy(project: ProjectHandle) -> None:
    """Delete the uploads that have been imported, and those that were abandoned. One that a job needs is kept."""
    if not (files := _files(project)):
        return
    needed, imported_at = _by_jobs(project)
    for file in set(files) - needed:
        with suppress(OSError):
            kept_s = _PARTIAL_KEPT_S if file.name == _PARTIAL else _KEPT_S
            if file.stat().st_mtime < max(time.time() - kept_s, imported_at.get(file, 0)):
                _delete(file.parent)


def _files(project: ProjectHandle) -> list[Path]:
    folder = project.folder / FOLDER  # `Path.glob` would fail if another request deleted an upload meanwhile
    return [folder / name for name in glob.glob("*/*", root_dir=folder, include_hidden=True)]


def _by_jobs(project: ProjectHandle) -> tuple[set[Path], dict[Path, float]]:
    """Return the files that running and resumable imports read, and when the last import of each other one started."""
    needed, imported_at = set[Path](), dict[Path, float]()
    for record in jobs.recent(project, (ImportLabels.kind, ImportDecisions.kind)):
        file = Path(record.settings.get("path", ""))
        if record.state == "finished" or record.dismissed:
            imported_at.setdefault(file, record.started.timestamp())
        elif record.state != "failed":
            needed.add(file)
    return needed, imported_at


def _delete(folder: Path, *above: Path) -> None:
    """Delete an upload's folder, and then the folder of uploads and those `above` that, as far as they are empty."""
    shutil.rmtree(folder, ignore_errors=True)
    with _making_folders, suppress(OSError):
        for place in (folder.parent, *above):
            place.rmdir()


def _require_within_limit(name: str, size: int) -> None:
    if size > LIMIT_BYTES:
        raise ReviewerError("uploads.too_large", file=name, limit=LIMIT_BYTES / 10**9)


def _require_room(folder: Path, name: str, size: int) -> None:
    if size + SPARE_BYTES > (free := free_bytes(folder)):
        raise ReviewerError("uploads.no_room", file=name, needed=(size + SPARE_BYTES) / 10**9, free=free / 10**9)
