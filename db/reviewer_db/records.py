"""The frozen values that go into the database and come out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

Kind = Literal["council", "llm", "dataset", "model"]
Verdict = Literal["accept", "revise", "reject"]
Served = Literal["queue", "blind", "grid", "import"]
Status = Literal["settled", "rejected", "disputed", "awaiting review"]
Condition = Literal["unchecked", "ok", "missing", "broken"]
CaptionState = Literal["confirmed", "revised", "dropped", "stale", "unconfirmed", "absent"]


class Label(NamedTuple):
    """What is said of one photo. A field holds a value, "none" or "cannot tell"; None or () is "not given"."""

    crop: str | None = None
    disease: str | None = None
    pest: str | None = None
    further: tuple[str, ...] = ()
    stage: str | None = None
    severity: str | None = None
    caption: str | None = None


class Diagnosis(NamedTuple):
    """A crop with its main problem."""

    crop: str | None = None
    problem: str | None = None


class Root(NamedTuple):
    id: int
    name: str
    path: str
    from_project: str | None


class Photo(NamedTuple):
    id: int
    root: int
    path: str
    split: str | None
    metadata: Mapping[str, str]
    condition: Condition
    fault: str | None
    sha256: str | None
    taken: str | None


class Inspection(NamedTuple):
    """What opening a photo's file showed."""

    photo: int
    condition: Condition
    fault: str | None = None
    sha256: str | None = None
    taken: str | None = None


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    name: str
    version: int
    kind: Kind
    fingerprint: str
    origin: Mapping[str, str]
    fields: tuple[str, ...]
    photos: int
    ready: bool


class Alternative(NamedTuple):
    label: Label
    confidence: float | None


class Proposal(NamedTuple):
    source: int
    photo: int
    label: Label
    confidence: float | None = None
    alternatives: tuple[Alternative, ...] = ()
    raw: Mapping[str, str] | None = None


class SheetRow(NamedTuple):
    """The row that an imported decision came from: the fields that it spoke of, and a digest of what it said."""

    file: str
    row: int | None
    fields: Sequence[str]
    said: str


@dataclass(frozen=True, slots=True)
class Decision:
    key: str
    photo: int
    reviewer: str
    verdict: Verdict
    served: Served
    started: Label
    saved: Label
    examined: tuple[str, ...]
    caption_for: Diagnosis = Diagnosis()  # noqa: RUF009 (a tuple)
    seen: tuple[int, ...] = ()
    reference: int | None = None
    reason: str | None = None
    caption_reason: str | None = None
    probable: bool = False
    note: str | None = None
    seconds: float | None = None
    sheet_row: SheetRow | None = None
    seq: int = 0
    at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Final:
    """What follows from the standing decisions on a photo. A rejected photo keeps the label that was rejected."""

    photo: int
    status: Status
    label: Label
    examined: tuple[str, ...] = ()
    caption_state: CaptionState = "absent"
    reason: str | None = None
    probable: bool = False


class Event(NamedTuple):
    seq: int
    kind: str
    reviewer: str | None


class LeftOut(NamedTuple):
    """A row or photo that could not be used, and why."""

    file: str
    row: int | None
    value: str
    reason: str
