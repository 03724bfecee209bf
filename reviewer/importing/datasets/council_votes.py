"""A council's votes, gathered into a row per photo from a row per member."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from reviewer.errors import ReviewerError
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.records import left_out
from reviewer.results import LeftOut
from reviewer_db.records import Label

MAX_MEMBERS = 100
_VENDOR = re.compile(r"\b(vendor|fallback)\b")


@dataclass
class Council:
    members: list[str] = field(default_factory=list)
    """Known once the rows have been gathered. The vendor, whose label only stands in, is not among them."""

    def gather(self, rows: Iterator[Row | LeftOut], find: Callable[[Row], str]) -> Iterator[Row | LeftOut]:
        """`find` gives a row's photo, whose path members may write differently. It may raise ValueError."""
        photos: dict[str, tuple[Row, dict[str, Label | None]]] = {}
        spellings: dict[str, str] = {}
        for row in rows:
            if isinstance(row, LeftOut):
                yield row
                continue
            photo = row.image
            with suppress(ValueError):  # it is listed later, once for all its votes
                photo = find(row)
            first, votes = photos.setdefault(photo, (row, {}))
            if first.extra != row.extra:  # what differs by member is not the photo's
                shared = {name: value for name, value in first.extra.items() if row.extra.get(name) == value}
                photos[photo] = first._replace(extra=shared), votes
            for name, label in row.votes:
                member = spellings.setdefault(name.casefold(), name)
                if votes.setdefault(member, label) != label:
                    votes[member] = None
                    yield left_out(row.file, row.number, row.image, f"{member} has two different votes: keep one")
            if len(spellings) > MAX_MEMBERS:
                raise ReviewerError(
                    f"{row.file} names over {MAX_MEMBERS} members. If that column is not the council's member, say so "
                    "(--column metadata=HEADING)."
                )
        vendors = {name for name in spellings.values() if _VENDOR.search(name.lower().replace("_", " "))}
        self.members += sorted(set(spellings.values()) - vendors)
        while photos:
            row, votes = photos.popitem()[1]
            standing_in = next(filter(None, map(votes.get, sorted(vendors))), row.label)
            cast = tuple((member, votes.get(member) or Label()) for member in self.members)
            yield row._replace(label=standing_in, votes=cast)
