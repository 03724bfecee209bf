"""Values that are slow to read, kept in memory until they change or nobody uses them."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
UNUSED_S = 300
"""How long the large values outlast the last use of any of them."""


class MemoryCache:
    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}
        self._reading: dict[str, threading.Lock] = {}

    def get(self, name: str, stamp: object, read: Callable[[], T]) -> T:
        """Return what `read` gave, calling it again only when `stamp` has changed. Threads may share the cache."""
        with self._reading.setdefault(name, threading.Lock()):
            if name not in self._kept or self._kept[name][0] != stamp:
                self._kept.pop(name, None)
                self._kept[name] = stamp, read()
            value: T = self._kept[name][1]
        return value


_large, _last_used = MemoryCache(), 0.0


def large() -> MemoryCache:
    """Return the cache of what grows with a project's photos. Ask for it on each use, and do not keep it."""
    global _last_used
    _last_used = time.monotonic()
    return _large


def release_unused() -> None:
    """Let go of the large values, if they are unused.

    The cache is replaced and not emptied, so a request that is under way ends with the values that it has.
    """
    global _large
    if time.monotonic() - _last_used >= UNUSED_S:
        _large = MemoryCache()
