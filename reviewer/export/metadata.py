"""Which columns of the photos' metadata go into exports and tables of labels, under which names, and how spelled."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from reviewer.labels.normalize import metadata_key
from reviewer.messages import Message
from reviewer.review import visible_columns
from reviewer.snapshot import build
from reviewer_db import Connection

USUAL = (*visible_columns.CONTEXT["country"], *visible_columns.CONTEXT["plant part"])
"""These name no person and locate no farm. A district can, and so can a date beside a record of visits."""


class Spellings:
    """Spells values as the app shows their groups. A column that the app does not group by stays as imported."""

    def __init__(self, conn: Connection, columns: Sequence[str]) -> None:
        facets = build.facet_values(conn) if columns else {}
        self._columns = columns
        self._shown = {name: {metadata_key(value or ""): value for value in facets.get(name, ())} for name in columns}
        self._key = lru_cache(maxsize=32768)(metadata_key)

    def of(self, metadata: Mapping[str, str]) -> tuple[str | None, ...]:
        """Return a photo's value for each column."""
        values = ((self._shown[name], metadata.get(name)) for name in self._columns)
        return tuple(shown.get(self._key(value), value) if shown and value else value for shown, value in values)


def chosen(conn: Connection, asked: Sequence[str], earlier: Sequence[str] | None = None) -> tuple[str, ...]:
    """Return the usual columns that the project has, or else the `earlier` ones, and then those that were `asked` for.

    An empty name among those asked for leaves out the usual or earlier ones.
    """
    known = known_columns(conn)
    start = [column for column in USUAL if column in known] if earlier is None else earlier
    added = (visible_columns.find(name, known) for name in asked if name)
    return tuple(dict.fromkeys((*(() if "" in asked else start), *added)))


def headings(columns: Sequence[str], taken: Collection[str]) -> tuple[str, ...]:
    """Return a heading for each column that is not among `taken`, and that `datasets` does not read as a photo."""
    names: list[str] = []
    for column in columns:
        name = re.sub(r"\s", "_", column)
        while name in taken or name in names or name.endswith(("file_name", "file_names")):
            name += "_metadata"
        names.append(name)
    return tuple(names)


def notes(columns: Sequence[str]) -> Iterator[Message]:
    if columns:
        yield Message("export.note.metadata", columns=columns)


def remarks(conn: Connection, columns: Sequence[str]) -> Iterator[Message]:
    """Name the columns that stay out. This is for the lead, and is in none of the export's files."""
    if others := [column for column in known_columns(conn) if column not in (*columns, *USUAL)]:
        yield Message("export.metadata_left_out", columns=others)


def known_columns(conn: Connection) -> list[str]:
    return [entry.column for entry in visible_columns.list_all(conn)]
