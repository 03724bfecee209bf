"""Backups. Each is a project's folder, in SQLite whatever the project uses, less its cache and its exports."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.keeping import disk, settings_file
from reviewer.keeping.disk import BACKUPS, DATABASE, PHOTOS
from reviewer.progress import Progress
from reviewer_db import Database


def next_place(folder: Path, ending: str = "") -> Path:
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}{ending}"
    places = (folder / BACKUPS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(place for place in places if not place.exists())


def take(folder: Path, database: Database, out: Path, progress: Progress) -> None:
    """Of the project as it stands at one moment. Nobody has to stop working."""
    if out.resolve().is_relative_to(folder / PHOTOS):
        raise ReviewerError(f"{out} is among the photos that a backup holds. Name another folder.")
    with _whole_or_not_at_all(out) as draft:
        progress("Copying the database", 0, None)
        database.copy(draft / DATABASE, partial(progress, "Copying the database"))
        settings_file.write(draft, settings_file.naming(folder, None))
        if (folder / PHOTOS).is_dir():
            progress("Copying the photos that are kept in the project", 0, None)
            shutil.copytree(folder / PHOTOS, draft / PHOTOS, copy_function=_link_or_copy)
        progress("Verifying the copy", 0, None)
        with closing(Database(draft / DATABASE)) as copy:
            if faults := copy.faults():
                raise ReviewerError(f"No backup was made: {faults[0]}. Run `reviewer check`, and keep older backups.")
        disk.sync(draft / DATABASE)


def restore(backup: Path, folder: Path, progress: Progress) -> None:
    if not (backup / DATABASE).is_file():
        raise ReviewerError(f"{backup} is no backup: it holds no {DATABASE}. Name a folder that `backup` made.")
    if _is_taken(folder):
        raise ReviewerError(f"{folder} is not empty, and a restore overwrites nothing. Name a new folder with -p.")
    with disk.explained(), closing(Database(backup / DATABASE)) as database:
        database.require_known()
        if faults := database.faults():
            raise ReviewerError(f"{backup} is damaged: {faults[0]}. Restore another backup.")
        take(backup, database, folder, progress)


@contextmanager
def _whole_or_not_at_all(out: Path) -> Iterator[Path]:
    draft = out.with_name(f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        if _is_taken(out):
            raise ReviewerError(f"{out} is not empty, and a backup overwrites nothing. Name a new folder.")
        with disk.explained(out):
            draft.mkdir(parents=True)
            yield draft
            if out.exists():
                out.rmdir()
            draft.rename(out)
    except OSError as error:
        raise ReviewerError(f"{out} cannot be written: {error.strerror or error}. Name another folder.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _is_taken(place: Path) -> bool:
    return place.exists() and (not place.is_dir() or any(place.iterdir()))


def _link_or_copy(source: str, target: str) -> None:
    """Unpacked photos never change, so on one disk they need take no more room."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
