"""Backups. Each is a project's folder, in SQLite whatever the project uses, less its cache and its exports."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.storage import config, disk
from reviewer.storage.disk import BACKUPS, DATABASE, PHOTOS
from reviewer_db import Database
from reviewer_db.read_only import copy_read_only, read_only_part


def next_place(folder: Path, ending: str = "") -> Path:
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}{ending}"
    places = (folder / BACKUPS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(place for place in places if not place.exists())


def take(folder: Path, database: Database, out: Path, progress: Progress) -> None:
    """Of the project as it stands at one moment. Nobody has to stop working."""
    if out.resolve().is_relative_to(folder / PHOTOS):
        raise ReviewerError(f"{out} is among the photos that a backup holds. Name another folder.")
    with _whole_or_not_at_all(folder, out) as draft:
        progress("Copying the database", 0, None)
        database.copy(draft / DATABASE, partial(progress, "Copying the database"))
        config.write(draft, config.naming(folder, None))
        if (folder / PHOTOS).is_dir():
            progress("Copying the photos that are kept in the project", 0, None)
            disk.sync(*_copy_photos(folder / PHOTOS, draft / PHOTOS), draft)
        progress("Verifying the copy", 0, None)
        with closing(Database(draft / DATABASE)) as copy:
            if faults := copy.faults():
                raise ReviewerError(f"No backup was made: {faults[0]}. Run `reviewer check`, and keep older backups.")
        disk.sync(draft, draft / DATABASE)


def restore(backup: Path, folder: Path, progress: Progress) -> None:
    if not (backup / DATABASE).is_file():
        raise ReviewerError(f"{backup} is no backup: it holds no {DATABASE}. Name a folder that `backup` made.")
    if _is_taken(folder):
        raise ReviewerError(f"{folder} is not empty, and a restore overwrites nothing. Name a new folder with -p.")
    with disk.storage_errors(), ExitStack() as stack:
        file = backup / DATABASE
        if read_only_part(file):
            file = Path(stack.enter_context(tempfile.TemporaryDirectory()), DATABASE)
            copy_read_only(backup / DATABASE, file)
        database = stack.enter_context(closing(Database(file, name=str(backup / DATABASE))))
        database.require_known()
        if faults := database.faults():
            raise ReviewerError(f"{backup} is damaged: {faults[0]}. Restore another backup.")
        take(backup, database, folder, progress)


@contextmanager
def _whole_or_not_at_all(source: Path, out: Path) -> Iterator[Path]:
    draft = out.with_name(f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        if _is_taken(out):
            raise ReviewerError(f"{out} is not empty, and a backup overwrites nothing. Name a new folder.")
        with disk.storage_errors(out):
            draft.mkdir(parents=True)
            yield draft
            if out.exists():
                out.rmdir()
            draft.rename(out)
            disk.sync(out.parent)
    except OSError as error:
        cause = error.strerror or error
        if isinstance(error.filename, str) and Path(error.filename).is_relative_to(source / PHOTOS):
            raise ReviewerError(f"Nothing was copied, because {error.filename} cannot be read: {cause}.") from error
        raise ReviewerError(f"{out} cannot be written: {cause}. Name another folder.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _is_taken(place: Path) -> bool:
    return place.exists() and (not place.is_dir() or any(place.iterdir()))


def _copy_photos(source: Path, target: Path) -> Iterator[Path]:
    """Yield each new file and folder. Permissions are not copied, or a read-only project's backup would be so too."""
    target.mkdir()
    for path in source.iterdir():
        copy = target / path.name
        if path.is_dir():
            yield from _copy_photos(path, copy)
            continue
        try:
            os.link(path, copy)  # unpacked photos never change, so on one disk they need take no more room
        except OSError:
            status = path.stat()
            with path.open("rb") as original, copy.open("wb") as stream:
                shutil.copyfileobj(original, stream)
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
            yield copy
    yield target
