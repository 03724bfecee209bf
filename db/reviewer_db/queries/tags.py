"""Tags. A photo carries one while anybody who put it on has not taken it off, and no lead has cleared it."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, Select, exists, func, insert, select

from reviewer_db.bulk import IDS, among, id_list, insert_rows
from reviewer_db.queries import events as event_queries
from reviewer_db.schema import events, photos, reviewers, tag_definitions, taggings, undos
from reviewer_db.schema.tags import TagAction as TagAction


class Tag(NamedTuple):
    id: int
    name: str
    shortcut: str | None
    """Its key on the review screen. A retired tag has none."""


class Tagging(NamedTuple):
    """One step in the history of a photo's tags."""

    seq: int
    tag: str
    action: TagAction
    reviewer: str
    at: datetime
    withdrawn: bool


def _standing() -> Select[int, int]:
    later, its_event = taggings.alias("later"), events.alias("later_event")
    removes = (later.c.action == "cleared") | (
        (later.c.action == "taken off") & (its_event.c.reviewer_id == events.c.reviewer_id)
    )
    is_undone = exists().where(undos.c.undone_seq == later.c.seq).correlate(later)
    removed = exists().where(
        *(later.c.photo_id == taggings.c.photo_id, later.c.tag_id == taggings.c.tag_id, later.c.seq > taggings.c.seq),
        *(its_event.c.seq == later.c.seq, removes, ~is_undone, ~event_queries.withdrawn(its_event)),
        ~event_queries.left_with_import(later.c.seq),
    )
    query = select(taggings.c.photo_id, taggings.c.tag_id).join(events, events.c.seq == taggings.c.seq)
    return query.where(taggings.c.action == "put on", event_queries.not_undone(), ~removed.correlate(taggings, events))


_STANDING = _standing()
_CARRIED = _STANDING.join(photos).where(~photos.c.undone, taggings.c.tag_id.in_(id_list("tags")))
_CARRIED_BY_IDS = _CARRIED.where(taggings.c.photo_id.in_(IDS))
_OWN = _CARRIED_BY_IDS.where(events.c.reviewer_id == event_queries.ME)
_DEFINITIONS = select(*tag_definitions.c["tag_id", "name", "shortcut"]).order_by(tag_definitions.c.seq)


def list_all(conn: Connection, as_of: int | None = None) -> list[Tag]:
    """Return every tag, retired or not, in the order in which they were first defined."""
    query = _DEFINITIONS if as_of is None else _DEFINITIONS.where(tag_definitions.c.seq <= as_of)
    return list({row.tag_id: Tag(*row) for row in conn.execute(query).all()}.values())


def in_use(conn: Connection) -> list[Tag]:
    return [tag for tag in list_all(conn) if tag.shortcut]


def define(conn: Connection, id: int | None, name: str, shortcut: str | None) -> Tag:
    """Change the tag with this id, or with no id add one."""
    seq = event_queries.append(conn, "tag")
    conn.execute(insert(tag_definitions), {"seq": seq, "tag_id": id or seq, "name": name, "shortcut": shortcut})
    return Tag(id or seq, name, shortcut)


def carrying(ids: Collection[int]) -> Select[int]:
    """Return a subquery of the photos that carry any of these tags. It may repeat one, or name one that has left."""
    return _STANDING.with_only_columns(taggings.c.photo_id).where(among(taggings.c.tag_id, ids)).correlate(None)


def by_photo(conn: Connection, ids: Collection[int] | None = None, *, by: str | None = None) -> dict[int, list[Tag]]:
    """Return the tags in use on these photos, or on all. With `ids`, `by` keeps those that this person put on."""
    if not (tags := {tag.id: tag for tag in in_use(conn)}):
        return {}
    query = _OWN if by is not None else _CARRIED if ids is None else _CARRIED_BY_IDS
    carried = defaultdict(list)
    for photo, tag in sorted(set(conn.execute(query, {"tags": tags, "ids": ids, "me": (by or "").casefold()}).all())):
        carried[photo].append(tags[tag])
    return dict(carried)


def counts(conn: Connection) -> dict[int, int]:
    """Return how many photos carry each tag, by its id."""
    query = _STANDING.with_only_columns(taggings.c.tag_id, func.count(taggings.c.photo_id.distinct()))
    return dict(conn.execute(query.join(photos).where(~photos.c.undone).group_by(taggings.c.tag_id)).all())


def add(conn: Connection, key: str, reviewer: str, tag: int, ids: Collection[int], action: TagAction) -> None:
    """Record the action on those of the photos that it changes for this person."""
    carried = carrying([tag]).where(among(taggings.c.photo_id, ids))
    if action != "cleared":
        carried = carried.where(events.c.reviewer_id == event_queries.reviewer_id(reviewer))
    changed = set(conn.scalars(carried))
    if action == "put on":
        changed = set(conn.scalars(select(photos.c.id).where(among(photos.c.id, ids)))) - changed
    seq = event_queries.append(conn, "tagging", key, reviewer)
    rows = [(photo, tag, seq, action) for photo in sorted(changed)]
    insert_rows(conn, taggings, ("photo_id", "tag_id", "seq", "action"), rows)


def history(conn: Connection, photo: int) -> list[Tagging]:
    """Return all that was done to a photo's tags, oldest first, under the tags' present names."""
    names = {tag.id: tag.name for tag in list_all(conn)}
    query = select(taggings, reviewers.c.name, events.c.at, event_queries.withdrawn().label("withdrawn"))
    query = query.select_from(taggings.join(events, events.c.seq == taggings.c.seq).join(reviewers))
    return [
        Tagging(row.seq, names[row.tag_id], row.action, row.name, row.at.replace(tzinfo=UTC), bool(row.withdrawn))
        for row in conn.execute(query.where(taggings.c.photo_id == photo).order_by(taggings.c.seq))
    ]
