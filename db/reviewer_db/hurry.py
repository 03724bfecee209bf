"""Trying work on a thread that must not be held up. Whatever would wait, or take long, gives up before it begins."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_THREAD = threading.local()


class WouldWaitError(Exception):
    """Do the same again where there is time."""


@contextmanager
def hurried() -> Iterator[None]:
    _THREAD.is_hurried = True
    try:
        yield
    finally:
        _THREAD.is_hurried = False


def require_time() -> None:
    if getattr(_THREAD, "is_hurried", False):
        raise WouldWaitError
