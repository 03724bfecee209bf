"""The `csv` format: one table of labels, with a split column. It copies no photo."""

from collections.abc import Callable, Iterable
from pathlib import Path

from reviewer.export.items import COLUMNS, Item
from reviewer.export.spreadsheet import write_csv


def write(folder: Path, items: Iterable[Item], omit: Callable[[Item, str], None]) -> list[str]:
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, COLUMNS, (item.cells() for item in items))
    return []
