"""Decisions: all that were ever made, and the one that stands for each reviewer, photo and role."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC
from typing import Any

from sqlalchemy import Boolean, Connection, Text, bindparam, delete, exists, func, insert, literal, or_, select

from reviewer_db.bulk import LISTED, among, listing
from reviewer_db.prepared import Prepared
from reviewer_db.queries import events as event_queries
from reviewer_db.queries import label_values, questions
from reviewer_db.records import Decision, Diagnosis, Label, Role, SheetRow, Verdict
from reviewer_db.schema import decisions, events, reviewers, skips, standing
from reviewer_db.schema import findings as finding_table

_ALL = (
    select(decisions, events.c.key, events.c.at, reviewers.c.name).select_from(decisions).join(events).join(reviewers)
)
_STANDING = _ALL.join(standing, standing.c.seq == decisions.c.seq)
_PLAIN = ("verdict", "served", "reason", "caption_reason", "probable", "note", "seconds", "role", "asks_second")
_NOT_BLIND = standing.c.role != "blind"
_KEYS = _ALL.selected_columns.keys()
_ADD = Prepared(insert(decisions))
_LIVE = Prepared(_ALL.where(decisions.c.photo_id.in_(LISTED), event_queries.not_undone()).order_by(decisions.c.seq))
_STANDING_ON = Prepared(_STANDING.where(standing.c.photo_id.in_(LISTED)).order_by(standing.c.seq))
_MY_ANSWERS = Prepared(
    select(func.count()).where(standing.c.reviewer_id == event_queries.ME, standing.c.role == "answer")
)
_UNSEAT = Prepared(delete(standing).where(standing.c.photo_id.in_(LISTED)))
_SEATED = (
    select(*decisions.c["seq", "photo_id"], events.c.reviewer_id, decisions.c.role)
    .add_columns(bindparam("v", type_=Text), bindparam("votes", type_=Boolean))
    .join(events)
    .where(decisions.c.seq == bindparam("decision"))
)
_SEAT = Prepared(insert(standing).from_select(["seq", "photo_id", "reviewer_id", "role", "verdict", "voted"], _SEATED))


def add(conn: Connection, new: Sequence[Decision]) -> None:
    label_values.store(conn, [label for decision in new for label in (decision.started, decision.saved)])
    numbers = event_queries.append_many(conn, "decision", [(d.key, d.reviewer) for d in new])
    rows = [
        {
            "seq": seq,
            "photo_id": d.photo,
            "started_id": label_values.id_of(d.started),
            "started_caption": d.started.caption,
            "saved_id": label_values.id_of(d.saved),
            "saved_caption": d.saved.caption,
            "caption_crop": d.caption_for.crop,
            "caption_problem": d.caption_for.problem,
            "examined": " ".join(d.examined),
            "seen": d.seen,
            "sheet_row": d.sheet_row and d.sheet_row._asdict(),
            "reference_id": d.reference,
            **{name: getattr(d, name) for name in _PLAIN},
        }
        for seq, d in zip(numbers, new, strict=True)
    ]
    _ADD.run_each(conn, rows)
    questions.add_checks(conn, {seq: d.checks for seq, d in zip(numbers, new, strict=True)})


def get(conn: Connection, seq: int) -> Decision:
    return _read(conn, conn.execute(_ALL.where(decisions.c.seq == seq)))[0]


def live_on(conn: Connection, photos: Collection[int]) -> dict[int, list[Decision]]:
    """Each photo's decisions that were not undone, amended ones included, oldest first."""
    return _by_photo(_read(conn, _LIVE.rows(conn, listing(photos))))


def standing_on(conn: Connection, photos: Collection[int]) -> dict[int, list[Decision]]:
    return _by_photo(_read(conn, _STANDING_ON.rows(conn, listing(photos))))


def own(standing: Iterable[Decision], reviewer: str) -> dict[Role, Decision]:
    return {its.role: its for its in standing if its.reviewer.casefold() == reviewer.casefold()}


def history(conn: Connection, reviewer: str, verdict: Verdict | None, before: int | None, limit: int) -> list[Decision]:
    """A reviewer's standing decisions, newest first."""
    page = select(standing.c.seq).where(standing.c.reviewer_id == event_queries.id_of(reviewer), _NOT_BLIND)
    if verdict:
        page = page.where(standing.c.verdict == verdict)
    if before:
        page = page.where(standing.c.seq < before)
    page = page.order_by(standing.c.seq.desc()).limit(limit)
    return _read(conn, conn.execute(_ALL.where(decisions.c.seq.in_(page)).order_by(decisions.c.seq.desc())))


def last_act(conn: Connection, reviewer: str) -> tuple[str, int, Role] | None:
    """The key, photo and role of the reviewer's latest standing decision or skip on the screen."""
    own = events.c.reviewer_id == event_queries.id_of(reviewer)
    decided = (
        select(*events.c["seq", "key"], *standing.c["photo_id", "role"])
        .select_from(standing)
        .join(decisions)
        .join(events)
    )
    decided = decided.where(standing.c.reviewer_id == event_queries.id_of(reviewer), _NOT_BLIND)
    decided = decided.where(decisions.c.served.in_(("queue", "blind"))).order_by(standing.c.seq.desc())
    skipped = select(events.c.seq, events.c.key, skips.c.photo_id, literal("answer")).select_from(skips).join(events)
    skipped = skipped.where(own, ~skips.c.odd, event_queries.not_undone()).order_by(skips.c.seq.desc())
    acts = [tuple(row) for query in (decided, skipped) for row in conn.execute(query.limit(1))]
    return max(acts)[1:] if acts else None


def last_in_grid(conn: Connection, reviewer: str) -> str | None:
    """The key of the reviewer's latest standing decision or pick in the grid."""
    decided = select(events.c.seq, events.c.key).select_from(standing).join(decisions).join(events)
    decided = decided.where(standing.c.reviewer_id == event_queries.id_of(reviewer), decisions.c.served == "grid")
    picked = select(events.c.seq, events.c.key).select_from(skips).join(events).where(skips.c.odd)
    picked = picked.where(events.c.reviewer_id == event_queries.id_of(reviewer), event_queries.not_undone())
    queries = (decided.order_by(standing.c.seq.desc()), picked.order_by(skips.c.seq.desc()))
    acts = [(row.seq, row.key) for query in queries for row in conn.execute(query.limit(1))]
    return str(max(acts)[1]) if acts else None


def set_standing(conn: Connection, photos: Collection[int], new: Sequence[tuple[int, Verdict, bool]]) -> None:
    """Each decision's number, its verdict as names read today, and whether it is a vote."""
    _UNSEAT.run(conn, listing(photos))
    _SEAT.run_each(conn, ({"decision": seq, "v": verdict, "votes": voted} for seq, verdict, voted in new))


def seated(conn: Connection, photos: Collection[int]) -> set[tuple[int, int]]:
    """Each photo with the number of each decision that stands on it."""
    query = select(*standing.c["photo_id", "seq"]).where(among(standing.c.photo_id, photos))
    return {(photo, seq) for photo, seq in conn.execute(query)}


def comparing(conn: Connection, labels: Collection[Label]) -> list[int]:
    """Photos whose standing rests on comparing one of these findings with another.

    That leaves out the most common: a lone decision that saved what it started from, with a caption written for it.
    """
    ids = {label_values.id_of(label) for label in labels}
    names = {name for label in labels for name in label[:3] if name}
    own, saved, other = decisions.c, finding_table.c, decisions.alias().c
    concerned = or_(
        *(among(column, ids) for column in (own.started_id, own.saved_id)),
        *(among(column, names) for column in (own.caption_crop, own.caption_problem)),
    )
    compared = or_(
        own.started_id != own.saved_id,
        own.caption_crop.is_distinct_from(saved.crop),
        own.caption_problem.is_distinct_from(saved.disease),
        exists().where(other.photo_id == own.photo_id, other.seq != own.seq),
    )
    query = select(own.photo_id).join(finding_table, saved.id == own.saved_id).where(concerned, compared)
    return list(conn.scalars(query.distinct()))


def count_answers(conn: Connection) -> int:
    """Experts' own, that stand."""
    return conn.execute(select(func.count()).where(standing.c.role == "answer")).scalar_one()


def _by_photo(found: Iterable[Decision]) -> dict[int, list[Decision]]:
    grouped = defaultdict(list)
    for decision in found:
        grouped[decision.photo].append(decision)
    return grouped


def _read(conn: Connection, found: Iterable[Sequence[Any]]) -> list[Decision]:
    rows = [dict(zip(_KEYS, row, strict=True)) for row in found]
    checked = questions.checks_of(conn, [row["seq"] for row in rows]) if rows else {}
    return [
        Decision(
            key=row["key"],
            photo=row["photo_id"],
            reviewer=row["name"],
            started=label_values.label(conn, row["started_id"], row["started_caption"]),
            saved=label_values.label(conn, row["saved_id"], row["saved_caption"]),
            examined=tuple(row["examined"].split()),
            caption_for=Diagnosis(row["caption_crop"], row["caption_problem"]),
            seen=tuple(row["seen"]),
            reference=row["reference_id"],
            sheet_row=row["sheet_row"] and SheetRow(**row["sheet_row"]),
            checks=checked.get(row["seq"], ()),
            seq=row["seq"],
            at=row["at"].replace(tzinfo=UTC),
            **{name: row[name] for name in _PLAIN},
        )
        for row in rows
    ]


def count_answers_by(conn: Connection, reviewer: str) -> int:
    """The photos on which this reviewer's answer stands."""
    return int(_MY_ANSWERS.values(conn, {"me": reviewer.casefold()})[0])
