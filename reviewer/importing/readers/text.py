"""Opening a table as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import chardet

from reviewer.errors import ReviewerError

MAX_TABLE_BYTES = 4 * 10**9
MAX_ROW = 32 * 10**6
"""Characters in one line or JSON value, which is held in memory whole."""

_SAMPLE = 32 * 10**6
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "gb18030",
)
_detect = partial(chardet.detect, max_bytes=_SAMPLE, include_encodings=_ENCODINGS, no_match_encoding="utf-8")


def encoding_of(path: Path, stated: str | None) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise ReviewerError(f"{path} is larger than {MAX_TABLE_BYTES // 10**9} GB. Import it in parts.")
        with path.open("rb") as raw:
            start = raw.read(_SAMPLE)
    except OSError as error:
        raise ReviewerError(f"{path} cannot be read: {error.strerror}.") from error
    found = stated or _detect(start)["encoding"]
    if found is None:
        raise ReviewerError(f"{path} is not text. Save it as CSV, or correct its name's ending.")
    return "utf-8" if found == "ascii" else found


@contextmanager
def open_text(path: Path, stated: str | None) -> Iterator[TextIO]:
    encoding = encoding_of(path, stated)
    try:
        with path.open(encoding=encoding, newline="") as stream:
            yield stream
    except UnicodeError as error:
        raise ReviewerError(
            f"{path} is not {encoding} text throughout ({error}). Name its encoding (--encoding), or save it as UTF-8."
        ) from error


def lines(path: Path, stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_ROW):
        if len(line) == MAX_ROW:
            raise too_long(path)
        yield line


def too_long(path: Path) -> ReviewerError:
    return ReviewerError(
        f"{path} has a row of over {MAX_ROW // 10**6} million characters. Save it with a row per photo."
    )
