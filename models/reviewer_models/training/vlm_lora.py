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
from reviewer_models.records import UNKNOWN, Dialogue, Progress, Reader, Recipe, Trained
from reviewer_models.training.loop import Task, Team, fit
from reviewer_models.vision_language import VisionLanguage

PARTS = ENCODER, CONNECTOR, LANGUAGE = "vision encoder", "connector", "language model"
_CONNECTING = re.compile("connector|projector|merger|resampler")  # Qwen-VL keeps its own inside the encoder


class Objective(torch.nn.Module):
    """The cross-entropy of each conversation's answers, as a mean over their tokens and then over the batch."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, given: tuple[Any, torch.Tensor, int]) -> torch.Tensor:
        inputs, labels, batch = given
        logits, targets = self.model(**inputs, use_cache=False).logits[:, :-1], labels[:, 1:]
        counted = targets != UNKNOWN
        weights = (counted / counted.sum(1, keepdim=True))[counted]
        return cross_entropy(logits[counted].float(), targets[counted], reduction="none") @ weights / batch


def task(speaker: VisionLanguage, examples: Sequence[Dialogue], recipe: Recipe, read: Reader) -> Task:
    """Puts LoRA on `speaker`'s model."""
    parts = _linear_layers(speaker.model)
    targets = [name for name, part in parts.items() if not (recipe.freeze_encoder and part == ENCODER)]
    config = LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, lora_dropout=0.05, target_modules=targets)
    if not speaker.device.is_cpu and speaker.model.supports_gradient_checkpointing:
        speaker.model.gradient_checkpointing_enable({"use_reentrant": False})
    speaker.model = get_peft_model(speaker.model, config)
    groups: dict[str, tuple[list[torch.nn.Parameter], float]] = {part: ([], 1.0) for part in PARTS}
    for name in targets:
        layer = speaker.model.get_base_model().get_submodule(name)
        groups[parts[name]][0].extend(its for its in layer.parameters() if its.requires_grad)

    def load(places: Sequence[int], batch: Sequence[int], step: int) -> object:
        chosen = [examples[at] for at in places]
        texts = [speaker.text(its.turns) for its in chosen]
        inputs = speaker.inputs([read(its.file, speaker.side) for its in chosen], texts)
        labels = torch.full_like(inputs["input_ids"], UNKNOWN)
        for row, example in enumerate(chosen):
            places_from_end = _answer_tokens(speaker, example.turns)
            labels[row, places_from_end] = inputs["input_ids"][row, places_from_end]
        return inputs, labels, len(batch)

    return Task(Objective(speaker.model), len(examples), load, 1 if speaker.device.is_cpu else 4, groups)


def train(
    team: Team,
    base: Checkpoint,
    examples: Sequence[Dialogue],
    recipe: Recipe,
    folder: Path,
    read: Reader,
    progress: Progress,
) -> tuple[Trained, Callable[[Path], None]]:
    """With what saves the adapter."""
    torch.manual_seed(recipe.seed)
    speaker = VisionLanguage(base, team.device)
    if not speaker.processor.chat_template or speaker.model.config.is_encoder_decoder:
        raise ModelError(f"{base.name} is no chat model, so it cannot learn conversations. Choose one that is.")
    trained = fit(team, task(speaker, examples, recipe, read), recipe, folder, progress)
    speaker.model.peft_config["default"].base_model_name_or_path = base.name
    return trained, lambda out: speaker.model.save_pretrained(out, save_embedding_layers=False)


def _linear_layers(model: Any) -> dict[str, str]:
    """The part that each is in. The output layer is left alone, since it often shares the embeddings' weights."""
    encoder = set(model.get_encoder("image").modules())
    language = set(model.get_decoder().modules())
    found = {}
    for name, layer in model.named_modules():
        if type(layer) is torch.nn.Linear and layer is not model.get_output_embeddings():
            inside = LANGUAGE if layer in language else ENCODER if layer in encoder else CONNECTOR
            found[name] = CONNECTOR if _CONNECTING.search(name) else inside
    return found


def _answer_tokens(speaker: VisionLanguage, turns: Sequence[str]) -> list[int]:
    """The places of the answers and of the marks that end them. From the end, since the photo's tokens come first."""
    text, spans = speaker.text(turns), []
    for place in range(1, len(turns), 2):
        end = len(speaker.text(turns[: place + 1]))
        spans.append((text.rindex(turns[place].strip(), 0, end), end))
    offsets = speaker.processor.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    return [
        at - len(offsets)
        for at, (first, last) in enumerate(offsets)
        if any(last > start and first < end for start, end in spans)
    ]
