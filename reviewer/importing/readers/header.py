"""Finding the header of a sheet, which people put under titles and empty rows."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median_high

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import OF_VOCABULARIES, PHOTO_IDS, SPELLINGS, plain
from reviewer.importing.options import ImportOptions
from reviewer.photos.image_io import is_photo_name

WITHIN = 30
"""The header is looked for in this many rows."""

Candidate = tuple[int, str, Sequence[str]]
"""A row's place from the top, a delimiter, and the cells that it gives."""


def best(candidates: Sequence[Candidate], options: ImportOptions) -> Candidate:
    """Above the first photo, the row with most known headings or else the first that is about as wide as any."""
    known = {*SPELLINGS, *PHOTO_IDS, *OF_VOCABULARIES, *(its for mapped in options.columns.values() for its in mapped)}
    widths = [sum(bool(cell.strip()) for cell in cells) for _, _, cells in candidates]
    usual = median_high(
        max(w for w, its in zip(widths, candidates, strict=True) if its[0] == row)
        for row in {its[0] for its in candidates}
    )

    first_photo = min((row for row, _, cells in candidates if any(map(_is_photo, cells))), default=WITHIN)

    def likeness(place: int) -> tuple[bool, int, bool]:
        row, _, cells = candidates[place]
        wide = widths[place] >= min(usual, max(2, usual - 1))
        return row < first_photo, len(known.intersection(plain(cell) for cell in cells if len(cell) < 200)) + wide, wide

    return candidates[max(range(len(candidates)), key=likeness)]


def headings(file: Path, row: int, cells: Sequence[str], below: Sequence[str]) -> list[str]:
    """The header's cells, given the row `below`. Two metadata columns with one heading are told apart by a number."""
    if photo := next(filter(_is_photo, cells), None):
        raise ReviewerError(f"{file}, row {row}: {photo!r} is where a heading should be. Add a row of headings above.")
    if below and _is_photo(below[0]) and not cells[0].strip():  # pandas gives its index no heading
        cells = ["index", *cells[1:]]
    found: list[str] = []
    seen: set[str] = set()
    for cell in cells:
        if plain(cell) in seen and plain(cell) in SPELLINGS:
            raise ReviewerError(f"{file}, row {row}: two columns are headed {plain(cell)!r}. Rename one.")
        found.append(f"{cell} {len(found) + 1}" if plain(cell) and plain(cell) in seen else cell.strip())
        seen.add(plain(cell))
    return found


def _is_photo(cell: str) -> bool:
    return is_photo_name(cell.strip())
