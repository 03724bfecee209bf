"""Each class's reference text: how it looks early and late, and what is known of it. Experts edit it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, get_args

from reviewer.errors import ReviewerError
from reviewer.labels import normalize, vocabulary
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text, is_definite
from reviewer_db import Connection
from reviewer_db.hashes import hash_id
from reviewer_db.queries import descriptions, events, label_values
from reviewer_db.records import DescriptionPart, Diagnosis

PARTS: tuple[DescriptionPart, ...] = get_args(DescriptionPart)
GENERAL = "general"
"""The part that a vocabulary gives, which stands in where neither stage is described."""


class AuthoredText(NamedTuple):
    text: str
    author: str


@dataclass(frozen=True)
class Edit:
    """An expert's new `text` for one part of a description, where they saw `replaces`. `key` makes a retry harmless."""

    key: str
    diagnosis: Diagnosis
    part: DescriptionPart
    text: str
    replaces: str


class Descriptions:
    def __init__(self, conn: Connection) -> None:
        self.vocabulary = vocabulary.load(conn)
        self._edited: dict[Diagnosis, dict[str, AuthoredText]] = {}
        for diagnosis, part, text, author in descriptions.list_all(conn):
            parts = self._edited.setdefault(self.vocabulary.canonical_diagnosis(diagnosis), {})
            parts[part] = AuthoredText(text, author or "imported")

    def parts_of(self, diagnosis: Diagnosis) -> dict[str, AuthoredText]:
        """Return the parts that are written. A problem's text for any crop serves where it has none on this one."""
        own = {part: text for part, text in self._edited.get(diagnosis, {}).items() if text.text}
        parts = self._edited.get(Diagnosis(None, diagnosis.problem), {}) | own
        if diagnosis.problem and (about := self.vocabulary.class_facts(diagnosis)):
            parts[GENERAL] = AuthoredText(about.term.description or "", about.author)
        return {part: parts[part] for part in (*PARTS, GENERAL) if part in parts and parts[part].text}

    def appearance(self, diagnosis: Diagnosis, stage: str | None = None) -> dict[str, AuthoredText]:
        """Return the description of this stage, or failing that those of both stages, or failing that the general."""
        parts, first_word = self.parts_of(diagnosis), (stage or "").split()[:1]
        staged = {part: text for part, text in parts.items() if part in ("early", "late")}
        own = {part: text for part, text in staged.items() if part in first_word}
        return own or staged or {part: text for part, text in parts.items() if part == GENERAL}

    def full_text(self, diagnosis: Diagnosis) -> str:
        """Return all that is written of a class, for a prompt."""
        about = self.vocabulary.class_facts(diagnosis)
        cause = [f"cause: {about.term.scientific_name}"] if about and about.term.scientific_name else []
        return "\n".join([*(f"{part}: {text.text}" for part, text in self.parts_of(diagnosis).items()), *cause])

    def classes(self, conn: Connection) -> list[Diagnosis]:
        """Return the classes that are in use or have been edited."""
        used = {diagnosis_of(self.vocabulary.canonical_label(label)) for label in label_values.in_use(conn)}
        return sorted(filter(is_class, used | self._edited.keys()), key=diagnosis_text)

    def count_uses(self, conn: Connection) -> Counter[Diagnosis]:
        """Count the proposals and final labels that hold each class. Members' votes are not counted."""
        counts = Counter[Diagnosis]()
        for label, count in label_values.count_uses(conn):
            if is_class(diagnosis := diagnosis_of(self.vocabulary.canonical_label(label))):
                counts[diagnosis] += count
        return counts


def is_class(diagnosis: Diagnosis) -> bool:
    return is_definite(diagnosis.problem) and (diagnosis.crop is None or is_definite(diagnosis.crop))


def texts_by_part(parts: Mapping[str, AuthoredText]) -> dict[str, str]:
    return {part: text.text for part, text in parts.items()}


def score_target(diagnosis: Diagnosis, part: str) -> int:
    """Return the id under which judges' scores of this part are stored."""
    return hash_id((diagnosis.crop, diagnosis.problem, part))


def replace_parts(
    conn: Connection, author: str | None, edits: Iterable[tuple[Diagnosis, Mapping[DescriptionPart, str]]]
) -> int:
    """Store the parts that differ from the present ones, and return how many. Empty text withdraws a part."""
    known, changed = Descriptions(conn), 0
    for typed, texts in edits:
        diagnosis = _normalized_class(typed, texts)
        for part, text in texts.items():
            current = texts_by_part(known.parts_of(known.vocabulary.canonical_diagnosis(diagnosis))).get(part, "")
            if (text := normalize.caption(text) or "") != current:
                descriptions.add(conn, author, diagnosis, part, text)
                changed += 1
    return changed


def save_edit(conn: Connection, author: str, change: Edit) -> None:
    """Store an expert's edit, unless it would replace a text that they have not seen."""
    diagnosis, known = _normalized_class(change.diagnosis, {change.part: change.text}), Descriptions(conn)
    current = known.parts_of(known.vocabulary.canonical_diagnosis(diagnosis)).get(change.part, AuthoredText("", ""))
    text, started_from = normalize.caption(change.text) or "", normalize.caption(change.replaces) or ""
    if events.find(conn, change.key) or text in (current.text, started_from):
        return
    if (normalize.caption(current.text) or "") != started_from:
        if current.author:
            raise ReviewerError("labels.description_changed_by", author=current.author)
        raise ReviewerError("labels.description_changed")
    descriptions.add(conn, author, diagnosis, change.part, text, change.key)


def _normalized_class(typed: Diagnosis, texts: Mapping[DescriptionPart, str]) -> Diagnosis:
    """Return the class in its stored form. Raises ReviewerError if it is not a class, or a text is too long."""
    diagnosis = Diagnosis(normalize.name(typed.crop), normalize.name(typed.problem))
    if not is_class(diagnosis) or any(len(name or "") > normalize.MAX_NAME for name in diagnosis):
        raise ReviewerError("labels.not_a_class", name=diagnosis_text(typed)[:80])
    for part, text in texts.items():
        if len(text) > normalize.MAX_TEXT:
            raise ReviewerError(
                "labels.description_too_long", part=part, name=diagnosis_text(diagnosis), most=normalize.MAX_TEXT
            )
    return diagnosis
