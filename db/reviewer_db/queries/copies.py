"""What the photos' files hold, by their hashes, and which photos are copies of one another."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, delete, select, update

from reviewer_db.bulk import LISTED, among, insert_rows, listing, streamed
from reviewer_db.queries import project as project_queries
from reviewer_db.records import Content
from reviewer_db.schema import contents, copies, photos, project

_PRINTS = select(*contents.c["id", "fingerprint"])


def decoded(conn: Connection, hashes: Collection[str]) -> dict[str, str | None]:
    """Those of `hashes` that are known to be sound photos, with the day that each was taken."""
    return dict(conn.execute(select(*contents.c["sha256", "taken"]).where(among(contents.c.sha256, hashes))).all())


def add_contents(conn: Connection, new: Sequence[Content]) -> None:
    """Called whenever a photo gets a hash, whether or not its content is new."""
    insert_rows(conn, contents, Content._fields, new, if_new=True)
    ask_for_search(conn)


def ask_for_search(conn: Connection) -> None:
    conn.execute(update(project).values(hashed=project.c.hashed + 1))


def unsearched(conn: Connection) -> int | None:
    """What to give `mark_searched`, if photos have been hashed since the last search."""
    hashed: int | None = conn.scalar(select(project.c.hashed).where(project.c.hashed > project.c.searched))
    return hashed


def mark_searched(conn: Connection, hashed: int, *, changed: bool) -> None:
    conn.execute(update(project).values(searched=hashed))
    project_queries.count(conn, edition=changed)


def contents_of_photos(conn: Connection) -> Iterator[Sequence[tuple[int, int]]]:
    """Batches of each hashed photo's id and that of its content."""
    query = select(photos.c.id, contents.c.id).join_from(photos, contents, contents.c.sha256 == photos.c.sha256)
    return streamed(conn, query)


def all_fingerprints(conn: Connection) -> Iterator[Sequence[tuple[int, bytes]]]:
    return streamed(conn, _PRINTS.order_by(contents.c.id), 2000)


def fingerprints(conn: Connection, ids: Collection[int]) -> dict[int, bytes]:
    return dict(conn.execute(_PRINTS.where(contents.c.id.in_(LISTED)), listing(ids)).all())


def groups(conn: Connection) -> Iterator[Sequence[tuple[int, int]]]:
    """Batches of each photo that has a copy, and the first photo of its group."""
    return streamed(conn, select(copies).order_by(copies.c.photo_id))


def regroup(conn: Connection, firsts: Mapping[int, int]) -> None:
    """A photo whose first is 0 has no copy any more."""
    conn.execute(delete(copies).where(among(copies.c.photo_id, firsts)))
    insert_rows(conn, copies, copies.c.keys(), [pair for pair in firsts.items() if pair[1]])
