"""How a model is trained: what was asked, over the defaults for its kind."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.modelling.dataset import CLASSIFIER, CONVERSATIONS
from reviewer_models.records import HEADS, Recipe

# The first of each format is its default. In full, it is the published recipe but for its batch of 512 on four GPUs.
_DEFAULTS = {
    CLASSIFIER: (Recipe("heads", 100, 256, 0.03), Recipe("lora", 10, 32, 3e-4), Recipe("full", 25, 128, 3e-4)),
    CONVERSATIONS: (Recipe("lora", 1, 8, 3e-4),),
}
_ONLY_FOR_FORMAT = {CLASSIFIER: ("loss_weights", "smoothing"), CONVERSATIONS: ("freeze_encoder",)}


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


def recipe(options: TrainOptions, format: str) -> Recipe:
    overrides: dict[str, Any] = {name: value for name, value in vars(options).items() if value is not None}
    defaults = {default.tune: default for default in _DEFAULTS[format]}
    if (tune := overrides.pop("tune", next(iter(defaults)))) not in defaults:
        raise ReviewerError("models.unknown_tuning", tune=tune, format=format, choices=list(defaults))
    for other, names in _ONLY_FOR_FORMAT.items():
        if other != format and (misplaced := overrides.keys() & names):
            raise ReviewerError("models.option_for_other_format", option=option(min(misplaced)), format=other)
    result = replace(defaults[tune], **overrides)
    weights = list(result.loss_weights)
    is_valid = {
        "epochs": result.epochs >= 1,
        "max_steps": result.max_steps is None or result.max_steps >= 1,
        "batch_size": result.batch_size >= 1,
        "learning_rate": 0 < result.learning_rate < math.inf,
        "smoothing": 0 <= result.smoothing < 1,
        "seed": 0 <= result.seed < 2**32,
        "loss_weights": len(weights) == len(HEADS) and any(weights) and all(0 <= w < math.inf for w in weights),
    }
    if name := next((name for name in is_valid if not is_valid[name]), None):
        raise ReviewerError(f"models.invalid.{name}", option=option(name), value=getattr(result, name))
    return replace(result, loss_weights=weights)


def option(name: str) -> Message:
    """Return the name of an option, as a flag or as a keyword."""
    return Message("models.option", keyword=name, flag=name.replace("_", "-"))
