"""Who has been given which photo, whether blind, and until when it is held for them."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, select, text, update

from reviewer_db.bulk import LISTED, listing
from reviewer_db.prepared import Prepared
from reviewer_db.queries.events import ME
from reviewer_db.schema import handouts, reviewers, users

_MINE = (handouts.c.photo_id.in_(LISTED), handouts.c.reviewer_id == ME)
_GIVE = Prepared(
    text(
        "INSERT INTO handouts (photo_id, reviewer_id, blind, until) VALUES (:photo, :reviewer, :blind, :until) "
        "ON CONFLICT (photo_id, reviewer_id) DO UPDATE SET until = excluded.until"
    )
)
_HELD = update(handouts).where(*_MINE).values(until=bindparam("then"))
_HOLD = Prepared(_HELD)
_RENEW = Prepared(_HELD.where(handouts.c.until > bindparam("now")).returning(handouts.c.photo_id))
_BLIND = Prepared(select(handouts.c.photo_id).where(*_MINE, handouts.c.blind))
_UNBLIND = Prepared(update(handouts).where(*_MINE, handouts.c.blind).values(blind=False))
_TAKEN = select(handouts.c.photo_id).where(
    handouts.c.photo_id.in_(LISTED), handouts.c.reviewer_id != ME, handouts.c.until > bindparam("now")
)
_TURN = Prepared(update(reviewers).where(reviewers.c.folded == bindparam("me")).values(turns=reviewers.c.turns + 1))


def give(conn: Connection, reviewer: int, blind: Mapping[int, bool], until: float) -> None:
    """A photo that they were given before stays as blind, or as open, as it was."""
    _GIVE.run_each(
        conn, ({"photo": id, "reviewer": reviewer, "blind": its, "until": until} for id, its in blind.items())
    )


def renew(conn: Connection, reviewer: str, photos: Collection[int], now: float, until: float) -> set[int]:
    """Extend the leases that have not run out, and return their photos."""
    given = listing(photos, me=reviewer.casefold(), now=now, then=until)
    return set(_RENEW.values(conn, given)) if photos else set()


def hold(conn: Connection, reviewer: str, photos: Collection[int], until: float) -> None:
    """Only those that they were given before."""
    if photos:
        _HOLD.run(conn, listing(photos, me=reviewer.casefold(), then=until))


def release(conn: Connection, reviewer: str, photos: Collection[int]) -> None:
    hold(conn, reviewer, photos, 0)


def release_locked_out(conn: Connection) -> None:
    """End the leases of all who cannot sign in. Their browsers can no longer give the photos back."""
    allowed = select(users.c.reviewer_id).where(~users.c.disabled)
    conn.execute(update(handouts).where(handouts.c.until > 0, handouts.c.reviewer_id.not_in(allowed)).values(until=0))


def unblind(conn: Connection, reviewer: str, photos: Collection[int]) -> None:
    _UNBLIND.run(conn, listing(photos, me=reviewer.casefold()))


def take_turn(conn: Connection, reviewer: str) -> None:
    _TURN.run(conn, {"me": reviewer.casefold()})


def given_blind(conn: Connection, reviewer: str, photos: Collection[int]) -> set[int]:
    return set(_BLIND.values(conn, listing(photos, me=reviewer.casefold())))


def held_by_others(conn: Connection, reviewer: str, photos: Collection[int], now: float) -> set[int]:
    return set(conn.scalars(_TAKEN, listing(photos, me=reviewer.casefold(), now=now)))
