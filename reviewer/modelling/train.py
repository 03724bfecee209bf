"""Training a model on an export, into a folder that says so. It resumes."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.errors import ReviewerError
from reviewer.export import manifest as manifests
from reviewer.jobs.progress import Progress, silent
from reviewer.messages import Text
from reviewer.modelling import dataset, loader, model_metadata, train_config
from reviewer.modelling.dataset import CLASSIFIER, TrainingSet
from reviewer.modelling.loader import Shot
from reviewer.modelling.optional_deps import DEFAULT_MODEL, Named, find
from reviewer.plurals import counted
from reviewer.results import Result
from reviewer.storage.store import Store
from reviewer_models.checkpoints import Checkpoint
from reviewer_models.records import Labelled, Recipe
from reviewer_models.records import Trained as Run

if TYPE_CHECKING:
    from reviewer_models.backbones import Backbone
    from reviewer_models.training.loop import Team

_UNFINISHED, _PLAN = "unfinished", "plan.json"


@dataclass(frozen=True, repr=False)
class Trained(Result):
    """The result of `train`."""

    folder: Path
    export: str
    """The id in the export's manifest."""
    photos: int
    message: Text
    """Empty in all but the first of several processes."""

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    store: Store | None,
    export: Path,
    out: Path,
    base: Named | None,
    asked: train_config.TrainOptions,
    progress: Progress,
) -> Trained:
    """A project lends the embeddings that it has, and keeps the new ones."""
    data = dataset.read(export)
    recipe = train_config.recipe(asked, data.format)
    start = _base(base, data, progress)
    from reviewer_models.training.loop import Team

    team, out = Team(), out.resolve()
    plan = {
        "export": {name: data.manifest[name] for name in ("id", "project", "options", "simulated")},
        "base": {
            "name": start.name,
            "fingerprint": start.fingerprint,
            model_metadata.UNKNOWN: model_metadata.is_unknown(start),
        },
        "recipe": asdict(recipe),
    }
    work = _claimed(out, plan) if team.rank == 0 else out / _UNFINISHED
    run, save, files, hashes = _fitted(store, team, start, data, recipe, work, silent if team.rank else progress)
    if team.rank:
        return Trained(out, data.manifest["id"], len(files), "")
    record = {"made_with": manifests.MAKER, **plan, "photos": len(files), "run": run._asdict()}
    try:
        model_metadata.write(out, record, {*hashes, *map(data.hash_of, files), *model_metadata.hashes(start)})
        save(work)
        for file in sorted(work.iterdir(), key=lambda its: its.suffix == ".safetensors"):  # the weights last
            if file.suffix != ".pt" and file.name != _PLAN:
                shutil.rmtree(out / file.name, ignore_errors=True)
                os.replace(file, out / file.name)
        shutil.rmtree(work)
    except OSError as error:
        raise ReviewerError(
            f"The model cannot be saved in {out}: {error.strerror}. Make room, and run it again."
        ) from error
    return Trained(out, data.manifest["id"], len(files), _told(out, data, start, run, len(files)))


def _base(name: Named | None, data: TrainingSet, progress: Progress) -> Checkpoint:
    if not name and data.format != CLASSIFIER:
        raise ReviewerError("Name the model to train with --base, such as HuggingFaceTB/SmolVLM-256M-Instruct.")
    found = find(name or DEFAULT_MODEL, None, progress)
    if found.adapter:
        raise ReviewerError(f"{name} is an adapter. Train anew from the model under it: --base {found.name}")
    if (found.kind == "vision-language") == (data.format == CLASSIFIER):
        needed = dataset.CONVERSATIONS if data.format == CLASSIFIER else CLASSIFIER
        raise ReviewerError(f"{found.title} is trained on an export with --format {needed}, and this is {data.format}.")
    return found


def _claimed(out: Path, plan: Mapping[str, Any]) -> Path:
    """The folder for work in progress. `out` is new, or holds an interrupted run of the same plan."""
    work = out / _UNFINISHED
    try:
        if any(work.glob("*.pt")) and (was := ", ".join(_differences(json.loads((work / _PLAN).read_bytes()), plan))):
            raise ReviewerError(f"{out} holds an unfinished run with {was}. Repeat that command, or name a new folder.")
        if out.exists() and any(out.iterdir()) and not work.exists():
            raise ReviewerError(f"{out} is not empty, and a model is never overwritten. Name a new folder.")
        work.mkdir(parents=True, exist_ok=True)
        (work / _PLAN).write_text(json.dumps(plan), encoding="utf-8")
    except OSError as error:
        raise ReviewerError(f"No model can be kept in {out}: {error.strerror}. Name another folder.") from error
    return work


def _differences(earlier: Mapping[str, Any], plan: Mapping[str, Any]) -> Iterator[str]:
    if earlier["export"]["id"] != plan["export"]["id"]:
        yield f"export {earlier['export']['id']}"
    if earlier["base"]["fingerprint"] != plan["base"]["fingerprint"]:
        yield f"--base {earlier['base']['name']}"
    yield from (
        f"{train_config.flag(name)} {its}" for name, its in earlier["recipe"].items() if its != plan["recipe"][name]
    )


def _fitted(
    store: Store | None,
    team: "Team",
    base: Checkpoint,
    data: TrainingSet,
    recipe: Recipe,
    work: Path,
    progress: Progress,
) -> tuple[Run, Callable[[Path], None], set[Path], Sequence[str]]:
    """With what saves the model, and its photos' files and original hashes."""
    from reviewer_models.training import classifier, vlm_lora

    progress(f"Loading {base.title}", 0, None)
    if data.format != CLASSIFIER:
        spoken, hashes = data.dialogues()
        return *vlm_lora.train(team, base, spoken, recipe, work, _read, progress), {its.file for its in spoken}, hashes
    examples, hashes = data.labelled()

    def embed(backbone: "Backbone", places: Sequence[int]) -> NDArray[np.float16]:
        return _embeddings(store, backbone, [(examples[at], hashes[at]) for at in places], progress)

    fitted = classifier.train(team, base, data.folder, examples, recipe, work, _read, embed, progress)
    return *fitted, {its.file for its in examples}, hashes


def _embeddings(
    store: Store | None, backbone: "Backbone", examples: Sequence[tuple[Labelled, str]], progress: Progress
) -> NDArray[np.float16]:
    found = np.empty((len(examples), backbone.width()), np.float16)
    given = (Shot(place, its.file, sha256) for place, (its, sha256) in enumerate(examples))
    for batch in loader.embedded(store, backbone, given):
        for shot in batch:
            if shot.fault:
                raise _unreadable(shot.file, shot.fault)
            found[shot.id] = shot.value
        progress("Reading the photos", batch[-1].id + 1, len(examples))
    return found


def _read(file: Path, side: int) -> Image.Image:
    try:
        return loader.read(file, side)
    except ReviewerError as error:
        raise _unreadable(file, str(error)) from error


def _unreadable(file: Path, fault: str) -> ReviewerError:
    return ReviewerError(f"Training stopped at {file}: {fault}. Write the export again with `reviewer remake`.")


def _told(out: Path, data: TrainingSet, base: Checkpoint, run: Run, photos: int) -> str:
    parts = ", ".join(f"{count:,} in the {part}" for part, count in run.parameters.items())
    how = [f"{counted(run.steps, 'step')} on {run.device.upper()}"]
    if run.processes > 1:
        how.append(f"in {run.processes} processes")
    if run.resumed_at:
        how.append(f"resumed after {run.resumed_at:,}")
    lines = [
        f"Saved the model in {out}.",
        f"It is built on {base.title}, and trained on {photos:,} photos of {data.folder.name} "
        f"(export {data.manifest['id']}).",
        f"{', '.join(how)}. The loss went from {run.losses[0]:.2f} to {run.losses[1]:.2f}. Weights trained: {parts}.",
    ]
    return "\n".join([*lines, manifests.SIMULATED] if data.manifest["simulated"] else lines)
