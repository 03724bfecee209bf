"""Questions and answers about photos, and experts' checks of them."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, exists, insert, select

from reviewer_db.bulk import LISTED, among, as_json, hash_id, insert_rows, listing
from reviewer_db.prepared import Prepared
from reviewer_db.records import Check, Conversation, Diagnosis, Exchange
from reviewer_db.schema import checks, conversations, exchanges, standing

id_of = lru_cache(maxsize=16384)(hash_id)
_STANDS = exists().where(standing.c.seq == checks.c.seq)
_OF_DECISIONS = Prepared(select(checks).where(checks.c.seq.in_(LISTED)).order_by(checks.c.exchange_id))
_LAST_GENERAL = Prepared(select(checks.c.seq).where(checks.c.general, _STANDS).order_by(checks.c.seq.desc()).limit(1))


def add(conn: Connection, source: int, new: Sequence[tuple[int, int | None, Conversation]]) -> int:
    """Add each (photo, row, conversation) unless it is there, and count those added."""
    said = {id_of(exchange): exchange for *_, conversation in new for exchange in conversation.exchanges}
    known = set(conn.scalars(select(exchanges.c.id).where(among(exchanges.c.id, said))))
    rows: list[Sequence[object]] = [
        (id, e.question, e.answer, as_json(e.options), e.task, *e.written_for, e.general)
        for id, e in said.items()
        if id not in known
    ]
    insert_rows(conn, exchanges, exchanges.c.keys(), rows)
    turns = [(photo, row, name, json.dumps(list(map(id_of, its)))) for photo, row, (name, its) in new]
    rows = [(source, photo, hash_id(name + ids), name, ids, row) for photo, row, name, ids in turns]
    return insert_rows(conn, conversations, conversations.c.keys(), rows, if_new=True)


def asked(conn: Connection, photos: Collection[int], of: Collection[int]) -> dict[int, dict[int, list[list[int]]]]:
    """The conversations of the sources `of`, in order, by photo and then by source. Each is its exchanges' ids."""
    own = conversations.c
    query = select(own.photo_id, own.source_id, own.exchanges).where(own.source_id.in_(of), among(own.photo_id, photos))
    found: dict[int, dict[int, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    for photo, source, ids in conn.execute(
        query.order_by(own.source_id, own.photo_id, own.row.nulls_first(), own.name)
    ):
        found[photo][source].append(ids)
    return found


def get(conn: Connection, ids: Collection[int]) -> dict[int, Exchange]:
    return {
        id: Exchange(question, answer, tuple(options or ()), task, Diagnosis(crop, problem), general)
        for id, question, answer, options, task, crop, problem, general in conn.execute(
            select(exchanges).where(among(exchanges.c.id, ids))
        )
    }


def add_checks(conn: Connection, by_decision: Mapping[int, Sequence[Check]]) -> None:
    rows = [
        dict(zip(checks.c.keys(), (seq, *check[:4], *check.written_for, check.general), strict=True))
        for seq, made in by_decision.items()
        for check in made
    ]
    if rows:
        conn.execute(insert(checks), rows)


def checks_of(conn: Connection, decisions: Collection[int]) -> dict[int, tuple[Check, ...]]:
    found: dict[int, tuple[Check, ...]] = {}
    for row in _OF_DECISIONS.rows(conn, listing(decisions)):
        found[row[0]] = (*found.get(row[0], ()), _check(row))
    return found


def latest_checks(conn: Connection, ids: Collection[int]) -> dict[int, Check]:
    """The latest standing check of each of these exchanges, on whichever photo it was made."""
    query = select(checks).where(among(checks.c.exchange_id, ids), _STANDS)
    return {row.exchange_id: _check(row) for row in conn.execute(query.order_by(checks.c.seq))}


def last_general_check(conn: Connection) -> int | None:
    seq: int | None = _LAST_GENERAL.value(conn)
    return seq


def _check(row: Sequence[Any]) -> Check:
    _, exchange, action, question, answer, crop, problem, general = row
    return Check(exchange, action, question, answer, Diagnosis(crop, problem), general)
