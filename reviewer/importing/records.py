"""What every reader yields: the cells of a row, or the reason why the row cannot be used."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import date, time
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.errors import ReviewerError
from reviewer.messages import Message, Text
from reviewer.photos.image_io import MAX_BYTES
from reviewer.results import LeftOut

BAD_PHOTO_SIZE = Message("importing.row.bad_size", limit=MAX_BYTES // 10**6)
_WHOLE_NUMBER = re.compile(r"\s*(-?\d+)(?:[.,]00?|(?:[.,]0+)?[eE]\+00)\s*")
_EMPHASIS = re.compile(r"(\*{1,3})([^*]+)\1")
_FULL_STOP = re.compile(r"(?i)(?<=[^\W\d]{3})(?<!\bspp)(?<!\bssp)(?<!\bvar)\.\s*$")


class Record(NamedTuple):
    """One row, with cells keyed by their headings. A photo in a folder has no row number."""

    file: Path
    row: int | None
    cells: Mapping[str, Any]
    split: str | None = None
    """The split in the name of the file, folder or sheet."""


Records = Iterator[Record | LeftOut]


class RowError(ReviewerError, ValueError):
    """One row cannot be used. It is left out, and the rest of the file comes in."""


def left_out(file: Path, row: int | None, value: str, reason: Text | Exception) -> LeftOut:
    """Return a row or photo that cannot be used, in text that can be stored and shown."""
    if isinstance(reason, Exception):
        reason = getattr(reason, "message", None) or str(reason)
    reason = printable(reason) if isinstance(reason, str) else reason
    return LeftOut(printable(file), row, printable(value[:300]), reason)


def text(cell: object) -> str:
    """Return a cell as a spreadsheet shows it. A list of texts is joined with semicolons."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return "; ".join(cell)
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, bool | list | dict) else str(cell)


def as_object(value: object) -> dict[str, Any]:
    """Return a JSON object, or an empty one in place of any other value."""
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[dict[str, Any]]:
    """Return the objects in a JSON list. Any other value has none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def whole_number(cell: str) -> str:
    """Return "2" for pandas' "2.0" in a column with gaps, and for NumPy's "2.000e+00". Other text is unchanged."""
    return match[1] if (match := _WHOLE_NUMBER.fullmatch(cell)) else cell


def bare_name(cell: str) -> str:
    """Remove the full stop or Markdown emphasis that language models add. An abbreviation ("spp.") keeps its stop."""
    return _FULL_STOP.sub("", _EMPHASIS.sub(r"\2", cell))


def is_valid_text(text: str) -> bool:
    """Return whether both SQLite and PostgreSQL can store the text as it is."""
    return "\0" not in text and (text.isascii() or printable(text) == text)


def printable(name: str | Path) -> str:
    """Escape the bytes of a name that are not Unicode, so that it can be stored and shown."""
    return str(name).encode(errors="backslashreplace").decode()
