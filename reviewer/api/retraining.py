"""Exports, and the models that are trained on them, run and scored."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from reviewer.api.base import StrPath, as_path, several
from reviewer.api.bringing_in import BringingIn
from reviewer.errors import ReviewerError
from reviewer.evaluation import compare, summary
from reviewer.evaluation.vqa import score
from reviewer.export import licences, pipeline
from reviewer.export.options import ExportOptions, read_shares
from reviewer.jobs.progress import Progress, silent
from reviewer.labels import vocabulary
from reviewer.modelling import optional_deps, predict, train, train_config
from reviewer.modelling.predictors import PredictOptions
from reviewer.notebook import watched
from reviewer.results import Scores
from reviewer.storage import disk

if TYPE_CHECKING:
    import pandas as pd


class Retraining(BringingIn):
    @watched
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
        progress: Progress = silent,
    ) -> pipeline.Exported:
        """Write corrected labels by split to the new folder `out`. Photos that have no split are given one for good.

        Experts have pseudonyms unless `name_experts` is set.
        """
        drawing = (None if shares is None else read_shares(shares), seed, group)
        asked = ExportOptions(
            format, include, since, fallbacks, settled_test, captions_only, *drawing, name_experts=name_experts
        )
        target = pipeline.Target(as_path(out), overwrite, link)
        with disk.storage_errors():
            return pipeline.export(self._store(), target, asked, progress, redraw=redraw, dry=dry_run)

    @watched
    def remake(
        self,
        export: int | str,
        out: StrPath,
        *,
        link: bool = False,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> pipeline.Exported:
        """Write an earlier export again, byte for byte. `export` is its number, or the id in its manifest."""
        with disk.storage_errors():
            return pipeline.remake(self._store(), export, pipeline.Target(as_path(out), overwrite, link), progress)

    def exports(self) -> pd.DataFrame:
        """A row per export that was made."""
        return self._read(pipeline.table)

    def licences(self) -> pd.DataFrame:
        """What exports give as the licence of each photo folder, source and vocabulary."""
        return self._read(lambda conn: licences.table(self._store(), conn))

    def set_licence(self, name: str, licence: str) -> str:
        """State the licence of one of `licences()`. Empty text withdraws what was stated."""
        return licences.state(self._store(), name, licence)

    @watched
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
        progress: Progress = silent,
    ) -> train.Trained:
        """Train on the training split in the folder `export`, and save the model in the new folder `out`."""
        schedule = (epochs, max_steps, batch_size, learning_rate, loss_weights, smoothing, seed)
        asked, store = train_config.TrainOptions(tune, freeze_encoder or None, *schedule), self._store_if_made()
        with disk.storage_errors(), optional_deps.required():
            return train.train(store, as_path(export), as_path(out), base, asked, progress)

    @watched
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
        progress: Progress = silent,
    ) -> predict.Predicted:
        """Label the project's photos with `model`, a Hub id or a folder. A folder of `photos` is imported first."""
        settings = PredictOptions(prompt, captions, batch_size, full_precision)
        if photos and any(as_path(photos).glob("*.safetensors")):
            raise ReviewerError(f"{photos} holds a model, and not photos. Give it as --model.")
        with disk.storage_errors(), optional_deps.required():
            imported = self.import_labels(photos, progress=progress) if photos else None
            job = predict.job_for(self._store(), optional_deps.find(model, adapter, progress), settings, progress)
            return predict.predict(job, source, several(split), imported)

    @watched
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
        progress: Progress = silent,
    ) -> dict[str, Any]:
        """Score a source or a model, or compare two: what `evaluate --json` prints."""
        desk, titles = self._desk(), [its for its in (source, later) if its]
        with optional_deps.model_if_named(model, adapter, progress) as found:
            job = predict.job_for(desk.store, found, PredictOptions(captions=False), progress) if found else None
            scores = compare.evaluate(desk, titles, job, several(split), audit, against, progress)
        return Scores(scores, summary.of_labels)

    @watched
    def evaluate_answers(
        self,
        path: StrPath,
        *,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        images: StrPath | None = None,
        save: StrPath | None = None,
        progress: Progress = silent,
    ) -> dict[str, Any]:
        """Score the replies in a table of LeafBench's or CDDM's questions, or those that `model` gives to them."""
        store, (root, file) = self._store_if_made(), (as_path(its) if its else None for its in (images, save))
        with store.read() if store else nullcontext() as conn:
            names = vocabulary.load(conn) if conn else vocabulary.as_loaded(None)
        with optional_deps.model_if_named(model, adapter, progress) as found:
            return Scores(score.evaluate(as_path(path), found, root, file, names, progress), summary.of_questions)
