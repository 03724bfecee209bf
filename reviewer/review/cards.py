"""What the screen is given: the next photos, each with everything that is said of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reviewer.labels import lineup as lineups
from reviewer.labels import start
from reviewer.review.wording import Span, mark_differences
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos, queue, sources
from reviewer_db.records import Alternative, Decision, Diagnosis, Label, Photo

_CONTEXT = {
    "country": ("country",),
    "region": ("region", "state", "province", "district"),
    "date": ("date", "date taken", "capture date", "captured", "taken"),
    "plant part": ("plant part", "part", "organ"),
}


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
    found, proposed = photos.get(conn, ids), sources.proposals_for(conn, ids, lineup.ids)
    own = decisions.own(conn, reviewer, ids)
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
                alternatives=p.alternatives,
                caption=caption,
                caption_for=start.written_for(p.label, begun.label),
            )
            for p, caption in zip(shown, spans, strict=True)
        )
        details = {"split": photo.split, **photo.metadata} if photo.split else photo.metadata
        cards.append(Card(photo.id, photo.path, _context(photo), details, basis, columns, begun, own.get(photo.id)))
    return cards


def _context(photo: Photo) -> dict[str, str]:
    known = {"taken": photo.taken, **photo.metadata}
    values = {name: next(filter(None, map(known.get, keys)), None) for name, keys in _CONTEXT.items()}
    return {name: value for name, value in values.items() if value}
