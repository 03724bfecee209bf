"""What names say: a source's kind, and the split in the name of a folder, file or sheet."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.records import printable
from reviewer.labels import normalize
from reviewer.labels.source_list import KINDS
from reviewer.labels.splits import USUAL
from reviewer_db.records import Kind, Source

_KIND_HINTS: dict[Kind, str] = {
    "council": "council|consensus|votes",
    "llm": "llm(?![a-z])|gpt|claude|gemini",
    "model": "model|pred|classifier",
}
_SPLIT_WORD = re.compile(rf"(?i)(?<![^\W_])({'|'.join(USUAL)})(?![^\W_])")
_PLAIN_FOLDER = re.compile(
    r"(?i)(images?|imgs?|photos?|pictures?|pics|files|data(sets?)?|media|uploads?|leaf|leaves|raw|colou?r|rgb|originals?)?"
)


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
    wanted = kind or (earlier[-1].kind if earlier else hinted_kind(name) or "dataset")
    for choice in KINDS:
        if choice == wanted:
            return (earlier[-1].name if earlier else name), choice
    raise ReviewerError(f"{kind!r} is not a kind of source. Choose from: {', '.join(KINDS)}.")


def hinted_kind(name: str) -> Kind | None:
    return next((kind for kind, hints in _KIND_HINTS.items() if re.search(hints, name.lower())), None)


@lru_cache(maxsize=4096)
def split_of_folder(folder: str) -> str | None:
    return next((part for part in folder.lower().split("/") if part in USUAL), None)


@lru_cache(maxsize=4096)
def split_in(name: str) -> str | None:
    """The split that a name such as "test" or "train-00000-of-00002" is of, where it names just one."""
    found = _SPLIT_WORD.findall(name.lower())
    return found[0] if len(found) == 1 else None


def split_of_shard(file: Path) -> str | None:
    """On the Hub, whatever stands before the numbers in data/NAME-00000-of-00002.parquet is a split."""
    named = re.fullmatch(r"(\w+)-\d{5}-of-\d{5}.*\.parquet", file.name)
    return normalize.name(named[1]) if named and file.parent.name == "data" else None


def without_split(name: str) -> str:
    return _SPLIT_WORD.sub("", name).strip("-_. ") if split_in(name) else name


@lru_cache(maxsize=4096)
def is_plain_folder(name: str) -> bool:
    """Whether a folder's name says only that it holds photos, or their split."""
    return bool(_PLAIN_FOLDER.fullmatch(without_split(name)))
