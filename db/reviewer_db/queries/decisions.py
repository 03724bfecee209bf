"""Decisions: all that were ever made, and the one that stands for each reviewer and photo."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC
from typing import Any

from sqlalchemy import Connection, Select, delete, exists, func, insert, literal, or_, select

from reviewer_db.bulk import among
from reviewer_db.queries import events as event_queries
from reviewer_db.queries import findings, questions
from reviewer_db.records import Decision, Diagnosis, Label, SheetRow, Verdict
from reviewer_db.schema import decisions, events, reviewers, skips, standing
from reviewer_db.schema import findings as finding_table

_ALL = (
    select(decisions, events.c.key, events.c.at, reviewers.c.name).select_from(decisions).join(events).join(reviewers)
)
_STANDING = _ALL.join(standing, standing.c.seq == decisions.c.seq)
_PLAIN = ("verdict", "served", "reason", "caption_reason", "probable", "note", "seconds")


def add(conn: Connection, new: Sequence[Decision]) -> None:
    findings.store(conn, [label for decision in new for label in (decision.started, decision.saved)])
    numbers = event_queries.append_many(conn, "decision", [(d.key, d.reviewer) for d in new])
    rows = [
        {
            "seq": seq,
            "photo_id": d.photo,
            "started_id": findings.id_of(d.started),
            "started_caption": d.started.caption,
            "saved_id": findings.id_of(d.saved),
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
    conn.execute(insert(decisions), rows)
    questions.add_checks(conn, {seq: d.checks for seq, d in zip(numbers, new, strict=True)})


def get(conn: Connection, seq: int) -> Decision:
    return _read(conn, _ALL.where(decisions.c.seq == seq))[0]


def live_on(conn: Connection, photos: Collection[int]) -> dict[int, list[Decision]]:
    """Each photo's decisions that were not undone, amended ones included, oldest first."""
    query = _ALL.where(among(decisions.c.photo_id, photos), event_queries.not_undone())
    return _by_photo(_read(conn, query.order_by(decisions.c.seq)))


def standing_on(conn: Connection, photos: Collection[int]) -> dict[int, list[Decision]]:
    return _by_photo(_read(conn, _STANDING.where(among(standing.c.photo_id, photos)).order_by(standing.c.seq)))


def own(conn: Connection, reviewer: str, photos: Collection[int]) -> dict[int, Decision]:
    query = _STANDING.where(among(standing.c.photo_id, photos), reviewers.c.folded == reviewer.casefold())
    return {decision.photo: decision for decision in _read(conn, query)}


def history(conn: Connection, reviewer: str, verdict: Verdict | None, before: int | None, limit: int) -> list[Decision]:
    """A reviewer's standing decisions, newest first."""
    page = select(standing.c.seq).where(standing.c.reviewer_id == event_queries.id_of(reviewer))
    if verdict:
        page = page.where(standing.c.verdict == verdict)
    if before:
        page = page.where(standing.c.seq < before)
    page = page.order_by(standing.c.seq.desc()).limit(limit)
    return _read(conn, _ALL.where(decisions.c.seq.in_(page)).order_by(decisions.c.seq.desc()))


def last_act(conn: Connection, reviewer: str) -> tuple[str, int] | None:
    """The key and photo of the reviewer's latest standing decision or skip on the screen."""
    own = events.c.reviewer_id == event_queries.id_of(reviewer)
    decided = select(events.c.seq, events.c.key, standing.c.photo_id).select_from(standing).join(decisions).join(events)
    decided = decided.where(own, decisions.c.served != "import").order_by(standing.c.seq.desc())
    skipped = select(events.c.seq, events.c.key, skips.c.photo_id).select_from(skips).join(events)
    skipped = skipped.where(own, event_queries.not_undone()).order_by(skips.c.seq.desc())
    acts = [tuple(row) for query in (decided, skipped) for row in conn.execute(query.limit(1))]
    return max(acts)[1:] if acts else None


def set_standing(conn: Connection, photos: Collection[int], verdicts: Mapping[int, Verdict]) -> None:
    """`verdicts` are by decision, and can differ from those saved once two names have been merged."""
    conn.execute(delete(standing).where(among(standing.c.photo_id, photos)))
    for verdict in set(verdicts.values()):
        rows = select(decisions.c.seq, decisions.c.photo_id, events.c.reviewer_id, literal(verdict)).join(events)
        numbers = [seq for seq, its in verdicts.items() if its == verdict]
        conn.execute(insert(standing).from_select(standing.c.keys(), rows.where(among(decisions.c.seq, numbers))))


def comparing(conn: Connection, labels: Collection[Label]) -> list[int]:
    """Photos whose standing rests on comparing one of these findings with another.

    That leaves out the most common: a lone decision that saved what it started from, with a caption written for it.
    """
    ids, names = {findings.id_of(label) for label in labels}, {name for label in labels for name in label[:3] if name}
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


def count_verdicts(conn: Connection) -> dict[Verdict, int]:
    rows = conn.execute(select(standing.c.verdict, func.count()).group_by(standing.c.verdict))
    return {row[0]: row[1] for row in rows}


def _by_photo(found: Iterable[Decision]) -> dict[int, list[Decision]]:
    grouped = defaultdict(list)
    for decision in found:
        grouped[decision.photo].append(decision)
    return grouped


def _read(conn: Connection, query: Select[*tuple[Any, ...]]) -> list[Decision]:
    rows = conn.execute(query).mappings().all()
    checked = questions.checks_of(conn, [row["seq"] for row in rows]) if rows else {}
    return [
        Decision(
            key=row["key"],
            photo=row["photo_id"],
            reviewer=row["name"],
            started=findings.label(conn, row["started_id"], row["started_caption"]),
            saved=findings.label(conn, row["saved_id"], row["saved_caption"]),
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
