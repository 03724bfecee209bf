"""Excel and OpenDocument workbooks. Every visible sheet is read, unless one is named."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import SPELLINGS, plain
from reviewer.importing.infer_from_name import split_in
from reviewer.importing.options import ImportOptions
from reviewer.importing.readers import header
from reviewer.importing.records import Record, Records, text

_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, struct.error, zipfile.BadZipFile, zlib.error)


def read(file: Path, options: ImportOptions) -> Records:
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


def _sheets(file: Path, options: ImportOptions) -> Iterator[tuple[str, list[list[str]]]]:
    """The texts of each sheet's cells, those with a photo column first."""
    import python_calamine as calamine

    is_wanted = partial(_is_wanted, options.sheet)
    try:
        status = file.stat()
        _require_within_limits(file, options.sheet, (status.st_size, status.st_mtime_ns))
        with calamine.CalamineWorkbook.from_path(file) as book:
            visible = calamine.SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if is_wanted(sheet.name, sheet.visible == visible)]
            if options.sheet and not names:
                raise ReviewerError(f"{file} has no sheet {options.sheet!r}. It has: {', '.join(book.sheet_names)}.")
            sheets = []
            for sheet in map(book.get_sheet_by_name, names):
                rows = [list(map(text, row)) for row in sheet.to_python(skip_empty_area=False)]
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in rows[top + 1 : bottom + 1]:  # a value merged down the rows holds for each
                        row[left : left + 1] = rows[top][left : left + 1]
                sheets.append((sheet.name, rows))
    except calamine.PasswordError as error:
        raise ReviewerError(f"{file} is protected by a password. Save a copy without one, and import that.") from error
    except PermissionError as error:
        raise ReviewerError(f"{file} cannot be read: {error.strerror}. Get permission to read it.") from error
    except (calamine.CalamineError, *_DAMAGE) as error:
        raise ReviewerError(f"{file} cannot be read as a workbook ({error}). Open it and save it again.") from error
    yield from sorted((its for its in sheets if its[1]), key=lambda its: not _names_photos(its[1], options))


def _is_wanted(asked_for: str | None, name: str, is_visible: bool) -> bool:
    return plain(name) == plain(asked_for) if asked_for else is_visible


@lru_cache
def _require_within_limits(file: Path, sheet: str | None, stamp: tuple[int, int]) -> None:
    """An import reads its file twice, and `stamp` lets an unchanged one be measured only once."""
    from reviewer.importing.readers.workbook_size import require_within_limits

    require_within_limits(file, partial(_is_wanted, sheet))


def _names_photos(rows: list[list[str]], options: ImportOptions) -> bool:
    cells = {plain(cell) for row in rows[: header.WITHIN] for cell in row}
    return any(SPELLINGS.get(cell) == "image" or cell in options.columns.get("image", ()) for cell in cells)
