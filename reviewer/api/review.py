"""The methods of `Project` for review."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewer.api.base import Base
from reviewer.export.tables import labels
from reviewer.labels import source_list
from reviewer.review import derived_tables, visible_columns
from reviewer.services.project import several

if TYPE_CHECKING:
    import pandas as pd


class Review(Base):
    def set_reference(self, source: str, *, captions: bool = False) -> None:
        """Choose the source that reviews start from, or the one that their captions start from."""
        source_list.set_reference(self._handle.store, source, for_captions=captions)

    def settings(self, *, audit_share: float | None = None, overlap: int | None = None) -> dict[str, float]:
        """Change the settings that are given, and return them all."""
        now = derived_tables.configure(self._handle.store, audit_share, overlap)
        return {"audit_share": now.audit_share, "overlap": now.overlap}

    def columns(self, *, show: str | Sequence[str] = (), hide: str | Sequence[str] = ()) -> pd.DataFrame:
        """Show columns of metadata to reviewers or hide them, and return a row per column."""
        if show or hide:
            visible_columns.change(self._handle.store, several(show), several(hide))
        return self._read(labels.columns)
