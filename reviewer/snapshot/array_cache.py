"""A file of arrays that were slow to work out. It can be deleted at any time."""

import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from reviewer.snapshot.snapshot import Array


def load(file: Path, stamp: str) -> dict[str, Array] | None:
    """Return the arrays that were saved under `stamp`. The zip's checksums show whether they are whole."""
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), file.open("rb") as stream:
        if (arrays := np.load(stream))["stamp"] == stamp:
            return dict(arrays)
    return None


def save(file: Path, stamp: str, **arrays: Any) -> None:
    """Replace the file. A full disk only means that the next caller works the arrays out again."""
    scratch = file.with_name(f"{uuid.uuid4().hex}.npz")
    with suppress(OSError):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            np.savez(scratch, stamp=stamp, **arrays)
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
