"""A card is what the review screen is given for one photo: the proposals, the form's start and earlier decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reviewer.labels import canonical
from reviewer.labels.diagnosis import contradicts, diagnosis_of, diagnosis_text, only_fields
from reviewer.labels.provenance import REPLY
from reviewer.labels.source_list import ShownSources, SourceList
from reviewer.messages import Message, Text
from reviewer.ranking.ranker import Ranked
from reviewer.review import initial_form, marks, questions, queue_reasons, settings, suggestions
from reviewer.review.caption_diff import Span, mark_differences
from reviewer.review.initial_form import Opening, Start
from reviewer.review.marks import Mark
from reviewer.review.suggestions import AnswerOnCopy, LearnedLabel
from reviewer.review.visible_columns import CONTEXT, without_hidden
from reviewer_db import Connection
from reviewer_db.hashes import caption_digest
from reviewer_db.queries import decisions, final_labels, leases, photos, queue
from reviewer_db.records import (
    Alternative,
    Decision,
    DecisionRole,
    Diagnosis,
    Exchange,
    ExchangeCheck,
    FinalLabel,
    Label,
    Photo,
    Proposal,
)

_MOST_ALTERNATIVES, _MOST_COPIES = 5, 50
_NO_BASIS, _NO_START = ShownSources(), Start(Label(), Diagnosis(), {})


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
    check: ExchangeCheck | None
    """The expert's own or, for a question about the class, anybody's."""
    is_own: bool


@dataclass(frozen=True)
class Opinion:
    """Somebody's decision. A lead who is to rule sees them all, and an expert who has answered sees the ruling."""

    reviewer: str
    role: DecisionRole
    label: Label
    reason: str | None
    probable: bool
    note: str | None


@dataclass(frozen=True)
class Card:
    """A blind card has only its first four fields, and the reviewer's own tags."""

    photo: int
    role: DecisionRole
    context: Mapping[str, str]
    """What a diagnosis depends on."""
    why: Text
    path: str = ""
    details: Mapping[Text, Text] | None = None
    basis: ShownSources = _NO_BASIS
    columns: tuple[Column, ...] = ()
    start: Start = _NO_START
    opening: Opening | None = None
    own: Decision | None = None
    blind: Decision | None = None
    """The expert's own answer before they saw the proposals."""
    opinions: tuple[Opinion, ...] = ()
    questions: tuple[Question, ...] = ()
    learned: LearnedLabel | None = None
    earlier: AnswerOnCopy | None = None
    copy_of: int = 0
    """The number that it shares with its copies, by which the screen knows of answers that are newer than the card."""
    marks: tuple[Mark, ...] = ()
    """The judges' marks for the caption that the form starts from."""
    caption_photos: int = 0
    """How many photos of its class carry that caption, itself included. It is 0 where that is not known."""
    practice: Diagnosis | None = None
    """In a practice round, the answer to show once the expert has given theirs."""
    tags: tuple[int, ...] = ()
    """The ids of the tags that `tags.on_cards` lets this reviewer see."""


def for_photos(
    conn: Connection, sources: SourceList, reviewer: str, ids: Sequence[int], role: DecisionRole, ranked: Ranked | None
) -> list[Card]:
    """Return cards to answer, to rule on, or to check the caption of. An audit stays blind until its first answer."""
    records, proposals = without_hidden(conn, photos.get(conn, ids)), canonical.load_proposals(conn, sources, ids)
    stored = decisions.standing_on(conn, ids)
    standing = {
        id: [
            canonical.with_later_edits(sources.edits, canonical.read_decision(sources.vocabulary, d))
            for d in stored[id]
        ]
        for id in records
    }
    own = {id: decisions.of_reviewer(standing[id], reviewer) for id in records}
    asked = questions.for_photos(conn, sources, ids, {id: list(own[id].values()) for id in records})
    finals = final_labels.get(conn, ids) if role in ("ruling", "caption") else {}
    offered = final_labels.offered_caption_digests(conn, ids) if role == "caption" else {}
    blind = leases.given_blind(conn, reviewer, ids)
    fresh = [id for id in records if id not in blind and not own[id]]
    unanswered = [id for id in fresh if not standing[id]]
    assessed = suggestions.assess(conn, sources.vocabulary, ranked, unanswered) if ranked and unanswered else {}
    earlier = suggestions.earlier_answers(conn, sources.vocabulary, ranked, reviewer, fresh) if ranked else {}
    order = settings.load(conn).order if assessed or (ranked and ranked.suspects) else "doubt"
    cards = []
    for id in (id for id in ids if id in records):
        if id in blind and not own[id] and id not in finals and (proposals[id] or asked.get(id)):
            cards.append(Card(id, "blind", _context(records[id]), Message("review.why.audit")))
            continue
        why: Text = queue_reasons.explain(id, sources, proposals[id], ranked, order, assessed.get(id))
        card = _to_answer(sources, records[id], proposals[id], own[id], why)
        if ranked and id < ranked.snapshot.size and (id not in blind or own[id]):
            learned, group = assessed[id].learned if id in assessed else None, ranked.snapshot.arrays["copy of"][id]
            card = replace(card, learned=learned, earlier=earlier.get(id), copy_of=int(group))
        if id in finals and finals[id].status != "awaiting review":
            final = replace(finals[id], label=sources.vocabulary.canonical_label(finals[id].label))
            if role == "caption":
                cards.append(_to_check_caption(card, final, standing[id], own[id], offered[id], ranked))
                continue
            card = _to_rule(card, final, standing[id], own[id])
            if ranked and id < ranked.snapshot.size and ranked.conflicting[id]:
                card = replace(card, why=_with_conflicting_copy(card.why, conn, sources, final, ranked))
        elif card.own and (ruling := last_ruling(standing[id])):
            is_reopened = final_labels.get(conn, [id])[id].status == "disputed"
            why = Message("review.why.reopened" if is_reopened else "review.why.ruled")
            card = replace(card, why=why, opinions=(ruling,))
        elif not own[id] and any(decision.asks_second for decision in standing[id]):
            card = replace(card, why=Message("review.why.second_opinion"))  # which does not give their answer away
        elif not own[id] and any(id in edit.misfits for edit in sources.edits.standing):
            card = replace(card, why=Message("review.why.caption_misfit"))
        elif not own[id] and queue.is_picked_out(conn, id):
            card = replace(card, why=Message("review.why.odd_in_grid"))
        cards.append(_with_questions(card, sources, asked[id]) if asked.get(id) else card)
    return _with_caption_facts(conn, sources, ranked, cards)


def as_unanswered(
    conn: Connection,
    sources: SourceList,
    ranked: Ranked | None,
    photo: int,
    *,
    lender: int,
    like: int,
    own: Decision | None,
) -> Card:
    """Return a settled photo's card as if it awaited review, with the path, proposals and questions of `lender`.

    What the learner makes of either photo would give the answer away, so its doubt is that of the photo `like`.
    """
    records = without_hidden(conn, photos.get(conn, [photo, lender]))
    proposals, assessment = canonical.load_proposals(conn, sources, [lender])[lender], None
    if ranked and like < ranked.snapshot.size:
        doubt, confidence = float(ranked.learned.doubt[like]), float(ranked.learned.confidence[like])
        assessment = suggestions.Assessment(doubt, confidence, False, None, None, 0)
    why = queue_reasons.explain(lender, sources, proposals, ranked, settings.load(conn).order, assessment)
    record = records[photo]._replace(id=lender, path=records[lender].path)
    card = _to_answer(sources, record, proposals, {"answer": own} if own else {}, why)
    if asked := questions.for_photos(conn, sources, [lender], {lender: []}).get(lender):
        card = _with_questions(card, sources, asked)
    return replace(_with_caption_facts(conn, sources, ranked, [card])[0], photo=photo)


def _with_caption_facts(conn: Connection, sources: SourceList, ranked: Ranked | None, cards: list[Card]) -> list[Card]:
    captions = {card.photo: card.start.label.caption for card in cards if card.start.label.caption}
    sharing = {id: int(ranked.sharing[id]) for id in captions if id < ranked.snapshot.size} if ranked else {}
    cards = [replace(card, caption_photos=sharing[card.photo]) if card.photo in sharing else card for card in cards]
    judged = marks.for_captions(conn, sources, captions)
    return [replace(card, marks=judged[card.photo]) if card.photo in judged else card for card in cards]


def last_ruling(standing: Sequence[Decision]) -> Opinion | None:
    return next((_opinion(decision) for decision in reversed(standing) if decision.role == "ruling"), None)


def _opinion(decision: Decision) -> Opinion:
    label = only_fields(decision.saved, decision.examined)
    return Opinion(decision.reviewer, decision.role, label, decision.reason, decision.probable, decision.note)


def _to_answer(
    sources: SourceList,
    photo: Photo,
    proposals: Mapping[int, Proposal],
    own: Mapping[DecisionRole, Decision],
    why: Text,
) -> Card:
    members = {source.id: source.members for source in sources.sources}
    basis = sources.shown_for(proposals)
    start, shown = initial_form.for_form(proposals, basis), [proposals[source] for source in basis.seen]
    columns = tuple(
        Column(
            source=proposal.source,
            title=sources.titles[proposal.source],
            label=proposal.label,
            confidence=proposal.confidence,
            alternatives=proposal.alternatives[:_MOST_ALTERNATIVES],
            caption=caption,
            caption_for=initial_form.written_for(proposal, start.label),
            votes=dict(zip(members[proposal.source], proposal.votes, strict=False)),
            fallback=proposal.fallback,
        )
        for proposal, caption in zip(shown, mark_differences([p.label.caption for p in shown]), strict=True)
    )
    blind = own.get("blind")
    return Card(
        photo=photo.id,
        role="answer",
        context=_context(photo),
        why=Message("review.why.audit") if blind else why,
        path=photo.path,
        details=_details(sources, photo, columns, proposals),
        basis=basis,
        columns=columns,
        start=start,
        opening=initial_form.after_blind_answer(start, blind) if blind else None,
        own=own.get("answer"),
        blind=blind,
    )


def _to_rule(card: Card, final: FinalLabel, standing: Sequence[Decision], own: Mapping[DecisionRole, Decision]) -> Card:
    answers = [decision for decision in standing if decision.role in ("answer", "ruling")]
    if answers == [own.get("answer")]:
        return replace(card, why=Message(f"review.why.by_you.{final.status}"))
    is_reopened = final.status == "disputed" and last_ruling(answers)
    return replace(
        card,
        role="ruling",
        why=Message("review.why.reopened" if is_reopened else f"review.why.status.{final.status}"),
        opening=initial_form.from_final(card.start, final, standing),
        own=own.get("ruling"),
        blind=None,
        opinions=tuple(map(_opinion, answers)),
    )


def _with_conflicting_copy(why: Text, conn: Connection, sources: SourceList, final: FinalLabel, ranked: Ranked) -> Text:
    """Add the diagnosis of one copy that has another, if any still does."""
    group = ranked.snapshot.group_of(final.photo)
    ids = group[ranked.conflicting[group]][:_MOST_COPIES].tolist()
    settled = final_labels.settled(conn, ids)
    for id, photo in photos.get(conn, ids).items():
        proposed = ranked.snapshot.labels[ranked.snapshot.reference[id]].label
        other = diagnosis_of(sources.vocabulary.canonical_label(settled.get(id, proposed)))
        if contradicts(other, diagnosis_of(final.label)):
            key = "review.why.copy_settled" if id in settled else "review.why.copy_labelled"
            return Message(key, reason=why, path=photo.path, diagnosis=diagnosis_text(other))
    return why


def _to_check_caption(
    card: Card,
    final: FinalLabel,
    standing: Sequence[Decision],
    own: Mapping[DecisionRole, Decision],
    offered_digest: int,
    ranked: Ranked | None,
) -> Card:
    start = initial_form.for_caption_check(card.start, final.label)
    is_new = caption_digest(start.label.caption) not in (0, offered_digest)
    opening = Opening(start.label, start.caption_for) if is_new else initial_form.from_final(start, final, standing)
    state = Message(f"review.why.caption.{'new' if is_new else final.caption_state}")
    why = queue_reasons.for_caption_check(state, card.photo, opening.label.caption, ranked)
    return replace(card, role="caption", why=why, start=start, opening=opening, own=own.get("caption"), blind=None)


def _with_questions(card: Card, sources: SourceList, asked: Sequence[questions.Question]) -> Card:
    """A hidden source's questions are left out, but for those that the expert has checked, which an amendment keeps."""
    checked = {check.exchange for check in card.own.checks} if card.own else set()
    asked = [question for question in asked if question.source not in sources.hidden or question.id in checked]
    listed = (Question(str(q.id), sources.titles[q.source], q.exchange, q.check, q.id in checked) for q in asked)
    return replace(card, questions=tuple(listed))


def _details(
    sources: SourceList, photo: Photo, columns: Sequence[Column], proposals: Mapping[int, Proposal]
) -> dict[Text, Text]:
    """Return the metadata, each vote, the sources without a column, the classes' descriptions and models' replies."""
    details: dict[Text, Text] = {"split": photo.split} if photo.split else {}
    details.update(photo.metadata.items())
    shown = [column.source for column in columns]
    others = [source for source in proposals if source not in shown and source not in sources.hidden]
    labels: list[tuple[Text, Label]] = [
        (Message("review.details.vote", member=member, source=column.title), vote)
        for column in columns
        for member, vote in column.votes.items()
    ]
    for title, label in (*labels, *((sources.titles[source], proposals[source].label) for source in others)):
        details[title] = diagnosis_text(diagnosis_of(label)) or Message("review.details.no_diagnosis")
    for proposed in (diagnosis_of(column.label) for column in columns):
        vocabulary, term = (proposed.problem and sources.vocabulary.class_facts(proposed)) or (None, None)
        if term and term.description:
            details[diagnosis_text(proposed)] = f"{term.description} — {vocabulary}"
    for source in (*shown, *others):
        if REPLY in (raw := proposals[source].raw or {}):
            details[Message("review.details.reply", source=sources.titles[source])] = raw[REPLY]
    return details


def _context(photo: Photo) -> dict[str, str]:
    known = {"taken": photo.taken, **photo.metadata}
    values = {name: next(filter(None, map(known.get, keys)), None) for name, keys in CONTEXT.items()}
    return {name: value for name, value in values.items() if value}
