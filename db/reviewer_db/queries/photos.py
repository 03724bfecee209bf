"""Photos, their roots, splits and metadata. One that has left with an undone import is found only by its id."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, insert, select, true, union_all, update

from reviewer_db.bulk import IDS, among, insert_rows, streamed
from reviewer_db.queries import events as event_queries
from reviewer_db.queries import imports, project
from reviewer_db.records import Inspection, Photo, PhotoCondition, Root
from reviewer_db.schema import events, named_photos, photos, roots, split_assignments

# A changed photo keeps the hash of the file that was labelled, and has no stamp. `concat` makes SQLite take the small
# index of such photos, and not that of conditions.
_HERE = ~photos.c.undone
_CHANGED = photos.c.stamp.is_(None) & photos.c.sha256.is_not(None) & (photos.c.condition.concat("") == "ok") & _HERE
WITHHELD = (photos.c.condition == "broken") | _CHANGED | photos.c.undone
"""The condition that a photo must not be shown to an expert."""

_SPAN = 100_000
_PHOTOS = select(
    *photos.c["id", "root_id", "path", "split", "metadata", "condition", "fault", "sha256", "taken", "stamp"]
)
_SOME = _PHOTOS.where(photos.c.id.in_(IDS)).order_by(photos.c.id)
_SPLIT_STANDS = ~event_queries.left_with_import(split_assignments.c.seq)
_ROOTS = select(roots).order_by(roots.c.id)
_LAST = select(func.max(photos.c.id))
_WITHHELD_AMONG = select(photos.c.id).where(photos.c.id.in_(IDS), WITHHELD)
_UPDATE = update(photos).where(photos.c.id == bindparam("photo"))


def list_roots(conn: Connection) -> list[Root]:
    return [Root(**row._mapping) for row in conn.execute(_ROOTS).all()]


def roots_in_use(conn: Connection) -> set[int]:
    return set(conn.scalars(select(roots.c.id).where(exists().where(photos.c.root_id == roots.c.id, _HERE))))


def add_root(conn: Connection, name: str, path: str, from_project: str | None) -> int:
    row = {"name": name, "path": path, "from_project": from_project}
    return int(conn.execute(insert(roots).returning(roots.c.id), row).scalar_one())


def move_root(conn: Connection, id: int, path: str, from_project: str | None) -> None:
    conn.execute(update(roots).where(roots.c.id == id).values(path=path, from_project=from_project))


def sample(conn: Connection, root: int, size: int) -> list[Photo]:
    """Return a root's first photos in the seeded random order: of those that have left, only if all have."""
    query = _PHOTOS.where(photos.c.root_id == root).order_by(photos.c.draw).limit(size)
    return [_photo(row) for row in conn.execute(query.where(_HERE)).all() or conn.execute(query)]


def last_id(conn: Connection) -> int:
    return conn.scalar(_LAST) or 0


def id_ranges(conn: Connection) -> Iterator[dict[str, int]]:
    """Yield the `first` and `last` id of each range of photos. SQLite sorts in memory, so group one at a time."""
    return ({"first": first, "last": first + _SPAN - 1} for first in range(1, last_id(conn) + 1, _SPAN))


def add(conn: Connection, root: int, import_seq: int, draws: Mapping[str, int]) -> dict[str, int]:
    """Add a photo for each path in `draws`, and return their ids by path."""
    ids = {path: id for id, path in enumerate(draws, last_id(conn) + 1)}
    rows = [(id, root, path, import_seq, draws[path], "unchecked") for path, id in ids.items()]
    insert_rows(conn, photos, ("id", "root_id", "path", "import_seq", "draw", "condition"), rows)
    project.add_to_counts(conn, edition=1)
    return ids


def ids_by_path(conn: Connection, root: int, paths: Collection[str], *, undone: bool = False) -> dict[str, int]:
    query = select(photos.c.path, photos.c.id).where(photos.c.root_id == root, among(photos.c.path, paths))
    return dict(conn.execute(query if undone else query.where(_HERE)).all())


def paths(conn: Connection, root: int) -> Iterator[str]:
    return iter(conn.scalars(select(photos.c.path).where(photos.c.root_id == root, _HERE)))


def paths_by_id(conn: Connection, root: int) -> Iterator[tuple[int, str]]:
    return ((id, path) for id, path in conn.execute(select(*photos.c["id", "path"]).where(photos.c.root_id == root)))


def get(conn: Connection, ids: Collection[int]) -> dict[int, Photo]:
    return {row.id: _photo(row) for row in conn.execute(_SOME, {"ids": ids}).all()}


def after(conn: Connection, id: int, limit: int | None, condition: PhotoCondition | None = None) -> list[Photo]:
    """Return the photos that follow `id`, in order."""
    query = _PHOTOS.where(photos.c.id > id, _HERE).order_by(photos.c.id).limit(limit)
    return list(map(_photo, conn.execute(query.where(photos.c.condition == condition) if condition else query).all()))


def batches(conn: Connection, size: int = 2000) -> Iterator[dict[int, Photo]]:
    """Yield every photo, in batches by id."""
    last = 0
    while batch := after(conn, last, size):
        yield {photo.id: photo for photo in batch}
        last = batch[-1].id


def count_by_condition(conn: Connection) -> dict[PhotoCondition, int]:
    query = select(photos.c.condition, func.count()).group_by(photos.c.condition)
    # Each of the two counts reads one index and no row.
    every, undone = (Counter(dict(conn.execute(part).all())) for part in (query, query.where(photos.c.undone)))
    return dict(every - undone)


def record_inspections(conn: Connection, inspections: Sequence[Inspection]) -> None:
    if inspections:
        conn.execute(_UPDATE, [inspection._asdict() for inspection in inspections])


def set_metadata(conn: Connection, metadata: Mapping[int, Mapping[str, str]]) -> None:
    conn.execute(_UPDATE, [{"photo": id, "metadata": value} for id, value in metadata.items()])
    project.add_to_counts(conn, edition=1)


def splits(conn: Connection, ids: Collection[int]) -> dict[int, tuple[str, bool]]:
    """Return (split, whether it was stated) for each photo that has one: the first stated, or else the latest."""
    assigned = select(*split_assignments.c["seq", "photo_id", "split", "stated"])
    assigned = assigned.where(among(split_assignments.c.photo_id, ids), _SPLIT_STANDS)
    named = select(*named_photos.c["import_seq", "photo_id", "split"], true()).where(named_photos.c.split.is_not(None))
    named = named.where(among(named_photos.c.photo_id, ids), imports.stands(named_photos.c.import_seq))
    current: dict[int, tuple[str, bool]] = {}
    for _, photo, split, stated in sorted(conn.execute(union_all(assigned, named)).all()):
        if photo not in current or not current[photo][1]:
            current[photo] = (split, stated)
    return current


def splits_in_use(conn: Connection) -> Sequence[str]:
    return conn.scalars(select(photos.c.split).where(photos.c.split.is_not(None), _HERE).distinct()).all()


def in_splits(conn: Connection, names: Collection[str] | None) -> Sequence[int]:
    """Return, in order, the photos in these splits, or with None every photo."""
    query = select(photos.c.id).where(_HERE).order_by(photos.c.id)
    return conn.scalars(query if names is None else query.where(photos.c.split.in_(names))).all()


def last_assignment(conn: Connection) -> int:
    return conn.scalar(select(func.max(events.c.seq)).where(events.c.kind.in_(("split", "draw", "import change")))) or 0


def with_drawn_split(conn: Connection) -> Sequence[int]:
    """Return the photos whose split was drawn for an export, and not given by an import."""
    photo, seq = split_assignments.c["photo_id", "seq"]
    latest = select(photo, func.max(seq).label("seq")).where(_SPLIT_STANDS).group_by(photo).subquery()
    query = select(latest.c.photo_id).join(events, events.c.seq == latest.c.seq)
    return conn.scalars(query.where(events.c.kind == "draw")).all()


def assign_splits(conn: Connection, assigned: Mapping[int, tuple[str, bool]], *, draw: bool = False) -> int:
    seq = event_queries.append(conn, "draw" if draw else "split")
    rows = [(id, seq, split, stated) for id, (split, stated) in assigned.items()]
    insert_rows(conn, split_assignments, ("photo_id", "seq", "split", "stated"), rows)
    latest = select(split_assignments.c.split).where(
        split_assignments.c.photo_id == photos.c.id, split_assignments.c.seq == seq
    )
    conn.execute(update(photos).where(among(photos.c.id, assigned)).values(split=latest.scalar_subquery()))
    project.add_to_counts(conn, edition=1)
    return seq


def stream_metadata(conn: Connection) -> Iterator[Sequence[tuple[int, int, int, str | None, Mapping[str, str] | None]]]:
    """Yield batches of every photo's id, place in the random order, import, split and metadata."""
    query = select(*photos.c["id", "draw", "import_seq", "split", "metadata"]).where(_HERE)
    return streamed(conn, query.order_by(photos.c.id))


def in_random_order(conn: Connection) -> Sequence[int]:
    return conn.scalars(select(photos.c.id).where(_HERE).order_by(photos.c.draw)).all()


def changed(conn: Connection, limit: int | None = None) -> list[Photo]:
    """Return the photos whose file differs from the one that was labelled."""
    return [_photo(row) for row in conn.execute(_PHOTOS.where(_CHANGED).order_by(photos.c.id).limit(limit))]


def count_changed(conn: Connection) -> int:
    return conn.execute(select(func.count()).where(_CHANGED)).scalar_one()


def withheld(conn: Connection) -> Sequence[int]:
    """Return the photos that cannot be reviewed, because their file is damaged or has changed."""
    ids = select(photos.c.id)
    return conn.scalars(union_all(ids.where(photos.c.condition == "broken", _HERE), ids.where(_CHANGED))).all()


def showable(conn: Connection, ids: Sequence[int]) -> list[int]:
    """Return `ids`, in their order, without the photos that have left, or whose file is damaged or has changed."""
    withheld = set(conn.scalars(_WITHHELD_AMONG, {"ids": ids}).all())
    return [id for id in ids if id not in withheld]


def _photo(row: Row[*tuple[Any, ...]]) -> Photo:
    id, root, path, split, metadata, condition, fault, sha256, taken, stamp = row
    return Photo(id, root, path, split, metadata or {}, condition, fault, sha256, taken, stamp)
