"""Work in a process of its own, at a low priority, so that its time and its memory are not the reviewers'.

The process ends when its input is closed, and so also when the server is killed.
"""

import _thread
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Generic, TypeVar, cast

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress, silent
from reviewer.storage.disk import storage_errors

T = TypeVar("T")

LARGE = 300_000
"""Photos past which even a page's figures are worked out apart. For fewer, starting a process takes as long."""
_COMMAND = (sys.executable, "-P", "-c", f"import {__name__}; {__name__}._serve()")
_STOPPED = "Stopped. Start it again with the same settings, and it goes on from there."


class Worker(Generic[T]):
    """Starts `work(progress=...)`, which is pickled: a module's function, or a `partial` of one."""

    def __init__(self, work: Callable[..., T]) -> None:
        task = pickle.dumps(work)
        try:
            self._process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise ReviewerError(f"No process could be started for the work: {error}. Start the app again.") from error
        self._was_stopped = False
        self._to, self._from = (cast(IO[bytes], its) for its in (self._process.stdin, self._process.stdout))
        self._to.write(task)
        self._to.flush()

    def result(self, progress: Progress = silent) -> T:
        """Raises the work's own `ReviewerError`, or one that says what else ended it."""
        with self._process, suppress(EOFError, pickle.UnpicklingError):
            while True:
                kind, news = pickle.load(self._from)
                if kind == "progress":
                    progress(*news)
                elif kind == "failed":
                    raise news
                else:
                    found: T = news
                    return found
        raise ReviewerError(_STOPPED if self._was_stopped else _why_it_ended(self._process.returncode))

    def stop(self, patience_s: float = 0) -> None:
        """Interrupt it, and kill it if it has not ended after `patience_s`."""
        self._was_stopped = True
        self._to.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience_s)
        self._process.kill()


def _why_it_ended(status: int) -> str:
    if sys.platform != "win32" and status == -signal.SIGKILL:
        return "The work was killed, which the system does when memory runs out. Free some memory, and start it again."
    cause = f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"
    return f"The work ended early, with {cause}. The app's terminal may say why."


def _serve() -> None:
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not pass for news

    def tell(kind: str, news: object) -> None:
        try:
            pickle.dump((kind, news), channel, pickle.HIGHEST_PROTOCOL)
            channel.flush()
        except BrokenPipeError:  # the server is gone, and the interrupt is on its way
            os.dup2(os.open(os.devnull, os.O_WRONLY), channel.fileno())

    def stop_when_told() -> None:
        os.read(sys.stdin.fileno(), 1)
        _thread.interrupt_main()

    if sys.platform != "win32":
        os.nice(10)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a server started in the background ignores it
    try:
        work = pickle.load(sys.stdin.buffer)
        threading.Thread(target=stop_when_told, daemon=True).start()
        with storage_errors():
            ending: tuple[str, object] = ("done", work(progress=lambda *step: tell("progress", step)))
    except ReviewerError as error:
        ending = ("failed", error)
    except KeyboardInterrupt:
        ending = ("failed", ReviewerError(_STOPPED))
    except MemoryError:
        ending = ("failed", ReviewerError("The work ran out of memory. Free some memory, and start it again."))
    except Exception as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".rstrip(".: ")
        ending = ("failed", ReviewerError(f"The work failed with {cause}. The app's terminal has the details."))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tell(*ending)
