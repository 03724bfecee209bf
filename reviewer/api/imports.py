"""The methods of `Project` for imports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reviewer.api.base import Base, as_frame
from reviewer.notebook import UserProgress
from reviewer.services import imports, tables
from reviewer.services.imports import Columns, ImportDecisions, Imported, ImportLabels, Values, parse_options
from reviewer.services.project import StrPath, as_path, optional_path, path_or_name

if TYPE_CHECKING:
    import pandas as pd


class Imports(Base):
    def import_labels(
        self,
        path: StrPath,
        *,
        source: str | None = None,
        kind: str | None = None,
        images: StrPath | None = None,
        columns: Columns | None = None,
        values: Values | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        quorum: int | None = None,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> Imported:
        """Import a folder, zip, table, vocabulary or `hf:OWNER/NAME`. Its labels become the source `source`."""
        options = parse_options(columns, values, sheet, encoding, quorum)
        job = ImportLabels(path_or_name(path), source, kind, optional_path(images), options, dry_run)
        return self._run(job, progress)

    def import_decisions(
        self,
        path: StrPath,
        *,
        reviewer: str | None = None,
        images: StrPath | None = None,
        columns: Columns | None = None,
        values: Values | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> Imported:
        """Import a table of experts' decisions. `reviewer` made the rows that name nobody."""
        options = parse_options(columns, values, sheet, encoding)
        return self._run(ImportDecisions(as_path(path), reviewer, optional_path(images), options, dry_run), progress)

    def problems(self) -> pd.DataFrame:
        """Rows and photos that cannot be used, each with the reason."""
        return as_frame(tables.problems(self._handle))

    def import_descriptions(self, path: StrPath) -> str:
        """Take reference text from a table with the columns of `descriptions()`."""
        return str(imports.import_descriptions(self._handle, as_path(path)))
