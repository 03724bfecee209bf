"""Paid work by the hosted models that `reviewer.toml` names. Unless `dry_run` is set, a job sends without asking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from reviewer.council import members
from reviewer.council.few_shot import MAX_EXAMPLES as MAX_EXAMPLES
from reviewer.council.run import CouncilRun as CouncilRun
from reviewer.council.run import RunOptions, RunSettings
from reviewer.council.tasks import captions, conversations, diagnose, judge
from reviewer.errors import ReviewerError
from reviewer.evaluation.vqa import knowledge, run_hosted
from reviewer.evaluation.vqa.dataset import QuestionTable
from reviewer.importing.readers.registry import is_table
from reviewer.jobs.progress import Progress
from reviewer.jobs.records import JobRecord
from reviewer.messages import Text
from reviewer.results import with_left_out
from reviewer.services.project import Job, ProjectHandle, StrPath, as_path

Run = TypeVar("Run", bound=CouncilRun)


@dataclass(frozen=True)
class MemberJob(RunOptions, Job[Run]):
    lane = "members"
    takes_one_member: ClassVar[bool] = False

    def resumed(self, project: ProjectHandle, earlier: JobRecord) -> Self:
        return replace(self, first_started=earlier.started)

    def summarize(self, result: Run) -> Text:
        return with_left_out(result.message, result.left_out)

    def _settings(self, project: ProjectHandle, progress: Progress) -> RunSettings:
        if self.first_started:
            members.refuse_changed(project.store, self.members, self.first_started)
        chosen = members.named(project.store, self.members)[: 1 if self.takes_one_member else None]
        return RunSettings(project.store, chosen, self, progress)


@dataclass(frozen=True, kw_only=True)
class Diagnose(MemberJob[CouncilRun]):
    kind = "council"

    quorum: int | None = None
    fallback: str | None = None
    examples: int = 0

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        return diagnose.diagnose(self._settings(project, progress), self.quorum, self.fallback, self.examples)


@dataclass(frozen=True, kw_only=True)
class WriteCaptions(MemberJob[CouncilRun]):
    kind, takes_one_member = "caption", True

    stale: bool = False
    examples: int = 0

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        return captions.write(self._settings(project, progress), self.examples, only_stale=self.stale)


@dataclass(frozen=True)
class WriteQuestions(MemberJob[CouncilRun]):
    kind, takes_one_member = "questions", True

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        return conversations.write(self._settings(project, progress))


@dataclass(frozen=True, kw_only=True)
class Judge(MemberJob[CouncilRun]):
    kind = "judge"

    subjects: tuple[str, ...] = ()
    reviewed: bool = False
    new: bool = False
    path: Path | None = None
    """A table of a model's replies, to be marked against its reference answers."""

    def of(self, what: StrPath | Sequence[StrPath]) -> Self:
        """Return the job for what a user named: some subjects, or one table."""
        named = list(what) if isinstance(what, Sequence) and not isinstance(what, str) else [what]
        if not any(is_table(Path(name)) for name in named):
            return replace(self, subjects=tuple(map(str, named)))
        if len(named) > 1 or self.reviewed or self.new or self.source or self.split:
            raise ReviewerError("evaluation.knowledge.table_alone")
        return replace(self, path=as_path(named[0]))

    def run(self, project: ProjectHandle, progress: Progress) -> CouncilRun:
        settings = self._settings(project, progress)
        if self.path:
            return knowledge.judge(settings, QuestionTable(self.path, None))
        return judge.judge(settings, self.subjects, only_settled=self.reviewed, only_new=self.new)


@dataclass(frozen=True, kw_only=True)
class EvaluateMember(MemberJob[run_hosted.MemberEvaluation]):
    kind, takes_one_member = "evaluate-member", True

    path: Path
    images: Path | None = None
    save: Path | None = None

    def run(self, project: ProjectHandle, progress: Progress) -> run_hosted.MemberEvaluation:
        return run_hosted.evaluate(self._settings(project, progress), QuestionTable(self.path, self.images), self.save)


def member_names(project: ProjectHandle) -> list[str]:
    return [member.name for member in members.configured(project.store)]
