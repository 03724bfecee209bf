"""Saving what an expert does on the screen. Each act carries a key, so sending it twice is harmless."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from reviewer.errors import ReviewerError
from reviewer.labels import canonical, mentions, normalize, source_list
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, diagnosis, only
from reviewer.labels.reasons import CAPTION_REASONS, LABEL_WRONG, REJECT_REASONS
from reviewer.review import form_options, initial_form, openings, questions
from reviewer.review.derived_tables import settle
from reviewer.review.queue import LEASE_S
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, events, final_labels, leases, photos, queue, sources
from reviewer_db.records import Check, CheckAction, Decision, Diagnosis, Label, Role, Verdict


class RefusedError(ReviewerError):
    """Sending this again will not help. Nothing was written."""


@dataclass(frozen=True)
class Checked:
    """What the expert did with one question. A correction gives the texts that they ended with."""

    id: str
    action: CheckAction
    question: str | None = None
    answer: str | None = None
    written_for: Diagnosis | None = None
    """The diagnosis on the form when they did it."""


@dataclass(frozen=True)
class Answer:
    """A form as the expert left it. It holds no verdict: that is derived."""

    key: str
    photo: int
    basis: source_list.Basis
    label: Label
    replaces: str | None = None
    """The key of their own decision on this photo that the screen knew of."""
    caption_for: Diagnosis | None = None
    """The diagnosis on the form when they last edited or kept the caption."""
    reason: str | None = None
    """Given to reject."""
    caption_reason: str | None = None
    probable: bool = False
    note: str | None = None
    seconds: float | None = None
    checks: tuple[Checked, ...] = ()
    role: Role = "answer"
    asks_second: bool = False


def decide(store: Store, reviewer: str, answer: Answer) -> Verdict:
    with store.write() as conn:
        if earlier := events.find(conn, answer.key):
            if earlier.kind != "decision" or (saved := decisions.get(conn, earlier.seq)).photo != answer.photo:
                raise RefusedError("This key was already used for something else.")
            return saved.verdict
        lineup = source_list.load(conn)
        decision = _decision(conn, reviewer, answer, lineup)
        standing = _own(conn, reviewer, answer.photo)
        if "blind" in standing and answer.role == "answer":
            decision = replace(decision, served="blind")
        if (own := standing.get(answer.role)) and own.key != answer.replaces:
            if _content(own) == _content(decision):
                return own.verdict  # a second tab gave the same answer
            raise RefusedError("You have already decided this photo in another tab.")
        if answer.role == "blind":
            _require_blind(conn, reviewer, answer, standing)
        source_list.pin_if_unpinned(conn, lineup)
        decisions.add(conn, [decision])
        settle(conn, [answer.photo])
        if answer.role != "blind":  # the lease lasts until the second answer
            leases.release(conn, reviewer, [answer.photo])
        if answer.role == "answer" and not own:
            leases.take_turn(conn, reviewer)
        return decision.verdict


def skip(store: Store, reviewer: str, key: str, photo: int) -> None:
    """Put a photo aside for this reviewer. It is no verdict."""
    with store.write() as conn:
        if not events.find(conn, key):
            _require_photo(conn, photo)
            queue.skip(conn, photo, reviewer, key)
            leases.release(conn, reviewer, [photo])
            leases.take_turn(conn, reviewer)


def undo(store: Store, reviewer: str, key: str, undone_key: str) -> None:
    """Withdraw one's own skip or standing decision. A decision that it amended stands again."""
    with store.write() as conn:
        event = events.find(conn, undone_key)
        if event is None or event.kind == "undo" or (event.reviewer or "").casefold() != reviewer.casefold():
            raise RefusedError("That was not saved from this tab, so it was not undone. Find it under My decisions.")
        if events.is_undone(conn, event.seq):
            return
        if event.kind == "skip":
            events.undo(conn, event, key)
            return
        undone = decisions.get(conn, event.seq)
        photo = undone.photo
        if undone.role == "blind":
            raise RefusedError("A blind answer cannot be undone, because you have seen the proposals since.")
        if _own(conn, reviewer, photo)[undone.role].seq != event.seq:
            raise RefusedError("That decision was amended since, so it was not undone. Find it under My decisions.")
        events.undo(conn, event, key)
        settle(conn, [photo])
        leases.hold(conn, reviewer, [photo], time.time() + LEASE_S)  # it is back on their screen


def _decision(conn: Connection, reviewer: str, answer: Answer, lineup: source_list.SourceList) -> Decision:
    _require_photo(conn, answer.photo)
    basis = answer.basis
    stored = sources.proposals_for(conn, [answer.photo], set(basis.seen) & set(lineup.ids))[answer.photo]
    if not {*basis.seen, basis.reference, basis.captions} <= {None, *stored}:
        raise RefusedError("The labels on screen are not this photo's. Reload the page.")
    proposals = canonical.of_photo(lineup, stored)
    begun = initial_form.for_form(proposals, basis)
    examined: tuple[str, ...] = ()
    if answer.role == "caption":
        begun, examined = _caption_start(conn, lineup, answer, begun), ("caption",)
        saved = _checked_label(begun.label._replace(caption=answer.label.caption), lineup, needs_crop=False)
    elif answer.reason:
        saved = begun.label
    else:
        saved = _checked_label(answer.label, lineup, needs_crop=form_options.needs_crop(lineup))
        examined = _shown(lineup, begun.label, saved)
    if answer.role == "blind":
        saved = only(saved, DIAGNOSIS_FIELDS)
        examined = tuple(its for its in examined if its in DIAGNOSIS_FIELDS)
    if answer.reason not in (None, *REJECT_REASONS) or answer.caption_reason not in (None, *CAPTION_REASONS):
        raise RefusedError("That reason is not on the list. Reload the page.")
    if len(answer.note or "") > normalize.MAX_TEXT:
        raise RefusedError(f"The note is longer than {normalize.MAX_TEXT:,} characters. Shorten it.")
    then, now = answer.caption_for or initial_form.caption_for(saved, begun, proposals), diagnosis(saved)
    if now.problem == normalize.CANNOT_TELL and any(saved.caption == p.label.caption for p in proposals.values()):
        then = _as_its_words_say(conn, saved, then)
    checks = () if answer.reason else tuple(sorted(_checks(conn, lineup, answer, now)))
    made = Decision(
        key=answer.key,
        photo=answer.photo,
        reviewer=reviewer,
        verdict=canonical.verdict_of(begun.label, saved, answer.reason, checks),
        served="blind" if answer.role == "blind" else "queue",
        started=begun.label,
        saved=saved,
        examined=examined,
        caption_for=_completed(then, now),
        seen=basis.seen,
        reference=basis.reference,
        reason=answer.reason,
        caption_reason=answer.caption_reason,
        probable=answer.probable and not answer.reason,
        note=(answer.note or "").strip() or None,
        seconds=answer.seconds,
        checks=checks,
        role=answer.role,
        asks_second=answer.asks_second and answer.role == "answer",
    )
    return canonical.to_store(lineup.vocabulary, made, stored)


def _own(conn: Connection, reviewer: str, photo: int) -> dict[Role, Decision]:
    return decisions.own(decisions.standing_on(conn, [photo])[photo], reviewer)


def _require_blind(conn: Connection, reviewer: str, answer: Answer, own: Mapping[Role, Decision]) -> None:
    if own or any(answer.basis.seen) or not leases.given_blind(conn, reviewer, [answer.photo]):
        raise RefusedError("You have seen this photo's proposals, so no further answer on it is blind.")
    if answer.reason == LABEL_WRONG:
        raise RefusedError("No label is shown yet, so none can be called wrong. Answer “cannot tell” instead.")


def _caption_start(
    conn: Connection, lineup: source_list.SourceList, answer: Answer, begun: initial_form.Start
) -> initial_form.Start:
    final = final_labels.get(conn, [answer.photo]).get(answer.photo)
    if final is None or final.status != "settled" or answer.reason:
        raise RefusedError("A caption is checked alone only while the photo's label stands settled.")
    return openings.caption_start(begun, replace(final, label=lineup.vocabulary.read(final.label)))


def _as_its_words_say(conn: Connection, saved: Label, written_for: Diagnosis) -> Diagnosis:
    """A source's caption that names a problem was written for that, and so is stale under "cannot tell"."""
    named = saved.caption and mentions.load(conn).contradicting(saved.caption, saved._replace(crop=None))
    return written_for._replace(problem=named.name.spelling) if named else written_for


def _completed(then: Diagnosis, now: Diagnosis) -> Diagnosis:
    return Diagnosis(normalize.name(then.crop) or now.crop, normalize.name(then.problem) or now.problem)


def _checks(conn: Connection, lineup: source_list.SourceList, answer: Answer, now: Diagnosis) -> Iterator[Check]:
    asked = questions.every_version(conn, lineup, answer.photo) if answer.checks else {}
    for checked in {checked.id: checked for checked in answer.checks}.values():
        if checked.id not in asked:
            raise RefusedError("The questions on screen are not this photo's. Reload the page.")
        exchange = asked[checked.id]
        question = (checked.question or "").strip() or exchange.question
        text = (checked.answer or "").strip() or exchange.answer
        if max(len(question), len(text)) > normalize.MAX_TEXT:
            raise RefusedError(f"A question or answer is longer than {normalize.MAX_TEXT:,} characters. Shorten it.")
        if exchange.options and text not in exchange.options:
            raise RefusedError("The answer to a multiple choice must be one of its options.")
        check = Check(
            int(checked.id), "confirmed", None, None, _completed(checked.written_for or now, now), exchange.general
        )
        if checked.action == "dropped":
            yield check._replace(action="dropped")
        elif (question, text) != exchange[:2]:
            yield check._replace(action="corrected", question=question, answer=text)
        else:
            yield check


def _checked_label(label: Label, lineup: source_list.SourceList, *, needs_crop: bool) -> Label:
    try:
        label = lineup.vocabulary.read(normalize.tidy(label))
    except ValueError as error:
        raise RefusedError(f"Not saved, because {error}. Shorten it.") from error
    crop, problem = diagnosis(label)
    if not problem or (not crop and needs_crop):
        raise RefusedError("Name the crop and the disease or pest, or choose “cannot tell”.")
    return label


def _shown(lineup: source_list.SourceList, *labels: Label) -> tuple[str, ...]:
    """The fields that are sure to have been on the form."""
    used = {"crop", "disease", *lineup.fields}
    return tuple(field for field in normalize.FIELDS if field in used or any(getattr(label, field) for label in labels))


def _content(decision: Decision) -> Decision:
    return replace(decision, key="", reviewer="", seconds=None, seq=0, at=None)


def _require_photo(conn: Connection, photo: int) -> None:
    if not photos.get(conn, [photo]):
        raise RefusedError(f"This project has no photo {photo}. Reload the page.")
