"""Unpacking a zip's photos, tables and licences into the project. Nothing else is written, and nothing elsewhere."""

import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.extract import Unpacker, safe_name
from reviewer.importing.infer_from_name import split_in
from reviewer.importing.readers.registry import TABLES, is_table
from reviewer.importing.records import left_out
from reviewer.jobs.progress import Progress
from reviewer.photos.image_io import MAX_BYTES, is_photo_name
from reviewer.results import LeftOut
from reviewer_db.bulk import hash_id

MAX_UNPACKED_BYTES = 500 * 10**9
MAX_MEMBERS = 2_000_000
_MAX_RATIO = 200  # photos hardly shrink, and tables to about a fiftieth


def unpack(file: Path, unpacker: Unpacker, progress: Progress) -> tuple[Path, list[LeftOut]]:
    """The folder that it is now in, and what was refused. What an earlier run unpacked is not written again."""
    with _opened(file) as archive:
        wanted, refused = _members(file, archive)
        folder = unpacker.folder(file.stem)
        there = {path: _crc(folder / path) for path in wanted if (folder / path).is_file()}
        if any(is_photo_name(path) and crc != wanted[path].CRC for path, crc in there.items()):
            # Another archive of this name, whose photos may have been reviewed and must not be replaced.
            folder = unpacker.folder(f"{file.stem}-{hash_id([its.CRC for its in wanted.values()]):x}"[:100])
            there = {path: _crc(folder / path) for path in wanted if (folder / path).is_file()}
        missing = [path for path, member in wanted.items() if there.get(path) != member.CRC]
        if missing and unpacker.dry:
            folder, missing = unpacker.scratch() / folder.name, list(wanted)
        _require_room(file, folder, sum(wanted[path].file_size for path in missing))
        for done, path in enumerate(missing, 1):
            with unpacker.writing(folder / path) as target, archive.open(wanted[path]) as source:
                if unpacker.dry and is_photo_name(path):
                    target.write(source.read(1))
                else:
                    shutil.copyfileobj(source, target)
            progress("Unpacking", done, len(missing))
    return folder, refused


def top(folder: Path) -> Path:
    """The dataset's own folder, within those that only wrap it. A split or class folder is no wrapping."""
    while (
        len(inside := [its for its in folder.iterdir() if not _tells_licence(its.name)]) == 1
        and (only := inside[0]).is_dir()
        and not split_in(only.name)
    ):
        tables = (its for pattern in ("*", "*/*") for its in only.glob(pattern) if is_table(its))
        if only.name != folder.name and not any(tables):
            break
        folder = only
    return folder


@contextmanager
def _opened(file: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file, metadata_encoding="utf-8") as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError) as error:
        raise ReviewerError(
            f"{file} cannot be unpacked ({error}). Unpack it yourself, and import the folder."
        ) from error


def _members(file: Path, archive: zipfile.ZipFile) -> tuple[dict[str, zipfile.ZipInfo], list[LeftOut]]:
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS or size > min(MAX_UNPACKED_BYTES, max(10**9, _MAX_RATIO * file.stat().st_size)):
        raise ReviewerError(
            f"{file} unpacks to {len(members):,} files and {size / 10**9:,.0f} GB. The limit is "
            f"{MAX_MEMBERS:,} files, and {MAX_UNPACKED_BYTES // 10**9} GB or {_MAX_RATIO} times its own size. "
            "Unpack it yourself, and import the folder."
        )
    wanted, refused = {}, []
    for member in members:
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part != "."]
        if not parts or not _is_wanted(parts[-1]):
            continue
        if ".." in parts or not parts[0] or parts[0].endswith(":") or stat.S_ISLNK(member.external_attr >> 16):
            refused.append(left_out(file, None, member.filename, "it is a link, or its path leads out of the archive"))
        elif is_photo_name(parts[-1]) and member.file_size > MAX_BYTES:
            refused.append(left_out(file, None, member.filename, f"it is larger than {MAX_BYTES // 10**6} MB"))
        elif not any(part.startswith(".") or part == "__MACOSX" for part in parts):
            wanted["/".join(map(safe_name, filter(None, parts)))] = member
    if all(_tells_licence(path.rpartition("/")[2]) for path in wanted):
        raise ReviewerError(f"{file} holds no photos or tables that can be unpacked. Check the file.")
    return wanted, refused


def _is_wanted(name: str) -> bool:
    return is_photo_name(name) or Path(name).suffix.lower() in (*TABLES, ".npy") or _tells_licence(name)


def _tells_licence(name: str) -> bool:
    """Such files are kept for the dataset cards of exports."""
    return name.lower().startswith(("license", "licence", "copying", "readme.md"))


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(2**20):
            crc = zlib.crc32(chunk, crc)
    return crc


def _require_room(file: Path, folder: Path, size: int) -> None:
    free = shutil.disk_usage(next(place for place in folder.parents if place.exists())).free
    if size > free:
        raise ReviewerError(
            f"{file} needs {size / 10**9:,.1f} GB, and {free / 10**9:,.1f} GB is free. Make room first."
        )
