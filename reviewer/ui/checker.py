"""Has new photos inspected in the background while the app runs, and then searched for copies."""

import logging
import threading
import time
from functools import partial
from typing import Any, TypeVar

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.jobs.worker import Worker
from reviewer.photos import scan
from reviewer.photos.copies.search import search
from reviewer.storage.store import Store
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import copies, photos
from reviewer_db.records import Condition

T = TypeVar("T")

_LOOK_EVERY_S, _RETRY_S = 3, 30
_ORIGINALS_EVERY_S = 30


class Checker:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stopping = threading.Event()
        self._work: Worker[Any] | None = None
        self._changed_stamps: dict[int, str] = {}
        self._originals_due = 0.0
        self._thread = threading.Thread(target=self._run, name="photo checker", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._work:
            self._work.stop()
        self._thread.join()

    def _run(self) -> None:
        conditions: tuple[Condition, ...] = ("missing", "unchecked")
        while not self._stopping.is_set():
            try:
                if project := self._workspace.current():
                    self._check(project._store(), conditions)
                    self._look_for_originals(project._store())
            except ReviewerError as error:
                if not self._stopping.is_set():
                    logging.getLogger(__name__).warning("Checking photos paused: %s", error)
                self._stopping.wait(_RETRY_S)
            conditions = ("unchecked",)
            self._stopping.wait(_LOOK_EVERY_S)

    def _check(self, store: Store, conditions: tuple[Condition, ...]) -> None:
        with store.read() as conn:
            if not (copies.unsearched(conn) or any(photos.after(conn, 0, 1, its) for its in conditions)):
                return
        self._run_apart(partial(_check_all, store, conditions))

    def _look_for_originals(self, store: Store) -> None:
        """Let changed photos return to the queue once their files are put back."""
        with store.read() as conn:
            if time.monotonic() < self._originals_due or not photos.changed(conn, 1):
                return
        self._changed_stamps = self._run_apart(partial(scan.look_for_originals, store, self._changed_stamps))
        self._originals_due = time.monotonic() + _ORIGINALS_EVERY_S

    def _run_apart(self, work: partial[T]) -> T:
        self._work = started = Worker[T](work)
        if self._stopping.is_set():
            self._work.stop()
        return started.result()


def _check_all(store: Store, conditions: tuple[Condition, ...], progress: Progress) -> None:
    for _ in scan.run(store, conditions):
        time.sleep(0.15)  # a low priority does not spare the reviewers' disk, nor a core's other thread
    search(store, progress)
