"""The vectors that image encoders gave each different file."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, func, select

from reviewer_db.bulk import among, insert_rows, streamed
from reviewer_db.schema import contents, embeddings, photos

_OWN = embeddings.c


def add(conn: Connection, encoder: str, by_hash: Mapping[str, bytes]) -> None:
    """Those of files that the project does not hold are passed over."""
    known = conn.execute(select(*contents.c["id", "sha256"]).where(among(contents.c.sha256, by_hash)))
    insert_rows(conn, embeddings, _OWN.keys(), [(id, encoder, by_hash[its]) for id, its in known], if_new=True)


def of_hashes(conn: Connection, encoder: str, hashes: Collection[str]) -> dict[str, bytes]:
    query = select(contents.c.sha256, _OWN.vector).join_from(contents, embeddings)
    return dict(conn.execute(query.where(_OWN.encoder == encoder, among(contents.c.sha256, hashes))).all())


def of_photos(conn: Connection, ids: Collection[int]) -> dict[str, dict[int, bytes]]:
    """By encoder, and then by photo."""
    query = select(_OWN.encoder, photos.c.id, _OWN.vector).join_from(embeddings, contents)
    found: dict[str, dict[int, bytes]] = {}
    for encoder, photo, vector in conn.execute(
        query.join(photos, photos.c.sha256 == contents.c.sha256).where(among(photos.c.id, ids))
    ):
        found.setdefault(encoder, {})[photo] = vector
    return found


def of_contents(conn: Connection, encoder: str, ids: Collection[int]) -> dict[int, bytes]:
    query = select(_OWN.content_id, _OWN.vector).where(_OWN.encoder == encoder, among(_OWN.content_id, ids))
    return dict(conn.execute(query).all())


def encoders(conn: Connection) -> Sequence[str]:
    return conn.scalars(select(_OWN.encoder).group_by(_OWN.encoder).order_by(func.count().desc())).all()


def all_of(conn: Connection, encoder: str) -> Iterator[Sequence[tuple[int, bytes]]]:
    """Batches of each content's id and vector."""
    query = select(_OWN.content_id, _OWN.vector).where(_OWN.encoder == encoder).order_by(_OWN.content_id)
    return streamed(conn, query, 2000)
