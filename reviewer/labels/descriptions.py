"""Each class's reference text: how it looks early and late, and what is known of it. Experts edit it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, get_args

from reviewer.errors import ReviewerError
from reviewer.labels import normalize
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.diagnosis import diagnosis, in_words, is_definite
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db import Connection
from reviewer_db.bulk import hash_id
from reviewer_db.queries import descriptions, events, label_values
from reviewer_db.records import Diagnosis, Part

PARTS: tuple[Part, ...] = get_args(Part)
STAGES = PARTS[:2]
GENERAL = "general"
"""The description in a vocabulary, which stands in where neither stage has one."""


class Text(NamedTuple):
    words: str
    author: str


@dataclass(frozen=True)
class Edit:
    """One part of one class's description, as an expert left it."""

    key: str
    """Makes a retry harmless."""
    diagnosis: Diagnosis
    part: Part
    text: str
    replaces: str
    """The text that the expert started from."""


class Descriptions:
    def __init__(self, conn: Connection) -> None:
        self.vocabulary: Vocabulary = vocabularies.load(conn)
        self._edited: dict[Diagnosis, dict[str, Text]] = {}
        for said, part, words, author in descriptions.list_all(conn):
            self._edited.setdefault(self.vocabulary.diagnosis(said), {})[part] = Text(words, author or "imported")

    def of(self, said: Diagnosis) -> dict[str, Text]:
        """By part, those that it has. A problem's text for any crop serves where it has none on this one."""
        own = {part: its for part, its in self._edited.get(said, {}).items() if its.words}
        found = self._edited.get(Diagnosis(None, said.problem), {}) | own
        if said.problem and (about := self.vocabulary.about(said)):
            found[GENERAL] = Text(about[1].description or "", about[0])
        return {part: found[part] for part in (*PARTS, GENERAL) if part in found and found[part].words}

    def looks(self, said: Diagnosis, stage: str | None = None) -> dict[str, Text]:
        """That of the stage, if it is known and described; else those of either stage; else the vocabulary's."""
        found, begins = self.of(said), (stage or "").split()[:1]
        staged: dict[str, Text] = {part: its for part, its in found.items() if part in STAGES}
        own = {part: its for part, its in staged.items() if part in begins}
        return own or staged or {part: its for part, its in found.items() if part == GENERAL}

    def knowledge(self, said: Diagnosis) -> str:
        """All that is written of it."""
        _, term = self.vocabulary.about(said) or (None, None)
        cause = [f"cause: {term.scientific_name}"] if term and term.scientific_name else []
        return "\n".join([*(f"{part}: {its.words}" for part, its in self.of(said).items()), *cause])

    def classes(self, conn: Connection) -> list[Diagnosis]:
        """Those in use, and those that have been edited."""
        used = {diagnosis(self.vocabulary.read(label)) for label in label_values.in_use(conn)}
        return sorted(filter(is_class, used | self._edited.keys()), key=in_words)

    def uses(self, conn: Connection) -> Counter[Diagnosis]:
        """How many proposals and final labels hold each class. An outvoted member's name is in none."""
        found = Counter[Diagnosis]()
        for label, count in label_values.count_uses(conn):
            found[diagnosis(self.vocabulary.read(label))] += count
        return Counter({said: count for said, count in found.items() if is_class(said)})


def is_class(said: Diagnosis) -> bool:
    return is_definite(said.problem) and (said.crop is None or is_definite(said.crop))


def words(texts: Mapping[str, Text]) -> dict[str, str]:
    return {part: its.words for part, its in texts.items()}


def target(said: Diagnosis, part: str) -> int:
    """What judges' scores of it are kept under."""
    return hash_id((*said, part))


def edit(conn: Connection, author: str | None, edits: Iterable[tuple[Diagnosis, Mapping[Part, str]]]) -> int:
    """Empty text withdraws a part. Returns how many parts changed."""
    known, changed = Descriptions(conn), 0
    for said, part, text in _tidied(edits):
        now = known.of(known.vocabulary.diagnosis(said)).get(part)
        if text != (now.words if now else ""):
            descriptions.add(conn, author, said, part, text)
            changed += 1
    return changed


def save(conn: Connection, author: str, change: Edit) -> None:
    """Store an expert's edit, unless it would replace a text that they have not seen."""
    [(diagnosis, part, text)] = _tidied([(change.diagnosis, {change.part: change.text})])
    known = Descriptions(conn)
    current = known.of(known.vocabulary.diagnosis(diagnosis)).get(part, Text("", ""))
    started_from = normalize.caption(change.replaces) or ""
    if events.find(conn, change.key) or text in (current.words, started_from):
        return
    if (normalize.caption(current.words) or "") != started_from:
        author_note = f" ({current.author})" if current.author else ""
        raise ReviewerError(f"The text was changed while you were editing it{author_note}.")
    descriptions.add(conn, author, diagnosis, part, text, change.key)


def _tidied(edits: Iterable[tuple[Diagnosis, Mapping[Part, str]]]) -> Iterator[tuple[Diagnosis, Part, str]]:
    for typed, texts in edits:
        said = Diagnosis(*map(normalize.name, typed))
        if not is_class(said) or any(len(its or "") > normalize.MAX_NAME for its in said):
            raise ReviewerError(f"{in_words(typed)[:80]!r} is no class. Name a disease, a pest, or healthy.")
        for part, text in texts.items():
            if len(text) > normalize.MAX_TEXT:
                raise ReviewerError(f"The {part} text of {in_words(said)} is over {normalize.MAX_TEXT:,} characters.")
            yield said, part, normalize.caption(text) or ""
