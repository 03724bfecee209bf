"""JSON Lines: an object per line."""

import json
from collections.abc import Iterator
from pathlib import Path

from reviewer.importing.records import Record, keys, left_out
from reviewer.importing.text import open_text
from reviewer_db.records import LeftOut


def read(file: Path) -> Iterator[Record | LeftOut]:
    with open_text(file) as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield left_out(file, number, line.strip(), f"it is not a line of JSON ({error})")
                continue
            if isinstance(value, dict):
                yield Record(number, dict(zip(keys(tuple(value)), value.values(), strict=True)))
            else:
                yield left_out(file, number, line.strip(), "it is not a JSON object, with names and values")
