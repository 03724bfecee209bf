"""JSON and JSON Lines.

An array is read a value at a time, so that its size does not matter. That is done with the standard decoder because
streaming libraries refuse the NaN that Python and pandas write.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from reviewer.errors import ReviewerError
from reviewer.importing.options import ImportOptions
from reviewer.importing.readers.text import MAX_ROW, lines, open_text, too_long
from reviewer.importing.records import Record, Records, left_out
from reviewer.photos.image_io import is_photo_name

_CHUNK = 2**20
_BETWEEN = re.compile(r"[\s,]*")
_OF_A_ROW = {"conversations", "messages"}


def read_lines(file: Path, options: ImportOptions) -> Records:
    with open_text(file, options.encoding) as stream:
        if stream.readline(100).strip() in ("[", "{", "[{"):
            yield from read(file, options)
            return
        stream.seek(0)
        for number, line in enumerate(lines(file, stream), 1):
            if not (line := line.strip().lstrip("\ufeff")):
                continue
            try:
                value = json.loads(line.removesuffix(","))
            except (ValueError, RecursionError) as error:
                yield left_out(file, number, line, f"it is not a line of JSON ({error})")
                continue
            if isinstance(value, dict):
                yield Record(file, number, value)
            else:
                yield left_out(file, number, line, "it is not a JSON object, with names and values")


def read(file: Path, options: ImportOptions) -> Records:
    """Rows are numbered from 1. A bare text, as in LeafNet's list of class captions, is a caption."""
    with open_text(file, options.encoding) as stream:
        for number, value in enumerate(_values(file, stream), 1):
            if isinstance(value, dict | str):
                yield Record(file, number, value if isinstance(value, dict) else {"caption": value})
            else:
                yield left_out(file, number, json.dumps(value), "it is not a JSON object, with names and values")


def _values(file: Path, stream: TextIO) -> Iterator[Any]:
    """The items of an array, or the rows in each of several values that follow one another."""
    decoder, held, count = json.JSONDecoder(strict=False), stream.read(_CHUNK).lstrip(), 0
    in_array = held.startswith("[")
    place = int(in_array)
    while True:
        place = _BETWEEN.match(held, place).end()  # type: ignore[union-attr]  # it matches anything
        if in_array and held.startswith("]", place):
            if (held[place + 1 :] + stream.read(_CHUNK)).strip():
                raise ReviewerError(f"{file} goes on after its list has ended. Make it one list, or JSON Lines.")
            return
        try:
            value, place = decoder.raw_decode(held, place)
        except (ValueError, RecursionError) as error:
            rest = held[place:]
            if len(rest) >= MAX_ROW:
                raise too_long(file) from error
            cut_off = isinstance(error, json.JSONDecodeError) and (
                error.msg.startswith("Unterminated") or error.pos > len(held) - 10
            )
            if cut_off and (more := stream.read(max(_CHUNK, len(rest)))):
                held, place = rest + more, 0
                continue
            if not (rest or in_array):
                return
            why = "it ends too soon" if cut_off else getattr(error, "msg", "it is nested too deeply")
            raise ReviewerError(
                f"{file}, row {count + 1}, is not JSON ({why}), near {rest[:60]!r}. Correct it."
            ) from error
        count += 1
        yield from (value,) if in_array else _rows_in(value)


def _rows_in(value: Any) -> list[Any]:
    """Rows wrapped in an object, keyed by their photos or numbers, or stored by column as pandas does."""
    if not isinstance(value, dict) or not value:
        return [value]
    if all(map(is_photo_name, value)):
        return [{"image": photo, **(its if isinstance(its, dict) else {"class": its})} for photo, its in value.items()]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [
            dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"] if isinstance(row, list)
        ]
    if all(isinstance(its, dict) for its in value.values()):
        if all(map(str.isdigit, value)):
            return list(value.values())
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{heading: column.get(row) for heading, column in value.items()} for row in rows]
    lists = [its for its in value.values() if isinstance(its, list) and its]
    if any(isinstance(its, str) and is_photo_name(its) for its in value.values()) or value.keys() & _OF_A_ROW:
        return [value]
    if len(lists) == 1 and isinstance(lists[0][0], dict):
        return lists[0]
    if len(lists) == len(value) and len(set(map(len, lists))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    return [value]
