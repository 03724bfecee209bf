"""One photo's history, in sentences."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.messages import Message, Text
from reviewer.review import caption_index
from reviewer_db import Connection
from reviewer_db.queries import (
    bulk_actions,
    caption_edits,
    decisions,
    known_answers,
    note_replies,
    packs,
    photo_history,
    tags,
)
from reviewer_db.records import Decision, Label

Step = tuple[int, Message]
"""An event's number, with what it did to the photo."""


class HistoryEntry(NamedTuple):
    at: datetime
    text: Message


def of_photo(conn: Connection, photo: int) -> list[HistoryEntry]:
    """Return all that happened, oldest first. Labels are in the words that they were given in."""
    parts = (_imports, _reviews, _shared_edits, _marks)
    steps = sorted((step for part in parts for step in part(conn, photo)), key=lambda step: step[0])
    times = photo_history.times(conn, [seq for seq, _ in steps])
    entries = [HistoryEntry(times[seq], text) for seq, text in steps]
    for entry in _beside_events(conn, photo):  # events keep their own order, whatever the clock did
        entries.insert(next((n for n, other in enumerate(entries) if other.at > entry.at), len(entries)), entry)
    return entries


def _said(key: str, **values: object) -> Message:
    return Message(f"browse.history.{key}", **values)


def _imports(conn: Connection, photo: int) -> Iterator[Step]:
    imports, proposals = photo_history.imports_of(conn, photo), photo_history.proposals_of(conn, photo)
    for each in imports:
        file = PurePath(each.file).name or each.file
        if each.brought or all(proposal.seq != each.seq for proposal in proposals):
            yield each.seq, _said("imported" if each.brought else "named", number=each.number, file=file)
    for proposal in proposals:
        source = proposal.source if proposal.version == 1 else f"{proposal.source}@{proposal.version}"
        key = "proposed" if proposal.confidence is None else "proposed_with_confidence"
        key = key if any(proposal.label._replace(caption=None)) else "gave_no_class"
        parts = [_said(key, source=source, label=_label(proposal.label), confidence=proposal.confidence)]
        parts += [_said("caption", text=proposal.label.caption)] if proposal.label.caption else []
        yield proposal.seq, Message("common.sentences", items=parts)
    for seq, number, undone in photo_history.import_changes_of(conn, {each.number for each in imports}):
        yield seq, _said("import_undone" if undone else "import_restored", number=number)


def _reviews(conn: Connection, photo: int) -> Iterator[Step]:
    undoing: dict[int, Message] = {}
    numbers = photo_history.decision_numbers(conn, photo)
    in_packs = packs.numbers_of(conn, numbers)
    for seq in numbers:
        decision = decisions.get(conn, seq)
        undoing[seq] = _said("ruling_undone" if decision.role == "ruling" else "undone", name=decision.reviewer)
        key = "packs.blind_in_history" if decision.role == "blind" else "packs.in_history"
        origin = Message(key, number=in_packs[seq]) if seq in in_packs else None
        yield seq, Message("common.sentences", items=[_decision(decision), origin])
    for skip in photo_history.skips_of(conn, photo):
        undoing[skip.seq] = _said("skip_undone", name=skip.reviewer)
        key = "picked_out" if skip.odd else "passed" if skip.passed_to else "skipped"
        yield skip.seq, _said(key, name=skip.reviewer, crop=skip.passed_to)
    for seq, name in photo_history.withdrawals_of(conn, photo):
        undoing[seq] = _said("withdrawal_undone", name=name)
        yield seq, _said("withdrawn", name=name)
    for part in (part for part in bulk_actions.on_photo(conn, photo) if part.kind == "send"):
        undoing[part.seq] = _said("sending_undone")
        yield part.seq, _said("sent", name=part.lead)
    for seq in photo_history.separations_of(conn, photo):
        undoing[seq] = _said("separation_undone")
        yield seq, _said("separated")
    yield from ((seq, undoing[undone]) for undone, seq in photo_history.undos_of(conn, undoing).items())


def _shared_edits(conn: Connection, photo: int) -> Iterator[Step]:
    """Yield the shared edits that reached the caption under review, and their undos."""
    edits = caption_edits.load(conn)
    if not edits.history or photo >= len((arrived := caption_index.as_arrived(conn)).text):
        return
    text = arrived.texts[arrived.text[photo]]
    wordings = {text}
    for edit, record in zip(edits.history, caption_edits.list_all(conn), strict=True):
        if not any(edit.old in wording for wording in wordings):
            continue
        before, after = (edits.as_of(stamp).follow(text, photo) for stamp in (edit.seq - 1, edit.seq))
        wordings |= {before.text, after.text}
        if (before.text, before.fits) != (after.text, after.fits):
            yield edit.seq, _said("shared_edit" if after.fits else "misfit", name=record.reviewer, text=after.text)
            if not edit.stands:
                yield edit.undone, _said("shared_edit_undone", name=record.reviewer)
        if not edit.stands:
            wordings.add(edits.as_of(edit.undone).follow(text, photo).text)


def _marks(conn: Connection, photo: int) -> Iterator[Step]:
    taggings = tags.history(conn, photo)
    undone = photo_history.undos_of(conn, [each.seq for each in taggings])
    for each in taggings:
        if each.seq in undone:
            yield undone[each.seq], _said("tagging_undone", name=each.reviewer, tag=each.tag)
        said = _said("tagged" if each.action == "put on" else "untagged", name=each.reviewer, tag=each.tag)
        yield each.seq, Message("common.sentences", items=[said, _said("since_withdrawn")]) if each.withdrawn else said


def _beside_events(conn: Connection, photo: int) -> Iterator[HistoryEntry]:
    for reply in note_replies.on_photo(conn, photo):
        key = "replied" if reply.text else "note_done"
        yield HistoryEntry(reply.at, _said(key, lead=reply.lead, name=reply.reviewer, text=reply.text))
    for response in known_answers.responses(conn, ids=[photo]):
        if (answer := response.decision) and answer.at:
            yield HistoryEntry(answer.at, Message("common.sentences", items=[_decision(answer), _said("as_known")]))


def _decision(decision: Decision) -> Message:
    started, saved = decision.started, decision.saved
    if decision.role == "caption":
        key = "checked_caption"
    elif decision.role == "answer":
        is_same = started._replace(caption=None) == saved._replace(caption=None)
        key = "rejected" if decision.reason else "accepted" if is_same else "revised"
    else:
        key = f"{decision.role}_rejected" if decision.reason else decision.role
    parts = [_said(key, name=decision.reviewer, label=_label(saved), reason=decision.reason)]
    if decision.sheet_row:
        parts.append(_said("from_sheet", file=PurePath(decision.sheet_row.file).name))
    elif decision.served == "grid":
        parts.append(_said("from_thumbnail"))
    if saved.caption != started.caption and decision.role != "blind":
        parts.append(_said("new_caption" if saved.caption else "dropped_caption", text=saved.caption))
    parts += [_said("judged", text=each.caption, verdict=each.verdict) for each in decision.caption_verdicts]
    parts += [_said(key) for key in ("probable", "asks_second") if getattr(decision, key)]
    parts += [_said("checked_questions", count=len(decision.checks))] if decision.checks else []
    parts += [_said("note", text=decision.note)] if decision.note else []
    return Message("common.sentences", items=parts)


def _label(label: Label) -> Text:
    diagnosis = diagnosis_of(label)
    others = [name for name in (label.pest, *label.further) if name not in (diagnosis.problem, "none")]
    rest = ", ".join(filter(None, (*others, label.stage, label.severity)))
    text = diagnosis_text(diagnosis) + (f" ({rest})" if rest else "")
    return text or _said("no_class")
