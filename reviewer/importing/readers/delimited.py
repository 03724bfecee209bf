"""CSV and its relatives, as spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from itertools import chain, count, islice
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.options import ImportOptions
from reviewer.importing.readers import header
from reviewer.importing.readers.text import lines, open_text
from reviewer.importing.records import Record, Records, left_out

_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*\.(jpe?g|png|webp|tiff?|bmp|gif)[,;\t|]", re.IGNORECASE)
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@])")


def read(file: Path, options: ImportOptions) -> Records:
    """Rows are numbered as a spreadsheet numbers them."""
    with open_text(file, options.encoding) as stream:
        rest = lines(file, stream)
        top = [line.lstrip("\ufeff") for line in islice(rest, header.WITHIN)]
        above, delimiter, headings = _header(file, top, options)
        rows = csv.reader(chain(top[above + 1 :], rest), delimiter=delimiter, skipinitialspace=True, strict=True)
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
            if len(row) > len(headings) and "".join(row[len(headings) :]).strip():
                reason = f"it has more cells than the header: put quotes around text that holds {delimiter!r}"
                yield left_out(file, number, row[0], reason)
            elif text.strip() and row != headings:
                cells = dict(zip(headings, map(_unguarded, row) if "'" in text else row, strict=False))
                cells.pop("", None)
                yield Record(file, number, cells)


def _unclosed(file: Path, row: int) -> ReviewerError:
    return ReviewerError(f"{file}, row {row}: a quotation mark is not closed, and hides later rows. Correct that row.")


def _header(file: Path, top: Sequence[str], options: ImportOptions) -> tuple[int, str, Sequence[str]]:
    """The number of lines above the header, the delimiter, and the headings."""
    candidates = [
        (above, delimiter, next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)))
        for above, line in enumerate(top)
        for delimiter in ",;\t|"
        if line.strip()
    ]
    if not candidates:
        raise ReviewerError(f"{file} is empty. Check the path.")
    above, delimiter, cells = header.best(candidates, options)
    below = next((its[2] for its in candidates if its[0] > above and its[1] == delimiter), [])
    return above, delimiter, header.headings(file, above + 1, cells, below)


def _unguarded(cell: str) -> str:
    """Without the apostrophe that an export puts before text that would run as a formula."""
    return _GUARDED_FORMULA.sub("", cell) if cell.startswith("'") else cell
