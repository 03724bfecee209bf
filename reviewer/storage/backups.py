"""Backups. Each is a project's folder without its cache, jobs and exports, in SQLite whatever the project uses."""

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
from reviewer.messages import Message
from reviewer.storage import config, disk
from reviewer.storage.disk import BACKUPS, DATABASE, PHOTOS
from reviewer_db import Database
from reviewer_db.read_only import copy_read_only, read_only_part


def new_folder(folder: Path, suffix: str = "") -> Path:
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}{suffix}"
    places = (folder / BACKUPS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(place for place in places if not place.exists())


def create(folder: Path, database: Database, out: Path, progress: Progress) -> None:
    """Copy the project in `folder` to `out` as it stands at one moment. Nobody has to stop working."""
    if out.resolve().is_relative_to(folder / PHOTOS):
        raise ReviewerError("storage.backup.among_photos", out=out)
    with _atomic_folder(folder, out) as draft:
        copying = partial(progress, Message("storage.step.copying_database"))
        copying(0, None)
        database.copy(draft / DATABASE, copying)
        config.write(draft, config.text_with_database(folder, None))
        if (folder / PHOTOS).is_dir():
            progress(Message("storage.step.copying_photos"), 0, None)
            disk.sync(*_copy_photos(folder / PHOTOS, draft / PHOTOS), draft)
        progress(Message("storage.step.verifying_copy"), 0, None)
        with closing(Database(draft / DATABASE)) as copy:
            if damage := disk.find_damage(copy):
                raise ReviewerError("storage.backup.copy_damaged", damage=damage)
        disk.sync(draft, draft / DATABASE)


def restore(backup: Path, folder: Path, progress: Progress) -> None:
    if not (backup / DATABASE).is_file():
        raise ReviewerError("storage.backup.not_a_backup", backup=backup)
    if _is_taken(folder):
        raise ReviewerError("storage.backup.project_not_empty", folder=folder)
    with disk.storage_errors(), ExitStack() as stack:
        file = backup / DATABASE
        if read_only_part(file):
            file = Path(stack.enter_context(tempfile.TemporaryDirectory()), DATABASE)
            copy_read_only(backup / DATABASE, file)
        database = stack.enter_context(closing(Database(file, name=str(backup / DATABASE))))
        database.require_known()
        if damage := disk.find_damage(database):
            raise ReviewerError("storage.backup.damaged", backup=backup, damage=damage)
        create(backup, database, folder, progress)


@contextmanager
def _atomic_folder(source: Path, out: Path) -> Iterator[Path]:
    """Yield a hidden draft folder, which becomes `out` only if the block succeeds."""
    draft = out.with_name(f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        if _is_taken(out):
            raise ReviewerError("storage.backup.out_not_empty", out=out)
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
            raise ReviewerError("storage.backup.photo_unreadable", file=error.filename, cause=cause) from error
        raise ReviewerError("storage.backup.out_unwritable", out=out, cause=cause) from error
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
