"""Long work in a notebook's cell: a line of progress, and a plain word when it is interrupted."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from reviewer.jobs.progress import Progress, silent
from reviewer.messages import Message, Text

UserProgress = Callable[[str, int, int | None], None] | None

_EVERY_S = 0.5


@contextmanager
def watching(own: UserProgress) -> Iterator[Progress]:
    """Yield the progress for a method of `Project`: the caller's own, else a line in the cell if there is one."""
    if own or not _is_in_a_cell():
        yield (lambda step, done, total: own(str(step), done, total)) if own else silent
        return
    line: Any = sys.modules["IPython.display"].display(_plain(Message("jobs.starting")), raw=True, display_id=True)
    shown_step: Text = ""
    shown_at = 0.0

    def show(step: Text, done: int, total: int | None) -> None:
        nonlocal shown_step, shown_at
        if step != shown_step or time.monotonic() - shown_at > _EVERY_S:
            shown_step, shown_at = step, time.monotonic()
            status = Message("jobs.progress", step=step, done=done, total=total) if total else f"{step}…"
            line.update(_plain(status), raw=True)

    try:
        yield show
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["_render_traceback_"] = lambda: [str(Message("jobs.interrupted_here"))]
        raise
    finally:
        line.update(_plain(""), raw=True)


def _plain(text: Text) -> dict[str, str]:
    return {"text/plain": str(text)}


def _is_in_a_cell() -> bool:
    """The app's own threads are in no cell, though a notebook started them."""
    shell = "ipykernel" in sys.modules and sys.modules["IPython"].get_ipython()
    return hasattr(shell, "kernel") and threading.current_thread() is threading.main_thread()
