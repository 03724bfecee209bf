"""What the screen is given: the next photos, each with everything that is said of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reviewer.labels import lineup as lineups
from reviewer.labels import reading, start
from reviewer.labels.diagnosis import diagnosis
from reviewer.review import questions
from reviewer.review.wording import Span, mark_differences
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos, queue
from reviewer_db.records import Alternative, Check, Decision, Diagnosis, Exchange, Label, Photo, Proposal

_CONTEXT = {
    "country": ("country",),
    "region": ("region", "state", "province", "district"),
    "date": ("date", "date taken", "capture date", "captured", "taken"),
    "plant part": ("plant part", "part", "organ"),
}
_ALTERNATIVES = 5


@dataclass(frozen=True)
class Column:
    """One source's proposal."""

    source: int
    title: str
    label: Label
    confidence: float | None
    alternatives: tuple[Alternative, ...]
    caption: tuple[Span, ...]
    caption_for: Diagnosis
    votes: Mapping[str, Label]
    """By member, for a council."""
    fallback: bool


@dataclass(frozen=True)
class Question:
    id: str
    """As text, because a browser's numbers hold 53 bits."""
    source: str
    exchange: Exchange
    check: Check | None
    """The expert's own or, for a question about the class, anybody's."""
    is_own: bool


@dataclass(frozen=True)
class Card:
    photo: int
    path: str
    context: Mapping[str, str]
    """What a diagnosis depends on."""
    details: Mapping[str, str]
    basis: lineups.Basis
    columns: tuple[Column, ...]
    start: start.Start
    own: Decision | None
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Tally:
    done: int
    left: int
    skipped: int


def tally(conn: Connection, reviewer: str) -> Tally:
    decided = finals.count_by_status(conn)
    done = sum(decided.values()) - decided.get("awaiting review", 0)
    return Tally(done, queue.size(conn), len(queue.skipped(conn, reviewer)))


def upcoming(
    conn: Connection, reviewer: str, limit: int, besides: Collection[int] = (), *, skipped: bool
) -> list[Card]:
    """The next in line: photos that the reviewer has not skipped, or those that they have."""
    if skipped:
        return for_photos(conn, reviewer, [id for id in queue.skipped(conn, reviewer) if id not in besides][:limit])
    return for_photos(conn, reviewer, queue.upcoming(conn, reviewer, limit, besides))


def for_photos(conn: Connection, reviewer: str, ids: Sequence[int]) -> list[Card]:
    lineup = lineups.load(conn)
    titles = {source.id: lineup.title(source) for source in lineup.sources}
    members = {source.id: source.members for source in lineup.sources}
    found, proposed = photos.get(conn, ids), reading.proposals(conn, lineup, ids)
    own = {id: reading.decision(lineup.vocabulary, its) for id, its in decisions.own(conn, reviewer, ids).items()}
    asked = questions.for_photos(conn, lineup, ids, {id: [decision] for id, decision in own.items()})
    cards = []
    for photo in (found[id] for id in ids if id in found):
        basis = lineup.basis(proposed[photo.id])
        begun = start.for_form(proposed[photo.id], basis)
        shown = [proposed[photo.id][source] for source in basis.seen]
        spans = mark_differences([p.label.caption for p in shown])
        columns = tuple(
            Column(
                source=p.source,
                title=titles[p.source],
                label=p.label,
                confidence=p.confidence,
                alternatives=p.alternatives[:_ALTERNATIVES],
                caption=caption,
                caption_for=start.written_for(p.label, begun.label),
                votes=dict(zip(members[p.source], p.votes, strict=False)),
                fallback=p.fallback,
            )
            for p, caption in zip(shown, spans, strict=True)
        )
        mine = own.get(photo.id)
        checked = {check.exchange for check in mine.checks} if mine else set()
        listed = tuple(
            Question(str(id), titles[source], exchange, check, id in checked)
            for id, source, exchange, check in asked.get(photo.id, ())
        )
        unseen = {titles[source]: p for source, p in proposed[photo.id].items() if source not in basis.seen}
        details = _details(lineup, photo, columns, unseen)
        cards.append(Card(photo.id, photo.path, _context(photo), details, basis, columns, begun, mine, listed))
    return cards


def _details(
    lineup: lineups.Lineup, photo: Photo, columns: Sequence[Column], unseen: Mapping[str, Proposal]
) -> dict[str, str]:
    """The photo's metadata, each vote, the sources that have no column, and the proposed classes' descriptions."""
    details = {"split": photo.split, **photo.metadata} if photo.split else dict(photo.metadata)
    votes = {f"{member} (in {column.title})": vote for column in columns for member, vote in column.votes.items()}
    for title, label in (votes | {title: p.label for title, p in unseen.items()}).items():
        details[title] = ", ".join(filter(None, diagnosis(label))) or "no diagnosis"
    for said in (diagnosis(column.label) for column in columns):
        if said.problem and (about := lineup.vocabulary.about(said)) and about[1].description:
            details[", ".join(filter(None, said))] = f"{about[1].description} — {about[0]}"
    return details


def _context(photo: Photo) -> dict[str, str]:
    known = {"taken": photo.taken, **photo.metadata}
    values = {name: next(filter(None, map(known.get, keys)), None) for name, keys in _CONTEXT.items()}
    return {name: value for name, value in values.items() if value}
