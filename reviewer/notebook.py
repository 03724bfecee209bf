"""Long work in a notebook's cell: a line of progress, and a plain word when it is interrupted."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from reviewer.jobs.progress import Progress

P = ParamSpec("P")
T = TypeVar("T")

_EVERY_S = 0.5


def watched(method: Callable[P, T]) -> Callable[P, T]:
    """For a method that takes `progress`. The caller's own comes first."""

    @wraps(method)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        if "progress" in kwargs or not _is_in_a_cell():
            return method(*args, **kwargs)
        with _line() as progress:
            kwargs["progress"] = progress
            return method(*args, **kwargs)

    return run


def _is_in_a_cell() -> bool:
    """The app's own threads are in no cell, though a notebook started them."""
    shell = "ipykernel" in sys.modules and sys.modules["IPython"].get_ipython()
    return hasattr(shell, "kernel") and threading.current_thread() is threading.main_thread()


@contextmanager
def _line() -> Iterator[Progress]:
    handle: Any = sys.modules["IPython.display"].display({"text/plain": "Starting…"}, raw=True, display_id=True)
    shown_step, shown_at = "", 0.0

    def show(step: str, done: int, total: int | None) -> None:
        nonlocal shown_step, shown_at
        if step != shown_step or time.monotonic() - shown_at > _EVERY_S:
            shown_step, shown_at = step, time.monotonic()
            handle.update({"text/plain": f"{step}: {done:,} of {total:,}" if total else f"{step}…"}, raw=True)

    try:
        yield show
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["_render_traceback_"] = lambda: ["Interrupted. Run the cell again to finish."]
        raise
    finally:
        handle.update({"text/plain": ""}, raw=True)
