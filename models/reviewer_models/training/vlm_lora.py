"""Training a vision-language model as CDDM does (Liu et al. 2024): LoRA on all three of its parts at once."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.functional import cross_entropy

from reviewer_models import ModelError
from reviewer_models.checkpoints import Checkpoint
from reviewer_models.records import UNKNOWN, Dialogue, Reader, Recipe, TrainingRun
from reviewer_models.training.loop import Session, Task, fit
from reviewer_models.vision_language import VisionLanguage

PARTS = ENCODER, CONNECTOR, LANGUAGE = "vision encoder", "connector", "language model"
_CONNECTING = re.compile("connector|projector|merger|resampler")  # Qwen-VL keeps its own inside the encoder


class Objective(torch.nn.Module):
    """The cross-entropy of each conversation's answers, as a mean over their tokens and then over the batch."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, micro_batch: tuple[Any, torch.Tensor, int]) -> torch.Tensor:
        inputs, labels, batch = micro_batch
        logits, targets = self.model(**inputs, use_cache=False).logits[:, :-1], labels[:, 1:]
        counted = targets != UNKNOWN
        weights = (counted / counted.sum(1, keepdim=True))[counted]
        return cross_entropy(logits[counted].float(), targets[counted], reduction="none") @ weights / batch


def task(vlm: VisionLanguage, examples: Sequence[Dialogue], recipe: Recipe, read: Reader) -> Task:
    """Put LoRA on the model, and return the task of training that."""
    parts = _linear_layers(vlm.model)
    targets = [name for name, part in parts.items() if not (recipe.freeze_encoder and part == ENCODER)]
    config = LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, lora_dropout=0.05, target_modules=targets)
    if not vlm.device.is_cpu and vlm.model.supports_gradient_checkpointing:
        vlm.model.gradient_checkpointing_enable({"use_reentrant": False})
    vlm.model = get_peft_model(vlm.model, config)
    groups: dict[str, tuple[list[torch.nn.Parameter], float]] = {part: ([], 1.0) for part in PARTS}
    for name in targets:
        layer = vlm.model.get_base_model().get_submodule(name)
        groups[parts[name]][0].extend(param for param in layer.parameters() if param.requires_grad)

    def load(indices: Sequence[int], batch: Sequence[int], step: int) -> object:
        chosen = [examples[at] for at in indices]
        texts = [vlm.text(example.turns) for example in chosen]
        inputs = vlm.inputs([read(example.file, vlm.side) for example in chosen], texts)
        labels = torch.full_like(inputs["input_ids"], UNKNOWN)
        for row, example in enumerate(chosen):
            positions = _answer_tokens(vlm, example.turns)
            labels[row, positions] = inputs["input_ids"][row, positions]
        return inputs, labels, len(batch)

    return Task(Objective(vlm.model), len(examples), load, 1 if vlm.device.is_cpu else 4, groups)


def train(
    session: Session, base: Checkpoint, examples: Sequence[Dialogue], read: Reader
) -> tuple[TrainingRun, Callable[[Path], None]]:
    """Return the run, and a function that saves the adapter."""
    torch.manual_seed(session.recipe.seed)
    vlm = VisionLanguage(base, session.group.device)
    if not vlm.processor.chat_template or vlm.model.config.is_encoder_decoder:
        raise ModelError("models.not_a_chat_model", name=base.name)
    run = fit(session, task(vlm, examples, session.recipe, read))
    vlm.model.peft_config["default"].base_model_name_or_path = base.name
    return run, lambda out: vlm.model.save_pretrained(out, save_embedding_layers=False)


def _linear_layers(model: Any) -> dict[str, str]:
    """Return each layer's part. The output layer is left alone, since it often shares the embeddings' weights."""
    encoder = set(model.get_encoder("image").modules())
    language = set(model.get_decoder().modules())
    parts = {}
    for name, layer in model.named_modules():
        if type(layer) is torch.nn.Linear and layer is not model.get_output_embeddings():
            inside = LANGUAGE if layer in language else ENCODER if layer in encoder else CONNECTOR
            parts[name] = CONNECTOR if _CONNECTING.search(name) else inside
    return parts


def _answer_tokens(vlm: VisionLanguage, turns: Sequence[str]) -> list[int]:
    """Return the positions of the answers and their end marks, from the end, since the photo's tokens come first."""
    text, spans = vlm.text(turns), []
    for place in range(1, len(turns), 2):
        end = len(vlm.text(turns[: place + 1]))
        spans.append((text.rindex(turns[place].strip(), 0, end), end))
    offsets = vlm.processor.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    return [
        at - len(offsets)
        for at, (first, last) in enumerate(offsets)
        if any(last > start and first < end for start, end in spans)
    ]
