"""The values that a label's fields hold, and the one spelling that each is stored in."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from reviewer_db.records import Label

FIELDS = Label._fields
HEALTHY = "healthy"
NONE = "none"
CANNOT_TELL = "cannot tell"
GROUPS = (
    "a fungus",
    "a bacterium",
    "a virus",
    "a pest",
    "a nutrient disorder",
    "drought or heat damage",
    "chemical damage",
)
"""Answers for an expert who can name the kind of problem and no more."""
RESERVED = frozenset({HEALTHY, NONE, CANNOT_TELL, *GROUPS})

MAX_NAME = 200
MAX_TEXT = 20_000

_BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "null"}
_UNSURE = {"can't tell", "can’t tell", "cant tell", "can not tell", "unknown", "unsure", "not sure", "?"}
_TYPEWRITTEN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013", "''\"\"--")


def words(text: str) -> str:
    """`text` in lower case with single spaces: case, spacing and underscores never matter."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("_", " ").lower().split())


@lru_cache(maxsize=65536)
def key(stored: str) -> str:
    """Equal for names that differ only in spacing, in a hyphen between letters, or in how their marks are typeset."""
    return re.sub(r" |(?<=[^\W\d])-(?=[^\W\d])", "", stored.translate(_TYPEWRITTEN))


@lru_cache(maxsize=65536)
def overlap(one: str, other: str) -> bool:
    """Whether one name could pass for the other, as "rust" for "leaf rust"."""
    own, theirs = (set(re.split(r"[\s,;./()-]+", name.lower())) - {""} for name in (one, other))
    return own <= theirs or own >= theirs


@lru_cache(maxsize=65536)
def name(text: str | None) -> str | None:
    """The stored form of a name, or None where the text gives none."""
    plain = words(text or "")
    if plain in _BLANKS:
        return None
    return CANNOT_TELL if plain in _UNSURE else plain


def names(texts: Iterable[str]) -> tuple[str, ...]:
    """Several names, whose order never matters. Semicolons and bars separate them too."""
    return tuple(sorted({found for text in texts for part in re.split("[;|]", text) if (found := name(part))}))


def caption(text: str | None) -> str | None:
    """The stored form of a caption. Its wording is kept; line ends and runs of spaces are not."""
    plain = " ".join(unicodedata.normalize("NFC", text or "").split())
    return None if plain.lower() in _BLANKS else plain


def tidy(label: Label) -> Label:
    """`label` in its stored form. Raises ValueError where a field is past its limit."""
    crop, disease, pest, further, stage, severity, text = label
    if len(text or "") > MAX_TEXT:
        raise ValueError(f"the caption is longer than {MAX_TEXT:,} characters")
    if max(map(len, filter(None, (crop, disease, pest, stage, severity, *further))), default=0) > MAX_NAME:
        raise ValueError(f"a name is longer than {MAX_NAME} characters")
    others = names(further) if further else ()
    return Label(name(crop), name(disease), name(pest), others, name(stage), name(severity), caption(text))
