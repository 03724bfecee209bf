"""What every reader yields, and the column names that it recognises."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reviewer.labels.names import words
from reviewer_db.records import LeftOut

COLUMNS = {
    "image": (
        *("image", "image path", "image file", "image name", "photo", "file name", "filename", "file path"),
        *("filepath", "file", "path", "img"),
    ),
    "crop": ("crop", "crop name"),
    "disease": ("disease", "disease name"),
    "pest": ("pest", "pest name"),
    "further": ("further", "further problems"),
    "stage": ("stage",),
    "severity": ("severity",),
    "caption": ("caption",),
    "confidence": ("confidence",),
    "alternatives": ("alternatives",),
    "split": ("split",),
    "reviewer": ("reviewer", "expert", "annotator"),
    "verdict": ("verdict",),
    "reason": ("reason",),
    "note": ("note", "notes", "comment", "comments"),
}
"""Each column's spellings. Where a table has two, the earlier is used and the other is metadata."""


class Record(NamedTuple):
    """One row, its cells keyed by the names in `COLUMNS` or else by their own headings."""

    row: int | None
    cells: Mapping[str, object]


@lru_cache(maxsize=256)
def keys(headings: tuple[str, ...]) -> Sequence[str]:
    """The key of each heading."""
    plain = [words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|-", " ", heading)) for heading in headings]
    for key, spellings in COLUMNS.items():
        if best := next((spelling for spelling in spellings if spelling in plain), None):
            plain = [key if heading == best else heading for heading in plain]
    return plain


def left_out(file: Path, row: int | None, value: str, reason: str) -> LeftOut:
    return LeftOut(printable(str(file)), row, printable(value[:300]), printable(reason))


def printable(text: str) -> str:
    """`text` with the bytes of a file name that is not Unicode spelled out, so that it can be stored and shown."""
    return text.encode(errors="backslashreplace").decode()
