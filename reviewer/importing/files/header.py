"""Finding the header of a sheet, which people put under titles and empty rows."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median_high

from reviewer.errors import ReviewerError
from reviewer.importing.headings import OF_VOCABULARIES, PHOTO_IDS, SPELLINGS, plain
from reviewer.importing.options import Options
from reviewer.photos.pixels import is_photo_name

WITHIN = 30
"""The header is looked for in this many rows."""

Candidate = tuple[int, str, Sequence[str]]
"""A row's place from the top, a delimiter, and the cells that it gives."""


def best(candidates: Sequence[Candidate], options: Options) -> Candidate:
    """The row that holds most known headings or, with none known, the first that is about as wide as any."""
    known = {*SPELLINGS, *PHOTO_IDS, *OF_VOCABULARIES, *(its for mapped in options.columns.values() for its in mapped)}
    widths = [sum(bool(cell.strip()) for cell in cells) for _, _, cells in candidates]
    usual = median_high(
        max(w for w, its in zip(widths, candidates, strict=True) if its[0] == row)
        for row in {its[0] for its in candidates}
    )

    def likeness(place: int) -> tuple[int, bool]:
        cells = candidates[place][2]
        wide = widths[place] >= min(usual, max(2, usual - 1))
        return len(known.intersection(plain(cell) for cell in cells if len(cell) < 200)) + wide, wide

    return candidates[max(range(len(candidates)), key=likeness)]


def headings(file: Path, row: int, cells: Sequence[str]) -> list[str]:
    """The header's cells. Two metadata columns with one heading are told apart by a number."""
    if photo := next((cell for cell in cells if is_photo_name(cell.strip())), None):
        raise ReviewerError(f"{file}, row {row}: {photo!r} is where a heading should be. Add a row of headings above.")
    found: list[str] = []
    seen: set[str] = set()
    for cell in cells:
        if plain(cell) in seen and plain(cell) in SPELLINGS:
            raise ReviewerError(f"{file}, row {row}: two columns are headed {plain(cell)!r}. Rename one.")
        found.append(f"{cell} {len(found) + 1}" if plain(cell) and plain(cell) in seen else cell.strip())
        seen.add(plain(cell))
    return found
