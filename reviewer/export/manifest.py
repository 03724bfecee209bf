"""An export's manifest, and the counting for it. It has no clock time and no path, so equal exports have equal ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from reviewer.export.licences import Licence
from reviewer.export.options import ExportOptions
from reviewer.export.review_figures import ReviewFigures
from reviewer.export.rows import Part
from reviewer.labels import splits
from reviewer.labels.diagnosis import alphabetical_key, diagnosis_of, diagnosis_text, is_class
from reviewer.messages import Message, Text
from reviewer.messages.message import NAMED
from reviewer_db.records import Diagnosis

FILE = "manifest.json"
MAKER = "Crop Reviewer"
THIN = 20
"""A class with fewer training photos than this is too thin to train on."""
SIMULATED = "These photos were drawn by a program and their sources are simulated. Do not train a real model on them."


@dataclass(frozen=True)
class ClassCount:
    crop: str | None
    problem: str | None
    photos: Mapping[str, int]
    """By split."""
    thin: bool


@dataclass(frozen=True)
class LearnedFrom:
    sources: Sequence[str]
    reviewed: int
    """The photos whose experts' answers the learner was given."""
    embedded: int
    """The photos whose embeddings it was given."""
    withheld: int
    """The test photos and their copies, which are in neither count."""


@dataclass(frozen=True)
class LearnedCount:
    photos: int
    """Those that have a learned label. No expert saw them."""
    differing: int
    """Those of them whose diagnosis is not the reference's."""
    learned_from: LearnedFrom

    def message(self) -> Message:
        return Message("export.learned.note", count=self.photos, differing=self.differing)


@dataclass(frozen=True)
class Manifest:
    id: str
    made_with: str
    project: str
    as_of: Mapping[str, Any]
    """The number (`event`) and time (`at`) of the last event in the project's history that it reflects."""
    options: ExportOptions
    simulated: bool
    photos: int
    splits: Mapping[str, int]
    classes: Sequence[ClassCount]
    settled: int
    corrected: int
    """Photos on which experts changed the machine's diagnosis."""
    left_out: Mapping[str, int]
    licences: Sequence[Licence]
    notes: Sequence[str]
    facts: Mapping[str, Any]
    """What the format needs beside the photos' rows."""
    learned: LearnedCount | None = None
    review: ReviewFigures | None = None
    """None in a preview, and in an export from before they were given."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Manifest":
        options = ExportOptions(**{"name_experts": True, **stored["options"]})  # release 0.1.0 had no pseudonyms
        classes = [ClassCount(**fields) for fields in stored["classes"]]
        licences = [Licence(**fields) for fields in stored["licences"]]
        if learned := stored.get("learned"):
            learned = LearnedCount(**learned | {"learned_from": LearnedFrom(**learned["learned_from"])})
        review = ReviewFigures.from_json(stored["review"]) if "review" in stored else None
        read = {"options": options, "classes": classes, "licences": licences, "learned": learned, "review": review}
        return cls(**{**stored, **read})

    def as_json(self) -> dict[str, Any]:
        """Return a new export's manifest. An earlier export is made again from the JSON that it was written with."""
        fields: dict[str, Any] = asdict(self) | {"licences": [licence.without_text() for licence in self.licences]}
        if not self.learned:  # so that an export is the same whether the reference's labels were asked for or not
            del fields["learned"], fields["options"]["unreviewed_label"]
        return fields

    @property
    def thin_classes(self) -> list[str]:
        return [diagnosis_text(Diagnosis(count.crop, count.problem)) for count in self.classes if count.thin]

    @property
    def unlicensed(self) -> list[str]:
        return [licence.name for licence in self.licences if not licence.licence]

    def contents(self) -> Message:
        if not self.photos:
            return Message("export.photo_count", count=0)
        return Message("export.photos_by_split", count=self.photos, splits=counted(self.splits))

    def left_out_message(self) -> Message | None:
        return Message("export.left_out", causes=counted(self.left_out, "cause")) if self.left_out else None


class Counts:
    """The figures of an export, added up part by part."""

    def __init__(self) -> None:
        self.splits: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self.settled = self.corrected = self.learned = self.relabelled = self.removed = self._kept_without_file = 0
        self._classes: dict[Diagnosis, Counter[str]] = defaultdict(Counter)
        self._caption_states: Counter[str] = Counter()
        self._languages: Counter[str] = Counter()
        self._generic_kept = 0
        self._answer_states: Counter[str] = Counter()
        self._stand_ins: Counter[str] = Counter()
        self._first_by_cause: dict[str, list[str]] = defaultdict(list)
        self._diagnosis_of_copies: dict[int, Diagnosis] = {}
        self._conflicting_copies: set[int] = set()

    def add(self, part: Part) -> None:
        self.removed += len(part.removed)
        self._kept_without_file += len(part.missing)
        self.left_out.update(entry.cause for entry in part.left_out)
        self.splits.update(item.split for item in part.items)
        self._caption_states.update(item.caption_state for item in part.items)
        self._stand_ins.update(source for item in part.items for source in item.stand_ins)
        for entry in (*part.left_out, *part.missing):
            if len(images := self._first_by_cause[entry.cause]) < NAMED:
                images.append(entry.image)
        for item in part.items:
            class_ = diagnosis_of(item.label)
            self._classes[class_][item.split] += 1
            self.settled += item.status == "settled"
            self.corrected += item.replaced_diagnosis is not None
            self.learned += item.learned
            self.relabelled += item.relabelled
            self._generic_kept += item.caption_state == "generic" and bool(item.label.caption)
            if item.caption_language:
                self._languages[item.caption_language] += 1
            if item.conversations:
                self._answer_states.update(turn.state for turn in item.questions())
            if item.copy_group and self._diagnosis_of_copies.setdefault(item.copy_group, class_) != class_:
                self._conflicting_copies.add(item.copy_group)

    def by_class(self, *, for_training: bool) -> Iterator[ClassCount]:
        """Yield each class's photos by split. A vague class, such as "a fungus", is never marked as thin."""
        for_training &= "train" in map(splits.standard_name, self.splits)
        for class_ in sorted(self._classes, key=alphabetical_key):
            photos = dict(self._classes[class_])
            training = sum(count for split, count in photos.items() if splits.standard_name(split) == "train")
            is_thin = for_training and training < THIN and is_class(class_)
            yield ClassCount(class_.crop, class_.problem, photos, is_thin)

    def notes(self, answers_left_out: Mapping[str, int]) -> Iterator[Message]:
        if count := self.left_out["missing"] + self._kept_without_file:
            key = "export.note.missing_kept" if self._kept_without_file else "export.note.missing"
            yield Message(key, photos=first_few(self._first_by_cause["missing"], count))
        if count := self.left_out["changed"]:
            yield Message("export.note.changed", photos=first_few(self._first_by_cause["changed"], count))
        if self._stand_ins:
            each = (Message("sources.stand_in", source=name, count=count) for name, count in self._stand_ins.items())
            yield Message("sources.stand_ins", sources=each)
        if self.removed:
            yield Message("export.note.removed", count=self.removed)
        if count := self._caption_states["stale"]:
            yield Message("export.note.stale_captions", count=count)
        if count := self._caption_states["shared"]:
            yield Message("export.note.shared_captions", count=count)
        if count := self._caption_states["contradicts"]:
            yield Message("export.note.contradicting_captions", count=count)
        if count := self._caption_states["faulty"]:
            yield Message("export.note.faulty_captions", count=count)
        if count := self._caption_states["generic"]:
            key = "export.note.generic_captions" if self._generic_kept else "export.note.generic_captions_left_out"
            yield Message(key, count=count)
        if self._languages:
            yield Message("export.note.caption_languages", languages=counted(dict(self._languages.most_common())))
        if self._answer_states:
            yield Message("export.note.questions", states=counted(dict(self._answer_states.most_common()), "answer"))
        if answers_left_out:
            states = counted(dict(sorted(answers_left_out.items())), "answer")
            yield Message("export.note.answers_left_out", states=states)
        if self._conflicting_copies:
            yield Message("export.note.conflicting_copies", count=len(self._conflicting_copies))


def counted(counts: Mapping[str, int], kind: str | None = None) -> Iterable[Message]:
    """Return each count with its name. The names of a `kind` are stored keys, which the catalogue words."""
    return [
        Message("export.counted", number=number, name=Message(f"export.kind.{kind}.{name}") if kind else name)
        for name, number in counts.items()
    ]


def first_few(names: Sequence[Text], total: int) -> list[Text]:
    """Return the first of `total` names and how many more there are, so that a message need not hold them all."""
    return [*names[:NAMED], Message("common.and_more", count=total - NAMED)] if total > NAMED else list(names)


def file_text(message: Message) -> str:
    """Return a message as exported files give it, whichever front and language the export was made in."""
    return message.worded("cli")
