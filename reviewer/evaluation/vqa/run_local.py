"""Putting a table's questions to a model. With a file to save the replies in, it resumes."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.evaluation.vqa import leafbench
from reviewer.evaluation.vqa.dataset import Question
from reviewer.importing.photo_lookup import Finder
from reviewer.importing.photo_paths import Locator, photo_folder
from reviewer.importing.records import left_out
from reviewer.jobs.progress import Progress
from reviewer.modelling import loader, model_metadata
from reviewer.modelling.loader import Shot
from reviewer.photos.scan import content_hash
from reviewer.results import LeftOut
from reviewer_models.checkpoints import Checkpoint

_LETTER_TOKENS, _ANSWER_TOKENS = 12, 128


def answer(
    checkpoint: Checkpoint,
    file: Path,
    asked: Sequence[Question],
    images: Path | None,
    save: Path | None,
    progress: Progress,
) -> tuple[list[Question], list[LeftOut], int]:
    """The questions with replies; those whose photo cannot be read; and how many are on a photo it was trained on."""
    if checkpoint.kind != "vision-language" and not (
        checkpoint.kind == "zero-shot" and all(its.options for its in asked)
    ):
        raise ReviewerError(
            f"{checkpoint.title} cannot answer these questions. It takes a vision-language model or, for multiple "
            "choice, a CLIP-like one."
        )
    root, trained, seen = photo_folder(images or file.parent), model_metadata.hashes(checkpoint), 0
    finder, replies = Finder(Locator(root), list, on_disk=True), _saved(save, checkpoint)
    pending, unusable, answered = [], [], []
    for place, question in enumerate(asked):
        try:
            photo = root / finder.resolve(question.image)
        except ValueError as error:
            unusable.append(left_out(file, question.row, question.image, str(error)))
            continue
        if trained and content_hash(photo) in trained:
            seen += 1
        elif (reply := replies.get(_key(_row(question, checkpoint)))) is not None:
            answered.append(question._replace(reply=reply))
        else:
            pending.append(Shot(place, photo))
    total = len(answered) + len(pending)
    with save.open("a", encoding="utf-8") if save else nullcontext() as stream:
        for shot in _replies(checkpoint, asked, pending) if pending else ():
            question = asked[shot.id]._replace(reply=shot.value)
            if shot.fault:
                unusable.append(left_out(file, question.row, question.image, shot.fault))
                continue
            answered.append(question)
            if stream:
                print(json.dumps(_row(question, checkpoint)), file=stream, flush=True)
            progress("Answering", len(answered), total)
    return answered, unusable, seen


def _replies(checkpoint: Checkpoint, asked: Sequence[Question], pending: Sequence[Shot]) -> Iterator[Shot]:
    from reviewer_models import devices
    from reviewer_models.vision_language import VisionLanguage
    from reviewer_models.zero_shot import ZeroShot

    if checkpoint.kind == "zero-shot":
        matcher = ZeroShot(checkpoint, devices.best())
        encode: Callable[[str], Any] = cache(lambda text: matcher.encode([text]))
        alike = {shot.file: shot for shot in pending}  # a photo is asked up to nine questions
        seen = {shot.file: shot for batch in loader.embedded(None, matcher.backbone, alike.values()) for shot in batch}
        for shot in (seen[its.file]._replace(id=its.id) for its in pending):
            if not shot.fault:
                texts = np.stack(list(map(encode, leafbench.descriptions(asked[shot.id]))))
                shot = shot._replace(value=leafbench.LETTERS[matcher.probabilities(shot.value[None], texts).argmax()])
            yield shot
        return
    model = VisionLanguage(checkpoint, devices.best())
    for batch in loader.decoded(pending, model.side, lambda photo: photo, model.batch_size):
        own = [asked[shot.id] for shot in batch if not shot.fault]
        prompts = [leafbench.prompt(its) if its.options else its.text for its in own]
        most = _LETTER_TOKENS if all(its.options for its in own) else _ANSWER_TOKENS
        yield from loader.with_values(batch, partial(model.ask, questions=prompts, most_tokens=most))


def _row(question: Question, checkpoint: Checkpoint) -> dict[str, Any]:
    """One that `questions.read` takes."""
    about = {"image": question.image, "task": question.task, "question": question.text, "options": question.options}
    right = leafbench.LETTERS[question.options.index(question.answer)] if question.options else question.answer
    return about | {"answer": right, "generation_answer": question.reply, "model": checkpoint.fingerprint}


def _key(row: dict[str, Any]) -> str:
    return json.dumps([row[name] for name in ("image", "question", "options")])


def _saved(file: Path | None, checkpoint: Checkpoint) -> dict[str, str]:
    if file is None:
        return {}
    if file.suffix != ".jsonl":
        raise ReviewerError(f"Replies are saved as JSON Lines, so name the file {file.stem}.jsonl.")
    try:
        file.touch()
        whole, end, cut = file.read_bytes().rpartition(b"\n")
        rows = [json.loads(line) for line in whole.splitlines()]
        if all(row["model"] == checkpoint.fingerprint for row in rows) and (rows or not cut):
            os.truncate(file, len(whole + end))  # a crash can leave half a line
            return {_key(row): row["generation_answer"] for row in rows}
    except OSError as error:
        raise ReviewerError(f"{file} cannot be written: {error.strerror}. Name another file.") from error
    except (ValueError, KeyError, TypeError):
        pass
    raise ReviewerError(f"{file} holds something other than this model's replies. Name a new file.")
