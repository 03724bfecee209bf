"""Inspects new photos in the background while the app runs, and then has them searched for copies."""

import logging
import subprocess
import sys
import threading

from reviewer.errors import ReviewerError
from reviewer.photos import inspection
from reviewer.store import Store
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import copies
from reviewer_db.records import Condition

_LOOK_EVERY_S = 3


class Checker:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stopping = threading.Event()
        self._tried: int | None = None
        self._thread = threading.Thread(target=self._run, name="photo checker", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        conditions: tuple[Condition, ...] = ("missing", "unchecked")
        while not self._stopping.is_set():
            try:
                project = self._workspace.current()
                for _ in inspection.run(project._store(), conditions) if project else ():
                    if self._stopping.wait(0.15):  # resting half of the time leaves the processor to reviewers
                        return
                if project:
                    self._search(project._store())
            except ReviewerError as error:
                logging.getLogger(__name__).warning("Checking photos paused: %s", error)
            conditions = ("unchecked",)
            self._stopping.wait(_LOOK_EVERY_S)

    def _search(self, store: Store) -> None:
        """In a process of its own, whose time and memory are not the reviewers'."""
        with store.read() as conn:
            hashed = copies.unsearched(conn)
        if hashed in (None, self._tried):
            return
        self._tried = hashed
        # runpy warns that the package has imported the module already.
        command = [sys.executable, "-P", "-W", "ignore:::runpy", "-m", "reviewer.photos.copies", str(store.folder)]
        with subprocess.Popen(command) as search:
            while search.poll() is None:
                if self._stopping.wait(0.2):
                    search.kill()
