"""CSV in which nobody's text runs as a formula."""

import csv
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

_FORMULA = "=+-@\t\r"


def csv_writer(stream: TextIO, columns: Sequence[str]) -> Callable[[Iterable[Sequence[object]]], None]:
    """Return a function that adds rows. Text that starts like a formula gets an apostrophe, or in `image` "./"."""
    guards = ["./" if column == "image" else "'" for column in columns]
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_guarded(["'"] * len(columns), columns))
    return lambda rows: writer.writerows(_guarded(guards, row) for row in rows)


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv_writer(stream, columns)(rows)


def _guarded(guards: Sequence[str], row: Sequence[object]) -> list[object]:
    pairs = zip(guards, row, strict=True)
    return [guard + cell if cell and isinstance(cell, str) and cell[0] in _FORMULA else cell for guard, cell in pairs]
