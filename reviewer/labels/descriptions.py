"""Each class's reference text: how it looks early and late, and what is known of it. Experts edit it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, get_args

from reviewer.errors import ReviewerError
from reviewer.labels import normalize, vocabulary
from reviewer.labels.diagnosis import diagnosis as diagnosis_of
from reviewer.labels.diagnosis import in_words, is_definite
from reviewer_db import Connection
from reviewer_db.hashes import hash_id
from reviewer_db.queries import descriptions, events, label_values
from reviewer_db.records import Diagnosis, Part

PARTS: tuple[Part, ...] = get_args(Part)
GENERAL = "general"
"""The part that a vocabulary gives, which stands in where neither stage is described."""


class Text(NamedTuple):
    words: str
    author: str


@dataclass(frozen=True)
class Edit:
    """An expert's new `text` for one part of a description, where they saw `replaces`. `key` makes a retry harmless."""

    key: str
    diagnosis: Diagnosis
    part: Part
    text: str
    replaces: str


class Descriptions:
    def __init__(self, conn: Connection) -> None:
        self.vocabulary = vocabulary.load(conn)
        self._edited: dict[Diagnosis, dict[str, Text]] = {}
        for diagnosis, part, text, author in descriptions.list_all(conn):
            parts = self._edited.setdefault(self.vocabulary.diagnosis(diagnosis), {})
            parts[part] = Text(text, author or "imported")

    def of(self, diagnosis: Diagnosis) -> dict[str, Text]:
        """Return the parts that are written. A problem's text for any crop serves where it has none on this one."""
        own = {part: text for part, text in self._edited.get(diagnosis, {}).items() if text.words}
        parts = self._edited.get(Diagnosis(None, diagnosis.problem), {}) | own
        if diagnosis.problem and (about := self.vocabulary.about(diagnosis)):
            parts[GENERAL] = Text(about.term.description or "", about.author)
        return {part: parts[part] for part in (*PARTS, GENERAL) if part in parts and parts[part].words}

    def looks(self, diagnosis: Diagnosis, stage: str | None = None) -> dict[str, Text]:
        """Return the description of this stage, or failing that those of both stages, or failing that the general."""
        parts, first_word = self.of(diagnosis), (stage or "").split()[:1]
        staged = {part: text for part, text in parts.items() if part in ("early", "late")}
        own = {part: text for part, text in staged.items() if part in first_word}
        return own or staged or {part: text for part, text in parts.items() if part == GENERAL}

    def knowledge(self, diagnosis: Diagnosis) -> str:
        """Return all that is written of a class, for a prompt."""
        about = self.vocabulary.about(diagnosis)
        cause = [f"cause: {about.term.scientific_name}"] if about and about.term.scientific_name else []
        return "\n".join([*(f"{part}: {text.words}" for part, text in self.of(diagnosis).items()), *cause])

    def classes(self, conn: Connection) -> list[Diagnosis]:
        """Return the classes that are in use or have been edited."""
        used = {diagnosis_of(self.vocabulary.read(label)) for label in label_values.in_use(conn)}
        return sorted(filter(is_class, used | self._edited.keys()), key=in_words)

    def uses(self, conn: Connection) -> Counter[Diagnosis]:
        """Count the proposals and final labels that hold each class. Members' votes are not counted."""
        counts = Counter[Diagnosis]()
        for label, count in label_values.count_uses(conn):
            if is_class(diagnosis := diagnosis_of(self.vocabulary.read(label))):
                counts[diagnosis] += count
        return counts


def is_class(diagnosis: Diagnosis) -> bool:
    return is_definite(diagnosis.problem) and (diagnosis.crop is None or is_definite(diagnosis.crop))


def words(parts: Mapping[str, Text]) -> dict[str, str]:
    return {part: text.words for part, text in parts.items()}


def target(diagnosis: Diagnosis, part: str) -> int:
    """Return the id under which judges' scores of this part are stored."""
    return hash_id((diagnosis.crop, diagnosis.problem, part))


def edit(conn: Connection, author: str | None, edits: Iterable[tuple[Diagnosis, Mapping[Part, str]]]) -> int:
    """Store the parts that differ from the present ones, and return how many. Empty text withdraws a part."""
    known, changed = Descriptions(conn), 0
    for typed, texts in edits:
        diagnosis = _normalized_class(typed, texts)
        for part, text in texts.items():
            current = words(known.of(known.vocabulary.diagnosis(diagnosis))).get(part, "")
            if (text := normalize.caption(text) or "") != current:
                descriptions.add(conn, author, diagnosis, part, text)
                changed += 1
    return changed


def save(conn: Connection, author: str, change: Edit) -> None:
    """Store an expert's edit, unless it would replace a text that they have not seen."""
    diagnosis, known = _normalized_class(change.diagnosis, {change.part: change.text}), Descriptions(conn)
    current = known.of(known.vocabulary.diagnosis(diagnosis)).get(change.part, Text("", ""))
    text, started_from = normalize.caption(change.text) or "", normalize.caption(change.replaces) or ""
    if events.find(conn, change.key) or text in (current.words, started_from):
        return
    if (normalize.caption(current.words) or "") != started_from:
        if current.author:
            raise ReviewerError("labels.description_changed_by", author=current.author)
        raise ReviewerError("labels.description_changed")
    descriptions.add(conn, author, diagnosis, change.part, text, change.key)


def _normalized_class(typed: Diagnosis, texts: Mapping[Part, str]) -> Diagnosis:
    """Return the class in its stored form. Raises ReviewerError if it is not a class, or a text is too long."""
    diagnosis = Diagnosis(normalize.name(typed.crop), normalize.name(typed.problem))
    if not is_class(diagnosis) or any(len(name or "") > normalize.MAX_NAME for name in diagnosis):
        raise ReviewerError("labels.not_a_class", name=in_words(typed)[:80])
    for part, text in texts.items():
        if len(text) > normalize.MAX_TEXT:
            raise ReviewerError(
                "labels.description_too_long", part=part, name=in_words(diagnosis), most=normalize.MAX_TEXT
            )
    return diagnosis
