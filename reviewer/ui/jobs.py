"""A project's methods as the app calls them: apart from the server and, for a job, not tied to a page."""

import threading
import time
import uuid
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from reviewer.errors import ReviewerError
from reviewer.importing.skipped_rows import describe
from reviewer.jobs.progress import Progress
from reviewer.jobs.worker import Worker
from reviewer.messages import Text
from reviewer.project import Project
from reviewer.services import jobs
from reviewer.services.project import ProjectHandle

T = TypeVar("T")

_LISTED = 5


def api(handle: ProjectHandle) -> Project:
    project = Project(handle.folder)
    project._handle = handle
    return project


def call(project: ProjectHandle, method: Callable[..., T], *args: object, progress: Progress, **options: object) -> T:
    """For a page that waits."""
    return Worker(partial(_on_project, project.folder, method, args, options)).result(progress)


def _on_project(folder: Path, method: Callable[..., T], args: Any, options: Any, progress: Progress) -> T:
    with Project(folder) as project:
        return method(project, *args, **options, progress=progress)


def _told(project: Project, method: str, /, **arguments: object) -> dict[str, Any]:
    result = getattr(project, method)(**arguments)
    problems = (f"  {describe(its)}" for its in getattr(result, "left_out", ())[:_LISTED])
    about = {"folder": str(getattr(result, "folder", "")), "requests": getattr(result, "requests", 0)}
    return {"done": "\n".join((str(result), *problems)), **about}


class Job:
    def __init__(self, folder: Path, method: str, arguments: Mapping[str, object]) -> None:
        self.method, self.step, self.done = method, "Starting", 0
        self.total: int | None = None
        self.folder, self.arguments, self.ticket = folder, arguments, uuid.uuid4().hex
        self.ending: Mapping[str, Any] | None = None
        """`done` or `failed`, with its message."""
        self._since = (time.monotonic(), 0)
        self._work = Worker(partial(_on_project, folder, _told, (method,), arguments))
        self._listener = threading.Thread(target=self._listen, name="job", daemon=True)
        self._listener.start()

    @property
    def minutes_left(self) -> int | None:
        began, first = self._since
        seconds = time.monotonic() - began
        if not self.total or self.done <= first or seconds < 5:
            return None
        return round(seconds * (self.total - self.done) / (self.done - first) / 60)

    def stop(self) -> None:
        """What it has done is kept."""
        project = ProjectHandle(self.folder)
        running = [job for job in jobs.recent(project, jobs.KINDS) if job.state == "running"]
        for job in running:
            jobs.stop(project, job.number)
        if not running:
            self._work.kill()
        self._listener.join()

    def _listen(self) -> None:
        try:
            self.ending = self._work.result(self._note)
        except ReviewerError as error:
            self.ending = {"failed": str(error)}

    def _note(self, step: Text, done: int, total: int | None) -> None:
        self.step, self.done = str(step), done
        if total != self.total:
            self.total, self._since = total, (time.monotonic(), done)
