"""One photo of an export, with all that any format writes of it. Items are stored as JSON lists: add fields last."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from reviewer.labels.cells import LABEL_COLUMNS, label_cells
from reviewer_db.records import Diagnosis, Label

_ABOUT = ("status", "examined", "caption_state", "probable", "fallback", "root", "sha256", "copy_group")
COLUMNS = ("image", "split", *LABEL_COLUMNS, *_ABOUT, *(f"{name}_source" for name in LABEL_COLUMNS))
KEYS = ("source_path", *COLUMNS[1:])
"""The columns where `image` is the photo itself."""
FLAGS = ("probable", "fallback")


class Asked(NamedTuple):
    """A question whose answer may be trained on."""

    question: str
    answer: str
    options: Sequence[str]
    task: str | None
    general: bool
    state: str
    source: str
    was: str | None
    """The machine's answer, where an expert corrected it."""


class Item(NamedTuple):
    photo: int
    image: str
    root: str
    sha256: str | None
    split: str
    """Empty until one is drawn."""
    label: Label
    """With no caption that contradicts it."""
    status: str
    examined: str
    caption_state: str
    probable: bool
    fallback: bool
    """No expert has checked the label, and it is a vendor's output."""
    sources: Sequence[str | None]
    """Who or what gave each of `LABEL_COLUMNS`."""
    copy_group: int | None
    was: Diagnosis | None
    """The machine's diagnosis, where an expert corrected it."""
    was_caption: str | None
    conversations: Sequence[Sequence[Asked]]
    rows: Sequence[Any] = ()
    """What the format made of all that."""

    def cells(self) -> tuple[str | int | None, ...]:
        """A cell for each of `COLUMNS`."""
        about = (self.status, self.examined, self.caption_state, self.probable, self.fallback, self.root, self.sha256)
        return self.image, self.split, *label_cells(self.label), *about, self.copy_group, *self.sources

    def record(self) -> dict[str, str | bool]:
        """By `KEYS`. Empty text and not null: a column that is all null in one split stops a load."""
        cells = (cell if isinstance(cell, bool) else str(cell or "") for cell in self.cells())
        return dict(zip(KEYS, cells, strict=True))

    def questions(self) -> Iterable[Asked]:
        """Each once, whichever conversations it is in."""
        return {its[:2]: its for turns in self.conversations for its in turns}.values()

    def source_of(self, field: str) -> str | None:
        return self.sources[LABEL_COLUMNS.index(field)]

    def omitted(self, reason: str) -> "Omitted":
        return Omitted(self.photo, self.image, self.root, reason)


class Omitted(NamedTuple):
    photo: int
    image: str
    root: str
    reason: str
    """A cause, and after a colon its details."""


def restored(row: Sequence[Any]) -> Item:
    """From JSON, in which every tuple is a list."""
    conversations = [[Asked(*its) for its in conversation] for conversation in row[15]] if row[15] else ()
    return Item._make((*row[:5], Label._make(row[5]), *row[6:15], conversations, *row[16:]))
