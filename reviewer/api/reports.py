"""The methods of `Project` for reports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from reviewer.api.base import Base, as_frame
from reviewer.services import reports
from reviewer.services.project import StrPath, as_path, several
from reviewer.services.reports import PRECISION, ReportOptions

if TYPE_CHECKING:
    import pandas as pd


class Reports(Base):
    def status(self) -> dict[str, Any]:
        """Return counts of photos and decisions, and the sources: what `status --json` prints."""
        return reports.status_json(reports.status(self._handle))

    def report(
        self,
        *,
        fallbacks: bool = True,
        precision: float = PRECISION,
        name_experts: bool = False,
        by: str | Sequence[str] = (),
    ) -> dict[str, Any]:
        """Return the Agreement page's figures, fit to send to others: what `report --json` prints.

        Experts have pseudonyms unless `name_experts` is set. `by` names further columns of metadata to group by.
        """
        options = ReportOptions(fallbacks, precision, name_experts, several(by))
        return reports.report_json(reports.report(self._handle, options=options))

    def report_html(
        self,
        file: StrPath,
        *,
        fallbacks: bool = True,
        precision: float = PRECISION,
        name_experts: bool = False,
        by: str | Sequence[str] = (),
    ) -> None:
        """Write what `report` gives as a page, in one file that needs no other."""
        options = ReportOptions(fallbacks, precision, name_experts, several(by))
        reports.write_html(reports.report(self._handle, options=options), as_path(file))

    def agreement(
        self, table: str = "sources", *, fallbacks: bool = True, precision: float = PRECISION
    ) -> pd.DataFrame:
        """Return one of the report's tables, with real names. By default it has a row per source and field."""
        report = reports.report(self._handle, options=ReportOptions(fallbacks, precision, shared=False))
        return as_frame(reports.report_table(report, table))
