"""Which columns of the photos' metadata reviewers see. Tables often hold farmers' names, phones and positions."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from reviewer.errors import ReviewerError
from reviewer.labels import normalize
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.cache import cached
from reviewer_db.queries import photos, project
from reviewer_db.records import Photo

CONTEXT = {
    "country": ("country",),
    "region": ("region", "state", "province", "district"),
    "date": ("date", "date taken", "capture date", "captured", "taken"),
    "plant part": ("plant part", "part", "organ"),
}
"""What a diagnosis depends on, each with the columns that can give it."""
_ALWAYS_SHOWN = frozenset({"split", *(column for columns in CONTEXT.values() for column in columns)})


class HiddenColumnError(ReviewerError):
    """A filter names a column that reviewers do not see."""


class Column(NamedTuple):
    column: str
    photos: int
    """How many have a value in it."""
    shown: bool
    always_shown: bool


def shown(conn: Connection) -> frozenset[str]:
    return _ALWAYS_SHOWN.union(project.shown_columns(conn))


def without_hidden(conn: Connection, by_id: Mapping[int, Photo]) -> dict[int, Photo]:
    """Return the photos with only the metadata that reviewers see."""
    allowed = shown(conn) if any(photo.metadata for photo in by_id.values()) else ()
    return {
        id: photo._replace(metadata={column: value for column, value in photo.metadata.items() if column in allowed})
        for id, photo in by_id.items()
    }


def require_shown(conn: Connection, wanted: Iterable[tuple[str, str]], known: Collection[str]) -> None:
    """Refuse a filter on a hidden column exactly as one on a column that does not exist."""
    for column, _ in wanted:
        if column not in known or column not in shown(conn):
            raise HiddenColumnError("review.columns.not_filterable", column=column)


def list_all(conn: Connection) -> list[Column]:
    def count() -> Counter[str]:
        return Counter(
            column for batch in photos.stream_metadata(conn) for *_, values in batch for column in values or ()
        )

    counts, allowed = cached(conn, "columns", project.counts(conn).edition, count), shown(conn)
    return [Column(column, counts[column], column in allowed, column in _ALWAYS_SHOWN) for column in sorted(counts)]


def change(store: Store, show: Collection[str], hide: Collection[str]) -> None:
    """Show some columns to reviewers and hide others. The rest stay as they are."""
    with store.read() as conn:
        known = [entry.column for entry in list_all(conn)]
    added, removed = ({find(name, known) for name in given} for given in (show, hide))
    if both := added & removed:
        raise ReviewerError("review.columns.shown_and_hidden", column=min(both))
    if needed := removed & _ALWAYS_SHOWN:
        raise ReviewerError("review.columns.always_shown", column=min(needed))
    with store.write() as conn:
        before = set(project.shown_columns(conn))
        if (after := (before | added) - removed - _ALWAYS_SHOWN) != before:
            project.set_shown_columns(conn, sorted(after))


def find(name: str, known: Collection[str]) -> str:
    """Return the column that a user means by `name`, which may be spelled as the table's heading was."""
    for column in (name, *known):
        if column in known and _key(column) == _key(name):
            return column
    raise ReviewerError("review.columns.unknown" if known else "review.columns.none_known", name=name, known=known)


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, normalize.normalized_text(heading))) or heading
