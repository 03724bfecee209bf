"""The values that a label's fields hold, and the one spelling that each is stored in."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from reviewer.errors import ReviewerError
from reviewer_db.records import Label

FIELDS = Label._fields
HEALTHY = "healthy"
NONE = "none"
CANNOT_TELL = "cannot tell"
PROBLEM_GROUPS = (
    "a fungus",
    "a bacterium",
    "a virus",
    "a pest",
    "a nutrient disorder",
    "drought or heat damage",
    "chemical damage",
)
"""Answers for an expert who can name the kind of problem and no more."""
RESERVED = frozenset({HEALTHY, NONE, CANNOT_TELL, *PROBLEM_GROUPS})

MAX_NAME = 200
MAX_TEXT = 20_000

_BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "null"}
_UNSURE = {"can't tell", "can’t tell", "cant tell", "can not tell", "unknown", "unsure", "not sure", "?"}
_TO_ASCII_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013", "''\"\"--")


class TooLongError(ReviewerError, ValueError):
    """A field of a label is past its limit."""


def normalized_text(text: str) -> str:
    """Return `text` in lower case with single spaces, since case, spacing and underscores never matter."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("_", " ").lower().split())


def plain_marks(text: str) -> str:
    """Return `text` with the quotes and dashes of a keyboard, in place of those that a word processor sets."""
    return text.translate(_TO_ASCII_MARKS)


def metadata_key(value: str) -> str:
    """Return what all spellings of a value of metadata share. Spaces stay, since plot "1 12" is not plot "11 2"."""
    return plain_marks(normalized_text(value))


@lru_cache(maxsize=65536)
def comparison_key(stored: str) -> str:
    """Return a key that ignores spacing, hyphens between letters, and how quotes and dashes are typeset."""
    return re.sub(r" |(?<=[^\W\d])-(?=[^\W\d])", "", plain_marks(stored))


@lru_cache(maxsize=65536)
def names_overlap(one: str, other: str) -> bool:
    """Whether one name could pass for the other, as "rust" for "leaf rust"."""
    own, theirs = (set(re.split(r"[\s,;./()-]+", name.lower())) - {""} for name in (one, other))
    return own <= theirs or own >= theirs


@lru_cache(maxsize=65536)
def name(text: str | None) -> str | None:
    """Return the stored form of a name, or None if the text is blank."""
    plain = normalized_text(text or "")
    if plain in _BLANKS:
        return None
    return CANNOT_TELL if plain in _UNSURE else plain


def names(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the stored names in sorted order. A text can hold several, between semicolons or bars."""
    return tuple(sorted({stored for text in texts for part in re.split("[;|]", text) if (stored := name(part))}))


def caption(text: str | None) -> str | None:
    """Return the stored form of a caption, which keeps its wording but not line ends or runs of spaces."""
    plain = " ".join(unicodedata.normalize("NFC", text or "").split())
    return None if plain.lower() in _BLANKS else plain


def normalized_label(label: Label) -> Label:
    """Return `label` in its stored form, or raise TooLongError."""
    if len(label.caption or "") > MAX_TEXT:
        raise TooLongError("labels.caption_too_long", most=MAX_TEXT)
    spellings = (label.crop, label.disease, label.pest, label.stage, label.severity, *label.further)
    if max(map(len, filter(None, spellings)), default=0) > MAX_NAME:
        raise TooLongError("labels.name_too_long", most=MAX_NAME)
    return Label(
        crop=name(label.crop),
        disease=name(label.disease),
        pest=name(label.pest),
        further=names(label.further) if label.further else (),
        stage=name(label.stage),
        severity=name(label.severity),
        caption=caption(label.caption),
    )
