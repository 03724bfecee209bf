"""Reading an SQLite file that this process may not write to."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from reviewer_db.errors import PATIENCE_S, StorageError

_CONTENT = ("", "-wal", "-journal")
"""The endings of the files that hold a database's rows."""


def read_only_part(file: Path) -> Path | None:
    """The folder or file that keeps this process from writing to the existing database in `file`, if any does."""
    parts = (file.parent, file, _beside(file, "-wal"), _beside(file, "-shm"))
    # In this order, because the log and its index can vanish between the two looks.
    return next((part for part in parts if not os.access(part, os.W_OK) and part.exists()), None)


def copy_read_only(file: Path, copy: Path) -> None:
    """Copy a database as of one moment, with what its log holds, and write nothing beside it."""
    for _ in range(3):
        if _beside(file, "-shm").exists() and _beside(file, "-wal").exists():
            # Somebody may be writing to it, and SQLite's own locks give a consistent view.
            with suppress(sqlite3.Error):
                source = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", PATIENCE_S, uri=True)
                with closing(source), closing(sqlite3.connect(copy)) as target:
                    source.backup(target)
                return
        # SQLite cannot read a log without an index, nor make an index here, so it recovers the log in the copy.
        before = _stamps(file)
        for ending in _CONTENT:
            with suppress(FileNotFoundError):
                shutil.copyfile(_beside(file, ending), _beside(copy, ending))
        if _stamps(file) == before:
            return
        for ending in _CONTENT:
            _beside(copy, ending).unlink(missing_ok=True)
    raise StorageError(f"{file} kept changing while it was read. Try again, or ask its owner for a backup.")


def _beside(file: Path, ending: str) -> Path:
    return file.with_name(file.name + ending)


def _stamps(file: Path) -> dict[str, tuple[int, int]]:
    stamps = {}
    for ending in _CONTENT:
        with suppress(FileNotFoundError):
            status = _beside(file, ending).stat()
            stamps[ending] = status.st_size, status.st_mtime_ns
    return stamps
