"""Who has been given which photo, whether blind, and until when it is held for them."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, select, update
from sqlalchemy.dialects.sqlite import insert

from reviewer_db.bulk import LISTED, listing
from reviewer_db.queries.events import ME
from reviewer_db.schema import handouts, reviewers

_MINE = (handouts.c.photo_id.in_(LISTED), handouts.c.reviewer_id == ME)
_GIVE = insert(handouts).on_conflict_do_update(set_={"until": insert(handouts).excluded.until})
_HOLD = update(handouts).where(*_MINE).values(until=bindparam("then"))
_RENEW = _HOLD.where(handouts.c.until > bindparam("now")).returning(handouts.c.photo_id)
_BLIND = select(handouts.c.photo_id).where(*_MINE, handouts.c.blind)
_UNBLIND = update(handouts).where(*_MINE, handouts.c.blind).values(blind=False)
_TAKEN = select(handouts.c.photo_id).where(
    handouts.c.photo_id.in_(LISTED), handouts.c.reviewer_id != ME, handouts.c.until > bindparam("now")
)
_TURN = update(reviewers).where(reviewers.c.folded == bindparam("me")).values(turns=reviewers.c.turns + 1)


def give(conn: Connection, reviewer: int, blind: Mapping[int, bool], until: float) -> None:
    """A photo that they were given before stays as blind, or as open, as it was."""
    if blind:
        rows = [{"photo_id": id, "reviewer_id": reviewer, "blind": its, "until": until} for id, its in blind.items()]
        conn.execute(_GIVE, rows)


def renew(conn: Connection, reviewer: str, photos: Collection[int], now: float, until: float) -> set[int]:
    """Extend the leases that have not run out, and return their photos."""
    given = listing(photos, me=reviewer.casefold(), now=now, then=until)
    return set(conn.scalars(_RENEW, given)) if photos else set()


def release(conn: Connection, reviewer: str, photos: Collection[int]) -> None:
    if photos:
        conn.execute(_HOLD, listing(photos, me=reviewer.casefold(), then=0))


def unblind(conn: Connection, reviewer: str, photos: Collection[int]) -> None:
    conn.execute(_UNBLIND, listing(photos, me=reviewer.casefold()))


def take_turn(conn: Connection, reviewer: str) -> None:
    conn.execute(_TURN, {"me": reviewer.casefold()})


def given_blind(conn: Connection, reviewer: str, photos: Collection[int]) -> set[int]:
    return set(conn.scalars(_BLIND, listing(photos, me=reviewer.casefold())))


def held_by_others(conn: Connection, reviewer: str, photos: Collection[int], now: float) -> set[int]:
    return set(conn.scalars(_TAKEN, listing(photos, me=reviewer.casefold(), now=now)))
