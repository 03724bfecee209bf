"""What a project's folder holds, and what users are told when storage fails."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer_db import Database, StorageError

DATABASE, PHOTOS, BACKUPS = "review.db", "photos", "backups"


@contextmanager
def storage_errors(place: object = None) -> Iterator[None]:
    """Raise a `ReviewerError` for a failure of the database, or for a full disk, which is said to hold `place`."""
    try:
        yield
    except StorageError as error:
        raise ReviewerError(error.key, **error.values) from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        place = error.filename or place or Message("storage.any_place")
        raise ReviewerError("storage.disk_full", place=place) from error


def find_damage(database: Database) -> Message | None:
    with storage_errors():
        damage = database.find_damage()
    return Message(damage.key, **damage.values) if damage else None


def free_bytes(place: Path) -> int:
    """Return the free space on the disk that holds `place`, or would hold it once it is made."""
    return shutil.disk_usage(next(folder for folder in (place, *place.parents) if folder.exists())).free


def sync(*paths: Path) -> None:
    """Wait until these files, or the names in these folders, are on their disk."""
    for path in paths:
        is_folder = path.is_dir()
        if is_folder and sys.platform == "win32":  # it cannot open a folder
            continue
        # Some file systems cannot sync a folder, and a folder that may be written to need not be readable.
        with suppress(OSError) if is_folder else nullcontext():
            descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
            try:
                os.fsync(descriptor)
                if sys.platform == "darwin" and path is paths[-1]:
                    import fcntl

                    with suppress(OSError):  # network disks lack it
                        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # empties the drive's cache, for all the files
            finally:
                os.close(descriptor)
