"""Making packs for experts with no connection, listing and recalling them, and importing their results."""

from dataclasses import astuple, dataclass, fields, replace
from functools import partial
from pathlib import Path

from reviewer.accounts import users as accounts
from reviewer.errors import ReviewerError
from reviewer.importing.summary import Imported, Interpretation
from reviewer.jobs.progress import Progress, silent
from reviewer.messages import Message, Text, lines
from reviewer.packs import handing_in, holds, making, results
from reviewer.packs.holds import PackEntry as PackEntry
from reviewer.packs.making import MOST_DAYS as MOST_DAYS
from reviewer.packs.making import MOST_PHOTOS as MOST_PHOTOS
from reviewer.packs.making import USUAL_DAYS as USUAL_DAYS
from reviewer.packs.making import USUAL_PHOTOS as USUAL_PHOTOS
from reviewer.packs.results import MOST_BYTES as MOST_BYTES
from reviewer.packs.results import is_result_or_pack as is_result_or_pack
from reviewer.results import LeftOut, Result, Table
from reviewer.services import review
from reviewer.services.project import Job, ProjectHandle
from reviewer.services.review import RefusedError, Reviewer
from reviewer.storage.store import Destination, Store
from reviewer_db.queries import events, users
from reviewer_db.queries import project as project_queries


@dataclass(frozen=True, repr=False)
class Packed(Result):
    """A pack's number, how many photos it has, and its size in bytes."""

    number: int
    photos: int
    size: int
    message: Text


@dataclass(frozen=True)
class HandedIn:
    message: Text
    saved: int


@dataclass(frozen=True)
class MakePack(Job[Packed]):
    kind, lane = "pack", "pack"

    reviewer: str
    out: Path | None = None
    photos: int = USUAL_PHOTOS
    days: int = USUAL_DAYS
    large: bool = False
    another: bool = False
    key: str = ""
    """That of the expert's request, if they asked for it themselves."""

    def __post_init__(self) -> None:
        if self.photos not in range(1, MOST_PHOTOS + 1):
            raise ReviewerError("packs.bad_photos", most=MOST_PHOTOS)
        if self.days not in range(1, MOST_DAYS + 1):
            raise ReviewerError("packs.bad_days", most=MOST_DAYS)

    def run(self, project: ProjectHandle, progress: Progress) -> Packed:
        name = _expert(project, self.reviewer)
        order = making.Order(name, int(self.photos), int(self.days), self.large, self.another, self.out)
        pack, is_new = making.make(project.queue, order, partial(_session, project, name), progress)
        with project.store.read() as conn:
            entry = holds.entry(conn, pack)
        size = holds.kept_file(project.store, pack).stat().st_size
        about = {"number": entry.number, "name": entry.reviewer, "count": entry.photos, "until": str(entry.until)}
        made = Message("packs.made" if is_new else "packs.already_out", megabytes=size / 1e6, **about)
        fewer = Message("packs.fewer", asked=self.photos) if is_new and entry.photos < self.photos else None
        return Packed(entry.number, entry.photos, size, Message("common.sentences", items=[made, fewer]))


def list_all(project: ProjectHandle) -> list[PackEntry]:
    with project.store.read() as conn:
        return [holds.entry(conn, pack) for pack in holds.finished(conn)]


def downloadable(project: ProjectHandle) -> set[int]:
    """Return the numbers of the packs whose files are kept. A backup holds none, and the cache can be emptied."""
    with project.store.read() as conn:
        return {pack.number for pack in holds.finished(conn) if holds.kept_file(project.store, pack).exists()}


def table(project: ProjectHandle) -> Table:
    return Table([field.name for field in fields(PackEntry)], map(astuple, list_all(project)))


def last_out(project: ProjectHandle, name: str, photos: int) -> int | None:
    """Return the number of the expert's latest pack of this many photos, in the usual size, that is still out."""
    with project.store.read() as conn:
        return next((pack.number for pack in holds.out_alike(conn, name, photos, large=False)), None)


def experts(project: ProjectHandle) -> list[str]:
    """Return the names to offer. Where there are no accounts, a pack can be made for any other too."""
    with project.store.read() as conn:
        return [user.name for user in users.list_all(conn) if not user.disabled] or events.active_reviewers(conn)


def recall(project: ProjectHandle, number: int, *, restore: bool = False) -> Message:
    before, after = holds.recall(project.store, number, restore=restore)
    if before == after:
        return Message("packs.not_recalled" if restore else "packs.holds_nothing", number=number)
    if restore:
        return Message("packs.restored", number=number, count=after.held, until=str(after.until))
    return Message("packs.recalled", number=number, count=before.held)


def file_of(project: ProjectHandle, asker: Reviewer, number: int) -> tuple[Path, str]:
    """Return the file of a pack that is out, and a name to save it under. A reviewer gets only their own."""
    with project.store.read() as conn:
        entry = holds.entry(conn, pack := holds.find(conn, number))
    may_have = asker.is_lead or asker.name.casefold() == pack.reviewer.casefold()
    if not may_have or entry.state != "out" or not (file := holds.kept_file(project.store, pack)).exists():
        raise RefusedError("packs.expert.file_gone")
    return file, f"pack-{number}-{''.join(letter if letter.isalnum() else '-' for letter in pack.reviewer)}.html"


def hand_in(project: ProjectHandle, giver: Reviewer, data: bytes) -> HandedIn:
    """Import a result that was dropped on a page. A reviewer can hand in only their own."""
    outcome = handing_in.hand_in(project.store, results.read(data), None if giver.is_lead else giver.name, silent)
    holds.tidy(project.store)
    causes = list(dict.fromkeys(reason for _, reason in outcome.left_out))[:3] if giver.is_lead else []
    return HandedIn(Message("common.sentences", items=[*_said(project.store, outcome), *causes]), outcome.answers)


def import_result(project: ProjectHandle, file: Path, progress: Progress, *, dry_run: bool) -> Imported:
    with open(file, "rb") as stream:
        result = results.read(stream.read(MOST_BYTES + 1))
    if dry_run:
        with Destination.of(project.store).scratch_copy() as copy:
            outcome = handing_in.hand_in(copy.open(), result, None, progress)
        about = {"number": outcome.pack.number, "name": outcome.pack.reviewer, "count": outcome.answers}
        said = [Message("importing.dry_run"), Message("packs.would_save", **about), *_reservations(outcome)]
    else:
        outcome = handing_in.hand_in(project.store, result, None, progress)
        said = _said(project.store, outcome)
        holds.tidy(project.store)
    left_out = tuple(
        LeftOut(str(file), position, file.name, reason)
        for position, reason in sorted(outcome.left_out, key=lambda each: each[0])
    )
    read_as = [Interpretation(file.name, Message("importing.format.pack"))]
    return Imported(
        0, 0, outcome.decisions, left_out, lines(*said), read_as, number=None if dry_run else outcome.number
    )


def _said(store: Store, outcome: handing_in.Outcome) -> list[Message]:
    with store.read() as conn:
        entry = holds.entry(conn, outcome.pack)
    saved = Message("packs.expert.saved", count=outcome.answers)
    if not outcome.answers:
        saved = Message("packs.expert.changed" if outcome.changes else "packs.expert.nothing_new")
    about = {"number": entry.number, "name": entry.reviewer, "answered": entry.answered, "photos": entry.photos}
    return [saved, Message("packs.expert.stands", **about), *_reservations(outcome)]


def _reservations(outcome: handing_in.Outcome) -> list[Message]:
    counts = {"packs.expert.superseded": outcome.superseded, "packs.expert.left_out": len(outcome.left_out)}
    return [Message(key, count=count) for key, count in counts.items() if count]


def _expert(project: ProjectHandle, name: str) -> str:
    """Return the name as it is stored. Where there are accounts, it must be that of one which can sign in."""
    name = accounts.checked_name(name)
    with project.store.read() as conn:
        if not users.exist(conn):
            known = project_queries.reviewers(conn).values()
            return next((each for each in known if each.casefold() == name.casefold()), name)
        if not (account := users.find(conn, name)) or account.user.disabled:
            raise ReviewerError("packs.no_account", name=name, choices=experts(project))
        return account.user.name


def _session(project: ProjectHandle, name: str, photos: int) -> review.Session:
    """Leave out other people, and the assignment, which can name a farmer or any other value of the metadata."""
    whole = review.session(project, Reviewer(name, None))
    pulse = replace(whole.pulse, tally=review.Tally(0, photos, 0, None), stamp="", replies=0, assigned=[])
    return replace(whole, people=[], pulse=pulse)
