"""What an import did, and what it could not use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.records import printable
from reviewer.photos.roots import Roots
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import imports, photos
from reviewer_db.records import LeftOut


@dataclass(frozen=True)
class Imported:
    """The result of an import. `str()` of it is the summary that the app and the command line show."""

    photos: int
    """New photos."""
    labels: int
    """New proposals."""
    decisions: int
    """New decisions."""
    left_out: tuple[LeftOut, ...]
    """A (file, row, value, reason) for everything that could not be used."""
    summary: str

    def __str__(self) -> str:
        return self.summary

    __repr__ = __str__


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe(problem: LeftOut) -> str:
    row = f", row {problem.row}" if problem.row else ""
    return f"{Path(problem.file).name}{row}: {problem.value!r}: {problem.reason}"


def nothing_usable(path: Path, unusable: Sequence[LeftOut]) -> ReviewerError:
    first = "".join(f"\n  {describe(problem)}" for problem in sorted(unusable, key=_by_row)[:3])
    more = f"\n  and {len(unusable) - 3:,} more" if len(unusable) > 3 else ""
    return ReviewerError(f"Nothing in {path} could be used, so nothing was imported.{first}{more}")


def keep_left_out(store: Store, path: Path, unusable: list[LeftOut]) -> tuple[LeftOut, ...]:
    """Store what this reading of `path` left out, in place of what an earlier one did."""
    unusable.sort(key=_by_row)
    with store.write() as conn:
        imports.forget_left_out(conn, printable(str(path)))
    for first in range(0, len(unusable), 5000):
        with store.write() as conn:
            imports.add_left_out(conn, unusable[first : first + 5000])
    return tuple(unusable)


def problems(store: Store, conn: Connection, limit: int | None) -> Iterator[LeftOut]:
    """Photos found broken or missing since their import, then what imports left out: `limit` of each at most."""
    roots = Roots(store, conn)
    for condition in ("broken", "missing"):
        for photo in photos.after(conn, 0, limit, condition):
            yield LeftOut(str(roots.folders[photo.root]), None, photo.path, photo.fault or condition)
    yield from imports.list_left_out(conn, limit)


def _by_row(problem: LeftOut) -> int:
    return problem.row or 0
