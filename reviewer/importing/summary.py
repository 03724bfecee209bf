"""What an import understood and did."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reviewer.importing.columns.aliases import plain
from reviewer.importing.inputs import Understanding
from reviewer.importing.records import printable
from reviewer.messages import Text
from reviewer.plurals import counted
from reviewer.results import LeftOut, Result

_LISTED = 12


@dataclass(frozen=True, repr=False)
class Imported(Result):
    """The result of an import."""

    photos: int
    """New photos."""
    labels: int
    """New proposals."""
    decisions: int
    """New decisions."""
    left_out: tuple[LeftOut, ...]
    """A (file, row, value, reason) for everything that could not be used."""
    message: Text
    _understood: Sequence[Understanding] = ()


@dataclass(frozen=True)
class Outcome:
    """Of one part."""

    usable: int = 0
    photos: int = 0
    labels: int = 0
    decisions: int = 0
    lines: Sequence[str] = ()
    unusable: Sequence[LeftOut] = field(default_factory=list)
    failed: bool = False
    idle: bool = False
    """A folder that has nothing to add to its tables."""


def told(
    parts: Sequence[tuple[Understanding, Outcome]], notes: Sequence[str], unusable: Sequence[LeftOut], *, dry: bool
) -> Imported:
    shown = [its for its in parts if not its[1].idle] or parts
    photos = sum(outcome.photos for _, outcome in parts)
    labels = sum(outcome.labels for _, outcome in parts)
    decisions = sum(outcome.decisions for _, outcome in parts)
    lines = ["Dry run: nothing was changed."] if dry else []
    new = [counted(*its) for its in ((photos, "new photo"), (labels, "label"), (decisions, "decision")) if its[0]]
    if len(shown) > 1 and new:
        lines.append(f"In all: {', '.join(new)}.")
    for understanding, outcome in shown:
        done = [re.sub("^Imported", "Would import", line) if dry else line for line in outcome.lines]
        if not done or (outcome.unusable and len(shown) > 1):
            unused = f"{len(outcome.unusable):,} of its photos or rows could not be used."
            done.append(unused if done else _none_usable(outcome))
        lines.append(f"{understanding.title}: {understanding.what}.")
        lines += (f"  {line}" for line in (*_columns(understanding), *done, *_unmapped(understanding)))
    lines += notes
    if unusable:
        lines.append(f"{len(unusable):,} could not be used.")
    return Imported(photos, labels, decisions, tuple(unusable), "\n".join(lines), [its for its, _ in shown])


def _none_usable(outcome: Outcome) -> str:
    return "Nothing in it could be used" + "".join(f": {its.reason}" for its in outcome.unusable[:1]) + "."


def _columns(understanding: Understanding) -> Iterator[str]:
    by_role = defaultdict(list)
    for column in understanding.columns:
        by_role[column.role].append(column.heading)
    kept = by_role.pop("metadata", [])
    if read := [
        role if list(map(plain, its)) == [role] else f"{role} from {_some(its, 4)}" for role, its in by_role.items()
    ]:
        yield f"Read: {'; '.join(read)}."
    if kept:
        yield f"{understanding.rest}: {_some(kept, _LISTED)}."


def _unmapped(understanding: Understanding) -> Iterator[str]:
    for role, values in understanding.unmapped.items():
        listed = sorted(map(printable, values))
        example = f'--value "{role}:{listed[0]}={"CROP,PROBLEM" if role == "class" else "NAME"}"'
        yield f"Needs a mapping, such as {example}: {_some(listed, 40)}."


def _some(items: Sequence[str], most: int) -> str:
    return (
        ", ".join(items) if len(items) <= most else f"{', '.join(items[: most - 1])} and {len(items) - most + 1:,} more"
    )
