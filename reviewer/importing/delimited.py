"""CSV and its relatives, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.records import COLUMNS, Record, keys, left_out
from reviewer.importing.text import open_text
from reviewer_db.records import LeftOut

_HEADER_WITHIN = 30
_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*\.(jpe?g|png|webp|tiff?|bmp|gif)[,;\t|]", re.IGNORECASE)
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@])")


def read(file: Path) -> Iterator[Record | LeftOut]:
    """Rows are numbered as a spreadsheet numbers them."""
    above, delimiter, header = _header(file)
    with open_text(file) as stream:
        rows = csv.reader(islice(stream, above + 1, None), delimiter=delimiter, skipinitialspace=True, strict=True)
        for number in count(above + 2):
            line = rows.line_num
            try:
                row = next(rows)
            except StopIteration:
                return
            except csv.Error as error:
                if rows.line_num > line + 1:
                    raise _unclosed(file, number) from error
                yield left_out(file, number, "", f"a quotation mark is out of place, or a cell is too long ({error})")
                continue
            text = "".join(row)
            if rows.line_num > line + 1 and any(_SWALLOWED_ROW.search(cell) for cell in row):
                raise _unclosed(file, number)
            if len(row) > len(header) and "".join(row[len(header) :]).strip():
                reason = f"it has more cells than the header: put quotes around text that holds {delimiter!r}"
                yield left_out(file, number, row[0], reason)
            elif text.strip():
                cells = dict(zip(header, map(_unguarded, row) if "'" in text else row, strict=False))
                cells.pop("", None)
                yield Record(number, cells)


def _unclosed(file: Path, row: int) -> ReviewerError:
    return ReviewerError(f"{file}, row {row}: a quotation mark is not closed, and hides later rows. Correct that row.")


def _header(file: Path) -> tuple[int, str, Sequence[str]]:
    """The lines above the header, the delimiter, and the keys: from the first line that names the photo column."""
    with open_text(file) as stream:
        lines = [line[:100_000] for line in islice(stream, _HEADER_WITHIN)]
    found = [
        (above, delimiter, header)
        for above, line in enumerate(lines)
        for delimiter in ",;\t|"
        if "image" in (header := keys(tuple(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))))
    ]
    if not found:
        first = next((line.strip() for line in lines if line.strip()), "")
        seen = f"It begins {first[:120]!r}" if first else "It is empty"
        raise ReviewerError(f"{file} has no column of photo paths. {seen}. Head that column 'image'.")
    above, delimiter, header = max(found, key=lambda candidate: len(COLUMNS.keys() & candidate[2]))
    if twice := [key for key in COLUMNS if header.count(key) > 1]:
        raise ReviewerError(f"{file}, row {above + 1}: two columns are headed {twice[0]!r}. Rename one.")
    return above, delimiter, header


def _unguarded(cell: str) -> str:
    """Without the apostrophe that an export puts before text that would run as a formula."""
    return _GUARDED_FORMULA.sub("", cell) if cell.startswith("'") else cell
