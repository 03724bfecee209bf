"""Embeddings: those that backbones gave each different file, and those that imported tables give photos."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, func, select, update

from reviewer_db.bulk import among, insert_rows, streamed
from reviewer_db.queries.photos import WITHHELD
from reviewer_db.schema import (
    contents,
    embedding_batches,
    embedding_sets,
    embeddings,
    imported_embeddings,
    imports,
    photos,
    project,
)

_VECTORS = select(embeddings.c.content_id, embeddings.c.vector)
_STANDING_BATCHES = (
    select(embedding_batches)
    .join(imports)
    .where(imports.c.finished, ~imports.c.undone)
    .order_by(embedding_batches.c.import_seq)
)
_SETS = select(embedding_sets).order_by(
    embedding_sets.c.chosen.desc(), embedding_sets.c.vectors.desc(), embedding_sets.c.key
)
_HASHED = select(project.c.hashed)


class EmbeddingSet(NamedTuple):
    """Vectors that can be compared with one another."""

    key: str
    name: str
    """A table's name, or a backbone's id or folder. Empty for a backbone that only predicting or training has run."""
    length: int
    vectors: int
    batches: tuple[int, ...]
    """The standing imports that brought a table's vectors. A backbone has none."""


class Stamp(NamedTuple):
    """Tells one state of the embeddings that are in use from another."""

    which: tuple[object, ...] = ()
    """Changes with the set, and with its batches."""
    reach: tuple[int, ...] = ()
    """Changes as photos are embedded, or are hashed and so get the embedding of their file."""


def list_sets(conn: Connection) -> list[EmbeddingSet]:
    """Return the sets that hold vectors: the one last imported or embedded first, and the unnamed ones by size."""
    batches = defaultdict(list)
    for batch in conn.execute(_STANDING_BATCHES).all():
        batches[batch.set_key].append(batch)
    return [
        EmbeddingSet(row.key, row.name, row.length, count, tuple(batch.import_seq for batch in batches[row.key]))
        for row in conn.execute(_SETS).all()
        if (count := row.vectors + sum(batch.vectors for batch in batches[row.key]))
    ]


def in_use(conn: Connection) -> EmbeddingSet | None:
    """Return the set that was last imported or embedded, of those with at least half as many vectors as the fullest."""
    if len(sets := list_sets(conn)) < 2:
        return next(iter(sets), None)
    # A photo that is in two batches is counted twice.
    most = min(max(each.vectors for each in sets), conn.scalar(select(func.max(photos.c.id))) or 0)
    return next((each for each in sets if 2 * each.vectors >= most), None)


def choose(conn: Connection, key: str, name: str) -> bool:
    """Name a set, and record that it is the one that was last imported or embedded. Return whether it exists."""
    latest = conn.scalar(select(func.max(embedding_sets.c.chosen))) or 0
    named = update(embedding_sets).where(embedding_sets.c.key == key).values(name=name, chosen=latest + 1)
    return bool(conn.execute(named).rowcount)


def lacks_any(conn: Connection, encoder: str | None, newest: int) -> bool:
    """Return whether any of the newest photos lacks this backbone's vector, and is not known to be unreadable."""
    last = select(photos.c.id).where(~photos.c.undone).order_by(photos.c.id.desc()).limit(newest).correlate(None)
    has_one = select(embeddings.c.content_id).join(contents).where(contents.c.sha256 == photos.c.sha256)
    lacks = ~has_one.where(embeddings.c.encoder == encoder).exists()
    query = select(photos.c.id).where(photos.c.id.in_(last), ~WITHHELD, photos.c.condition != "missing", lacks)
    return conn.scalar(query.limit(1)) is not None


def add(conn: Connection, encoder: str, by_hash: Mapping[str, bytes]) -> None:
    """Store a backbone's vectors by their file's hash, skipping files that the project does not hold."""
    known = conn.execute(select(*contents.c["id", "sha256"]).where(among(contents.c.sha256, by_hash)))
    rows = [(id, encoder, by_hash[sha256]) for id, sha256 in known]
    if added := insert_rows(conn, embeddings, ("content_id", "encoder", "vector"), rows, if_new=True):
        _add_set(conn, encoder, rows[0][2])
        counted = update(embedding_sets).values(vectors=embedding_sets.c.vectors + added)
        conn.execute(counted.where(embedding_sets.c.key == encoder))


def add_imported(conn: Connection, key: str, import_seq: int, by_photo: Mapping[int, bytes]) -> None:
    """Store some of a table's vectors, which count once their import is finished."""
    _add_set(conn, key, next(iter(by_photo.values())))
    insert_rows(conn, embedding_batches, ("import_seq", "set_key", "vectors"), [(import_seq, key, 0)], if_new=True)
    rows = [(photo, import_seq, vector) for photo, vector in by_photo.items()]
    added = insert_rows(conn, imported_embeddings, ("photo_id", "import_seq", "vector"), rows, if_new=True)
    _count_in_batch(conn, import_seq, added)


def forget_imported(conn: Connection, ids: Collection[int]) -> None:
    """Delete what tables said of these photos, whose files are now other pictures."""
    of_photos, seq = among(imported_embeddings.c.photo_id, ids), imported_embeddings.c.import_seq
    for import_seq, count in conn.execute(select(seq, func.count()).where(of_photos).group_by(seq)).all():
        _count_in_batch(conn, import_seq, -count)
    conn.execute(delete(imported_embeddings).where(of_photos))


def stamp(conn: Connection) -> Stamp:
    if (chosen := in_use(conn)) is None:
        return Stamp()
    hashed = 0 if chosen.batches else conn.execute(_HASHED).scalar_one()
    return Stamp((chosen.key, *chosen.batches), (chosen.vectors, hashed))


def versions(conn: Connection, chosen: EmbeddingSet) -> Iterator[Sequence[tuple[int, int]]]:
    """Yield batches of each photo that has a vector, with a positive number that changes if its vector does.

    A photo that is in two of a table's batches comes twice, and the higher number counts.
    """
    version = imported_embeddings.c.import_seq if chosen.batches else contents.c.id
    return streamed(conn, _by_photo(chosen, None).add_columns(version), 20_000)


def photos_with(conn: Connection, chosen: EmbeddingSet) -> Iterator[list[int]]:
    return ([photo for photo, _ in batch] for batch in versions(conn, chosen))


def of_set(conn: Connection, chosen: EmbeddingSet, ids: Collection[int]) -> dict[int, bytes]:
    """Return the vectors of those of the photos that have one. Of a table's batches, the latest counts."""
    query = _by_photo(chosen, ids).add_columns((imported_embeddings if chosen.batches else embeddings).c.vector)
    return dict(conn.execute(query).all())


def of_hashes(conn: Connection, encoder: str, hashes: Collection[str]) -> dict[str, bytes]:
    query = select(contents.c.sha256, embeddings.c.vector).join_from(contents, embeddings)
    return dict(conn.execute(query.where(embeddings.c.encoder == encoder, among(contents.c.sha256, hashes))).all())


def of_photos(conn: Connection, ids: Collection[int]) -> dict[int, bytes]:
    """Return the photos' vectors from the set that is in use."""
    return of_set(conn, chosen, ids) if (chosen := in_use(conn)) else {}


def of_contents(conn: Connection, encoder: str, ids: Collection[int]) -> dict[int, bytes]:
    query = _VECTORS.where(embeddings.c.encoder == encoder, among(embeddings.c.content_id, ids))
    return dict(conn.execute(query).all())


def encoders(conn: Connection) -> list[str]:
    return [each.key for each in list_sets(conn) if not each.batches]


def stream_vectors(conn: Connection, encoder: str) -> Iterator[Sequence[tuple[int, bytes]]]:
    """Yield batches of each content's id with its vector."""
    query = _VECTORS.where(embeddings.c.encoder == encoder).order_by(embeddings.c.content_id)
    return streamed(conn, query, 2000)


def _by_photo(chosen: EmbeddingSet, ids: Collection[int] | None) -> Select[*tuple[Any, ...]]:
    if chosen.batches:
        photo, seq = imported_embeddings.c["photo_id", "import_seq"]
        query = select(photo).where((seq + 0).in_(chosen.batches)).order_by(photo, seq)
    else:
        photo = photos.c.id
        query = select(photo).join_from(photos, contents, contents.c.sha256 == photos.c.sha256)
        query = query.join(embeddings).where(embeddings.c.encoder == chosen.key, ~photos.c.undone)
    return query if ids is None else query.where(among(photo, ids))


def _add_set(conn: Connection, key: str, vector: bytes) -> None:
    columns = ("key", "name", "length", "vectors", "chosen")
    insert_rows(conn, embedding_sets, columns, [(key, "", len(vector) // 2, 0, 0)], if_new=True)


def _count_in_batch(conn: Connection, import_seq: int, more: int) -> None:
    counted = update(embedding_batches).values(vectors=embedding_batches.c.vectors + more)
    conn.execute(counted.where(embedding_batches.c.import_seq == import_seq))
