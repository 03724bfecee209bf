"""What the screen is given: the next photos, each with everything that is said of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.labels import canonical, source_list
from reviewer.labels.diagnosis import contradicts, diagnosis, in_words, only
from reviewer.labels.provenance import REPLY
from reviewer.ranking.ranker import Ranked
from reviewer.review import initial_form, openings, questions, settings
from reviewer.review.caption_diff import Span, mark_differences
from reviewer.review.initial_form import Start
from reviewer.review.queue_reasons import has_conflict, why
from reviewer.review.visible_columns import CONTEXT, without_hidden
from reviewer_db import Connection
from reviewer_db.bulk import digest
from reviewer_db.queries import decisions, final_labels, leases, photos, project, queue
from reviewer_db.records import Alternative, Check, Decision, Diagnosis, Exchange, Final, Label, Photo, Proposal, Role

_ALTERNATIVES, _COPIES = 5, 50
_RULED = "a lead has ruled on it. The ruling stands unless you change your diagnosis"
_REOPENED = "an answer has changed since the ruling"
_NO_BASIS, _NO_START = source_list.Basis(), Start(Label(), Diagnosis(), {})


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
class Opinion:
    """Another's answer. One who is to rule sees them all, and an expert who has answered sees the ruling."""

    reviewer: str
    role: Role
    label: Label
    reason: str | None
    probable: bool
    note: str | None


@dataclass(frozen=True)
class Card:
    """With nothing but the first four given, it is blind."""

    photo: int
    role: Role
    context: Mapping[str, str]
    """What a diagnosis depends on."""
    why: str
    path: str = ""
    details: Mapping[str, str] | None = None
    basis: source_list.Basis = _NO_BASIS
    columns: tuple[Column, ...] = ()
    start: Start = _NO_START
    opening: openings.Opening | None = None
    own: Decision | None = None
    blind: Decision | None = None
    """The expert's own answer before they saw the proposals."""
    opinions: tuple[Opinion, ...] = ()
    questions: tuple[Question, ...] = ()


@dataclass(frozen=True)
class Tally:
    done: int
    left: int
    skipped: int
    yours: int | None
    """Given where photos need several experts, since `done` then says little of one's own work."""


def tally(conn: Connection, reviewer: str) -> Tally:
    counts = project.counts(conn)
    yours = decisions.count_answers_by(conn, reviewer) if settings.load(conn).overlap > 1 else None
    return Tally(counts.done, counts.waiting, len(queue.skipped(conn, reviewer)), yours)


def for_photos(
    conn: Connection,
    lineup: source_list.SourceList,
    reviewer: str,
    ids: Sequence[int],
    role: Role,
    ranked: Ranked | None,
) -> list[Card]:
    """To be answered, ruled on, or checked for the caption alone. An audit stays blind until its first answer."""
    found, proposed = without_hidden(conn, photos.get(conn, ids)), canonical.proposals(conn, lineup, ids)
    stored = decisions.standing_on(conn, ids)
    standing = {id: [canonical.decision(lineup.vocabulary, its) for its in stored[id]] for id in found}
    own = {id: decisions.own(its, reviewer) for id, its in standing.items()}
    asked = questions.for_photos(conn, lineup, ids, {id: list(its.values()) for id, its in own.items()})
    settled = final_labels.get(conn, ids) if role in ("ruling", "caption") else {}
    offered = final_labels.offered(conn, ids) if role == "caption" else {}
    blind = leases.given_blind(conn, reviewer, ids)
    cards = []
    for photo in (found[id] for id in ids if id in found):
        id = photo.id
        if id in blind and not own[id] and id not in settled and (proposed[id] or asked.get(id)):
            cards.append(Card(id, "blind", _context(photo), "it is a random check"))
            continue
        card = _to_answer(lineup, photo, proposed[id], own[id], ranked)
        if id in settled and settled[id].status != "awaiting review":
            final = replace(settled[id], label=lineup.vocabulary.read(settled[id].label))
            if role == "ruling":
                card = _to_rule(card, final, standing[id], own[id])
                if ranked and has_conflict(id, ranked):
                    card = replace(card, why=", but ".join((card.why, *_other_copy(conn, lineup, final, ranked))))
            else:
                is_new = digest(card.start.label.caption) not in (0, offered[id])
                card = _for_caption(card, final, standing[id], own[id], is_new=is_new)
        elif card.own and (ruling := last_ruling(standing[id])):
            reopened = final_labels.get(conn, [id])[id].status == "disputed"
            card = replace(card, why=_REOPENED if reopened else _RULED, opinions=(ruling,))
        elif not own[id] and (errand := _errand(conn, id, standing[id])):
            card = replace(card, why=errand)
        cards.append(card if card.role == "caption" else _with_questions(card, lineup, asked.get(id, ())))
    return cards


def last_ruling(standing: Sequence[Decision]) -> Opinion | None:
    return next((_opinion(decision) for decision in reversed(standing) if decision.role == "ruling"), None)


def _opinion(decision: Decision) -> Opinion:
    label = only(decision.saved, decision.examined)
    return Opinion(decision.reviewer, decision.role, label, decision.reason, decision.probable, decision.note)


def _to_answer(
    lineup: source_list.SourceList,
    photo: Photo,
    proposed: Mapping[int, Proposal],
    own: Mapping[Role, Decision],
    ranked: Ranked | None,
) -> Card:
    known = {source.id: source for source in lineup.sources}
    basis = lineup.basis(proposed)
    begun, shown = initial_form.for_form(proposed, basis), [proposed[source] for source in basis.seen]
    columns = tuple(
        Column(
            source=p.source,
            title=lineup.titles[p.source],
            label=p.label,
            confidence=p.confidence,
            alternatives=p.alternatives[:_ALTERNATIVES],
            caption=caption,
            caption_for=initial_form.written_for(p, begun.label),
            votes=dict(zip(known[p.source].members, p.votes, strict=False)),
            fallback=p.fallback,
        )
        for p, caption in zip(shown, mark_differences([p.label.caption for p in shown]), strict=True)
    )
    unseen = {lineup.titles[source]: p for source, p in proposed.items() if source not in basis.seen}
    titled = [(its.title, p) for its, p in zip(columns, shown, strict=True)]
    blind = own.get("blind")
    reason = "it is a random check" if blind else why(photo.id, proposed.get(basis.reference or 0), titled, ranked)
    replies = {f"{title} replied": p.raw[REPLY] for title, p in (*titled, *unseen.items()) if p.raw and REPLY in p.raw}
    return Card(
        photo=photo.id,
        role="answer",
        context=_context(photo),
        why=reason,
        path=photo.path,
        details=_details(lineup, photo, columns, unseen) | replies,
        basis=basis,
        columns=columns,
        start=begun,
        opening=openings.after_blind(begun, blind) if blind else None,
        own=own.get("answer"),
        blind=blind,
    )


def _errand(conn: Connection, photo: int, standing: Sequence[Decision]) -> str | None:
    """A reason that outranks doubt. It does not say what the other expert answered."""
    if any(its.asks_second for its in standing):
        return "another expert asks for a second opinion"
    return "it was picked out as odd in the grid" if queue.is_odd(conn, photo) else None


def _other_copy(conn: Connection, lineup: source_list.SourceList, final: Final, ranked: Ranked) -> list[str]:
    """What one copy with another label says, if any still has one."""
    group = ranked.snapshot.arrays["copy of"]
    ids = np.flatnonzero((group == group[final.photo]) & ranked.conflicting)[:_COPIES].tolist()
    settled = final_labels.settled(conn, ids)
    for id, photo in photos.get(conn, ids).items():
        proposed = ranked.snapshot.saids[ranked.snapshot.reference[id]].label
        said = diagnosis(lineup.vocabulary.read(settled.get(id, proposed)))
        if contradicts(said, diagnosis(final.label)):
            return [f"its copy {photo.path} is {'settled' if id in settled else 'labelled'} as {in_words(said)}"]
    return []


def _to_rule(card: Card, final: Final, standing: Sequence[Decision], own: Mapping[Role, Decision]) -> Card:
    said = [its for its in standing if its.role in ("answer", "ruling")]
    if said == [own.get("answer")]:
        return replace(card, why=f"you {'settled' if final.status == 'settled' else 'rejected'} it")
    disputed = _REOPENED if last_ruling(said) else "the experts differ"
    return replace(
        card,
        role="ruling",
        why=disputed if final.status == "disputed" else f"it stands {final.status}",
        opening=openings.of_final(card.start, final, standing),
        own=own.get("ruling"),
        blind=None,
        opinions=tuple(map(_opinion, said)),
    )


def _for_caption(
    card: Card, final: Final, standing: Sequence[Decision], own: Mapping[Role, Decision], *, is_new: bool
) -> Card:
    begun = openings.caption_start(card.start, final)
    opening = openings.Opening(begun.label, begun.caption_for) if is_new else openings.of_final(begun, final, standing)
    reason = f"its caption is {'new' if is_new else final.caption_state}"
    return replace(card, role="caption", why=reason, start=begun, opening=opening, own=own.get("caption"), blind=None)


def _with_questions(card: Card, lineup: source_list.SourceList, asked: Sequence[questions.Question]) -> Card:
    if not asked:
        return card
    checked = {check.exchange for check in card.own.checks} if card.own else set()
    listed = (
        Question(str(id), lineup.titles[source], exchange, check, id in checked)
        for id, source, exchange, check in asked
    )
    return replace(card, questions=tuple(listed))


def _details(
    lineup: source_list.SourceList, photo: Photo, columns: Sequence[Column], unseen: Mapping[str, Proposal]
) -> dict[str, str]:
    """The photo's metadata, each vote, the sources that have no column, and the proposed classes' descriptions."""
    details = {"split": photo.split, **photo.metadata} if photo.split else dict(photo.metadata)
    votes = {f"{member} (in {column.title})": vote for column in columns for member, vote in column.votes.items()}
    for title, label in (votes | {title: p.label for title, p in unseen.items()}).items():
        details[title] = in_words(diagnosis(label)) or "no diagnosis"
    for said in (diagnosis(column.label) for column in columns):
        if said.problem and (about := lineup.vocabulary.about(said)) and about[1].description:
            details[in_words(said)] = f"{about[1].description} — {about[0]}"
    return details


def _context(photo: Photo) -> dict[str, str]:
    known = {"taken": photo.taken, **photo.metadata}
    values = {name: next(filter(None, map(known.get, keys)), None) for name, keys in CONTEXT.items()}
    return {name: value for name, value in values.items() if value}
