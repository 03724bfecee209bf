"""Starts the scan of new photos while the app runs, and notices when a changed photo's original is put back."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from reviewer.errors import ReviewerError
from reviewer.jobs.worker import Worker
from reviewer.photos import scan
from reviewer.services import jobs
from reviewer.services.photos import ScanPhotos
from reviewer.services.project import ProjectHandle
from reviewer_db.queries import copies, photos

_LOOK_EVERY_S, _RETRY_S = 3, 30
_ORIGINALS_EVERY_S = 30


class ScanScheduler:
    def __init__(self, current_project: Callable[[], ProjectHandle | None]) -> None:
        self._current_project = current_project
        self._stopping = threading.Event()
        self._worker: Worker[dict[int, str]] | None = None
        self._changed_stamps: dict[int, str] = {}
        self._originals_due = self._retry_due = 0.0
        self._thread = threading.Thread(target=self._run, name="scan scheduler", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Start nothing more. A scan that is running ends when its project is closed."""
        self._stopping.set()
        if self._worker:
            self._worker.kill()
        self._thread.join()

    def _run(self) -> None:
        job = ScanPhotos(("missing", "unchecked"))
        while not self._stopping.is_set():
            try:
                if project := self._current_project():
                    self._scan(project, job)
                    self._look_for_originals(project)
            except ReviewerError as error:
                if not self._stopping.is_set():
                    logging.getLogger(__name__).warning("Checking photos paused: %s", error)
                self._stopping.wait(_RETRY_S)
            job = ScanPhotos()
            self._stopping.wait(_LOOK_EVERY_S)

    def _scan(self, project: ProjectHandle, job: ScanPhotos) -> None:
        with project.store.read() as conn:
            if not (copies.pending_search(conn) or any(photos.after(conn, 0, 1, kind) for kind in job.conditions)):
                return
        records = jobs.recent(project, (job.kind, "import", "predict"))
        last = next((record for record in records if record.kind == job.kind), None)
        if last is None or last.state == "finished":
            jobs.start(project, job)
        elif last.state != "running" and time.monotonic() > self._retry_due:
            if last.state == "stopped" and all(record.changed <= last.changed for record in records):
                return  # a lead stopped it, and nothing has come in since
            self._retry_due = time.monotonic() + _RETRY_S
            jobs.resume_in_background(project, last.number)

    def _look_for_originals(self, project: ProjectHandle) -> None:
        """Let changed photos return to the queue once their files are put back."""
        with project.store.read() as conn:
            if time.monotonic() < self._originals_due or not photos.changed(conn, 1):
                return
        self._worker = worker = Worker(partial(scan.look_for_originals, project.store, self._changed_stamps))
        if self._stopping.is_set():
            worker.kill()
        self._changed_stamps = worker.result()
        self._originals_due = time.monotonic() + _ORIGINALS_EVERY_S
