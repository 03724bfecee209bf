"""The rows and photos that cannot be used: storing, listing and wording them."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.importing.records import printable
from reviewer.messages import Message, lines
from reviewer.photos.roots import Roots
from reviewer.photos.scan import CHANGED
from reviewer.results import LeftOut
from reviewer.storage.store import Store
from reviewer_db import Connection, records
from reviewer_db.queries import imports, photos


def describe(problem: LeftOut) -> str:
    return str(problem.message)


def nothing_usable(path: Path, unusable: Sequence[LeftOut], notes: Sequence[str] = ()) -> ReviewerError:
    shown = 1 if len({its.reason for its in unusable}) == 1 else 3
    more = [f"and {len(unusable) - shown:,} more"] if len(unusable) > shown else []
    details = [*map(describe, sorted(unusable, key=_by_row)[:shown]), *more, *notes]
    return ReviewerError("\n  ".join([f"Nothing in {path} could be used, so nothing was imported.", *details]))


def keep_left_out(store: Store, files: Collection[str], unusable: list[LeftOut]) -> None:
    """Store what this reading of `files` left out, in place of what an earlier one did."""
    unusable.sort(key=_by_row)
    with store.write() as conn:
        for file in {*map(printable, files), *(problem.file for problem in unusable)}:
            imports.forget_left_out(conn, file)
    for batch in batched(unusable, 5000):
        with store.write() as conn:
            imports.add_left_out(conn, [records.LeftOut(*row[:3], lines(row.reason).stored()) for row in batch])


def problems(store: Store, conn: Connection, limit: int | None) -> Iterator[LeftOut]:
    """Photos found broken, missing or changed, then what imports left out: `limit` of each at most."""
    roots = Roots(store, conn)
    for condition in ("broken", "missing"):
        for photo in photos.after(conn, 0, limit, condition):
            yield LeftOut(
                str(roots.folder(photo.root)), None, photo.path, Message.from_stored(photo.fault or condition)
            )
    for photo in photos.changed(conn, limit):
        yield LeftOut(str(roots.folder(photo.root)), None, photo.path, CHANGED)
    for row in imports.list_left_out(conn, limit):
        yield LeftOut(row.file, row.row, row.value, Message.from_stored(row.reason))


def _by_row(problem: LeftOut) -> tuple[str, int]:
    return problem.file, problem.row or 0
