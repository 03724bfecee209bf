"""Checking the photos' files, finding them after a move, and their copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.photos import relocate, scan
from reviewer.photos.copies import search, separations
from reviewer.results import Done, Table
from reviewer.review import derived_tables, integrity
from reviewer.services.project import Job, ProjectHandle
from reviewer_db.queries import copies
from reviewer_db.queries import project as project_queries
from reviewer_db.records import PhotoCondition


@dataclass(frozen=True)
class Check(Job[Done]):
    """Verify the database, which raises if it is damaged, and the photos. Then look for copies."""

    kind = lane = "check"

    rebuild: bool = False
    accept_changed: bool = False
    thorough: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Done:
        store = project.store
        integrity.require_undamaged(store, progress)
        if not self.accept_changed:
            scan.verify(store, progress, thorough=self.thorough)
        conditions = ("ok", *scan.NOT_OK) if self.accept_changed else scan.NOT_OK
        scan.check(store, conditions, progress, accept=self.accept_changed)
        search.update_groups(store, progress)
        (derived_tables.rebuild if self.rebuild else integrity.require_consistent)(store, progress)
        return Done(Message("photos.checked"))


@dataclass(frozen=True)
class ScanPhotos(Job[Done]):
    """Inspect photos gently while experts review, and then look for copies. The app starts this by itself."""

    kind = lane = "scan"

    conditions: tuple[PhotoCondition, ...] = ("unchecked",)

    def run(self, project: ProjectHandle, progress: Progress) -> Done:
        scan.check(project.store, self.conditions, progress, gently=True)
        search.update_groups(project.store, progress)
        return Done(Message("photos.checked"))


@dataclass(frozen=True)
class Relocate(Job[Done]):
    kind, lane = "relocate", "import"

    folder: Path

    def run(self, project: ProjectHandle, progress: Progress) -> Done:
        moved = relocate.relocate(project.store, self.folder)
        scan.check(project.store, ["missing"], progress)
        return Done(moved)


class CopiesPage(NamedTuple):
    """Some of the `total` groups of copies, the largest first, from the place `start` on, and all separations."""

    project_uid: str
    groups: dict[int, list[copies.GroupMember]]
    start: int
    total: int
    separations: dict[int, Message]


def copies_page(project: ProjectHandle, start: int, size: int) -> CopiesPage:
    with project.store.read() as conn:
        groups = copies.largest_groups(conn)
        start = max(0, min(start, len(groups) - 1)) // size * size
        members = {group: copies.members(conn, [group]) for group in groups[start : start + size]}
        return CopiesPage(project_queries.uid(conn), members, start, len(groups), separations.standing(conn))


def separate_copies(project: ProjectHandle, group: int, images: Sequence[str], size: int | None = None) -> Message:
    return separations.separate(project.store, group, images, size)


def undo_separation(project: ProjectHandle, number: int | None) -> Message:
    return separations.undo(project.store, number)


def separated_photos(project: ProjectHandle) -> Table:
    with project.store.read() as conn:
        rows = [(row.number, row.path, row.sha256) for row in copies.separated_photos(conn) if row.part]
    return Table(("number", "image", "sha256"), iter(rows))
