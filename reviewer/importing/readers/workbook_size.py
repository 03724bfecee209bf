"""Refusing a workbook that is too large, before it is loaded.

Calamine allocates every cell of a sheet's rectangle, so one stray value far from the table takes gigabytes. The size
that a sheet states for itself can be wrong, so the positions of its values are read from the file.
"""

import html
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath

import olefile

from reviewer.errors import ReviewerError

MAX_WORKBOOK_BYTES = 10**9
"""The limit once unpacked. A workbook is held in memory whole."""
MAX_CELLS = 50 * 10**6
"""The limit over all loaded sheets, each counted from A1 to its last row and column that hold a value."""

_CHUNK = 1 << 18
_ATTRIBUTE = re.compile(rb"""\s(?:[\w.-]+:)?([\w.-]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,9})(\d+)""")
_ODS_CONTENT = {b"value-type", b"value", b"string-value", b"date-value", b"time-value", b"boolean-value", b"formula"}
# Record types of the binary format, from Microsoft's [MS-XLS].
_BOF, _FILE_PASS, _MUL_RK = 0x809, 0x2F, 0xBD
_XLS_VALUES = {0x6, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _MUL_RK}

_Position = tuple[object, int, int]
"""The sheet of a value, and its row and column counted from 1."""


def require_within_limits(file: Path, is_wanted: Callable[[str, bool], bool]) -> None:
    """`is_wanted` takes a sheet's name and whether it is visible. Only XLSX lets the other sheets stay unloaded."""
    current, earlier_cells, rows, columns = None, 0, 0, 0
    for sheet, row, column in _positions(file, is_wanted):
        if sheet != current:
            current, earlier_cells, rows, columns = sheet, earlier_cells + rows * columns, 0, 0
        if row > rows or column > columns:
            rows, columns = max(rows, row), max(columns, column)
            if earlier_cells + rows * columns > MAX_CELLS:
                limit = MAX_CELLS // 10**6
                raise ReviewerError("importing.too_many_cells", file=file, limit=limit, row=rows, column=columns)


def _positions(file: Path, is_wanted: Callable[[str, bool], bool]) -> Iterator[_Position]:
    with file.open("rb") as stream:
        if stream.read(len(olefile.MAGIC)) == olefile.MAGIC:
            _require_bytes(file, file.stat().st_size)
            with olefile.OleFileIO(stream) as container:
                for name in filter(container.exists, ("Workbook", "Book")):
                    yield from _xls_positions(container.openstream(name).read())
            return
        with zipfile.ZipFile(stream) as archive:
            members = [member for member in archive.infolist() if "/media/" not in member.filename]
            _require_bytes(file, sum(member.file_size for member in members))
            unwanted = _unwanted_parts(archive, is_wanted)
            for name in (member.filename for member in members):
                if name == "content.xml":
                    yield from _ods_positions(archive, name)
                elif PurePosixPath(name).name not in unwanted:
                    yield from _xlsx_positions(archive, name)


def _require_bytes(file: Path, size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise ReviewerError("importing.workbook_too_large", file=file, limit=MAX_WORKBOOK_BYTES // 10**9)


def _xls_positions(stream: bytes) -> Iterator[_Position]:
    end = sheet = 0
    while end + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, end)
        start, end = end + 4, end + 4 + length
        if kind == _FILE_PASS:  # the rest is encrypted, which Calamine reports
            return
        if kind == _BOF:
            sheet += 1
        elif kind in _XLS_VALUES:
            row, column = struct.unpack_from("<HH", stream, start)
            yield sheet, row + 1, column + ((length - 6) // 6 if kind == _MUL_RK else 1)


def _ods_positions(archive: zipfile.ZipFile, name: str) -> Iterator[_Position]:
    sheet = row = column = 0
    for tag, text in _tags(archive, name, b"table|table-row|table-cell|covered-table-cell"):
        attributes = _attributes(text)
        if tag == b"table":
            sheet, row = sheet + 1, 0
        elif tag == b"table-row":
            row, column = row + int(attributes.get(b"number-rows-repeated", 1)), 0
        else:
            column += int(attributes.get(b"number-columns-repeated", 1))
            if not _ODS_CONTENT.isdisjoint(attributes):
                yield sheet, row, column


def _xlsx_positions(archive: zipfile.ZipFile, name: str) -> Iterator[_Position]:
    """A row or a cell that does not state its position follows the one before. A cell with only a style is empty."""
    row = cell_row = column = 0
    for tag, text in _tags(archive, name, b"row|c|v|is"):
        if tag == b"c":
            stated = _REFERENCE.search(text)
            cell_row, column = (int(stated[2]), _column_number(stated[1])) if stated else (row, column + 1)
        elif tag == b"row":
            stated = _REFERENCE.search(text)
            row, column = int(stated[2]) if stated else row + 1, 0
        else:
            yield name, cell_row, column


def _unwanted_parts(archive: zipfile.ZipFile, is_wanted: Callable[[str, bool], bool]) -> set[str]:
    """Return the file names of the XLSX sheets that will not be loaded."""
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {book, links} <= set(archive.namelist()):
        return set()
    sheets = (_attributes(text) for _, text in _tags(archive, book, b"sheet"))
    unwanted = {
        sheet.get(b"id")
        for sheet in sheets
        if not is_wanted(html.unescape(sheet.get(b"name", "")), sheet.get(b"state", "visible") == "visible")
    }
    targets = (_attributes(text) for _, text in _tags(archive, links, b"Relationship"))
    return {PurePosixPath(target.get(b"Target", "")).name for target in targets if target.get(b"Id") in unwanted}


def _tags(archive: zipfile.ZipFile, name: str, tags: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield each opening tag's name and attributes. An XML parser would refuse characters that Calamine reads."""
    pattern, unfinished = re.compile(rb"<(?:[\w.-]+:)?(%b)(?=[\s/>])([^<>]*)>" % tags), b""
    with archive.open(name) as stream:
        while chunk := stream.read(_CHUNK):
            finished, bracket, unfinished = (unfinished[-_CHUNK:] + chunk).rpartition(b">")
            yield from pattern.findall(finished + bracket)


def _attributes(text: bytes) -> dict[bytes, str]:
    return {name: value.decode(errors="replace") for name, _, value in _ATTRIBUTE.findall(text)}


@lru_cache(maxsize=1024)
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
