"""From a reader's cells to a row with a meaning."""

import json
import math
import posixpath
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.importing import formats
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
        """What the row says of its photo, whatever its place, spelling and order of columns."""
        rest = (
            ([(_spelled(a.label), a.confidence) for a in self.alternatives], sorted(self.extra.items()))
            if self.alternatives or self.extra
            else ""
        )
        return f"\0{_spelled(self.label)}\0{self.confidence}\0{self.split}\0{rest}"


def read(path: Path, root: Path | None) -> Iterator[Row | LeftOut]:
    for record in formats.read(path, root):
        if isinstance(record, LeftOut):
            yield record
            continue
        try:
            yield _row(record)
        except ValueError as error:
            yield left_out(path, record.row, _text(record.cells.get("image")), str(error))


def _row(record: Record) -> Row:
    cells: Mapping[str, Any] = record.cells
    try:
        whole = "".join(cells.values())
    except TypeError:
        _require_single_names(cells)
        cells = {key: _text(value) for key, value in cells.items()}
        whole = "".join(cells.values())
    whole += "".join(cells)
    if "\0" in whole or not (whole.isascii() or printable(whole) == whole):
        raise ValueError("it holds characters that are not valid text: rename or retype it")
    image = cells.get("image", "").strip()
    if not image:
        raise ValueError("it names no photo: fill in 'image'")
    if record.row is not None:  # in a folder's own listing, a backslash is part of the name
        image = image.replace("\\", "/")
    label, raw = _label(*map(cells.get, names.FIELDS))
    extra = {} if cells.keys() <= _READ else {k: text for k in cells if k not in _READ and (text := cells[k].strip())}
    if len(whole) > names.MAX_TEXT and any(len(text) > names.MAX_TEXT for text in extra.values()):
        raise ValueError(f"a cell is longer than {names.MAX_TEXT:,} characters")
    confidence, alternatives = _confidence(cells.get("confidence")), _alternatives(record.cells.get("alternatives"))
    return Row(
        record.row,
        raw,
        posixpath.normpath(image),
        label,
        confidence,
        alternatives,
        names.name(cells.get("split")),
        extra,
    )


@lru_cache(maxsize=4096)
def _spelled(label: Label) -> str:
    return json.dumps({field: value for field, value in label._asdict().items() if value}, sort_keys=True)


def _require_single_names(cells: Mapping[str, object]) -> None:
    for field in ("crop", "disease", "pest"):
        value = cells.get(field)
        if isinstance(value, bool | dict) or (isinstance(value, list) and len(value) > 1):
            raise ValueError(f"{field} is {_text(value)[:60]!r}, not one name: put further problems in 'further'")


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=4096)  # most rows repeat a few labels
def _label(*cells: str | None) -> tuple[Label, Mapping[str, str]]:
    """The label in a cell per field, and those cells that it does not keep to the letter."""
    crop, disease, pest, further, stage, severity, caption = cells
    label = names.tidy(Label(crop, disease, pest, (further,) if further else (), stage, severity, caption))
    fields = zip(names.FIELDS, cells, label, strict=True)
    return label, {field: cell for field, cell, kept in fields if cell and cell != kept}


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
    return tuple(
        Alternative(_label(*map(e.get, names.FIELDS[:-1]), None)[0], _confidence(e.get("confidence"))) for e in entries
    )
