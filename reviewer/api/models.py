"""The methods of `Project` for models."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from reviewer.api.base import Base
from reviewer.notebook import UserProgress, watching
from reviewer.results import Scores
from reviewer.services import models
from reviewer.services.council import CouncilRun, Diagnose, EvaluateMember, Judge, WriteCaptions, WriteQuestions
from reviewer.services.project import StrPath, as_path, optional_path, path_or_name, several


class Models(Base):
    def train(
        self,
        export: StrPath,
        out: StrPath,
        *,
        base: StrPath | None = None,
        tune: str | None = None,
        freeze_encoder: bool = False,
        epochs: int | None = None,
        max_steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        loss_weights: Sequence[float] | None = None,
        smoothing: float | None = None,
        seed: int = 0,
        progress: UserProgress = None,
    ) -> models.Trained:
        """Train on the training split in the folder `export`, and save the model in the new folder `out`."""
        schedule = (epochs, max_steps, batch_size, learning_rate, loss_weights, smoothing, seed)
        options = models.TrainOptions(tune, freeze_encoder or None, *schedule)
        job = models.Train(as_path(export), as_path(out), path_or_name(base) if base else None, options)
        return self._run(job, progress)

    def predict(
        self,
        photos: StrPath | None = None,
        *,
        model: StrPath = models.DEFAULT_MODEL,
        adapter: StrPath | None = None,
        source: str | None = None,
        split: str | Sequence[str] = (),
        prompt: str | None = None,
        captions: bool = True,
        batch_size: int | None = None,
        full_precision: bool = False,
        progress: UserProgress = None,
    ) -> models.Predicted:
        """Label the project's photos with `model`, a Hub id or a folder. A folder of `photos` is imported first."""
        options = models.PredictOptions(prompt, captions, batch_size, full_precision)
        folder, lora = (path_or_name(name) if name else None for name in (photos, adapter))
        return self._run(models.Predict(folder, path_or_name(model), lora, source, several(split), options), progress)

    def evaluate(
        self,
        source: str | None = None,
        later: str | None = None,
        *,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        split: str | Sequence[str] = (),
        audit: bool = False,
        against: str | None = None,
        progress: UserProgress = None,
    ) -> dict[str, Any]:
        """Score a source or a model, or compare two: what `evaluate --json` prints."""
        return self._scores(models.Evaluation(source, later, model, adapter, several(split), audit, against), progress)

    def evaluate_answers(
        self,
        path: StrPath,
        *,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        images: StrPath | None = None,
        save: StrPath | None = None,
        progress: UserProgress = None,
    ) -> dict[str, Any]:
        """Score the replies in a table of LeafBench's or CDDM's questions, or those that `model` gives to them."""
        evaluation = models.AnswersEvaluation(as_path(path), model, adapter, optional_path(images), optional_path(save))
        return self._scores(evaluation, progress)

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
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send the photos to the members of `reviewer.toml`, who each diagnose them, and store their votes."""
        common = several(members or ()), source, several(split), limit, budget, afresh, dry_run
        return self._run(Diagnose(*common, quorum=quorum, fallback=fallback, examples=examples), progress)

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
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send the photos to a member, by default the first, for captions that fit their labels."""
        common = several(member or ()), source, several(split), limit, budget, afresh, dry_run
        return self._run(WriteCaptions(*common, stale=stale, examples=examples), progress)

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
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send labels, captions and descriptions to a member, by default the first, for questions and answers."""
        job = WriteQuestions(several(member or ()), source, several(split), limit, budget, afresh, dry_run)
        return self._run(job, progress)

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
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Have the members score captions, answers and descriptions, or those that `what` names."""
        common = several(members or ()), source, several(split), limit, budget, afresh, dry_run
        return self._run(Judge(*common, subjects=several(what), reviewed=reviewed), progress)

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
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send a table of LeafBench's or CDDM's questions, with their photos, to a member, and score its replies."""
        common = several(member or ()), None, (), limit, budget, afresh, dry_run
        return self._run(EvaluateMember(*common, path=as_path(path), images=optional_path(images)), progress)

    def _scores(self, evaluation: models.Evaluation | models.AnswersEvaluation, progress: UserProgress) -> Scores:
        with watching(progress) as report:
            scores = evaluation.run(self._handle, report)
        return Scores(models.as_json(scores, "python"), partial(_as_table, scores))


def _as_table(scores: models.LabelScores | models.AnswerScores, _: object) -> list[str]:
    return [str(models.summary.describe(scores))]
