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
    """Split each caption into spans. The first is compared with all the others, and each of those with the first."""
    words = [_WORD.findall(caption or "") for caption in captions]
    marked: list[set[int]] = [set() for _ in captions]
    given = [index for index, caption in enumerate(words) if caption]
    for other in given[1:]:
        matcher = SequenceMatcher(None, _normalized(words[given[0]]), _normalized(words[other]))
        for change, start, end, other_start, other_end in matcher.get_opcodes():
            if change != "equal":
                marked[given[0]].update(range(start, end))
                marked[other].update(range(other_start, other_end))
    return list(map(_spans, words, marked))


def _normalized(words: Sequence[str]) -> list[str]:
    return [word.strip(" .,;:!?").casefold() for word in words]


def _spans(words: Sequence[str], marked: set[int]) -> tuple[Span, ...]:
    runs = groupby(range(len(words)), key=marked.__contains__)
    return tuple(Span("".join(words[place] for place in run), differs) for differs, run in runs)
