"""The methods of `Project` for imports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reviewer.api.base import Base, as_frame
from reviewer.importing import descriptions, skipped_rows, summary
from reviewer.importing.options import Columns, Values, options
from reviewer.notebook import UserProgress
from reviewer.results import LeftOut, Table
from reviewer.services.imports import ImportDecisions, ImportLabels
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
    ) -> summary.Imported:
        """Import a folder, zip, table, vocabulary or `hf:OWNER/NAME`. Its labels become the source `source`."""
        chosen = options(columns, values, sheet, encoding, quorum)
        return self._run(
            ImportLabels(path_or_name(path), source, kind, optional_path(images), chosen, dry_run), progress
        )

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
    ) -> summary.Imported:
        """Import a table of experts' decisions. `reviewer` made the rows that name nobody."""
        chosen = options(columns, values, sheet, encoding)
        return self._run(ImportDecisions(as_path(path), reviewer, optional_path(images), chosen, dry_run), progress)

    def problems(self) -> pd.DataFrame:
        """Rows and photos that cannot be used, each with the reason."""
        return as_frame(Table(LeftOut._fields, iter(self._problems()), ["reason"]))

    def _problems(self, limit: int | None = None) -> list[LeftOut]:
        with self._handle.store.read() as conn:
            return list(skipped_rows.problems(self._handle.store, conn, limit))

    def import_descriptions(self, path: StrPath) -> str:
        """Take reference text from a table with the columns of `descriptions()`."""
        return descriptions.import_table(self._handle.store, as_path(path))
