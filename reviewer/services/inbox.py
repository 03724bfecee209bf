"""A lead's inbox of experts' notes and new names, and the replies that the experts read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from reviewer.errors import ReviewerError
from reviewer.labels import normalize, vocabulary
from reviewer.messages import Message
from reviewer.review import name_changes, new_names
from reviewer.review.decisions import RefusedError
from reviewer.review.leases import mark_seen
from reviewer.services import names
from reviewer.services.project import ProjectHandle
from reviewer_db import Connection
from reviewer_db.queries import decisions, inbox, known_answers, note_replies
from reviewer_db.queries.inbox import NotedImport
from reviewer_db.queries.note_replies import NoteReply as NoteReply
from reviewer_db.records import Label
from reviewer_db.records import NameKind as NameKind

MOST_SHOWN = 200
_MOST_COUNTED, _MOST_HANDLED, _MOST_REPLIES, _QUOTED = 1000, 20, 20, 120
_LINGERS = timedelta(hours=1)
HandledKind = Literal["reply", "mark", "merge"]


@dataclass(frozen=True)
class Note:
    photo: int
    reviewer: str
    text: str
    at: datetime
    label: Label
    reason: str | None
    """Given if they rejected the photo."""
    is_known: bool
    """The photo was a known answer, which its writer has not been told."""


@dataclass(frozen=True)
class NewName:
    kind: NameKind
    name: str
    photos: int
    example: int
    reviewers: Sequence[str]


@dataclass(frozen=True)
class Handled:
    """Something that a lead did, in words, and what `take_back` knows it by."""

    kind: HandledKind
    id: int
    summary: Message


@dataclass(frozen=True)
class Inbox:
    waiting: int
    names: Sequence[NewName]
    name_count: int
    imports: Sequence[NotedImport]
    most_counted: int
    """An import with more notes than this has not been counted to its end."""
    notes: Sequence[Note]
    note_count: int
    newest_note: datetime | None
    handled: Sequence[Handled]
    """The latest, newest first. Once nothing waits they are given for an hour, so that a slip can be taken back."""


def waiting(project: ProjectHandle, lead: str) -> int:
    """Count what waits for this lead: each note, each new name, and each import that brought notes."""
    with project.store.read() as conn:
        return inbox.count_notes(conn, lead)[0] + len(new_names.waiting(conn, lead)) + len(_imports(conn, lead, 1))


def show(project: ProjectHandle, lead: str, limit: int) -> Inbox:
    """Return the oldest `limit` notes and as many new names."""
    with project.store.read() as conn:
        made_up, imports = new_names.waiting(conn, lead), _imports(conn, lead, _MOST_COUNTED + 1)
        count, newest = inbox.count_notes(conn, lead)
        total = count + len(made_up) + len(imports)
        handled = [*(_of_reply(*batch) for batch in note_replies.latest(conn, _MOST_HANDLED))]
        handled += map(_of_mark, inbox.marks(conn)[-_MOST_HANDLED:])
        handled.sort(key=lambda pair: pair[0], reverse=True)
        shown = Inbox(
            waiting=total,
            names=[NewName(new.kind, new.name, *inbox.uses(conn, ids)) for new, ids in list(made_up.items())[:limit]],
            name_count=len(made_up),
            imports=imports,
            most_counted=_MOST_COUNTED,
            notes=_notes(conn, lead, None, limit),
            note_count=count,
            newest_note=newest,
            handled=[each for at, each in handled[:_MOST_HANDLED] if total or datetime.now(UTC) - at < _LINGERS],
        )
    mark_seen(project.store, lead, {*(note.photo for note in shown.notes), *(new.example for new in shown.names)})
    return shown


def imported_notes(project: ProjectHandle, lead: str, number: int, limit: int) -> list[Note]:
    with project.store.read() as conn:
        notes = _notes(conn, lead, number, limit)
    mark_seen(project.store, lead, {note.photo for note in notes})
    return notes


def answer(project: ProjectHandle, lead: str, photo: int, reviewer: str, note: str, text: str | None) -> Handled:
    """Reply to a note or, with no text, mark it as done. A reply takes the place of a mark, but never of a reply."""
    if text is not None and not 0 < len(text := text.replace("\0", "").strip()) <= normalize.MAX_TEXT:
        raise RefusedError("inbox.bad_reply", most=normalize.MAX_TEXT)
    with project.store.write() as conn:
        if earlier := _reply_to(conn, photo, reviewer, note):
            if text in (None, earlier.text):
                return _of_reply(earlier)[1]
            if earlier.text:
                raise RefusedError("inbox.replied_already", lead=earlier.lead, text=earlier.text)
            note_replies.undo(conn, earlier.id)
        if not inbox.note_stands(conn, photo, reviewer, note):
            raise RefusedError("inbox.note_gone")
        note_replies.add(conn, [(photo, reviewer, note)], lead, text)
        return _of_reply(note_replies.on_photo(conn, photo)[-1])[1]


def mark_notes_done(project: ProjectHandle, lead: str, until: datetime) -> Handled | None:
    """Mark as done the notes from the screen that were written by `until`, which leaves those that came since."""
    with project.store.write() as conn:
        due = [(row.photo, row.reviewer, row.note) for row in inbox.notes(conn, lead) if row.at <= until]
        note_replies.add(conn, due, lead, None)
        return _of_reply(*note_replies.latest(conn, 1)[0])[1] if due else None


def mark_import_done(project: ProjectHandle, lead: str, number: int) -> Handled:
    with project.store.write() as conn:
        is_waiting = any(each.number == number for each in _imports(conn, lead, 1))
        return _mark(conn, "import", str(number), lead, is_waiting=is_waiting)


def keep_name(project: ProjectHandle, lead: str, kind: NameKind, name: str) -> Handled:
    with project.store.write() as conn:
        return _mark(conn, kind, name, lead, is_waiting=(kind, name) in new_names.waiting(conn, lead))


def merge_name(project: ProjectHandle, lead: str, kind: NameKind, name: str, into: str) -> Handled:
    """Merge a new name. One that no longer waits is refused, since its merge would join two established names."""
    with project.store.read() as conn:
        if repeated := _merge_of(conn, kind, name, into):
            return repeated
        if (kind, name) not in new_names.waiting(conn, lead):
            raise RefusedError("inbox.gone")
    try:
        names.change(project, "merge", name, into, kind, None)
    except ReviewerError as error:
        raise RefusedError("common.text", text=error) from error
    with project.store.read() as conn:
        merged = _merge_of(conn, kind, name, into)
    if merged is None:  # it was undone at once
        raise RefusedError("inbox.gone")
    return merged


def take_back(project: ProjectHandle, kind: HandledKind, id: int) -> None:
    """Return something to the inbox. What was taken back already is left as it is."""
    if kind != "merge":
        with project.store.write() as conn:
            return note_replies.undo_with_batch(conn, id) if kind == "reply" else inbox.undo_mark(conn, id)
    with project.store.read() as conn:
        stands = any((change.seq, change.action) == (id, "merge") for change in vocabulary.load(conn).changes)
    if stands:
        names.undo(project, id)
    return None


def unread_replies(project: ProjectHandle, reviewer: str) -> list[NoteReply]:
    with project.store.read() as conn:
        return note_replies.unread(conn, reviewer, _MOST_REPLIES)


def mark_read(project: ProjectHandle, reviewer: str, ids: Collection[int]) -> None:
    with project.store.write() as conn:
        note_replies.mark_read(conn, reviewer, ids)


def _imports(conn: Connection, lead: str, most: int) -> list[NotedImport]:
    done = {int(mark.subject) for mark in inbox.marks(conn) if mark.kind == "import"}
    return inbox.noted_imports(conn, lead, done, most)


def _notes(conn: Connection, lead: str, imported: int | None, limit: int) -> list[Note]:
    read, notes = vocabulary.load(conn).canonical_label, []
    for row in inbox.notes(conn, lead, imported, limit):
        known = None if row.seq else known_answers.find_response(conn, row.key or "")
        if decision := decisions.get(conn, row.seq) if row.seq else known and known.decision:
            label = read(decision.saved._replace(caption=None))
            notes.append(Note(row.photo, row.reviewer, row.note, row.at, label, decision.reason, is_known=not row.seq))
    return notes


def _reply_to(conn: Connection, photo: int, reviewer: str, note: str) -> NoteReply | None:
    replies = note_replies.on_photo(conn, photo)
    return next(
        (each for each in replies if (each.reviewer.casefold(), each.note) == (reviewer.casefold(), note)), None
    )


def _mark(conn: Connection, kind: str, subject: str, lead: str, *, is_waiting: bool) -> Handled:
    """Mark what waits, and otherwise return the mark that an earlier press or another lead has made."""
    if is_waiting:
        inbox.add_mark(conn, kind, subject, lead)
    for mark in inbox.marks(conn):
        if (mark.kind, mark.subject) == (kind, subject):
            return _of_mark(mark)[1]
    raise RefusedError("inbox.gone")


def _merge_of(conn: Connection, kind: NameKind, name: str, into: str) -> Handled | None:
    wanted = ("merge", kind, normalize.name(name), normalize.name(into))
    for change in vocabulary.load(conn).changes:
        if (change.action, change.kind, change.name, change.other) == wanted:
            return Handled("merge", change.seq, name_changes.describe(change))
    return None


def _of_reply(reply: NoteReply, count: int = 1) -> tuple[datetime, Handled]:
    if count > 1:
        summary = Message("inbox.all_done", lead=reply.lead, count=count)
    elif reply.text is None:
        summary = Message("inbox.done", lead=reply.lead, reviewer=reply.reviewer, note=_shortened(reply.note))
    else:
        key = "inbox.replied" if reply.unread else "inbox.replied_and_read"
        summary = Message(key, lead=reply.lead, reviewer=reply.reviewer, text=_shortened(reply.text))
    return reply.at, Handled("reply", reply.id, summary)


def _of_mark(mark: inbox.Mark) -> tuple[datetime, Handled]:
    key = "inbox.import_done" if mark.kind == "import" else "inbox.kept"
    return mark.at, Handled("mark", mark.id, Message(key, lead=mark.lead, subject=mark.subject))


def _shortened(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…"
