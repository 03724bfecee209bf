"""How the work stands, as counts, reports and DataFrames."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from reviewer.agreement import as_json, report, status
from reviewer.agreement.privacy import Privacy
from reviewer.agreement.report import PRECISION, Report
from reviewer.api.base import Base, StrPath, as_frame, as_path, several
from reviewer.export.tables import labels, question_rows, queue
from reviewer.importing import skipped_rows
from reviewer.jobs.progress import Progress, silent
from reviewer.ranking import filters
from reviewer.review import visible_columns
from reviewer_db.records import LeftOut

if TYPE_CHECKING:
    import pandas as pd


class Reading(Base):
    def status(self) -> dict[str, Any]:
        """Counts of photos and decisions, and the sources: what `status --json` prints."""
        with self._store().read() as conn:
            return status.status(conn)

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
        return as_frame(labels.Table(*as_json.table(self._report(fallbacks, precision), table)))

    def pseudonyms(self) -> pd.DataFrame:
        """Who is who: a row per pseudonym that exports and reports use, with the real name."""
        return self._read(labels.pseudonyms)

    def columns(self, *, show: str | Sequence[str] = (), hide: str | Sequence[str] = ()) -> pd.DataFrame:
        """Show columns of metadata to reviewers or hide them, and return a row per column."""
        if show or hide:
            visible_columns.change(self._store(), several(show), several(hide))
        return self._read(labels.columns)

    def labels(self, source: str | None = None, *, questions: bool = False) -> pd.DataFrame:
        """One source's labels or, with no source, every photo's status and final label.

        With `questions`, a row per photo and question instead, with its answer as experts left it.
        """
        table = question_rows.table if questions else labels.labels
        return self._read(lambda conn: table(self._store(), conn, source))

    def decisions(self) -> pd.DataFrame:
        """A row per standing decision."""
        return self._read(lambda conn: labels.standing_decisions(self._store(), conn))

    def queue(
        self,
        *,
        order: str = "doubt",
        limit: int | None = None,
        status: str = "awaiting review",
        source: str | None = None,
        crop: str | None = None,
        disease: str | None = None,
        split: str | None = None,
        where: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """Photos by doubt, or in the audit's order. `where` holds values of metadata."""
        facets = {**({"split": split} if split else {}), **(where or {})}
        wanted, ranked = filters.asked_for(status, source, crop, disease, facets), self._desk().ranker.rank(silent)
        return self._read(lambda conn: queue.table(self._store(), conn, ranked, wanted, order, limit))

    def copies(self) -> pd.DataFrame:
        """A row per photo that has a copy, as of the last `check` or export."""
        ranked = self._desk().ranker.rank(silent)
        return self._read(lambda conn: queue.copies(self._store(), conn, ranked))

    def problems(self) -> pd.DataFrame:
        """Rows and photos that cannot be used, each with the reason."""
        return as_frame(labels.Table(LeftOut._fields, iter(self._problems())))

    def _report(
        self, fallbacks: bool, precision: float, progress: Progress | None = silent, *, sharing: Privacy | None = None
    ) -> Report:
        return report.read(self._desk(), fallbacks, precision, sharing, progress)

    def _problems(self, limit: int | None = None) -> list[LeftOut]:
        with self._store().read() as conn:
            return list(skipped_rows.problems(self._store(), conn, limit))
