"""The frozen values that go to a model and come from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from PIL import Image

HEADS = ("crop", "category", "disease", "pest")
CATEGORIES = ("healthy", "disease", "pest/weed")
UNKNOWN = -100
"""The index that PyTorch's cross-entropy ignores."""
MASK = "crop_disease_mask.npy"
MAX_ALTERNATIVES, MIN_PROBABILITY = 9, 0.001

Tuning = Literal["heads", "lora", "full"]
Reader = Callable[[Path, int], Image.Image]
"""Returns a photo upright, and reduced to no less than so many pixels a side."""


class Progress(Protocol):
    def __call__(self, key: str, done: int, total: int | None, **values: object) -> None:
        """Take a step, as a key and values of the product's catalogue."""


class Guess(NamedTuple):
    crop: str | None
    disease: str | None
    pest: str | None
    probability: float


class Prediction(NamedTuple):
    guesses: Sequence[Guess]
    """The model's answer, and then its alternatives."""
    heads: Mapping[str, str]
    """What each head said by itself."""


class LabelledFile(NamedTuple):
    file: Path
    indices: Sequence[int]
    """One for each of `HEADS`."""


class Dialogue(NamedTuple):
    file: Path
    turns: Sequence[str]
    """Questions and answers in turn. The photo goes before the first."""


@dataclass(frozen=True)
class Recipe:
    tune: Tuning
    epochs: int
    batch_size: int
    """Over all devices."""
    learning_rate: float
    max_steps: int | None = None
    seed: int = 0
    loss_weights: Sequence[float] = (1.5, 0.5, 1.0, 1.2)
    smoothing: float = 0.1
    freeze_encoder: bool = False
    rank: int = 16


class TrainingRun(NamedTuple):
    """A model's `training.json` holds these fields by name, as it does those of `Recipe`."""

    steps: int
    resumed_at: int
    losses: tuple[float, float]
    """The mean over the first tenth of the steps, and over the last."""
    device: str
    processes: int
    parameters: Mapping[str, int]
    """How many were trained, by part."""
