"""The frozen values that go into the database and come out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

SourceKind = Literal["council", "llm", "dataset", "model"]
Verdict = Literal["accept", "revise", "reject"]
Served = Literal["queue", "blind", "grid", "import"]
DecisionRole = Literal["answer", "blind", "ruling", "caption"]
"""An expert's answer, their diagnosis before they saw any proposal, a lead's ruling, or a check of a caption."""
Status = Literal["settled", "rejected", "disputed", "awaiting review"]
PhotoCondition = Literal["unchecked", "ok", "missing", "broken"]
StoredCaptionState = Literal["confirmed", "revised", "generic", "faulty", "dropped", "stale", "unconfirmed", "absent"]
CaptionState = Literal[StoredCaptionState, "shared"]
"""A caption is "shared" when a shared edit has changed it, and no expert has examined it on its photo since."""
CaptionVerdict = Literal["specific", "generic", "partly visible", "invented symptom", "wrong disease", "poor language"]
NameKind = Literal["crop", "problem", "stage", "severity"]
NameAction = Literal["load", "merge", "rename", "separate"]
CheckAction = Literal["confirmed", "corrected", "dropped"]
DescriptionPart = Literal["early", "late", "knowledge"]
"""A part of a class's reference description: how it looks at either stage, or what else is known of it."""
ScoreSubject = Literal["captions", "answers", "descriptions"]
ImportKind = Literal["photos", "decisions", "vocabulary", "descriptions", "embeddings", "run", "pack"]
"""What an input holds. Photos can come with labels, and a run is a model's or a council's."""
PackRole = Literal["answer", "blind", "known"]
PackStage = Literal["making", "made", "recalled"]
AccountRole = Literal["reviewer", "lead"]


class Label(NamedTuple):
    """A label of one photo. A field holds a value, "none" or "cannot tell"; None or () is "not given"."""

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
    """A folder that photos' paths are relative to."""

    id: int
    name: str
    path: str
    from_project: str | None
    """The same path relative to the project's folder, for when both have moved."""


class Photo(NamedTuple):
    id: int
    root: int
    path: str
    split: str | None
    metadata: Mapping[str, str]
    condition: PhotoCondition
    fault: str | None
    sha256: str | None
    taken: str | None
    stamp: str | None
    """The file's size and modification time when it last had that hash."""


class Inspection(NamedTuple):
    """The result of opening a photo's file."""

    photo: int
    condition: PhotoCondition
    fault: str | None = None
    sha256: str | None = None
    taken: str | None = None
    stamp: str | None = None


class DecodedFile(NamedTuple):
    """The result of decoding a file."""

    sha256: str
    taken: str | None
    fingerprint: bytes


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    name: str
    version: int
    kind: SourceKind
    fingerprint: str
    origin: Mapping[str, str]
    fields: tuple[str, ...]
    photos: int
    ready: bool
    members: tuple[str, ...] = ()
    quorum: int = 0
    """How many of a council's members must answer."""

    @property
    def versioned(self) -> str:
        """NAME@VERSION, which goes on meaning this one when it is no longer the newest."""
        return f"{self.name}@{self.version}"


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
    votes: tuple[Label, ...] = ()
    """One for each of the source's members, empty where a member gave none."""
    fallback: bool = False
    """The label is a vendor's output, taken because the council did not agree."""
    written_for: Diagnosis = Diagnosis()
    """The diagnosis that a source of captions alone was given. It is set on reading, and not stored."""


class LocalName(NamedTuple):
    """What a crop, a problem, or a problem on a crop is called in one language. No names take earlier ones away."""

    crop: str | None
    problem: str | None
    language: str
    names: Sequence[str]
    seq: int = 0


class Term(NamedTuple):
    """A row of a vocabulary: a crop, a problem, or a problem on a crop."""

    crop: str | None = None
    problem: str | None = None
    synonyms: Sequence[str] = ()
    class_names: Sequence[str] = ()
    """Whole names, crop included, that a dataset gives this class."""
    category: str | None = None
    pathogen: str | None = None
    scientific_name: str | None = None
    description: str | None = None
    local_names: Sequence[LocalName] = ()
    """Those that its file gave. They are stored apart, and a term is read back without them."""


class NameChange(NamedTuple):
    """A lead's change to `name` and `other`. For a load, those are the vocabulary's title and fingerprint."""

    action: NameAction
    name: str
    other: str
    kind: NameKind | None = None
    crop: str | None = None
    """Limits a change of a problem's name to this crop."""
    seq: int = 0


class Exchange(NamedTuple):
    """A question with its answer, which for a multiple choice is the text of the right option."""

    question: str
    answer: str
    options: tuple[str, ...] = ()
    task: str | None = None
    written_for: Diagnosis = Diagnosis()
    general: bool = False
    """It asks about the class and not the photo, and so is reviewed once."""


class Conversation(NamedTuple):
    name: str
    exchanges: tuple[Exchange, ...]


class ExchangeCheck(NamedTuple):
    """An expert's verdict on one exchange. Only a correction gives the texts."""

    exchange: int
    action: CheckAction
    question: str | None = None
    answer: str | None = None
    written_for: Diagnosis = Diagnosis()
    general: bool = False


class Reply(NamedTuple):
    """A council member's reply, which was paid for."""

    key: int
    """A hash that is equal for the same question to the same model."""
    task: str
    member: str
    model: str
    photo: int | None
    prompt: int
    text: str
    abstention: str | None
    input_tokens: int
    output_tokens: int
    max_tokens: int
    flaw: str | None = None
    """Why the reply was unusable when it came. Each run parses it again, since names can be merged."""


class Score(NamedTuple):
    """One judge's marks for one text, from 1 to 10."""

    subject: ScoreSubject
    target: int
    """A caption's photo, an answer's exchange, or the hash of a description's class and part."""
    digest: int
    member: str
    photo: int | None
    """The photo that a low score moves up the queue."""
    score: int
    clarity: int | None
    relevance: int | None
    reason: str
    text: str


class SheetRow(NamedTuple):
    """The row that an imported decision came from, with the fields that it gave and a digest of its values."""

    file: str
    row: int | None
    fields: Sequence[str]
    digest: str


class JudgedCaption(NamedTuple):
    """An expert's verdict on a text as the caption of one photo. It holds for every source that gave that text."""

    caption: str
    verdict: CaptionVerdict


CAPTION_REASONS: Mapping[str, CaptionVerdict] = {
    "generic": "generic",
    "partial match": "partly visible",
    "invented symptom": "invented symptom",
    "wrong disease": "wrong disease",
}
"""The verdict that each reason of format 0005 means. A reason was about the caption that the form started from."""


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
    """The diagnosis that the saved caption was written for."""
    seen: tuple[int, ...] = ()
    """The ids of the sources whose proposals were on the screen."""
    reference: int | None = None
    reason: str | None = None
    caption_verdicts: tuple[JudgedCaption, ...] = ()
    caption_language: str | None = None
    """The BCP 47 tag of the saved caption, if the expert wrote it and said."""
    caption_taken: bool = False
    """The expert chose the saved caption from those offered for their diagnosis, and did not write it."""
    probable: bool = False
    note: str | None = None
    seconds: float | None = None
    sheet_row: SheetRow | None = None
    checks: tuple[ExchangeCheck, ...] = ()
    role: DecisionRole = "answer"
    asks_second: bool = False
    """The expert wants a second opinion."""
    edits_seen: int = 0
    """The stamp of the shared edits that its captions already hold."""
    seq: int = 0
    at: datetime | None = None


@dataclass(frozen=True, slots=True)
class FinalLabel:
    """What follows from the standing decisions on a photo. A rejected photo keeps the label that was rejected."""

    photo: int
    status: Status
    label: Label
    examined: tuple[str, ...] = ()
    caption_state: CaptionState = "absent"
    reason: str | None = None
    probable: bool = False
    answers_needed: int | None = None
    """How many more experts must answer, where some have and the overlap is not met."""
    offered_caption: str | None = None
    """The machine's caption that the experts were given."""
    edits_seen: int = 0
    """The stamp of the shared edits that the caption held when it was saved."""
    caption_verdict: CaptionVerdict | None = None
    """The verdict on the final caption itself, and not on one that it replaced."""
    caption_language: str | None = None
    judged_captions: tuple[JudgedCaption, ...] = ()
    """The experts' verdict on each text that any of them judged."""


class LabelEdit(NamedTuple):
    """The part of a standing decision that tells who gave which field."""

    reviewer: str
    role: DecisionRole
    started: Label
    saved: Label
    examined: str
    reference: int | None
    caption_taken: bool


class ExportRecord(NamedTuple):
    number: int
    id: str
    at: datetime
    folder: str
    manifest: Mapping[str, Any]
    checksum: str


class Event(NamedTuple):
    seq: int
    kind: str
    reviewer: str | None


class LeftOutRow(NamedTuple):
    """A row or photo that could not be used, and why."""

    file: str
    row: int | None
    value: str
    reason: str


class User(NamedTuple):
    name: str
    role: AccountRole
    disabled: bool
