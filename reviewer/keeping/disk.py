"""What a project's folder holds, and what users are told when storage fails."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer_db.errors import StorageError, full

DATABASE, PHOTOS, BACKUPS = "review.db", "photos", "backups"


@contextmanager
def explained(place: object = "the project or its temporary files") -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise ReviewerError(str(error)) from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise ReviewerError(full(error.filename or place)) from error


def sync(file: Path) -> None:
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())
