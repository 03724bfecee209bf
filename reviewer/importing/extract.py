"""Unpacking a zip, or the photos inside a table, into the project's `photos` folder. Nothing is written elsewhere."""

import errno
import hashlib
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reviewer.errors import ReviewerError
from reviewer.importing.infer_from_name import split_in
from reviewer.importing.preview import PER_CLASS, THUMBNAIL_PIXELS
from reviewer.importing.readers.registry import TABLES, is_table
from reviewer.importing.records import BAD_PHOTO_SIZE, RowError, left_out, printable
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.photos import image_io
from reviewer.photos.image_io import MAX_BYTES, is_photo_name
from reviewer.results import LeftOut
from reviewer.storage.disk import PHOTOS, free_bytes
from reviewer_db.hashes import hash_id

MAX_UNPACKED_BYTES = 500 * 10**9
MAX_MEMBERS = 2_000_000
_MAX_RATIO = 200  # photos hardly shrink, and tables to about a fiftieth
_LABEL_FILES = (".npy", ".txt", ".xml", ".yaml", ".yml", ".names", ".labels", "")
_MOST_KEPT = 1000
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError)
_REFUSED = re.compile(r'[\x00-\x1f/\\<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f/]")


def _safe_name(name: str) -> str:
    """Return a name that this file system accepts as one part of a path, and that leads nowhere else."""
    name = _REFUSED.sub("_", printable(name)).rstrip(". ") or "_"
    if len(name.encode()) <= 255:
        return name
    return f"{name[:50]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}{name[-5:]}"


class Unpacker(ExitStack):
    """Writes one import's files. A dry run writes only to a temporary folder, which goes when the block ends."""

    def __init__(self, project: Path, *, dry_run: bool) -> None:
        super().__init__()
        self._photos, self.dry_run = project / PHOTOS, dry_run
        self._created: list[str] = []
        self._dry_run_digests: dict[Path, bytes] = {}
        self._last_embedded, self._kept_by_class = b"", Counter[Hashable]()
        self._kept: dict[Path, bytes] = {}
        self.archived: dict[Path, Callable[[], bytes]] = {}
        """In a dry run, how to read each of a zip's photos, of which only one byte is unpacked."""

    def folder(self, name: str) -> Path:
        return self._photos / _safe_name(name).lstrip(".")

    @contextmanager
    def writing(self, file: Path) -> Iterator[BinaryIO]:
        """Open a file that will appear whole or not at all."""
        self._created += reversed(list(map(str, takewhile(lambda path: not path.exists(), (file, *file.parents)))))
        unfinished = file.with_name(f".unpacking-{os.getpid()}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with unfinished.open("wb") as stream:
                yield stream
            unfinished.replace(file)
        except OSError as error:
            key = "importing.no_room" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "importing.unwritable"
            raise ReviewerError(key, file=file, cause=error.strerror) from error
        finally:
            with suppress(OSError):
                unfinished.unlink()

    def embedded(self, folder: Path, name: str, data: bytes, split: str | None) -> str:
        """Keep a table's photo under its own name or, where another photo has that, under one made from its bytes.

        Each split has a folder, so that a photo that leaks across splits comes in as two copies.
        """
        if not 0 < len(data) <= MAX_BYTES:
            raise RowError(BAD_PHOTO_SIZE)
        digest, self._last_embedded = hashlib.sha256(data), data
        parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")][-2:] or [digest.hexdigest()[:16]]
        parts = [split, *parts] if split and split != parts[0] else parts
        stem, suffix = os.path.splitext(parts[-1]) if is_photo_name(parts[-1]) else (parts[-1], ".jpg")
        for last in (stem + suffix, f"{stem}-{digest.hexdigest()[:16]}{suffix}"):
            path = "/".join(_safe_name(part.lstrip(". ")) for part in (*parts[:-1], last))
            file = folder / path
            if file.exists():
                if file.is_file() and file.read_bytes() == data:
                    return path
            elif self.dry_run:
                if self._dry_run_digests.setdefault(file, digest.digest()) == digest.digest():
                    return path
            else:
                with self.writing(file) as stream:
                    stream.write(data)
                return path
        raise RowError("importing.row.unpacked_file_changed", file=printable(file))

    def keep_for_preview(self, file: Path, of_class: Hashable) -> None:
        """In a dry run, which writes no embedded photo, keep the last one if its class has few so far."""
        if self.dry_run and self._kept_by_class[of_class] < PER_CLASS and len(self._kept) < _MOST_KEPT:
            self._kept_by_class[of_class] += 1
            with suppress(ReviewerError):
                self._kept[file] = image_io.reencode(self._last_embedded, THUMBNAIL_PIXELS)[0]

    def read(self, file: Path) -> bytes:
        """Return a photo for the preview, also where a dry run has not unpacked it."""
        if file not in self.archived:
            return self._kept.get(file) or image_io.read(file)
        try:
            return self.archived[file]()
        except _ZIP_ERRORS as error:
            raise ReviewerError("photos.fault.damaged", cause=error) from error

    def commit(self) -> None:
        """Keep what has been written so far, even if the import fails later."""
        self._created.clear()

    def roll_back(self) -> None:
        for place in reversed(self._created):
            with suppress(OSError):
                (os.rmdir if os.path.isdir(place) else os.unlink)(place)


class Unpacked(NamedTuple):
    folder: Path
    refused: list[LeftOut]
    passed_over: list[str]
    """The members that are of no kind that is read."""


def unpack_zip(file: Path, unpacker: Unpacker, progress: Progress) -> Unpacked:
    """Unpack the photos, label files and licences that are not there yet."""
    try:
        archive = unpacker.enter_context(zipfile.ZipFile(file, metadata_encoding="utf-8"))
        wanted, refused, passed_over = _members(file, archive)
        folder, missing = _place(file, wanted, unpacker)
        for done, path in enumerate(missing, 1):
            with unpacker.writing(folder / path) as target, archive.open(wanted[path]) as source:
                if unpacker.dry_run and is_photo_name(path):
                    target.write(source.read(1))
                    unpacker.archived[folder / path] = partial(archive.read, wanted[path])
                else:
                    shutil.copyfileobj(source, target)
            progress(Message("importing.step.unpacking"), done, len(missing))
    except UnicodeDecodeError as error:
        raise ReviewerError("importing.zip_names", file=file) from error
    except _ZIP_ERRORS as error:
        raise ReviewerError("importing.bad_zip", file=file, cause=error) from error
    return Unpacked(_dataset_folder(folder), refused, passed_over)


def _place(file: Path, wanted: dict[str, zipfile.ZipInfo], unpacker: Unpacker) -> tuple[Path, list[str]]:
    """Return the folder to unpack into, and the members that it still lacks."""
    folder = unpacker.folder(file.stem)
    missing = _missing(folder, wanted)
    if any(is_photo_name(path) and (folder / path).is_file() for path in missing):
        # Another archive had this name. Its photos may have been reviewed, and must not be replaced.
        folder = unpacker.folder(f"{file.stem}-{hash_id([member.CRC for member in wanted.values()]):x}"[:100])
        missing = _missing(folder, wanted)
    if missing and unpacker.dry_run:
        scratch = Path(unpacker.enter_context(tempfile.TemporaryDirectory())).resolve()
        folder, missing = scratch / folder.name, list(wanted)
    size = sum(wanted[path].file_size for path in missing)
    if size > (free := free_bytes(folder.parent)):
        raise ReviewerError("importing.no_room_for_zip", file=file, needed=size / 10**9, free=free / 10**9)
    return folder, missing


def _missing(folder: Path, wanted: dict[str, zipfile.ZipInfo]) -> list[str]:
    return [path for path, member in wanted.items() if _crc(folder / path) != member.CRC]


def _dataset_folder(folder: Path) -> Path:
    """Descend through the folders that only wrap the dataset. A split or class folder is no wrapping."""
    while True:
        inside = [entry for entry in folder.iterdir() if not _is_licence(entry.name)]
        if len(inside) != 1 or not (only := inside[0]).is_dir() or split_in(only.name):
            return folder
        if only.name != folder.name and not any(map(_holds_labels, chain(only.glob("*"), only.glob("*/*")))):
            return folder
        folder = only


def _holds_labels(file: Path) -> bool:
    return is_table(file) or file.suffix.lower() in (".yaml", ".names", ".xml")


def _members(file: Path, archive: zipfile.ZipFile) -> tuple[dict[str, zipfile.ZipInfo], list[LeftOut], list[str]]:
    """Return the members to unpack, by a path that is safe to write, those that are refused, and the others."""
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS or size > min(MAX_UNPACKED_BYTES, max(10**9, _MAX_RATIO * file.stat().st_size)):
        limits = {"max_files": MAX_MEMBERS, "max_gigabytes": MAX_UNPACKED_BYTES // 10**9, "max_ratio": _MAX_RATIO}
        raise ReviewerError("importing.zip_too_large", file=file, files=len(members), gigabytes=size / 10**9, **limits)
    wanted, refused, passed_over = {}, [], []
    for member in members:
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part != "."]
        is_hidden = any(part.startswith(".") or part == "__MACOSX" for part in parts)
        if not parts or not parts[-1]:
            continue
        if not _is_wanted(parts[-1]):
            passed_over += [] if is_hidden else [printable(member.filename)]
        elif ".." in parts or not parts[0] or parts[0].endswith(":") or stat.S_ISLNK(member.external_attr >> 16):
            refused.append(left_out(file, None, member.filename, Message("importing.row.leaves_zip")))
        elif is_photo_name(parts[-1]) and member.file_size > MAX_BYTES:
            refused.append(left_out(file, None, member.filename, BAD_PHOTO_SIZE))
        elif not is_hidden:
            wanted["/".join(map(_safe_name, filter(None, parts)))] = member
    if all(_is_licence(path.rpartition("/")[2]) for path in wanted):
        raise ReviewerError("importing.empty_zip", file=file)
    return wanted, refused, passed_over


def _is_wanted(name: str) -> bool:
    return (
        is_photo_name(name.partition("?")[0])
        or is_photo_name(name)
        or Path(name).suffix.lower() in (*TABLES, *_LABEL_FILES)
        or _is_licence(name)
    )


def _is_licence(name: str) -> bool:
    """Such files are kept for the dataset cards of exports."""
    return name.lower().startswith(("license", "licence", "copying", "readme.md"))


def _crc(file: Path) -> int | None:
    if not file.is_file():
        return None
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(2**20):
            crc = zlib.crc32(chunk, crc)
    return crc
