"""Running a job while its record is kept up to date: in this process, or in a worker for a page that does not wait."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Generic, TypeVar

from filelock import BaseFileLock

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.jobs.records import JobLog, JobRecord
from reviewer.jobs.worker import INTERRUPTED, STOP_WITHIN_S, Worker, crash_message
from reviewer.messages import Message, Text, lines

R = TypeVar("R")

_SAVE_EVERY_S = 0.25
_ESTIMATE_AFTER_S = 5


class JobRun(Generic[R]):
    """One attempt at a job whose lock this process holds. `summarize` gives the message that is stored of a result."""

    def __init__(self, log: JobLog, record: JobRecord, lock: BaseFileLock, summarize: Callable[[R], Text]) -> None:
        self.record = record
        self.future = Future[R]()
        """The result of `in_background`."""
        self._log, self._lock, self._summarize = log, lock, summarize
        self._stop_file = log.stop_file(record.number)
        self._worker: Worker[R] | None = None
        self._is_interrupted = self._is_stopping = False
        self._saved_at = 0.0
        self._step_began = (time.monotonic(), 0)

    def here(self, work: Callable[[Progress], R], progress: Progress) -> R:
        """Run the work and return its result. A request to stop reaches it as Ctrl+C would, at its next progress."""
        own_thread = threading.current_thread()

        def report(step: Text, done: int, total: int | None) -> None:
            progress(step, done, total)
            is_due = self._note(step, done, total) and threading.current_thread() is own_thread
            if is_due and not self._is_stopping and self._stop_file.exists():
                self._is_stopping = True
                raise KeyboardInterrupt

        return self._recorded(lambda: work(report))

    def in_background(self, work: Callable[[Progress], R]) -> None:
        """Start the work in a worker process, and return at once."""

        def run() -> R:
            self._worker = Worker(work, self._stop_file)
            return self._worker.result(self._note)

        def wait() -> None:
            try:
                self.future.set_result(self._recorded(run))
            except BaseException as error:
                self.future.set_exception(error)

        threading.Thread(target=wait, name=f"job {self.record.number}", daemon=True).start()

    def interrupt(self) -> None:
        """End a background job because this process is closing. What it has done is kept."""
        if not self.future.done():
            self._is_interrupted = not self._stop_file.exists()
            with suppress(OSError):  # a full disk, or the time is up
                self._stop_file.touch()
                self.future.exception(STOP_WITHIN_S)
            if self._worker:
                self._worker.kill()
            self.future.exception()

    def _recorded(self, work: Callable[[], R]) -> R:
        try:
            result = work()
            self.record = self.record.ending("finished", lines(self._summarize(result)))
            return result
        except BaseException as error:
            if crash_message(error) == INTERRUPTED and not self._stop_file.exists():
                self._is_interrupted = True  # Ctrl+C at the app's terminal has reached the worker first
            if self._stop_file.exists() or self._is_interrupted:
                self.record = self.record.ending("interrupted" if self._is_interrupted else "stopped")
                raise ReviewerError(self.record.message) from None
            if isinstance(error, KeyboardInterrupt):
                self.record = self.record.ending("stopped")
            else:
                self.record = self.record.ending("failed", crash_message(error))
            raise
        finally:
            self._log.release(self.record, self._lock)

    def _note(self, step: Text, done: int, total: int | None) -> bool:
        """Take the job's progress into its record, and return whether it was time to save that."""
        now = time.monotonic()
        if total != self.record.total:
            self._step_began = (now, done)
        began, first = self._step_began
        is_known = total and done > first and now - began > _ESTIMATE_AFTER_S
        minutes = round((now - began) * (total - done) / (done - first) / 60) if total and is_known else None
        message = step if isinstance(step, Message) else Message("common.text", text=step)
        is_due = message != self.record.message or now - self._saved_at > _SAVE_EVERY_S
        total = None if total is None else int(total)  # NumPy's numbers are no JSON
        self.record = replace(self.record, message=message, done=int(done), total=total, minutes_left=minutes)
        if is_due:
            self._saved_at = now
            with suppress(OSError):  # the work reports a full disk itself, if it meets one
                self._log.save(self.record)
        return is_due
