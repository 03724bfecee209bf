"""The methods of `Project` for models."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from reviewer.api.base import Base
from reviewer.council.run import CouncilRun
from reviewer.evaluation import compare, summary
from reviewer.evaluation.vqa import score
from reviewer.labels import vocabulary
from reviewer.modelling import optional_deps, predict, train, train_config
from reviewer.modelling.predictors import PredictOptions
from reviewer.notebook import UserProgress, watching
from reviewer.results import Scores
from reviewer.services.council import Diagnose, EvaluateMember, Judge, WriteCaptions, WriteQuestions
from reviewer.services.models import Predict, Train
from reviewer.services.project import StrPath, as_path, optional_path, path_or_name, several

if TYPE_CHECKING:
    pass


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
    ) -> train.Trained:
        """Train on the training split in the folder `export`, and save the model in the new folder `out`."""
        schedule = (epochs, max_steps, batch_size, learning_rate, loss_weights, smoothing, seed)
        chosen = train_config.TrainOptions(tune, freeze_encoder or None, *schedule)
        return self._run(Train(as_path(export), as_path(out), path_or_name(base) if base else None, chosen), progress)

    def predict(
        self,
        photos: StrPath | None = None,
        *,
        model: StrPath = optional_deps.DEFAULT_MODEL,
        adapter: StrPath | None = None,
        source: str | None = None,
        split: str | Sequence[str] = (),
        prompt: str | None = None,
        captions: bool = True,
        batch_size: int | None = None,
        full_precision: bool = False,
        progress: UserProgress = None,
    ) -> predict.Predicted:
        """Label the project's photos with `model`, a Hub id or a folder. A folder of `photos` is imported first."""
        chosen = PredictOptions(prompt, captions, batch_size, full_precision)
        folder, lora = (path_or_name(given) if given else None for given in (photos, adapter))
        return self._run(Predict(folder, path_or_name(model), lora, source, several(split), chosen), progress)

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
        with watching(progress) as shown:
            desk, titles = self._handle.queue, [its for its in (source, later) if its]
            with optional_deps.model_if_named(model, adapter, shown) as found:
                job = predict.job_for(desk.store, found, PredictOptions(captions=False), shown) if found else None
                scores = compare.evaluate(desk, titles, job, several(split), audit, against, shown)
            return Scores(scores, summary.of_labels)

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
        with watching(progress) as shown:
            store, (root, file) = (
                self._handle.store_if_made(),
                (as_path(its) if its else None for its in (images, save)),
            )
            with store.read() if store else nullcontext() as conn:
                names = vocabulary.load(conn) if conn else vocabulary.as_loaded(None)
            with optional_deps.model_if_named(model, adapter, shown) as found:
                return Scores(score.evaluate(as_path(path), found, root, file, names, shown), summary.of_questions)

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
        job = Diagnose(
            quorum,
            fallback,
            examples,
            members=several(members or ()),
            source=source,
            split=several(split),
            limit=limit,
            budget=budget,
            afresh=afresh,
            dry_run=dry_run,
        )
        return self._run(job, progress)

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
        job = WriteCaptions(
            stale,
            examples,
            members=several(member or ()),
            source=source,
            split=several(split),
            limit=limit,
            budget=budget,
            afresh=afresh,
            dry_run=dry_run,
        )
        return self._run(job, progress)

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
        job = WriteQuestions(
            members=several(member or ()),
            source=source,
            split=several(split),
            limit=limit,
            budget=budget,
            afresh=afresh,
            dry_run=dry_run,
        )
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
        job = Judge(
            several(what),
            reviewed,
            members=several(members or ()),
            source=source,
            split=several(split),
            limit=limit,
            budget=budget,
            afresh=afresh,
            dry_run=dry_run,
        )
        return self._run(job, progress)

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
        job = EvaluateMember(
            as_path(path),
            optional_path(images),
            members=several(member or ()),
            limit=limit,
            budget=budget,
            afresh=afresh,
            dry_run=dry_run,
        )
        return self._run(job, progress)
