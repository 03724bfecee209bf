"""Training the four-head classifier: its heads alone, with LoRA on the backbone, or in full."""

import os
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from numpy.typing import NDArray
from PIL import Image
from torch.nn.functional import cross_entropy

from reviewer_models import backbones, four_head
from reviewer_models.backbones import Backbone
from reviewer_models.checkpoints import Checkpoint, explained
from reviewer_models.four_head import Classes, FourHead
from reviewer_models.records import HEADS, UNKNOWN, Labelled, Progress, Reader, Recipe, Trained
from reviewer_models.training.loop import Task, Team, fit

Embedder = Callable[[Backbone, Sequence[int]], NDArray[np.float16]]
"""The embeddings of the examples at some places, which the caller may have stored."""

_HEAD_FACTOR = 5.0  # on the learning rate, as published


class Objective(torch.nn.Module):
    """The weighted sum of the heads' cross-entropies, each a mean over the photos on which that field is known."""

    def __init__(self, model: FourHead, recipe: Recipe, targets: torch.Tensor) -> None:
        super().__init__()
        self.model, self._recipe, self._targets = model, recipe, targets

    def forward(self, given: tuple[Any, Sequence[int], Sequence[int]]) -> torch.Tensor:
        inputs, places, batch = given
        device = self.model.encoder.device.place
        features = inputs.to(device) if torch.is_tensor(inputs) else self.model.encoder.features(inputs)
        known = (self._targets[batch] != UNKNOWN).sum(0).clamp(min=1).tolist()
        parts = zip(self.model.heads, self._targets[places].to(device).T, self._recipe.loss_weights, known, strict=True)
        smoothing = self._recipe.smoothing
        losses = [
            weight / count * cross_entropy(head(features), target, reduction="sum", label_smoothing=smoothing)
            for head, target, weight, count in parts
        ]
        return torch.stack(losses).sum()


def train(
    team: Team,
    base: Checkpoint,
    export: Path,
    examples: Sequence[Labelled],
    recipe: Recipe,
    folder: Path,
    read: Reader,
    embed: Embedder,
    progress: Progress,
) -> tuple[Trained, Callable[[Path], None]]:
    """With what saves the model. `export` holds the vocabularies and the mask."""
    torch.manual_seed(recipe.seed)
    model = _started(team, base, Classes.read(export), fresh=recipe.tune == "heads")
    objective = Objective(model, recipe, torch.tensor([its.indices for its in examples]))
    heads = [its for head in model.heads for its in head.parameters()]
    if recipe.tune == "heads":
        features = _gathered(team, embed(model.encoder, range(team.rank, len(examples), team.size)))
        return _fit_heads(team, objective, features, recipe, folder, progress), model.save

    def load(places: Sequence[int], batch: Sequence[int], step: int) -> object:
        photos = ((read(examples[at].file, model.encoder.side), f"{recipe.seed} {step} {at}") for at in places)
        return [model.encoder.prepare(_varied(photo, random.Random(seed))) for photo, seed in photos], places, batch

    adapted = _with_lora(model.backbone, recipe.rank) if recipe.tune == "lora" else None
    tuned = [its for its in model.backbone.parameters() if its.requires_grad]
    groups = {"backbone": (tuned, 1.0), "heads": (heads, _HEAD_FACTOR)}
    at_once, threads = (16, 1) if team.device.is_cpu else (64, min(8, os.cpu_count() or 1))
    trained = fit(team, Task(objective, len(examples), load, at_once, groups, threads), recipe, folder, progress)
    if adapted:
        adapted.merge_and_unload()
    model.encoder.key = None
    return trained, model.save


def _started(team: Team, base: Checkpoint, classes: Classes, *, fresh: bool) -> FourHead:
    """Unless its heads are to be `fresh`, a four-head base passes on what they know of the names that it shares."""
    earlier = four_head.load(base, team.device) if base.kind == "four-head" else None
    with explained(base):
        model = FourHead(earlier.encoder if earlier else backbones.pretrained(base, team.device), classes)
    with torch.no_grad():
        for place, (name, head) in enumerate(zip(HEADS, model.heads, strict=True)):
            head.weight.zero_()
            head.bias.zero_()
            if earlier and not fresh:
                rows = {its.lower(): row for row, its in enumerate(earlier.classes.names[name])}
                for row, old in enumerate(map(rows.get, classes.names[name])):
                    if old is not None:
                        head.weight[row], head.bias[row] = (its[old] for its in earlier.heads[place].parameters())
    return model


def _gathered(team: Team, own: NDArray[np.float16]) -> torch.Tensor:
    shares = gather_object([own])
    whole = torch.empty(sum(map(len, shares)), shares[0].shape[1], dtype=torch.float16)
    for rank, share in enumerate(shares):
        whole[rank :: team.size] = torch.from_numpy(share).reshape(-1, whole.shape[1])
    return whole


def _fit_heads(
    team: Team, objective: Objective, features: torch.Tensor, recipe: Recipe, folder: Path, progress: Progress
) -> Trained:
    """On features centred and scaled to a length of about 1, so that one learning rate suits every backbone."""
    model, sample = objective.model, features[:: 1 + len(features) // 20_000].float()
    mean = sample.mean(0)
    scale = 1 / float((sample - mean).norm(dim=1).mean().clamp(min=1e-6))
    model.backbone.requires_grad_(False)

    def load(places: Sequence[int], batch: Sequence[int], step: int) -> object:
        return (features[places] - mean) * scale, places, batch

    groups = {"heads": ([its for head in model.heads for its in head.parameters()], 1.0)}
    trained = fit(team, Task(objective, len(features), load, recipe.batch_size, groups), recipe, folder, progress)
    with torch.no_grad():
        for head in model.heads:
            head.bias.sub_(head.weight.mul_(scale) @ mean.to(head.weight.device))
    return trained


def _with_lora(network: torch.nn.Module, rank: int) -> Any:
    """On its linear layers or, in a network that has none, its convolutions."""
    from peft import LoraConfig, LoraModel

    layers = dict(network.named_modules())
    # PyTorch's attention reads its own projection's weights directly, and would pass an adapter by.
    linear = [name for name, its in layers.items() if type(its) is torch.nn.Linear]
    convolutions = [name for name, its in layers.items() if type(its) is torch.nn.Conv2d and its.groups == 1]
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear or convolutions)
    return LoraModel(network, config, "default")


def _varied(photo: Image.Image, chance: random.Random) -> Image.Image:
    """Cropped and perhaps mirrored. Colours are left alone, since symptoms are told by them."""
    width, height = (round(side * chance.uniform(0.75, 1)) for side in photo.size)
    left, top = chance.randint(0, photo.width - width), chance.randint(0, photo.height - height)
    photo = photo.crop((left, top, left + width, top + height))
    return photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if chance.random() < 0.5 else photo
