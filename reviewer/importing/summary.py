"""What an import understood and did, and what it could not use."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.importing.headings import plain
from reviewer.importing.parts import Understanding
from reviewer.importing.records import printable
from reviewer.photos.roots import Roots
from reviewer.plurals import counted
from reviewer.results import Result
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import imports, photos
from reviewer_db.records import LeftOut

_LISTED = 12

_CHANGED = "the file has changed since it was labelled: put it back, or run `reviewer check --accept-changed`"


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
    summary: str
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


def describe(problem: LeftOut) -> str:
    row = f", row {problem.row}" if problem.row else ""
    name = Path(problem.file).name
    value = f": {problem.value!r}" if problem.value != name else ""
    return f"{name}{row}{value}: {problem.reason}"


def nothing_usable(path: Path, unusable: Sequence[LeftOut], notes: Sequence[str] = ()) -> ReviewerError:
    shown = 1 if len({its.reason for its in unusable}) == 1 else 3
    more = [f"and {len(unusable) - shown:,} more"] if len(unusable) > shown else []
    lines = [*map(describe, sorted(unusable, key=_by_row)[:shown]), *more, *notes]
    return ReviewerError("\n  ".join([f"Nothing in {path} could be used, so nothing was imported.", *lines]))


def keep_left_out(store: Store, files: Collection[str], unusable: list[LeftOut]) -> None:
    """Store what this reading of `files` left out, in place of what an earlier one did."""
    unusable.sort(key=_by_row)
    with store.write() as conn:
        for file in {*map(printable, files), *(problem.file for problem in unusable)}:
            imports.forget_left_out(conn, file)
    for batch in batched(unusable, 5000):
        with store.write() as conn:
            imports.add_left_out(conn, batch)


def problems(store: Store, conn: Connection, limit: int | None) -> Iterator[LeftOut]:
    """Photos found broken, missing or changed, then what imports left out: `limit` of each at most."""
    roots = Roots(store, conn)
    for condition in ("broken", "missing"):
        for photo in photos.after(conn, 0, limit, condition):
            yield LeftOut(str(roots.folders[photo.root]), None, photo.path, photo.fault or condition)
    if limit is None:  # it reads every row, which a page cannot wait for
        for photo in photos.changed(conn):
            yield LeftOut(str(roots.folders[photo.root]), None, photo.path, _CHANGED)
    yield from imports.list_left_out(conn, limit)


def _by_row(problem: LeftOut) -> tuple[str, int]:
    return problem.file, problem.row or 0
