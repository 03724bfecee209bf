"""The methods of `Project` for reports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from reviewer.agreement import as_json, report
from reviewer.agreement.privacy import Privacy
from reviewer.agreement.report import PRECISION, Report
from reviewer.api.base import Base, as_frame
from reviewer.jobs.progress import Progress, silent
from reviewer.results import Table
from reviewer.services import reports
from reviewer.services.project import StrPath, as_path, several

if TYPE_CHECKING:
    import pandas as pd


class Reports(Base):
    def status(self) -> dict[str, Any]:
        """Counts of photos and decisions, and the sources: what `status --json` prints."""
        return reports.status_json(reports.status(self._handle))

    def report(
        self,
        *,
        fallbacks: bool = True,
        precision: float = PRECISION,
        name_experts: bool = False,
        by: str | Sequence[str] = (),
    ) -> dict[str, Any]:
        """The Agreement page's figures, fit to send to others: what `report --json` prints.

        Experts have pseudonyms unless `name_experts` is set. `by` names further columns of metadata to group by.
        """
        return as_json.as_json(self._report(fallbacks, precision, sharing=Privacy(name_experts, several(by))))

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
        from reviewer.agreement import html  # Jinja, which no other command needs

        html.write(self._report(fallbacks, precision, sharing=Privacy(name_experts, several(by))), as_path(file))

    def agreement(
        self, table: str = "sources", *, fallbacks: bool = True, precision: float = PRECISION
    ) -> pd.DataFrame:
        """One of the report's tables as a lead sees it, with real names. By default, a row per source and field."""
        return as_frame(Table(*as_json.table(self._report(fallbacks, precision), table)))

    def _report(
        self, fallbacks: bool, precision: float, progress: Progress | None = silent, *, sharing: Privacy | None = None
    ) -> Report:
        return report.read(self._handle.queue, fallbacks, precision, sharing, progress)
