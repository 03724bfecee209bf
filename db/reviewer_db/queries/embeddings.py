"""The vectors that image encoders gave each different file."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, func, select

from reviewer_db.bulk import among, insert_rows, streamed
from reviewer_db.schema import contents, embeddings, photos

_VECTORS = select(embeddings.c.content_id, embeddings.c.vector)


def add(conn: Connection, encoder: str, by_hash: Mapping[str, bytes]) -> None:
    """Store vectors by their file's hash, skipping files that the project does not hold."""
    known = conn.execute(select(*contents.c["id", "sha256"]).where(among(contents.c.sha256, by_hash)))
    rows = [(id, encoder, by_hash[sha256]) for id, sha256 in known]
    insert_rows(conn, embeddings, ("content_id", "encoder", "vector"), rows, if_new=True)


def of_hashes(conn: Connection, encoder: str, hashes: Collection[str]) -> dict[str, bytes]:
    query = select(contents.c.sha256, embeddings.c.vector).join_from(contents, embeddings)
    return dict(conn.execute(query.where(embeddings.c.encoder == encoder, among(contents.c.sha256, hashes))).all())


def of_photos(conn: Connection, ids: Collection[int]) -> dict[str, dict[int, bytes]]:
    """Return the photos' vectors by encoder, and then by photo."""
    query = select(embeddings.c.encoder, photos.c.id, embeddings.c.vector).join_from(embeddings, contents)
    query = query.join(photos, photos.c.sha256 == contents.c.sha256).where(among(photos.c.id, ids))
    vectors: dict[str, dict[int, bytes]] = {}
    for encoder, photo, vector in conn.execute(query):
        vectors.setdefault(encoder, {})[photo] = vector
    return vectors


def of_contents(conn: Connection, encoder: str, ids: Collection[int]) -> dict[int, bytes]:
    query = _VECTORS.where(embeddings.c.encoder == encoder, among(embeddings.c.content_id, ids))
    return dict(conn.execute(query).all())


def encoders(conn: Connection) -> Sequence[str]:
    query = select(embeddings.c.encoder).group_by(embeddings.c.encoder).order_by(func.count().desc())
    return conn.scalars(query).all()


def stream_vectors(conn: Connection, encoder: str) -> Iterator[Sequence[tuple[int, bytes]]]:
    """Yield batches of each content's id with its vector."""
    query = _VECTORS.where(embeddings.c.encoder == encoder).order_by(embeddings.c.content_id)
    return streamed(conn, query, 2000)
