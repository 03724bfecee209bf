"""CSV in which nobody's text runs as a formula."""

import csv
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def csv_writer(stream: TextIO, columns: Sequence[str]) -> Callable[[Iterable[Sequence[object]]], None]:
    """Text that starts like a formula gets an apostrophe; a path in `image` gets "./", and so is still a path."""
    guards = ["./" if column == "image" else "'" for column in columns]
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_guarded("'", column) for column in columns)
    return lambda rows: writer.writerows(map(_guarded, guards, row) for row in rows)


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv_writer(stream, columns)(rows)


def _guarded(guard: str, cell: object) -> object:
    return guard + cell if isinstance(cell, str) and cell.startswith(_FORMULA) else cell
