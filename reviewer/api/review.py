"""The methods of `Project` for review."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewer.api.base import Base, as_frame
from reviewer.services import settings, tables
from reviewer.services.project import several

if TYPE_CHECKING:
    import pandas as pd


class Review(Base):
    def set_reference(self, source: str, *, captions: bool = False) -> None:
        """Choose the source that reviews start from, or the one that their captions start from."""
        settings.set_reference(self._handle, source, for_captions=captions)

    def settings(self, *, audit_share: float | None = None, overlap: int | None = None) -> dict[str, float]:
        """Change the settings that are given, and return them all."""
        current = settings.change(self._handle, audit_share, overlap)
        return {"audit_share": current.audit_share, "overlap": current.overlap}

    def columns(self, *, show: str | Sequence[str] = (), hide: str | Sequence[str] = ()) -> pd.DataFrame:
        """Show columns of metadata to reviewers or hide them, and return a row per column."""
        settings.show_columns(self._handle, several(show), several(hide))
        return as_frame(tables.columns(self._handle))
