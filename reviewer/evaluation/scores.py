"""The results of an evaluation. Their fields are the keys of the JSON that docs/evaluating.md describes."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from reviewer.messages import Front, Message, Text
from reviewer.results import LeftOut


class Accuracy(NamedTuple):
    right: int
    accuracy: float | None
    macro_f1: float | None


class HeadScore(NamedTuple):
    n: int
    right: int
    accuracy: float | None
    macro_f1: float | None
    low: float | None
    high: float | None
    unmerged: Accuracy
    """With the names as they were spelled."""


class Cell(NamedTuple):
    """One cell of a confusion matrix."""

    right: str
    predicted: str | None
    photos: int


class ClassScore(NamedTuple):
    name: str
    n: int
    right: Sequence[int]
    """How many photos each version got right."""
    change: int | None
    """The last of those, less the one before it."""
    fell: bool
    taken_for: str | None
    """The last version's commonest wrong answer. None if it has none, or if that is no answer."""


class Fall(NamedTuple):
    """A class that got worse between two versions, by more than chance explains."""

    name: str
    n: int
    earlier: str
    later: str
    before: int
    after: int
    p: float
    """Before the correction for the number of tests."""
    taken_for: str | None


class ModelScore(NamedTuple):
    name: str
    training_known: bool
    export: str | None
    heads: Mapping[str, HeadScore]
    confusion: Sequence[Cell]
    each_head_alone: bool
    """Whether each head's own answer is scored, even one that the model's label does not use."""


class Gain(NamedTuple):
    n: int
    better: int
    worse: int
    gain: float
    low: float
    high: float


class ChangedPhoto(NamedTuple):
    photo: int
    image: str
    right: Text
    earlier: Text
    later: Text


class Comparison(NamedTuple):
    earlier: str
    later: str
    verdict: Literal["better", "worse", "not clear"]
    heads: Mapping[str, Gain]
    better: Sequence[ChangedPhoto]
    worse: Sequence[ChangedPhoto]


class LabelScores(NamedTuple):
    photos: int
    on: Message
    against: Text
    simulated: bool
    left_out: Mapping[str, int]
    """How many photos, by reason."""
    models: Sequence[ModelScore]
    comparison: Comparison | None
    """The last of `comparisons`."""
    comparisons: Sequence[Comparison]
    """Each version against the one before it."""
    classes: Sequence[ClassScore]
    falls: Sequence[Fall]


class Share(NamedTuple):
    right: int
    n: int
    accuracy: float | None


class LeafBenchScore(NamedTuple):
    tasks: Mapping[str, Share]
    all: Share
    mean: float
    unreadable: int


class AnswerScores(NamedTuple):
    questions: int
    empty_replies: int
    trained_on: int
    training_known: bool
    left_out: Sequence[LeftOut]
    leafbench: LeafBenchScore | None
    cddm: Mapping[str, Mapping[str, Share]] | None
    """For the crop and the disease, by each rule."""


def share(right: int, n: int) -> Share:
    return Share(right, n, right / n if n else None)


def as_json(value: object, front: Front) -> Any:
    """Return scores as dicts and lists, with their messages worded for a front."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, Mapping):
        return {key: as_json(item, front) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, front) for item in value]
    return value.worded(front) if isinstance(value, Message) else value
