"""Paid work by the hosted models that `reviewer.toml` names. Unless `dry_run` is set, a job sends without asking."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from reviewer.council import members
from reviewer.council.photo_selection import PhotoSelection
from reviewer.council.run import CouncilRun, RunSettings
from reviewer.council.tasks import captions, conversations, diagnose, judge
from reviewer.evaluation.vqa import run_hosted
from reviewer.jobs.progress import Progress
from reviewer.services.project import Job, ProjectHandle


@dataclass(frozen=True, kw_only=True)
class MemberJob(Job[CouncilRun]):
    """The settings that all work by members shares."""

    lane = "members"
    takes_one_member: ClassVar[bool] = False

    members: tuple[str, ...] = ()
    """By default all, or the first for a task that takes one."""
    source: str | None = None
    split: tuple[str, ...] = ()
    limit: int | None = None
    budget: float | None = None
    afresh: bool = False
    dry_run: bool = False

    @property
    def _photos(self) -> PhotoSelection:
        return PhotoSelection(self.split, self.limit)

    def _settings(self, project: ProjectHandle, progress: Progress) -> RunSettings:
        chosen = members.chosen(project.store, self.members)[: 1 if self.takes_one_member else None]
        return RunSettings(project.store, chosen, self.budget, self.afresh, self.dry_run, progress)


@dataclass(frozen=True)
class Diagnose(MemberJob):
    kind = "council"

    quorum: int | None = None
    fallback: str | None = None
    examples: int = 0

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        rules = diagnose.Rules(self.quorum, self.fallback, self.examples)
        return diagnose.convene(self._settings(project, progress), self._photos, self.source, rules)


@dataclass(frozen=True)
class WriteCaptions(MemberJob):
    kind, takes_one_member = "caption", True

    stale: bool = False
    examples: int = 0

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        settings = self._settings(project, progress)
        return captions.write(settings, self._photos, self.source, self.examples, stale=self.stale)


@dataclass(frozen=True)
class WriteQuestions(MemberJob):
    kind, takes_one_member = "questions", True

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        return conversations.write(self._settings(project, progress), self._photos, self.source)


@dataclass(frozen=True)
class Judge(MemberJob):
    kind = "judge"

    what: tuple[str, ...] = ()
    reviewed: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        settings = self._settings(project, progress)
        return judge.judge(settings, self._photos, self.source, self.what, reviewed=self.reviewed)


@dataclass(frozen=True)
class EvaluateMember(MemberJob):
    kind, takes_one_member = "evaluate-member", True

    path: Path
    images: Path | None = None

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        return run_hosted.evaluate(self._settings(project, progress), self.path, self.images, self.limit)
