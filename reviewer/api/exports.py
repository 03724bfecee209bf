"""The methods of `Project` for exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reviewer.api.base import Base
from reviewer.export import licences, pipeline
from reviewer.export.options import ExportOptions, read_shares
from reviewer.export.tables import labels, question_rows, queue
from reviewer.jobs.progress import silent
from reviewer.notebook import UserProgress
from reviewer.ranking import filters
from reviewer.services.exports import Export, Remake
from reviewer.services.project import StrPath, as_path

if TYPE_CHECKING:
    import pandas as pd


class Exports(Base):
    def export(
        self,
        out: StrPath,
        *,
        format: str,
        include: str = "settled",
        since: int | None = None,
        fallbacks: bool = True,
        settled_test: bool = False,
        captions_only: bool = False,
        shares: str | Sequence[float] | None = None,
        seed: int | None = None,
        group: str | None = None,
        redraw: bool = False,
        link: bool = False,
        overwrite: bool = False,
        dry_run: bool = False,
        name_experts: bool = False,
        progress: UserProgress = None,
    ) -> pipeline.Exported:
        """Write corrected labels by split to the new folder `out`. Photos that have no split are given one for good.

        Experts have pseudonyms unless `name_experts` is set.
        """
        drawing = (None if shares is None else read_shares(shares), seed, group)
        chosen = ExportOptions(
            format, include, since, fallbacks, settled_test, captions_only, *drawing, name_experts=name_experts
        )
        return self._run(Export(pipeline.Target(as_path(out), overwrite, link), chosen, redraw, dry_run), progress)

    def remake(
        self,
        export: int | str,
        out: StrPath,
        *,
        link: bool = False,
        overwrite: bool = False,
        progress: UserProgress = None,
    ) -> pipeline.Exported:
        """Write an earlier export again, byte for byte. `export` is its number, or the id in its manifest."""
        return self._run(Remake(export, pipeline.Target(as_path(out), overwrite, link)), progress)

    def exports(self) -> pd.DataFrame:
        """A row per export that was made."""
        return self._read(pipeline.table)

    def licences(self) -> pd.DataFrame:
        """What exports give as the licence of each photo folder, source and vocabulary."""
        return self._read(lambda conn: licences.table(self._handle.store, conn))

    def set_licence(self, name: str, licence: str) -> str:
        """State the licence of one of `licences()`. Empty text withdraws what was stated."""
        return licences.state(self._handle.store, name, licence)

    def labels(self, source: str | None = None, *, questions: bool = False) -> pd.DataFrame:
        """One source's labels or, with no source, every photo's status and final label.

        With `questions`, a row per photo and question instead, with its answer as experts left it.
        """
        table = question_rows.table if questions else labels.labels
        return self._read(lambda conn: table(self._handle.store, conn, source))

    def decisions(self) -> pd.DataFrame:
        """A row per standing decision."""
        return self._read(lambda conn: labels.standing_decisions(self._handle.store, conn))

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
        wanted, ranked = (
            filters.asked_for(status, source, crop, disease, facets),
            self._handle.queue.ranker.rank(silent),
        )
        return self._read(lambda conn: queue.table(self._handle.store, conn, ranked, wanted, order, limit))

    def copies(self) -> pd.DataFrame:
        """A row per photo that has a copy, as of the last `check` or export."""
        ranked = self._handle.queue.ranker.rank(silent)
        return self._read(lambda conn: queue.copies(self._handle.store, conn, ranked))

    def pseudonyms(self) -> pd.DataFrame:
        """Who is who: a row per pseudonym that exports and reports use, with the real name."""
        return self._read(labels.pseudonyms)

    def names(self) -> pd.DataFrame:
        """A row per name in use or in a vocabulary, with its other spellings and what is known of it."""
        return self._read(labels.names)

    def name_suggestions(self) -> pd.DataFrame:
        """Pairs of names that may be two spellings of one."""
        return self._read(labels.name_suggestions)

    def name_changes(self) -> pd.DataFrame:
        """The merges, renamings and loaded vocabularies that stand."""
        return self._read(labels.name_changes)

    def users(self) -> pd.DataFrame:
        """A row per account."""
        return self._read(labels.users)

    def replies(self) -> pd.DataFrame:
        """A row per reply that a member gave, with its prompt and its tokens."""
        return self._read(labels.replies)

    def descriptions(self) -> pd.DataFrame:
        """A row per class, with its reference text."""
        return self._read(labels.descriptions)
