"""Which reader a path gets."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing import delimited, folder, json_lines
from reviewer.importing.records import Record
from reviewer_db.records import LeftOut

TABLES: dict[str, Callable[[Path], Iterator[Record | LeftOut]]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".jsonl": json_lines.read,
    ".ndjson": json_lines.read,
}


def read(path: Path, root: Path | None) -> Iterator[Record | LeftOut]:
    """A folder's photos get paths that start from `root`, by default the folder itself."""
    if os.path.isdir(path):
        return folder.read(path, root)
    if not os.path.isfile(path):
        raise ReviewerError(f"There is no file or folder at {path}. Check the path.")
    if (reader := TABLES.get(path.suffix.lower())) is None:
        raise ReviewerError(f"{path} is not a folder, or a table ending in {', '.join(TABLES)}. Save it as CSV.")
    return reader(path)
