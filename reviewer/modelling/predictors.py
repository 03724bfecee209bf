"""Each kind of model, as something that turns photos into proposals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.labels import normalize, provenance
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.diagnosis import diagnosis
from reviewer.labels.mentions import Mentions
from reviewer.modelling import loader, model_metadata, vlm_prompts, zero_shot_classes
from reviewer.modelling.loader import Shot
from reviewer.storage.store import Store
from reviewer_db.records import Alternative, Label, Proposal
from reviewer_models.checkpoints import Checkpoint
from reviewer_models.records import Guess

if TYPE_CHECKING:
    from reviewer_models.backbones import Backbone
    from reviewer_models.devices import Device

Predictor = Callable[[Iterable[Shot]], Iterator[list[Shot]]]
"""Gives batches whose values are proposals, of no source or photo yet."""

_ALTERNATIVES, _LEAST = 9, 0.001
_DIAGNOSIS_TOKENS, _CAPTION_TOKENS = 48, 80


@dataclass(frozen=True)
class PredictOptions:
    prompt: str | None = None
    captions: bool = True
    batch_size: int | None = None
    full_precision: bool = False

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise ReviewerError(f"A batch holds at least one photo, not {self.batch_size}.")


@dataclass(frozen=True)
class Job:
    store: Store
    checkpoint: Checkpoint
    settings: PredictOptions
    classes: Sequence[Label]
    progress: Progress

    @property
    def device(self) -> "Device":
        from reviewer_models import devices

        return devices.best(full_precision=self.settings.full_precision)


def load(job: Job) -> Predictor:
    job.progress(f"Loading {job.checkpoint.title}", 0, None)
    return _KINDS[job.checkpoint.kind](job)


def _four_head(job: Job) -> Predictor:
    from reviewer_models import four_head

    model = four_head.load(job.checkpoint, job.device)

    def label(guess: Guess) -> Label:
        return normalize.tidy(Label(guess.crop, guess.disease or normalize.NONE, guess.pest))

    def propose(embeddings: Any) -> Iterator[Proposal]:
        for (first, *others), heads in model.predict(embeddings):
            raw = {provenance.HEAD.format(head): normalize.words(name) for head, name in heads.items()}
            alternatives = tuple(Alternative(label(its), round(its.probability, 4)) for its in others)
            yield Proposal(0, 0, label(first), round(first.probability, 4), alternatives, raw)

    return _from_embeddings(job, model.encoder, propose)


def _zero_shot(job: Job) -> Predictor:
    from reviewer_models.zero_shot import ZeroShot

    if len(job.classes) < 2:
        raise ReviewerError("This project knows only one diagnosis to choose from. Import a vocabulary of classes.")
    model, texts = ZeroShot(job.checkpoint, job.device), []
    for done, label in enumerate(job.classes):
        job.progress("Reading the project's diagnoses", done, len(job.classes))
        texts.append(model.encode(zero_shot_classes.wordings(label)))

    def propose(embeddings: Any) -> Iterator[Proposal]:
        for row in model.probabilities(embeddings, np.stack(texts)):
            ranked = np.argsort(-row)[: 1 + _ALTERNATIVES].tolist()
            first, *others = (Alternative(job.classes[at], round(float(row[at]), 4)) for at in ranked)
            yield Proposal(0, 0, *first, tuple(its for its in others if (its.confidence or 0) >= _LEAST))

    return _from_embeddings(job, model.backbone, propose)


def _backbone(job: Job) -> Predictor:
    """It has no labels to give, and is run for its embeddings."""
    from reviewer_models import backbones

    return _from_embeddings(job, backbones.pretrained(job.checkpoint, job.device), lambda its: [None] * len(its))


def _vision_language(job: Job) -> Predictor:
    from reviewer_models.vision_language import VisionLanguage

    model, settings = VisionLanguage(job.checkpoint, job.device), job.settings
    prompt = settings.prompt or (
        vlm_prompts.AS_TRAINED if model_metadata.is_from_export(job.checkpoint) else vlm_prompts.DIAGNOSE
    )
    with job.store.read() as conn:
        mentions = Mentions(vocabularies.load(conn), map(diagnosis, job.classes))

    def propose(photos: Sequence[Any]) -> Iterator[Proposal]:
        said = model.ask(photos, [prompt] * len(photos), _DIAGNOSIS_TOKENS)
        described = (
            model.ask(photos, [vlm_prompts.DESCRIBE] * len(photos), _CAPTION_TOKENS) if settings.captions else ()
        )
        for place, reply in enumerate(said):
            label = vlm_prompts.read(reply, mentions)._replace(
                caption=vlm_prompts.caption(described[place]) if described else None
            )
            yield Proposal(0, 0, label, raw={provenance.REPLY: reply})

    size = settings.batch_size or model.batch_size
    return lambda given: (
        loader.with_values(its, propose) for its in loader.decoded(given, model.side, lambda its: its, size)
    )


def _from_embeddings(job: Job, backbone: "Backbone", propose: Callable[[Any], Iterable[object]]) -> Predictor:
    backbone.batch_size = job.settings.batch_size or backbone.batch_size
    return lambda given: (
        loader.with_values(batch, lambda its: propose(np.stack(its)))
        for batch in loader.embedded(job.store, backbone, given)
    )


_KINDS = {"four-head": _four_head, "zero-shot": _zero_shot, "vision-language": _vision_language, "backbone": _backbone}
