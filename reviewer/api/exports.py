"""The methods of `Project` for exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewer.api.base import Base, as_frame
from reviewer.notebook import UserProgress
from reviewer.services import exports, tables
from reviewer.services.exports import Export, Exported, ExportOptions, Remake, Target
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
    ) -> Exported:
        """Write corrected labels by split to the new folder `out`. Photos that have no split are given one for good.

        Experts have pseudonyms unless `name_experts` is set.
        """
        split = None if shares is None else exports.read_shares(shares)
        options = ExportOptions(format, include, since, fallbacks, settled_test, captions_only, split, seed, group)
        target = Target.at(as_path(out), overwrite=overwrite, link=link)
        return self._run(Export(target, replace(options, name_experts=name_experts), redraw, dry_run), progress)

    def remake(
        self,
        export: int | str,
        out: StrPath,
        *,
        link: bool = False,
        overwrite: bool = False,
        progress: UserProgress = None,
    ) -> Exported:
        """Write an earlier export again, byte for byte. `export` is its number, or the id in its manifest."""
        return self._run(Remake(export, Target.at(as_path(out), overwrite=overwrite, link=link)), progress)

    def exports(self) -> pd.DataFrame:
        """A row per export that was made."""
        return as_frame(exports.exports_table(self._handle))

    def licences(self) -> pd.DataFrame:
        """What exports give as the licence of each photo folder, source and vocabulary."""
        return as_frame(exports.licences_table(self._handle))

    def set_licence(self, name: str, licence: str) -> str:
        """State the licence of one of `licences()`. Empty text withdraws what was stated."""
        return str(exports.set_licence(self._handle, name, licence))

    def labels(self, source: str | None = None, *, questions: bool = False) -> pd.DataFrame:
        """One source's labels or, with no source, every photo's status and final label.

        With `questions`, a row per photo and question instead, with its answer as experts left it.
        """
        return as_frame(tables.labels(self._handle, source, questions=questions))

    def decisions(self) -> pd.DataFrame:
        """A row per standing decision."""
        return as_frame(tables.decisions(self._handle))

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
        query = tables.QueueQuery(order, limit, status, source, crop, disease, split, where or {})
        return as_frame(tables.queue(self._handle, query))

    def copies(self) -> pd.DataFrame:
        """A row per photo that has a copy, as of the last `check` or export."""
        return as_frame(tables.copies(self._handle))

    def pseudonyms(self) -> pd.DataFrame:
        """Who is who: a row per pseudonym that exports and reports use, with the real name."""
        return as_frame(tables.pseudonyms(self._handle))

    def names(self) -> pd.DataFrame:
        """A row per name in use or in a vocabulary, with its other spellings and what is known of it."""
        return as_frame(tables.names(self._handle))

    def name_suggestions(self) -> pd.DataFrame:
        """Pairs of names that may be two spellings of one."""
        return as_frame(tables.name_suggestions(self._handle))

    def name_changes(self) -> pd.DataFrame:
        """The merges, renamings and loaded vocabularies that stand."""
        return as_frame(tables.name_changes(self._handle))

    def users(self) -> pd.DataFrame:
        """A row per account."""
        return as_frame(tables.users(self._handle))

    def replies(self) -> pd.DataFrame:
        """A row per reply that a member gave, with its prompt and its tokens."""
        return as_frame(tables.replies(self._handle))

    def descriptions(self) -> pd.DataFrame:
        """A row per class, with its reference text."""
        return as_frame(tables.descriptions(self._handle))
