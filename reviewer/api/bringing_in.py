"""Importing, and choosing how photos are reviewed."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from reviewer.api.base import Base, StrPath, as_path
from reviewer.importing import pipeline, summary
from reviewer.importing.options import Columns, Values, options
from reviewer.jobs.progress import Progress, silent
from reviewer.labels import source_list
from reviewer.notebook import watched
from reviewer.review import derived_tables
from reviewer.storage import disk
from reviewer.storage.store import Destination

if TYPE_CHECKING:
    pass


class BringingIn(Base):
    @watched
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
        progress: Progress = silent,
    ) -> summary.Imported:
        """Import a folder, zip, table, vocabulary or `hf:OWNER/NAME`. Its labels become the source `source`."""
        root, said = as_path(images) if images else None, options(columns, values, sheet, encoding, quorum)
        request = pipeline.Request(os.path.expanduser(path), source, kind, root, said, dry_run, progress)
        made = Destination(self.folder, self._store_if_made, lambda: self._store(create=True))
        with disk.storage_errors():
            return pipeline.import_labels(made, request)

    @watched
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
        progress: Progress = silent,
    ) -> summary.Imported:
        """Import a table of experts' decisions. `reviewer` made the rows that name nobody."""
        root, said = as_path(images) if images else None, options(columns, values, sheet, encoding)
        request = pipeline.Request(os.path.expanduser(path), reviewer, None, root, said, dry_run, progress)
        with disk.storage_errors():
            return pipeline.import_decisions(Destination.of(self._store()), request)

    def set_reference(self, source: str, *, captions: bool = False) -> None:
        """Choose the source that reviews start from, or the one that their captions start from."""
        source_list.set_reference(self._store(), source, for_captions=captions)

    def settings(self, *, audit_share: float | None = None, overlap: int | None = None) -> dict[str, float]:
        """Change the settings that are given, and return them all."""
        now = derived_tables.configure(self._store(), audit_share, overlap)
        return {"audit_share": now.audit_share, "overlap": now.overlap}
