"""Which of a reviewer's turns go to the blind audit."""

from collections.abc import Iterator
from itertools import chain
from math import floor


def is_audit(turn: int, share: float) -> bool:
    """Return whether a reviewer's photo number `turn`, counted from 0, is to be an audit."""
    return floor((turn + 1) * share + 1e-9) > floor(turn * share + 1e-9)


def interleave(turns: range, share: float, audits: Iterator[int], doubts: Iterator[int]) -> dict[int, bool]:
    """Pick a photo for each turn while any are left, and return whether each is an audit."""
    picked: dict[int, bool] = {}
    for turn in turns:
        from_audit = ((id, True) for id in audits) if is_audit(turn, share) else ()
        candidates = chain(from_audit, ((id, False) for id in doubts))
        if choice := next(((id, audit) for id, audit in candidates if id not in picked), None):
            picked.update([choice])
    return picked
