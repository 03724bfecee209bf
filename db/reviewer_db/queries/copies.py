"""What the photos' files hold, by their hashes, and which photos are copies of one another."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, select, update

from reviewer_db.bulk import IDS, among, insert_rows, streamed
from reviewer_db.queries import events as event_queries
from reviewer_db.queries import project as project_queries
from reviewer_db.records import DecodedFile
from reviewer_db.schema import comparisons, contents, copies, events, photos, project, separations

_FINGERPRINTS = select(*contents.c["id", "fingerprint"])
_MEMBERS = (
    select(*photos.c["id", "path", "sha256"], contents.c.id.label("content_id"), *copies.c["found_id", "first_id"])
    .join_from(copies, photos, photos.c.id == copies.c.photo_id)
    .join(contents, contents.c.sha256 == photos.c.sha256)
    .order_by(photos.c.id)
)


class Pair(NamedTuple):
    """Two contents, the lower id first, and whether one is looked for anywhere within the other."""

    one: int
    other: int
    cropped: bool = False


class Difference(NamedTuple):
    """How much the worst patch of two aligned photos differs, where 1 is the most that a copy shows."""

    anywhere: float
    inner: float
    """The same, leaving out a band along the sides."""


class GroupMember(NamedTuple):
    """A photo that the search put in a group."""

    photo: int
    path: str
    sha256: str
    content: int
    found_group: int
    group: int | None


class SeparatedPhoto(NamedTuple):
    """A photo of the group that a separation divided. Those in part 0 stayed together."""

    number: int
    photo: int
    path: str
    sha256: str
    part: int


def decoded_dates(conn: Connection, hashes: Collection[str]) -> dict[str, str | None]:
    """Return those of `hashes` that have been decoded, with the day on which each photo was taken."""
    return dict(conn.execute(select(*contents.c["sha256", "taken"]).where(among(contents.c.sha256, hashes))).all())


def add_contents(conn: Connection, new: Sequence[DecodedFile]) -> None:
    """Store the contents that are new. Call this whenever a photo gets a hash, since it also asks for a search."""
    rows = [(content.sha256, content.taken, content.fingerprint) for content in new]
    insert_rows(conn, contents, ("sha256", "taken", "fingerprint"), rows, if_new=True)
    ask_for_search(conn)


def ask_for_search(conn: Connection) -> None:
    conn.execute(update(project).values(hashed=project.c.hashed + 1))


def pending_search(conn: Connection) -> int | None:
    """Return the number to record after the next search, or None if no photo was hashed since the last one."""
    hashed: int | None = conn.scalar(select(project.c.hashed).where(project.c.hashed > project.c.searched))
    return hashed


def mark_searched(conn: Connection, hashed: int) -> None:
    conn.execute(update(project).values(searched=hashed))


def contents_of_photos(conn: Connection) -> Iterator[Sequence[tuple[int, int]]]:
    """Yield batches of each hashed photo's id with the id of its content."""
    query = select(photos.c.id, contents.c.id).join_from(photos, contents, contents.c.sha256 == photos.c.sha256)
    return streamed(conn, query.where(~photos.c.undone))


def all_fingerprints(conn: Connection) -> Iterator[Sequence[tuple[int, bytes]]]:
    return streamed(conn, _FINGERPRINTS.order_by(contents.c.id), 2000)


def fingerprints(conn: Connection, ids: Collection[int]) -> dict[int, bytes]:
    return dict(conn.execute(_FINGERPRINTS.where(contents.c.id.in_(IDS)), {"ids": ids}).all())


def all_comparisons(conn: Connection) -> dict[Pair, Difference | None]:
    """Return every comparison made so far, with None where a file could not be read."""
    rows = (row for batch in streamed(conn, select(comparisons)) for row in batch)
    return {_pair(row): None if row.anywhere is None else Difference(row.anywhere, row.inner) for row in rows}


def unreadable_pairs(conn: Connection) -> list[Pair]:
    """Return the pairs that could not be compared, because a file could not be read."""
    query = select(*comparisons.c["one_id", "other_id", "cropped"]).where(comparisons.c.anywhere.is_(None))
    return list(map(_pair, conn.execute(query)))


def closest_first(conn: Connection, ids: Collection[int]) -> list[tuple[int, int]]:
    """Return the compared pairs among these contents, the most alike first."""
    pair = comparisons.c["one_id", "other_id"]
    query = select(*pair).where(among(pair[0], ids), comparisons.c.anywhere.is_not(None))
    return [(one, other) for one, other in conn.execute(query.order_by(comparisons.c.anywhere, *pair)) if other in ids]


def add_comparisons(conn: Connection, differences: Mapping[Pair, Difference | None]) -> None:
    if differences:
        key = (column == bindparam(column.name) for column in comparisons.primary_key)
        keys = [{"one_id": pair.one, "other_id": pair.other, "cropped": pair.cropped} for pair in differences]
        conn.execute(delete(comparisons).where(*key), keys)
        rows = [
            (pair.one, pair.other, pair.cropped, diff and diff.anywhere, diff and diff.inner)
            for pair, diff in differences.items()
        ]
        insert_rows(conn, comparisons, ("one_id", "other_id", "cropped", "anywhere", "inner"), rows)


def groups(conn: Connection) -> Iterator[Sequence[tuple[int, int]]]:
    """Yield batches of each photo that has a copy, with the first photo of its group."""
    query = select(*copies.c["photo_id", "first_id"]).where(copies.c.first_id.is_not(None))
    return streamed(conn, query.order_by(copies.c.photo_id))


def groups_of(conn: Connection, ids: Collection[int]) -> dict[int, set[int]]:
    """Return each photo's group of copies, which holds at least the photo itself."""
    other, by_photo = copies.alias(), {photo: {photo} for photo in ids}
    pairs = select(copies.c.photo_id, other.c.photo_id).join(other, other.c.first_id == copies.c.first_id)
    for photo, copy in conn.execute(pairs.where(among(copies.c.photo_id, ids))):
        by_photo[photo].add(copy)
    return by_photo


def found_groups(conn: Connection) -> Iterator[Sequence[tuple[int, int]]]:
    """Yield the groups as the search found them, before any separation."""
    return streamed(conn, select(*copies.c["photo_id", "found_id"]))


def set_found_groups(conn: Connection, firsts: Mapping[int, int]) -> None:
    """Record what a search found. A photo whose first is 0 has no copy any more."""
    conn.execute(delete(copies).where(among(copies.c.photo_id, firsts)))
    rows = [(photo, first, first) for photo, first in firsts.items() if first]
    insert_rows(conn, copies, ("photo_id", "found_id", "first_id"), rows)
    project_queries.add_to_counts(conn, edition=1)


def set_groups(conn: Connection, firsts: Mapping[int, int | None]) -> None:
    """Record what the separations leave of the groups that were found."""
    if firsts:
        rows = [{"photo": photo, "first_id": first} for photo, first in firsts.items()]
        conn.execute(update(copies).where(copies.c.photo_id == bindparam("photo")), rows)
        project_queries.add_to_counts(conn, edition=1)


def members(conn: Connection, groups: Collection[int]) -> list[GroupMember]:
    return _members(conn, among(copies.c.first_id, groups))


def members_to_separate(conn: Connection) -> list[GroupMember]:
    """Return all members of the found groups that are divided now, or hold a file that a separation names."""
    named = photos.c.sha256.in_(select(separations.c.sha256))
    touched = select(copies.c.found_id).join(photos, photos.c.id == copies.c.photo_id)
    touched = touched.where(named | copies.c.first_id.is_distinct_from(copies.c.found_id)).correlate(None)
    return _members(conn, copies.c.found_id.in_(touched))


def largest_groups(conn: Connection) -> Sequence[int]:
    """Return the groups by falling size, leaving out those that are one file repeated."""
    # Grouping by the hashes' least and greatest would have SQLite sort every hash in memory.
    member, first = copies.alias(), photos.alias()
    mixed = select(member.c.first_id).join(photos, photos.c.id == member.c.photo_id)
    mixed = mixed.join(first, first.c.id == member.c.first_id).where(photos.c.sha256 != first.c.sha256)
    query = select(copies.c.first_id).where(copies.c.first_id.in_(mixed)).group_by(copies.c.first_id)
    return conn.scalars(query.order_by(func.count().desc(), copies.c.first_id)).all()


def add_separation(conn: Connection, parts: Mapping[GroupMember, int]) -> int:
    seq = event_queries.append(conn, "separation")
    rows = [(seq, member.photo, member.sha256, part) for member, part in parts.items()]
    insert_rows(conn, separations, ("seq", "photo_id", "sha256", "part"), rows)
    return seq


def separated_photos(conn: Connection) -> list[SeparatedPhoto]:
    """Return the photos of the separations that were not undone, oldest first."""
    query = select(separations.c.seq, photos.c.id, photos.c.path, *separations.c["sha256", "part"])
    query = query.join_from(separations, photos).join(events, events.c.seq == separations.c.seq)
    query = query.where(event_queries.not_undone()).order_by(separations.c.seq, photos.c.id)
    return [SeparatedPhoto(row.seq, row.id, row.path, row.sha256, row.part) for row in conn.execute(query)]


def _pair(row: Row[*tuple[Any, ...]]) -> Pair:
    return Pair(row.one_id, row.other_id, row.cropped)


def _members(conn: Connection, condition: ColumnElement[bool]) -> list[GroupMember]:
    rows = conn.execute(_MEMBERS.where(condition))
    return [GroupMember(row.id, row.path, row.sha256, row.content_id, row.found_id, row.first_id) for row in rows]
