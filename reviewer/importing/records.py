"""What every reader yields."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.messages import Text
from reviewer.results import LeftOut

_WHOLE = re.compile(r"\s*(-?\d+)(?:[.,]00?|(?:[.,]0+)?[eE]\+00)\s*")
_EMPHASIS = re.compile(r"(\*{1,3})([^*]+)\1")
_FULL_STOP = re.compile(r"(?i)(?<=[^\W\d]{3})(?<!\bspp)(?<!\bssp)(?<!\bvar)\.\s*$")


class Record(NamedTuple):
    """One row, its cells keyed by their headings. A photo found in a folder has no row number."""

    file: Path
    row: int | None
    cells: Mapping[str, Any]
    split: str | None = None
    """From the name of its file, folder or sheet."""


Records = Iterator[Record | LeftOut]


def text(cell: object) -> str:
    """A cell as its user sees it. A list of texts gets semicolons between them."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date | datetime | time):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return "; ".join(cell)
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, bool | list | dict) else str(cell)


def whole_number(cell: str) -> str:
    """2 for pandas' "2.0" in a column with gaps, and for NumPy's "2.000e+00". Any other text stays as it is."""
    found = _WHOLE.fullmatch(cell)
    return found[1] if found else cell


def bare_name(cell: str) -> str:
    """Without the full stop or Markdown emphasis that language models add. An abbreviation ("spp.") keeps its stop."""
    return _FULL_STOP.sub("", _EMPHASIS.sub(r"\2", cell))


def left_out(file: Path, row: int | None, value: str, reason: Text | Exception) -> LeftOut:
    """Return a row or photo that cannot be used, in text that can be stored and shown."""
    if isinstance(reason, Exception):
        reason = getattr(reason, "message", None) or str(reason)
    reason = printable(reason) if isinstance(reason, str) else reason
    return LeftOut(printable(str(file)), row, printable(value[:300]), reason)


def is_valid_text(text: str) -> bool:
    """Whether both databases can store it as it is."""
    return "\0" not in text and (text.isascii() or printable(text) == text)


def printable(text: str) -> str:
    """`text` with the bytes of a file name that is not Unicode spelled out, so that it can be stored and shown."""
    return text.encode(errors="backslashreplace").decode()
