"""Training, running and scoring local models."""

from dataclasses import dataclass, field
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.modelling import optional_deps, predict, train
from reviewer.modelling.predictors import PredictOptions
from reviewer.modelling.train_config import TrainOptions
from reviewer.services.imports import ImportLabels
from reviewer.services.project import Job, ProjectHandle


@dataclass(frozen=True)
class Predict(Job[predict.Predicted]):
    kind, lane = "predict", "models"
    makes_project = True

    photos: Path | str | None = None
    """A folder to import first."""
    model: Path | str = optional_deps.DEFAULT_MODEL
    adapter: Path | str | None = None
    source: str | None = None
    split: tuple[str, ...] = ()
    options: PredictOptions = field(default_factory=PredictOptions)

    def run(self, project: ProjectHandle, progress: Progress) -> predict.Predicted:
        if self.photos and any(Path(self.photos).glob("*.safetensors")):
            raise ReviewerError(f"{self.photos} holds a model, and not photos. Give it as --model.")
        with optional_deps.required():
            imported = ImportLabels(self.photos).run(project, progress) if self.photos else None
            store, checkpoint = project.store, optional_deps.find(self.model, self.adapter, progress)
            job = predict.job_for(store, checkpoint, self.options, progress)
            return predict.predict(job, self.source, self.split, imported)


@dataclass(frozen=True)
class Train(Job[train.Trained]):
    kind, lane = "train", "models"

    export: Path
    out: Path
    base: Path | str | None = None
    options: TrainOptions = field(default_factory=TrainOptions)

    def run(self, project: ProjectHandle, progress: Progress) -> train.Trained:
        with optional_deps.required():
            return train.train(project.store_if_made(), self.export, self.out, self.base, self.options, progress)
