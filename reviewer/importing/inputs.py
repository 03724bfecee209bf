"""What a path turns out to hold: parts that each become a source, a vocabulary or experts' decisions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from reviewer.errors import ReviewerError
from reviewer.importing.columns.row_parser import Row, RowReader
from reviewer.importing.extract import Unpacker
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import Records
from reviewer.labels.class_names import ClassNames
from reviewer.messages import Message
from reviewer.results import LeftOut
from reviewer_db.records import Term


@dataclass(frozen=True)
class Context:
    """What reading any part of one import needs."""

    options: ImportOptions
    classes: ClassNames
    unpacker: Unpacker
    root: Path
    """The folder that photo paths start from."""


@dataclass(frozen=True)
class Column:
    heading: str
    role: str
    example: str


@dataclass(frozen=True)
class Understanding:
    """What one part was taken for, to show to the user."""

    title: str
    what: str
    columns: Sequence[Column] = ()
    unmapped: Mapping[str, set[str]] = field(default_factory=dict)
    """Filled as its rows are read."""
    rest: str = "Kept as metadata"
    """What becomes of the columns that have no role."""


class UnmappedError(ReviewerError):
    """A table that can be read once the user has said what its columns are."""

    def __init__(self, message: Message | str, understanding: Understanding) -> None:
        super().__init__(message)
        self.understanding = understanding

    def __reduce__(self) -> tuple[type["UnmappedError"], tuple[Message, Understanding]]:
        return UnmappedError, (self.message, self.understanding)


@dataclass(frozen=True)
class Part:
    role: Literal["labels", "decisions"]
    name: str
    files: Sequence[Path]
    understanding: Understanding
    reader: RowReader
    records: Callable[[], Records]
    root: Path
    kind: str | None = None
    """Where the part itself shows it."""

    def rows(self) -> Iterator[Row | LeftOut]:
        return self.reader.read(self.records())


@dataclass(frozen=True)
class Glossary:
    name: str
    files: Sequence[Path]
    understanding: Understanding
    terms: Callable[[], Iterator[Term | LeftOut]]
