"""Excel and OpenDocument workbooks. Every visible sheet is read, unless one is named."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.files import header
from reviewer.importing.headings import SPELLINGS, plain
from reviewer.importing.naming import split_in
from reviewer.importing.options import Options
from reviewer.importing.records import Record, Records, text

MAX_WORKBOOK_BYTES = 10**9
"""Unpacked. A sheet is held in memory whole."""
MAX_CELLS = 50 * 10**6


def read(file: Path, options: Options) -> Records:
    first: set[str] = set()
    for name, rows in _sheets(file, options):
        above, _, _ = header.best([(place, "", row) for place, row in enumerate(rows[: header.WITHIN])], options)
        headings = header.headings(file, above + 1, rows[above], rows[min(above + 1, len(rows) - 1)])
        first = first or set(map(plain, headings))
        # A sheet of notes or totals beside the labels has other headings.
        if len(first.intersection(map(plain, headings)) - {""}) * 2 < len(first - {""}):
            continue
        for number, row in enumerate(rows[above + 1 :], above + 2):
            if "".join(row).strip() and row != rows[above]:
                yield Record(
                    file, number, {its: cell for its, cell in zip(headings, row, strict=True) if its}, split_in(name)
                )


def _sheets(file: Path, options: Options) -> Iterator[tuple[str, list[list[str]]]]:
    """The texts of each sheet's cells, those with a photo column first."""
    import python_calamine as calamine

    try:
        if _unpacked_size(file) > MAX_WORKBOOK_BYTES:
            raise ReviewerError(f"{file} unpacks to over {MAX_WORKBOOK_BYTES // 10**9} GB. Save it as CSV.")
        with calamine.CalamineWorkbook.from_path(file) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
            if options.sheet:
                names = [name for name in book.sheet_names if plain(name) == plain(options.sheet)]
                if not names:
                    raise ReviewerError(
                        f"{file} has no sheet {options.sheet!r}. It has: {', '.join(book.sheet_names)}."
                    )
            sheets = []
            for sheet in map(book.get_sheet_by_name, names):
                if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_CELLS:
                    raise ReviewerError(
                        f"{file} has a sheet of over {MAX_CELLS // 10**6} million cells. Save it as CSV."
                    )
                rows = [list(map(text, row)) for row in sheet.to_python(skip_empty_area=False)]
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in rows[top + 1 : bottom + 1]:  # a value merged down the rows holds for each
                        row[left : left + 1] = rows[top][left : left + 1]
                sheets.append((sheet.name, rows))
    except (calamine.CalamineError, OSError, zipfile.BadZipFile) as error:
        raise ReviewerError(f"{file} cannot be read as a workbook ({error}). Open it and save it again.") from error
    yield from sorted((its for its in sheets if its[1]), key=lambda its: not _names_photos(its[1], options))


def _names_photos(rows: list[list[str]], options: Options) -> bool:
    cells = {plain(cell) for row in rows[: header.WITHIN] for cell in row}
    return any(SPELLINGS.get(cell) == "image" or cell in options.columns.get("image", ()) for cell in cells)


def _unpacked_size(file: Path) -> int:
    if not zipfile.is_zipfile(file):
        return file.stat().st_size
    with zipfile.ZipFile(file) as archive:
        return sum(member.file_size for member in archive.infolist() if "/media/" not in member.filename)
