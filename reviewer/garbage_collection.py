"""Tuning of Python's garbage collector for work on many rows."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def infrequent_gc() -> Iterator[None]:
    """Collect less often. By default a quarter of the time goes on looking for cycles among rows that have none."""
    before = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
