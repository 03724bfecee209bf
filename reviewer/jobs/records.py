"""The stored records of a project's jobs: a JSON file for each, in the project's `jobs` folder.

They are files, and not rows, because the first import is a job before there is a database, and because progress must
not compete with reviewers for the one writer's turn. Whoever runs a job holds a lock on it, which the system releases
when that process ends. So any process can tell a job that is running from one that was cut off.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from reviewer.errors import ReviewerError
from reviewer.messages import Front, Message

State = Literal["running", "finished", "failed", "stopped", "interrupted"]
"""A job is stopped by a user, and interrupted when the program that runs it ends first."""

FOLDER, _TURN = "jobs", "turn.lock"


@dataclass(frozen=True)
class JobRecord:
    number: int
    kind: str
    settings: Mapping[str, Any]
    """The JSON of the job's typed settings."""
    front: Front
    """Where it was last started or resumed."""
    started: datetime
    state: State = "running"
    ended: datetime | None = None
    message: Message = Message("jobs.starting")  # noqa: RUF009 (a message is never changed)
    """The present step of a job that is running, and else its result or the reason why it has none."""
    done: int = 0
    total: int | None = None
    minutes_left: int | None = None
    dismissed: bool = False
    """Whether a lead has taken it off the pages."""

    @property
    def title(self) -> Message:
        return Message(f"jobs.kind.{self.kind}")

    @property
    def waits_for_a_lead(self) -> bool:
        """Whether it was cut short, and has been neither resumed nor dismissed."""
        return self.state in ("stopped", "interrupted") and not self.dismissed

    @property
    def changed(self) -> datetime:
        """When it ended or, if that is not known, started."""
        return self.ended or self.started

    @property
    def status(self) -> Message:
        """The message, with how far a running job has come."""
        if self.state != "running" or not self.total:
            return self.message
        progress = Message("jobs.progress", step=self.message, done=self.done, total=self.total)
        return (
            Message("jobs.time_left", progress=progress, minutes=self.minutes_left) if self.minutes_left else progress
        )

    def ending(self, state: State, message: Message | None = None) -> "JobRecord":
        """Return the record of the job once it has ended. A stopped or interrupted job needs no message."""
        message = message or Message("jobs.stopped" if state == "stopped" else "jobs.interrupted", number=self.number)
        return replace(self, state=state, ended=datetime.now(UTC), message=message, minutes_left=None)


def are_kept_in(folder: str) -> bool:
    """Return whether this is a project's folder, though its first import may not have made the database yet."""
    return os.path.exists(os.path.join(folder, FOLDER, "1.json"))


class JobLog:
    """All of one project's records."""

    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder / FOLDER

    def latest_first(self) -> Iterator[JobRecord]:
        return filter(None, map(self._read, sorted(self._numbers(), reverse=True)))

    def get(self, number: int) -> JobRecord:
        if record := self._read(number):
            return record
        raise ReviewerError("jobs.not_found", number=number)

    def add(self, kind: str, settings: Mapping[str, Any], front: Front) -> tuple[JobRecord, BaseFileLock]:
        """Store a new running job. The caller holds the returned lock until it calls `release`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._turn():
            number = max(self._numbers(), default=0) + 1
            return self._claim(JobRecord(number, kind, settings, front, datetime.now(UTC)))

    def reopen(self, earlier: JobRecord, front: Front) -> tuple[JobRecord, BaseFileLock]:
        """Store a job that had ended as running again, and return as `add` does."""
        with self._turn():
            if self._is_locked(earlier.number):
                raise ReviewerError("jobs.already_running", number=earlier.number, kind=earlier.title)
            return self._claim(JobRecord(earlier.number, earlier.kind, earlier.settings, front, earlier.started))

    def save(self, record: JobRecord) -> None:
        with self._turn():
            self._write(record)

    def release(self, record: JobRecord, lock: BaseFileLock) -> None:
        """Store how a job ended. If a full disk prevents that, the job reads as interrupted."""
        with self._turn():
            with suppress(OSError):
                self._write(record)
                self.stop_file(record.number).unlink(missing_ok=True)
            lock.release()
            self._file(record.number, "lock").unlink(missing_ok=True)

    def dismiss(self, number: int) -> None:
        """Mark a job as dismissed, unless somebody has resumed it meanwhile."""
        record = self.get(number)
        with self._turn():
            if record.state not in ("running", "finished") and not self._is_locked(number):
                self._write(replace(record, dismissed=True))

    def discard(self, number: int) -> None:
        """Delete the record of a job that has ended, and the log's own lock if it was the only one."""
        self._file(number, "json").unlink(missing_ok=True)
        if not self._numbers():
            (self.folder / _TURN).unlink(missing_ok=True)

    def stop_file(self, number: int) -> Path:
        """Return the file whose existence tells a job to stop."""
        return self._file(number, "stop")

    def _numbers(self) -> list[int]:
        return [int(file.stem) for file in self.folder.glob("*.json") if file.stem.isdecimal()]

    def _file(self, number: int, suffix: str) -> Path:
        return self.folder / f"{number}.{suffix}"

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Let one process at a time touch the records. A folder that cannot be written to is read without the lock."""
        with ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(FileLock(self.folder / _TURN, timeout=10, poll_interval=0.005))
            yield

    def _claim(self, record: JobRecord) -> tuple[JobRecord, BaseFileLock]:
        lock = FileLock(self._file(record.number, "lock"), timeout=0, thread_local=False)
        with ExitStack() as on_failure:
            on_failure.enter_context(lock)
            self.stop_file(record.number).unlink(missing_ok=True)
            self._write(record)
            on_failure.pop_all()
        return record, lock

    def _is_locked(self, number: int) -> bool:
        try:
            with FileLock(self._file(number, "lock"), timeout=0):
                return False
        except OSError as error:
            return isinstance(error, TimeoutError)

    def _write(self, record: JobRecord) -> None:
        draft = self._file(record.number, "partial")
        fields = asdict(record) | {"message": record.message.stored(), "project": self.folder.parent}
        draft.write_text(json.dumps(fields, default=str), "ascii")
        os.replace(draft, self._file(record.number, "json"))

    def _read(self, number: int) -> JobRecord | None:
        """Return None where there is no record, or a power cut has left it empty."""
        if not self._file(number, "json").exists():
            return None
        with self._turn(), suppress(OSError, ValueError, KeyError, TypeError):
            fields = json.loads(self._file(number, "json").read_bytes())
            fields |= {name: datetime.fromisoformat(fields[name]) for name in ("started", "ended") if fields[name]}
            fields["settings"] = _moved(fields["settings"], fields.pop("project"), str(self.folder.parent))
            record = JobRecord(**fields | {"message": Message.from_stored(fields["message"])})
            if record.state == "running" and not self._is_locked(number):
                return replace(record.ending("interrupted"), ended=None)
            return record
        return None


def _moved(setting: Any, old_folder: str, new_folder: str) -> Any:
    """Return a setting whose paths inside the project's folder have moved with it."""
    if isinstance(setting, dict):
        return {name: _moved(value, old_folder, new_folder) for name, value in setting.items()}
    if isinstance(setting, str) and (setting + os.sep).startswith(old_folder + os.sep):
        return new_folder + setting.removeprefix(old_folder)
    return setting
