"""Finding the header of a sheet, which people put under titles and empty rows."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import PHOTO_IDS, ROLE_OF_HEADING, VOCABULARY_HEADINGS, plain_heading
from reviewer.importing.options import ImportOptions
from reviewer.photos.image_io import is_photo_name

ROWS_SEARCHED = 30


class Candidate(NamedTuple):
    """A row that may be the header, split by one of the possible delimiters."""

    rows_above: int
    cells: Sequence[str]
    delimiter: str = ""

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def best(candidates: Sequence[Candidate], options: ImportOptions) -> Candidate:
    """Return the row above the first photo that has most known headings, or else the first of the usual width."""
    known = {*ROLE_OF_HEADING, *PHOTO_IDS, *VOCABULARY_HEADINGS}.union(*options.columns.values())
    widest = {row.rows_above: row.width for row in sorted(candidates, key=lambda row: row.width)}
    usual_width = median_high(widest.values())
    first_photo = min((row.rows_above for row in candidates if any(map(_is_photo, row.cells))), default=ROWS_SEARCHED)

    def score(row: Candidate) -> tuple[bool, int, bool]:
        is_wide = row.width >= min(usual_width, max(2, usual_width - 1))
        matches = known.intersection(plain_heading(cell) for cell in row.cells if len(cell) < 200)
        return row.rows_above < first_photo, len(matches) + is_wide, is_wide

    return max(candidates, key=score)


def headings(file: Path, header: Candidate, next_row: Sequence[str]) -> list[str]:
    """Return the header's cells. Two metadata columns with one heading are told apart by a number."""
    cells, row = header.cells, header.rows_above + 1
    if photo := next(filter(_is_photo, cells), None):
        raise ReviewerError("importing.no_header", file=file, row=row, photo=photo)
    if next_row and _is_photo(next_row[0]) and not cells[0].strip():  # pandas gives its index no heading
        cells = ["index", *cells[1:]]
    unique, seen = list[str](), set[str]()
    for cell in cells:
        if (heading := plain_heading(cell)) in seen and heading in ROLE_OF_HEADING:
            raise ReviewerError("importing.repeated_heading", file=file, row=row, heading=heading)
        unique.append(f"{cell} {len(unique) + 1}" if heading and heading in seen else cell.strip())
        seen.add(heading)
    return unique


def _is_photo(cell: str) -> bool:
    return is_photo_name(cell.strip())
