"""Each kind of model, as a function that turns photos into proposals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.labels import normalize, provenance, vocabulary
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.labels.mentions import MentionFinder
from reviewer.messages import Message
from reviewer.modelling import loader, model_metadata, vlm_prompts, zero_shot_classes
from reviewer.storage.store import Store
from reviewer_db.records import Alternative, Label, Proposal
from reviewer_models.checkpoints import Checkpoint
from reviewer_models.records import MAX_ALTERNATIVES, MIN_PROBABILITY, Guess

if TYPE_CHECKING:
    from reviewer_models.backbones import Backbone
    from reviewer_models.devices import Device

Predictor = Callable[[Iterable[loader.Item]], Iterator[list[loader.Item]]]
"""Yields batches whose values are proposals, of no source or photo yet."""

_DIAGNOSIS_TOKENS, _CAPTION_TOKENS = 48, 80


@dataclass(frozen=True)
class PredictOptions:
    prompt: str | None = None
    captions: bool = True
    batch_size: int | None = None
    full_precision: bool = False

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise ReviewerError("models.empty_batch", size=self.batch_size)


@dataclass(frozen=True)
class ModelSetup:
    """A model, with all that it needs to label a project's photos."""

    store: Store
    checkpoint: Checkpoint
    options: PredictOptions
    classes: Sequence[Label]
    progress: Progress

    def load(self) -> Predictor:
        from reviewer_models import devices

        self.progress(Message("models.step.loading", model=self.checkpoint.title), 0, None)
        return _KINDS[self.checkpoint.kind](self, devices.best(full_precision=self.options.full_precision))


def set_up(store: Store, checkpoint: Checkpoint, options: PredictOptions, progress: Progress) -> ModelSetup:
    if options.prompt and checkpoint.kind != "vision-language":
        raise ReviewerError("models.prompt_not_taken", model=checkpoint.title)
    with store.read() as conn:
        classes = zero_shot_classes.of_project(conn) if checkpoint.kind in ("zero-shot", "vision-language") else []
    return ModelSetup(store, checkpoint, options, classes, progress)


def _four_head(setup: ModelSetup, device: "Device") -> Predictor:
    from reviewer_models import four_head

    model = four_head.load(setup.checkpoint, device)

    def as_alternative(guess: Guess) -> Alternative:
        label = Label(crop=guess.crop, disease=guess.disease or normalize.NONE, pest=guess.pest)
        return Alternative(normalize.normalized_label(label), round(guess.probability, 4))

    def propose(embeddings: Any) -> Iterator[Proposal]:
        for prediction in model.predict(embeddings):
            raw = {
                provenance.HEAD_OUTPUT.format(head): normalize.normalized_text(name)
                for head, name in prediction.heads.items()
            }
            best, *others = map(as_alternative, prediction.guesses)
            yield Proposal(0, 0, best.label, confidence=best.confidence, alternatives=tuple(others), raw=raw)

    return _from_embeddings(setup, model.encoder, propose)


def _zero_shot(setup: ModelSetup, device: "Device") -> Predictor:
    from reviewer_models.zero_shot import ZeroShot

    if len(setup.classes) < 2:
        raise ReviewerError("models.one_class_only")
    model, texts = ZeroShot(setup.checkpoint, device), []
    for done, label in enumerate(setup.classes):
        setup.progress(Message("models.step.reading_classes"), done, len(setup.classes))
        texts.append(model.encode(zero_shot_classes.prompts(label)))

    def propose(embeddings: Any) -> Iterator[Proposal]:
        for row in model.probabilities(embeddings, np.stack(texts)):
            ranked = np.argsort(-row)[: 1 + MAX_ALTERNATIVES].tolist()
            best, *others = (Alternative(setup.classes[index], round(float(row[index]), 4)) for index in ranked)
            likely = tuple(other for other in others if (other.confidence or 0) >= MIN_PROBABILITY)
            yield Proposal(0, 0, best.label, confidence=best.confidence, alternatives=likely)

    return _from_embeddings(setup, model.backbone, propose)


def _backbone(setup: ModelSetup, device: "Device") -> Predictor:
    """A bare backbone has no labels to give, and is run for its embeddings."""
    from reviewer_models import backbones

    return _from_embeddings(setup, backbones.pretrained(setup.checkpoint, device), lambda rows: [None] * len(rows))


def _vision_language(setup: ModelSetup, device: "Device") -> Predictor:
    from reviewer_models.vision_language import VisionLanguage

    model, options = VisionLanguage(setup.checkpoint, device), setup.options
    default = vlm_prompts.AS_TRAINED if model_metadata.is_from_export(setup.checkpoint) else vlm_prompts.DIAGNOSE
    with setup.store.read() as conn:
        mentions = MentionFinder(vocabulary.load(conn), map(diagnosis_of, setup.classes))

    def propose(photos: Sequence[Any]) -> Iterator[Proposal]:
        replies = model.ask(photos, [options.prompt or default] * len(photos), _DIAGNOSIS_TOKENS)
        captions = model.ask(photos, [vlm_prompts.DESCRIBE] * len(photos), _CAPTION_TOKENS) if options.captions else ()
        for index, reply in enumerate(replies):
            caption = vlm_prompts.parse_caption(captions[index]) if captions else None
            label = vlm_prompts.parse_label(reply, mentions)._replace(caption=caption)
            yield Proposal(0, 0, label, raw={provenance.REPLY: reply})

    size = options.batch_size or model.batch_size
    return lambda items: (
        loader.map_values(batch, propose)
        for batch in loader.decoded_batches(items, model.side, lambda photo: photo, size)
    )


def _from_embeddings(setup: ModelSetup, backbone: "Backbone", propose: Callable[[Any], Iterable[object]]) -> Predictor:
    backbone.batch_size = setup.options.batch_size or backbone.batch_size
    return lambda items: (
        loader.map_values(batch, lambda vectors: propose(np.stack(vectors)))
        for batch in loader.embedded_batches(setup.store, backbone, items)
    )


_KINDS = {"four-head": _four_head, "zero-shot": _zero_shot, "vision-language": _vision_language, "backbone": _backbone}
