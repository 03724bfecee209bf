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
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, "cp1252", "cp1251", "gb18030")
_detect = partial(chardet.detect, max_bytes=_SAMPLE, include_encodings=_ENCODINGS, no_match_encoding="utf-8")


def encoding_of(path: Path, stated: str | None) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise ReviewerError("importing.table_too_large", file=path, limit=MAX_TABLE_BYTES // 10**9)
        with path.open("rb") as raw:
            start = raw.read(_SAMPLE)
    except OSError as error:
        raise ReviewerError("importing.unreadable", file=path, cause=error.strerror) from error
    encoding = stated or _detect(start)["encoding"]
    if encoding is None:
        raise ReviewerError("importing.not_text", file=path)
    return "utf-8" if encoding == "ascii" else encoding


@contextmanager
def open_text(path: Path, stated: str | None) -> Iterator[TextIO]:
    encoding = encoding_of(path, stated)
    try:
        with path.open(encoding=encoding, newline="") as stream:
            yield stream
    except UnicodeError as error:
        raise ReviewerError("importing.wrong_encoding", file=path, encoding=encoding, cause=error) from error


def lines(path: Path, stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_ROW):
        if len(line) == MAX_ROW:
            raise too_long(path)
        yield line


def too_long(path: Path) -> ReviewerError:
    return ReviewerError("importing.row_too_long", file=path, limit=MAX_ROW // 10**6)
