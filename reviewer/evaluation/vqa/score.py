"""Scoring the replies to a table of questions, whether it holds them or a model gives them now."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.evaluation.vqa import cddm, dataset, leafbench, run_local
from reviewer.evaluation.vqa.dataset import Question
from reviewer.importing.skipped_rows import describe
from reviewer.jobs.progress import Progress
from reviewer.labels.vocabulary import Vocabulary
from reviewer.modelling import model_metadata
from reviewer.results import LeftOut
from reviewer_models.checkpoints import Checkpoint


def evaluate(
    file: Path,
    model: Checkpoint | None,
    images: Path | None,
    save: Path | None,
    vocabulary: Vocabulary,
    progress: Progress,
) -> dict[str, Any]:
    """The published shape of `evaluate FILE --json`."""
    (asked, unusable), trained = dataset.read(file), 0
    if model:
        asked, unseen, trained = run_local.answer(model, file, asked, images, save, progress)
        unusable += unseen
        if not asked:
            why = "The model was trained on its photos" if trained else describe(unusable[0])
            raise ReviewerError(f"No question in {file} can be scored. {why}.")
    elif images or save:
        raise ReviewerError("--images and --save go with --model. Add that, or leave them out.")
    elif all(its.reply is None for its in asked):
        headings = ", ".join(its.replace(" ", "_") for its in dataset.REPLIES)
        raise ReviewerError(f"{file} has no column of replies ({headings}). Add one, or name a model with --model.")
    known = model is not None and model_metadata.export_of(model) is not None
    return scored(asked, unusable, vocabulary) | {"trained_on": trained, "training_known": known}


def scored(asked: Sequence[Question], unusable: Sequence[LeftOut], vocabulary: Vocabulary) -> dict[str, Any]:
    choices, spoken = [its for its in asked if its.options], [its for its in asked if not its.options]
    return {
        "questions": len(asked),
        "empty_replies": sum(not (its.reply or "").strip() for its in asked),
        "trained_on": 0,
        "training_known": False,
        "left_out": [its._asdict() for its in unusable],
        "leafbench": leafbench.score(choices) if choices else None,
        "cddm": cddm.score(spoken, vocabulary) if spoken else None,
    }
