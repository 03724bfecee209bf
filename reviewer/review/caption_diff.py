"""Where captions differ, word by word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

_WORD = re.compile(r"\S+\s*")


class Span(NamedTuple):
    text: str
    differs: bool


def mark_differences(captions: Sequence[str | None]) -> list[tuple[Span, ...]]:
    """Each caption in spans. The first is compared with all the others, and each of those with the first."""
    words = [_WORD.findall(caption or "") for caption in captions]
    marked: list[set[int]] = [set() for _ in captions]
    given = [index for index, found in enumerate(words) if found]
    for other in given[1:]:
        matcher = SequenceMatcher(None, _plain(words[given[0]]), _plain(words[other]))
        for change, low, high, their_low, their_high in matcher.get_opcodes():
            if change != "equal":
                marked[given[0]].update(range(low, high))
                marked[other].update(range(their_low, their_high))
    return [_spans(found, places) for found, places in zip(words, marked, strict=True)]


def _plain(words: Sequence[str]) -> list[str]:
    return [word.strip(" .,;:!?").casefold() for word in words]


def _spans(words: Sequence[str], marked: set[int]) -> tuple[Span, ...]:
    runs = groupby(range(len(words)), key=marked.__contains__)
    return tuple(Span("".join(words[place] for place in run), differs) for differs, run in runs)
