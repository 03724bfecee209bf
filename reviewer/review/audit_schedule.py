"""When the audit has its turn. Pure: no database."""

from collections.abc import Iterator
from itertools import chain
from math import floor


def is_audit(turn: int, share: float) -> bool:
    """Whether a reviewer's photo number `turn`, counted from 0, is to be an audit."""
    return floor((turn + 1) * share + 1e-9) > floor(turn * share + 1e-9)


def interleave(turns: range, share: float, audits: Iterator[int], doubts: Iterator[int]) -> dict[int, bool]:
    """A photo for each turn while any are left, and whether it is an audit."""
    picked: dict[int, bool] = {}
    for turn in turns:
        offers = ((id, False) for id in doubts)
        first = ((id, True) for id in audits) if is_audit(turn, share) else ()
        if found := next(((id, audit) for id, audit in chain(first, offers) if id not in picked), None):
            picked[found[0]] = found[1]
    return picked
