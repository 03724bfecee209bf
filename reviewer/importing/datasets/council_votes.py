"""A council's votes, gathered into a row per photo from a row per member."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from reviewer.errors import ReviewerError
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.records import left_out, printable
from reviewer.messages import Message
from reviewer.results import LeftOut
from reviewer_db.records import Label

MAX_MEMBERS = 100
_VENDOR = re.compile(r"\b(vendor|fallback)\b")


def gather(rows: Iterator[Row | LeftOut], find: Callable[[Row], str], members: list[str]) -> Iterator[Row | LeftOut]:
    """Yield a row for each photo, and add the members' names to `members`. A vendor is none: its label only stands in.

    `find` returns a row's photo, whose path members may write differently, or raises ValueError.
    """
    photos: dict[str, tuple[Row, dict[str, Label | None]]] = {}
    spellings: dict[str, str] = {}
    for row in rows:
        if isinstance(row, LeftOut):
            yield row
            continue
        photo = row.image
        with suppress(ValueError):  # a missing photo is listed later, once for all its votes
            photo = find(row)
        first, votes = photos.setdefault(photo, (row, {}))
        if first.metadata != row.metadata:  # what differs by member is not the photo's
            shared = {name: value for name, value in first.metadata.items() if row.metadata.get(name) == value}
            photos[photo] = first._replace(metadata=shared), votes
        for name, label in row.votes:
            member = spellings.setdefault(name.casefold(), name)
            if votes.setdefault(member, label) != label:
                votes[member] = None
                reason = Message("importing.row.two_votes", member=printable(member))
                yield left_out(row.file, row.number, row.image, reason)
        if len(spellings) > MAX_MEMBERS:
            raise ReviewerError("importing.too_many_members", file=row.file, limit=MAX_MEMBERS)
    vendors = sorted(name for name in spellings.values() if _VENDOR.search(name.lower().replace("_", " ")))
    members += sorted(set(spellings.values()).difference(vendors))
    while photos:
        row, votes = photos.popitem()[1]
        fallback = next(filter(None, map(votes.get, vendors)), row.label)
        yield row._replace(label=fallback, votes=tuple((member, votes.get(member) or Label()) for member in members))
