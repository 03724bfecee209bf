"""What all of a project's methods share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from reviewer.notebook import UserProgress, watching
from reviewer.results import Table
from reviewer.services import jobs
from reviewer.services.project import Job, ProjectHandle, R, StrPath
from reviewer_db import Connection

if TYPE_CHECKING:
    import pandas as pd


class Base:
    def __init__(self, folder: StrPath) -> None:
        self._handle = ProjectHandle(folder)
        self.folder: Path = self._handle.folder

    def close(self) -> None:
        self._handle.close()

    def jobs(self) -> pd.DataFrame:
        """A row per import, export, check and model run, wherever it was started, with its state and settings."""
        return as_frame(jobs.table(self._handle))

    def stop_job(self, number: int) -> str:
        """Stop one of `jobs()`, whichever process runs it. What it has done is kept."""
        return str(jobs.stop(self._handle, int(number)))

    def resume_job(self, number: int, *, progress: UserProgress = None) -> object:
        """Go on with one of `jobs()` that did not finish, with its own settings, and return its result."""
        with watching(progress) as shown:
            return _with_plain_reasons(jobs.resume(self._handle, int(number), "python", shown))

    def _run(self, job: Job[R], progress: UserProgress) -> R:
        with watching(progress) as shown:
            return _with_plain_reasons(jobs.run(self._handle, job, "python", shown))

    def _read(self, table: Callable[[Connection], Table]) -> pd.DataFrame:
        with self._handle.store.read() as conn:
            return as_frame(table(conn))


def as_frame(table: Table) -> pd.DataFrame:
    import pandas as pd  # half a second that the command line need not pay

    return pd.DataFrame(list(table.worded_rows("python")), columns=list(table.columns))


def _with_plain_reasons(result: R) -> R:
    """A program gets the reasons in a result's `left_out` as text."""
    if left_out := getattr(result, "left_out", None):
        plain = tuple(problem._replace(reason=str(problem.reason)) for problem in left_out)
        return cast(R, replace(cast(Any, result), left_out=plain))
    return result
