"""Which reader a path gets."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reviewer.errors import ReviewerError
from reviewer.importing import delimited, folder, json_lines
from reviewer.importing.records import Record
from reviewer.importing.text import TextFile, text_file
from reviewer_db.records import LeftOut

TABLES: dict[str, Callable[[TextFile], Iterator[Record | LeftOut]]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".jsonl": json_lines.read,
    ".ndjson": json_lines.read,
}


class Input(NamedTuple):
    """A folder or table that can be read as often as needed."""

    path: Path
    read: Callable[[], Iterator[Record | LeftOut]]
    notes: tuple[str, ...] = ()


def recognise(path: Path, root: Path | None = None) -> Input:
    """A folder's photos get paths that start from `root`, by default the folder itself."""
    try:
        if path.is_dir():
            return Input(path, partial(folder.read, path, root))
        if not path.exists():
            raise ReviewerError(f"There is no file or folder at {path}. Check the path.")
        if (reader := TABLES.get(path.suffix.lower())) is None:
            raise ReviewerError(f"{path} is not a folder, or a table ending in {', '.join(TABLES)}. Save it as CSV.")
        file = text_file(path)
    except OSError as error:
        raise ReviewerError(f"{path} cannot be read: {error.strerror}.") from error
    guessed = ("Read as Western European text. If letters look wrong, save the file as UTF-8 and import it again.",)
    return Input(path, partial(reader, file), guessed if file.encoding == "cp1252" else ())
