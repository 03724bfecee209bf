"""Reading an SQLite file that this process may not write to."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from reviewer_db.errors import LOCK_TIMEOUT_S, StorageError

_DATA_SUFFIXES = ("", "-wal", "-journal")
"""The suffixes of the files that hold a database's rows."""


def read_only_part(file: Path) -> Path | None:
    """Return the folder or file that keeps this process from writing to the database in `file`, if any does."""
    parts = (file.parent, file, _beside(file, "-wal"), _beside(file, "-shm"))
    # Existence is tested last, because the log and its index can vanish between the two tests.
    return next((part for part in parts if not os.access(part, os.W_OK) and part.exists()), None)


def copy_read_only(file: Path, copy: Path) -> None:
    """Copy a database as of one moment, with what its log holds, and write nothing beside it."""
    for _ in range(3):
        if _beside(file, "-shm").exists() and _beside(file, "-wal").exists():
            # Somebody may be writing to it, and SQLite's own locks give a consistent view.
            with suppress(sqlite3.Error):
                source = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", LOCK_TIMEOUT_S, uri=True)
                with closing(source), closing(sqlite3.connect(copy)) as target:
                    source.backup(target)
                return
        # SQLite cannot read a log without an index, nor make an index here, so it recovers the log in the copy.
        before = _stamps(file)
        for suffix in _DATA_SUFFIXES:
            with suppress(FileNotFoundError):
                shutil.copyfile(_beside(file, suffix), _beside(copy, suffix))
        if _stamps(file) == before:
            return
        for suffix in _DATA_SUFFIXES:
            _beside(copy, suffix).unlink(missing_ok=True)
    raise StorageError("storage.kept_changing", file=file)


def _beside(file: Path, suffix: str) -> Path:
    return file.with_name(file.name + suffix)


def _stamps(file: Path) -> dict[str, tuple[int, int]]:
    stamps = {}
    for suffix in _DATA_SUFFIXES:
        with suppress(FileNotFoundError):
            status = _beside(file, suffix).stat()
            stamps[suffix] = status.st_size, status.st_mtime_ns
    return stamps
