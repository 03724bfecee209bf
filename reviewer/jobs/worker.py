"""Work in a process of its own, at a low priority, so that its time and its memory are not the reviewers'.

This uses `subprocess`, because `multiprocessing` would run the script of a user who calls `launch()` a second time.
The worker reads its standard input once, before the work begins: on Windows, a thread that waits on that input hangs
the import of NumPy (numpy issue 24290). It learns that its parent is gone when a heartbeat cannot be written.
"""

import _thread
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Generic, TypeVar, cast

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress, silent
from reviewer.messages import Message, Text

T = TypeVar("T")

LARGE = 300_000
"""Photos past which even a page's figures are computed in a worker. For fewer, starting a process takes as long."""
LARGE_TO_EVALUATE = 50_000
"""The same for an evaluation, which makes objects for each scored photo. Python gives little of that memory back."""
STOP_WITHIN_S = 30
"""How long interrupted work has to tidy up, before its process is ended."""
INTERRUPTED = Message("jobs.interrupted_here")
_HEARTBEAT_S = 0.2
_extensions = deque[float]()
_NO_TRACEBACK_ON_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_DFL)"
_COMMAND = (sys.executable, "-P", "-c", f"{_NO_TRACEBACK_ON_CTRL_C}; import {__name__}; {__name__}._serve()")


class Worker(Generic[T]):
    """Starts `work(progress)`, which must pickle. The work is interrupted, as by Ctrl+C, once `stop_file` exists."""

    def __init__(self, work: Callable[[Progress], T], stop_file: Path | None = None) -> None:
        task = pickle.dumps((work, stop_file))
        try:
            self._process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise ReviewerError("jobs.no_process", cause=error) from error
        with suppress(OSError), cast(IO[bytes], self._process.stdin) as stream:  # `result` reports an early end
            stream.write(task)

    def result(self, progress: Callable[[Text, int, int | None], object] = silent) -> T:
        """Wait for the result. Raise the work's own `ReviewerError`, or one that says what else ended it."""
        with self._process, suppress(EOFError, pickle.UnpicklingError):
            while True:
                kind, content = pickle.load(cast(IO[bytes], self._process.stdout))
                if kind == "progress":
                    progress(*content)
                elif kind == "failed":
                    raise content
                elif kind == "done":
                    return cast(T, content)
        raise _exit_error(self._process.returncode)

    def kill(self) -> None:
        self._process.kill()


def allow_for_stopping(seconds: float) -> None:
    """Give work that has been interrupted so much longer to tidy up, if this process is a worker."""
    _extensions.append(seconds)


def crash_message(error: BaseException) -> Message:
    """Return what the user is told of an exception that ended some work."""
    if isinstance(error, ReviewerError):
        return error.message
    if isinstance(error, MemoryError):
        return Message("jobs.out_of_memory")
    return Message("jobs.crashed", cause=f"{type(error).__name__}: {error}".rstrip(".: "))


def _exit_error(status: int) -> ReviewerError:
    if sys.platform != "win32" and status == -signal.SIGKILL:
        return ReviewerError("jobs.killed")
    if status == -signal.SIGINT:
        return ReviewerError(INTERRUPTED)
    if status < 0:
        return ReviewerError("jobs.ended_by_signal", number=-status, name=signal.strsignal(-status))
    return ReviewerError("jobs.ended_with_status", status=status)


class _Channel:
    """The worker's pipe to its parent."""

    def __init__(self) -> None:
        self.is_broken = False
        self._sending = threading.Lock()
        self._stream = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must stay out of the pipe

    def send(self, kind: str, content: object = None) -> None:
        with self._sending:
            try:
                pickle.dump((kind, content), self._stream, pickle.HIGHEST_PROTOCOL)
                self._stream.flush()
            except OSError:
                self.is_broken = True
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def _watch(channel: _Channel, stop_file: Path | None) -> None:
    while not (channel.is_broken or (stop_file and stop_file.exists())):
        time.sleep(_HEARTBEAT_S)
        channel.send("alive")
    _thread.interrupt_main()
    time.sleep(STOP_WITHIN_S)
    while _extensions:
        time.sleep(_extensions.pop())
    os._exit(1)


def _serve() -> None:
    channel = _Channel()
    if sys.platform != "win32":
        os.nice(10)
    signal.signal(signal.SIGINT, _interrupt_once)  # a server that was started in the background ignores it
    try:
        work, stop_file = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_watch, args=(channel, stop_file), daemon=True).start()
        ending: tuple[str, object] = ("done", work(lambda *step: channel.send("progress", step)))
    except ReviewerError as error:
        ending = ("failed", error)
    except KeyboardInterrupt:
        ending = ("failed", ReviewerError(INTERRUPTED))
    except Exception as error:
        traceback.print_exc()
        ending = ("failed", ReviewerError(crash_message(error)))
    signal.signal(signal.SIGINT, lambda *_: None)
    channel.send(*ending)


def _interrupt_once(*_: object) -> None:
    """Ctrl+C at the app's terminal arrives twice: from the system, and from the app as it closes."""
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt
