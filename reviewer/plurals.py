"""Numbers and lists in words, for messages and pages."""

from collections.abc import Mapping, Sequence

NAMED = 5
"""How many of a list a message names."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def some(names: Sequence[str], total: int | None = None) -> str:
    more = (total or len(names)) - len(names[:NAMED])
    return "; ".join(names[:NAMED]) + (f"; and {more:,} more" if more else "")
