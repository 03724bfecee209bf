"""Training, running and scoring local models."""

import os
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from reviewer.errors import ReviewerError
from reviewer.evaluation import compare, suggested
from reviewer.evaluation import summary as summary
from reviewer.evaluation.scores import AnswerScores as AnswerScores
from reviewer.evaluation.scores import LabelScores as LabelScores
from reviewer.evaluation.scores import as_json as as_json
from reviewer.evaluation.vqa import score
from reviewer.evaluation.vqa.dataset import QuestionTable
from reviewer.export import history
from reviewer.export.output_folder import export_in
from reviewer.importing.readers.registry import is_table as is_table
from reviewer.jobs.progress import Progress
from reviewer.labels import source_list, splits, vocabulary
from reviewer.messages import Message, Text, lines
from reviewer.modelling import dataset, optional_deps, predict, predictors, train
from reviewer.modelling.optional_deps import DEFAULT_MODEL as DEFAULT_MODEL
from reviewer.modelling.optional_deps import how_to_install as how_to_install
from reviewer.modelling.predict import Predicted as Predicted
from reviewer.modelling.predictors import PredictOptions as PredictOptions
from reviewer.modelling.train import Trained as Trained
from reviewer.modelling.train import describe_curve as describe_curve
from reviewer.modelling.train import read_curve as read_curve
from reviewer.modelling.train_config import TrainOptions as TrainOptions
from reviewer.results import with_left_out
from reviewer.services.imports import ImportLabels
from reviewer.services.project import Job, ProjectHandle, StrPath, as_path
from reviewer_db.queries import exports, photos
from reviewer_db.queries.project import uid


@dataclass(frozen=True)
class Predict(Job[Predicted]):
    kind, lane = "predict", "models"
    makes_project = True

    photos: Path | str | None = None
    """A folder to import first."""
    model: Path | str = DEFAULT_MODEL
    adapter: Path | str | None = None
    source: str | None = None
    split: tuple[str, ...] = ()
    options: PredictOptions = field(default_factory=PredictOptions)

    def run(self, project: ProjectHandle, progress: Progress) -> Predicted:
        if self.photos and any(Path(self.photos).glob("*.safetensors")):
            raise ReviewerError("models.model_as_photos", folder=self.photos)
        with optional_deps.required():
            imported = ImportLabels(self.photos).run(project, progress) if self.photos else None
            store, checkpoint = project.store, optional_deps.find(self.model, self.adapter, progress)
            setup = predictors.set_up(store, checkpoint, self.options, progress)
            return predict.predict(setup, self.source, self.split, imported)

    def summarize(self, result: Predicted) -> Text:
        return with_left_out(result.message, result.left_out)


@dataclass(frozen=True)
class Train(Job[Trained]):
    kind, lane = "train", "models"

    export: Path
    out: Path
    base: Path | str | None = None
    options: TrainOptions = field(default_factory=TrainOptions)

    def run(self, project: ProjectHandle, progress: Progress) -> Trained:
        with optional_deps.required():
            return train.train(project.store_if_made(), self.export, self.out, self.base, self.options, progress)

    def summarize(self, result: Trained) -> Text:
        return lines(result.message, Message("models.press_predict"))


class Evaluation(NamedTuple):
    """Which sources or model to score, and on which photos. It stores no labels, and so is no job."""

    titles: tuple[str, ...]
    """Of the sources, the oldest first."""
    model: StrPath | None
    adapter: StrPath | None
    split: tuple[str, ...]
    audit: bool
    against: str | None

    def run(self, project: ProjectHandle, progress: Progress) -> LabelScores:
        store, titles = project.store, self.titles
        with optional_deps.find_if_named(self.model, self.adapter, progress) as model:
            setup = predictors.set_up(store, model, PredictOptions(captions=False), progress) if model else None
            snapshot = project.queue.ranker.snapshot(progress)
            return compare.evaluate(store, snapshot, titles, setup, self.split, self.audit, self.against)


class AnswersEvaluation(NamedTuple):
    """A table of questions whose replies are to be scored, or that a model is to answer. It needs no project."""

    path: Path
    model: StrPath | None
    adapter: StrPath | None
    images: Path | None
    save: Path | None

    def run(self, project: ProjectHandle, progress: Progress) -> AnswerScores:
        if (self.images or self.save) and not self.model:
            raise ReviewerError("evaluation.images_without_model")
        with project.store.read() if project.exists() else nullcontext() as conn:
            names = vocabulary.load(conn) if conn else vocabulary.load_without_changes(None)
        with optional_deps.find_if_named(self.model, self.adapter, progress) as model:
            table = QuestionTable(self.path, self.images)
            return score.of_model(model, table, self.save, names, progress) if model else score.of_table(table, names)


class Scorable(NamedTuple):
    """What a project offers for a comparison."""

    project_uid: str
    sources: list[str]
    """The titles of those that give diagnoses, the newest last."""
    models: list[str]
    """Those of them that are models' versions."""
    splits: list[str]


class TrainingExport(NamedTuple):
    folder: str
    default_tuning: str


def scorable(project: ProjectHandle) -> Scorable:
    with project.store.read() as conn:
        sources, in_use = source_list.load(conn), sorted(photos.splits_in_use(conn), key=splits.held_out_rank)
        diagnosing = list(filter(source_list.gives_diagnoses, sources.sources))
        models = [sources.title(source) for source in suggested.versions(sources) if source.kind == "model"]
        return Scorable(uid(conn), list(map(sources.title, diagnosing)), models, in_use)


def first_comparison(project: ProjectHandle, progress: Progress) -> suggested.Suggested:
    """Return a comparison to open on. The project must have a source that gives diagnoses."""
    return suggested.first_comparison(project.store, project.queue.ranker.snapshot(progress))


def export_folder(project: ProjectHandle, export: int | StrPath) -> Path:
    """Return the folder of an export that is given by that or by its number. A folder may be named like a number."""
    if isinstance(export, os.PathLike):
        return as_path(export)
    if isinstance(export, str) and (not export.isdecimal() or export_in(Path(export))):
        return as_path(export)
    with project.store.read() as conn:
        made = history.find(history.load(conn), export)
    if export_in(Path(made.folder)) != made.manifest.id:
        raise ReviewerError("models.export_gone", number=made.number, folder=made.folder)
    return Path(made.folder)


def latest_training_export(project: ProjectHandle) -> TrainingExport | None:
    """Return the latest export that can be trained on, and is still in its folder."""
    with project.store.read() as conn:
        for export in reversed(exports.list_all(conn)):
            format, include = (export.manifest["options"][name] for name in ("format", "include"))
            is_trainable = format in (dataset.CLASSIFIER, dataset.CONVERSATIONS) and include != "changed"
            if is_trainable and export_in(Path(export.folder)) == export.id:
                return TrainingExport(export.folder, "lora" if format == dataset.CONVERSATIONS else "heads")
    return None
