"""Work by hosted models. These methods send without asking first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewer.api.base import Base, StrPath, as_path, several
from reviewer.council import members as member_list
from reviewer.council.photo_selection import PhotoSelection
from reviewer.council.run import CouncilRun, RunSettings
from reviewer.council.tasks import captions, conversations, diagnose, judge
from reviewer.evaluation.vqa import run_hosted
from reviewer.export.tables import labels
from reviewer.importing import descriptions
from reviewer.jobs.progress import Progress, silent
from reviewer.notebook import watched

if TYPE_CHECKING:
    import pandas as pd


class Asking(Base):
    @watched
    def council(
        self,
        *,
        members: str | Sequence[str] = (),
        quorum: int | None = None,
        fallback: str | None = None,
        examples: int = 0,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> CouncilRun:
        """Send the photos to the members of `reviewer.toml`, who each diagnose them, and store their votes."""
        terms = self._terms(members or (), budget, afresh, dry_run, progress)
        return diagnose.convene(
            terms, PhotoSelection(several(split), limit), source, diagnose.Rules(quorum, fallback, examples)
        )

    @watched
    def caption(
        self,
        *,
        member: str | None = None,
        stale: bool = False,
        examples: int = 0,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> CouncilRun:
        """Send the photos to a member, by default the first, for captions that fit their labels."""
        terms = self._terms(member or None, budget, afresh, dry_run, progress)
        return captions.write(terms, PhotoSelection(several(split), limit), source, examples, stale=stale)

    @watched
    def write_questions(
        self,
        *,
        member: str | None = None,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> CouncilRun:
        """Send labels, captions and descriptions to a member, by default the first, for questions and answers."""
        terms = self._terms(member or None, budget, afresh, dry_run, progress)
        return conversations.write(terms, PhotoSelection(several(split), limit), source)

    @watched
    def judge(
        self,
        what: str | Sequence[str] = (),
        *,
        members: str | Sequence[str] = (),
        reviewed: bool = False,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> CouncilRun:
        """Have the members score captions, answers and descriptions, or those that `what` names."""
        terms = self._terms(members or (), budget, afresh, dry_run, progress)
        return judge.judge(terms, PhotoSelection(several(split), limit), source, several(what), reviewed=reviewed)

    @watched
    def evaluate_member(
        self,
        path: StrPath,
        *,
        member: str | None = None,
        images: StrPath | None = None,
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> CouncilRun:
        """Send a table of LeafBench's or CDDM's questions, with their photos, to a member, and score its replies."""
        terms = self._terms(member or None, budget, afresh, dry_run, progress)
        return run_hosted.evaluate(terms, as_path(path), as_path(images) if images else None, limit)

    def replies(self) -> pd.DataFrame:
        """A row per reply that a member gave, with its prompt and its tokens."""
        return self._read(labels.replies)

    def descriptions(self) -> pd.DataFrame:
        """A row per class, with its reference text."""
        return self._read(labels.descriptions)

    def import_descriptions(self, path: StrPath) -> str:
        """Take reference text from a table with the columns of `descriptions()`."""
        return descriptions.import_table(self._store(), as_path(path))

    def _terms(
        self, named: str | Sequence[str] | None, budget: float | None, afresh: bool, dry_run: bool, progress: Progress
    ) -> RunSettings:
        """None stands for the first member, and an empty list for all."""
        chosen = member_list.chosen(self._store(), several(named or ()))
        return RunSettings(self._store(), chosen[:1] if named is None else chosen, budget, afresh, dry_run, progress)
