"""A source's name and kind, and the splits that folder names give."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reviewer.errors import ReviewerError
from reviewer.importing.records import printable
from reviewer.labels.lineup import KINDS
from reviewer_db.records import Kind, Source

_KIND_HINTS: dict[Kind, str] = {
    "council": "council|consensus",
    "llm": "llm(?![a-z])|gpt|claude|gemini",
    "model": "model|pred|classifier",
}
_SPLIT_FOLDERS = {"train", "training", "valid", "validation", "val", "dev", "test", "testing"}


def person_or_source(name: str, what: str) -> str:
    name = " ".join(printable(name).split())
    if not 0 < len(name) <= 100:
        raise ReviewerError(f"A {what}'s name has 1 to 100 characters, and {name[:100]!r} does not. Give another.")
    return name


def source_identity(name: str, kind: str | None, known: Sequence[Source]) -> tuple[str, Kind]:
    """A known source keeps its spelling and, unless told otherwise, its kind."""
    name = person_or_source(name, "source")
    if "@" in name:
        raise ReviewerError(f"The source name {name!r} holds '@', which marks a version. Give another with --source.")
    earlier = [source for source in known if source.name.casefold() == name.casefold()]
    hinted = [kind for kind, hints in _KIND_HINTS.items() if re.search(hints, name.lower())]
    wanted = kind or (earlier[-1].kind if earlier else next(iter(hinted), "dataset"))
    for choice in KINDS:
        if choice == wanted:
            return (earlier[-1].name if earlier else name), choice
    raise ReviewerError(f"{kind!r} is not a kind of source. Choose from: {', '.join(KINDS)}.")


@lru_cache(maxsize=4096)
def split_of_folder(folder: str) -> str | None:
    return next((part for part in folder.lower().split("/") if part in _SPLIT_FOLDERS), None)
