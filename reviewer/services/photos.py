"""Checking the photos' files, finding them after a move, and their copies."""

import time
from dataclasses import dataclass
from pathlib import Path

from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.photos import relocate, scan
from reviewer.photos.copies import search
from reviewer.results import Done
from reviewer.review import derived_tables, integrity
from reviewer.services.project import Job, ProjectHandle
from reviewer_db.queries import photos
from reviewer_db.records import Condition


@dataclass(frozen=True)
class Check(Job[Done]):
    """Verify the database, which raises if it is damaged, and the photos. Then look for copies."""

    kind = lane = "check"

    rebuild: bool = False
    accept_changed: bool = False
    thorough: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Done:
        store = project.store
        integrity.require_whole(store, progress)
        if not self.accept_changed:
            scan.verify(store, progress, thorough=self.thorough)
        conditions = ("ok", *scan.UNSOUND) if self.accept_changed else scan.UNSOUND
        scan.check(store, conditions, progress, accept=self.accept_changed)
        search.search(store, progress)
        (derived_tables.rebuild if self.rebuild else integrity.require_true_to_history)(store, progress)
        return Done(Message("photos.checked"))


@dataclass(frozen=True)
class ScanPhotos(Job[Done]):
    """Inspect photos gently while experts review, and then look for copies. The app starts this by itself."""

    kind = lane = "scan"

    conditions: tuple[Condition, ...] = ("unchecked",)

    def run(self, project: ProjectHandle, progress: Progress) -> Done:
        with project.store.read() as conn:
            counts = photos.count_by_condition(conn)
        done, total = 0, sum(counts.get(condition, 0) for condition in self.conditions)
        for inspected in scan.run(project.store, self.conditions):
            done = min(total, done + inspected)
            progress(Message("photos.checking"), done, total)
            time.sleep(0.15)  # a low priority does not spare the reviewers' disk, nor a core's other thread
        search.search(project.store, progress)
        return Done(Message("photos.checked"))


@dataclass(frozen=True)
class Relocate(Job[Done]):
    kind, lane = "relocate", "import"

    folder: Path

    def run(self, project: ProjectHandle, progress: Progress) -> Done:
        moved = relocate.relocate(project.store, self.folder)
        scan.check(project.store, ["missing"], progress)
        return Done(moved)
