"""Vocabularies that were loaded, and the changes that a lead made to names."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, insert, select

from reviewer_db.prepared import Prepared
from reviewer_db.queries import events as event_queries
from reviewer_db.records import NameChange, Term
from reviewer_db.schema import events, name_changes, terms

_STANDING = name_changes.join(events)
_STAMP = Prepared(
    select(events.c.seq)
    .where(events.c.seq.in_(select(name_changes.c.seq)), event_queries.not_undone())
    .order_by(events.c.seq)
)


def add(conn: Connection, change: NameChange, loaded: Sequence[Term] = ()) -> int:
    seq = event_queries.append(conn, "names")
    conn.execute(insert(name_changes), change._replace(seq=seq)._asdict())
    if loaded:
        conn.execute(insert(terms), [{"seq": seq, "place": n, **term._asdict()} for n, term in enumerate(loaded)])
    return seq


def stamp(conn: Connection) -> list[int]:
    """Differs whenever the changes that stand do."""
    return _STAMP.values(conn)


def standing(conn: Connection) -> list[NameChange]:
    """The changes that were not undone, oldest first."""
    query = select(*name_changes.c[NameChange._fields]).select_from(_STANDING).where(event_queries.not_undone())
    return [NameChange(*row) for row in conn.execute(query.order_by(name_changes.c.seq))]


def loaded(conn: Connection) -> dict[int, list[Term]]:
    """The terms of each load, by its number."""
    found = defaultdict(list)
    for seq, *term in conn.execute(select(*terms.c["seq", *Term._fields]).order_by(terms.c.seq, terms.c.place)):
        found[seq].append(Term(*term))
    return found
