"""From a reader's cells to a row with a meaning."""

import json
import math
import posixpath
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reviewer.importing.formats import Input
from reviewer.importing.records import Record, keys, left_out, printable
from reviewer.labels import names
from reviewer_db.records import Alternative, Label, LeftOut

_READ = {"image", *names.FIELDS, "confidence", "alternatives", "split"}


class Row(NamedTuple):
    number: int | None
    raw: Mapping[str, str]
    """Label cells as they arrived, where that is not how they are stored."""
    image: str
    label: Label
    confidence: float | None
    alternatives: tuple[Alternative, ...]
    split: str | None
    extra: Mapping[str, str]
    """Every other cell that holds something."""

    def content(self) -> str:
        """What the row says, whatever its place, spelling and order of columns."""
        return repr((self[2:7], sorted(self.extra.items())))


def read(source: Input) -> Iterator[Row | LeftOut]:
    for record in source.read():
        if isinstance(record, LeftOut):
            yield record
            continue
        try:
            yield _row(record)
        except ValueError as error:
            yield left_out(source.path, record.row, _text(record.cells.get("image")), str(error))


def _row(record: Record) -> Row:
    cells = {key: value if isinstance(value, str) else _text(value) for key, value in record.cells.items()}
    whole = "".join((*cells, *cells.values()))
    if "\0" in whole or printable(whole) != whole:
        raise ValueError("it holds characters that are not valid text: rename or retype it")
    image = cells.get("image", "").strip()
    if not image:
        raise ValueError("it names no photo: fill in 'image'")
    if record.row is not None:  # in a folder's own listing, a backslash is part of the name
        image = image.replace("\\", "/")
    label = _label(cells)
    extra = {key: text for key, cell in cells.items() if key not in _READ and (text := cell.strip())}
    if any(len(text) > names.MAX_TEXT for text in extra.values()):
        raise ValueError(f"a cell is longer than {names.MAX_TEXT:,} characters")
    return Row(
        number=record.row,
        raw={f: cell for f, kept in zip(names.FIELDS, label, strict=True) if (cell := cells.get(f)) and cell != kept},
        image=posixpath.normpath(image),
        label=label,
        confidence=_confidence(cells.get("confidence")),
        alternatives=_alternatives(record.cells.get("alternatives")),
        split=names.name(cells.get("split")),
        extra=extra,
    )


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _label(cells: Mapping[str, str]) -> Label:
    get = cells.get
    further = (cells["further"],) if get("further") else ()
    return names.tidy(
        Label(get("crop"), get("disease"), get("pest"), further, get("stage"), get("severity"), get("caption"))
    )


def _confidence(cell: str | None) -> float | None:
    if not cell or not (text := cell.strip()):
        return None
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if 0 <= value <= 1:
        return round(value, 12)
    if names.name(text) is None:
        return None
    raise ValueError(f"the confidence {text[:40]!r} is not between 0 and 1: write it as 0.85 or 85%")


def _alternatives(cell: object) -> tuple[Alternative, ...]:
    if isinstance(cell, str):
        try:
            cell = json.loads(cell) if cell.strip() else None
        except (ValueError, RecursionError):
            cell = False
    if cell is None:
        return ()
    if not isinstance(cell, list) or not all(isinstance(item, dict) for item in cell):
        raise ValueError('alternatives must be a list like [{"crop": "rice", "disease": "blast", "confidence": 0.2}]')
    entries = [dict(zip(keys(tuple(item)), map(_text, item.values()), strict=True)) for item in cell]
    return tuple(Alternative(_label(e)._replace(caption=None), _confidence(e.get("confidence"))) for e in entries)
