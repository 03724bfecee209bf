"""How a model is trained: what was asked, over the defaults for its kind."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.modelling.dataset import CLASSIFIER, CONVERSATIONS
from reviewer_models.records import HEADS, Recipe

# The first of each format is its default. In full, it is the published recipe but for its batch of 512 on four GPUs.
_DEFAULTS = {
    CLASSIFIER: (Recipe("heads", 100, 256, 0.03), Recipe("lora", 10, 32, 3e-4), Recipe("full", 25, 128, 3e-4)),
    CONVERSATIONS: (Recipe("lora", 1, 8, 3e-4),),
}
_ONLY = {CLASSIFIER: ("loss_weights", "smoothing"), CONVERSATIONS: ("freeze_encoder",)}


@dataclass(frozen=True)
class TrainOptions:
    tune: str | None = None
    freeze_encoder: bool | None = None
    epochs: int | None = None
    max_steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    loss_weights: Sequence[float] | None = None
    smoothing: float | None = None
    seed: int | None = None


def recipe(asked: TrainOptions, format: str) -> Recipe:
    given: dict[str, Any] = {name: value for name, value in vars(asked).items() if value is not None}
    defaults = {its.tune: its for its in _DEFAULTS[format]}
    if (tune := given.pop("tune", next(iter(defaults)))) not in defaults:
        raise ReviewerError(f"{tune!r} is not a way to tune on a {format} export. Choose from: {', '.join(defaults)}.")
    for other, own in _ONLY.items():
        for name in given.keys() & own if other != format else ():
            raise ReviewerError(f"{flag(name)} is for training on a {other} export. Leave it out.")
    found = replace(defaults[tune], **given)
    weights = found.loss_weights
    rules = {
        "epochs": (found.epochs >= 1, "1 or more"),
        "max_steps": (found.max_steps is None or found.max_steps >= 1, "1 or more"),
        "batch_size": (found.batch_size >= 1, "1 or more"),
        "learning_rate": (0 < found.learning_rate < math.inf, "above 0"),
        "smoothing": (0 <= found.smoothing < 1, "from 0 to under 1"),
        "seed": (0 <= found.seed < 2**32, "from 0 to 4,294,967,295"),
        "loss_weights": (
            len(weights) == len(HEADS) and any(weights) and all(0 <= its < math.inf for its in weights),
            f"a number of 0 or more for each of {', '.join(HEADS)}",
        ),
    }
    for name, (holds, rule) in rules.items():
        if not holds:
            raise ReviewerError(f"{flag(name)} must be {rule}, and is {getattr(found, name)}.")
    return replace(found, loss_weights=list(weights))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
