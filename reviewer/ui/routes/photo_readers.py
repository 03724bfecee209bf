"""Threads that read one photo folder. A folder that hangs then holds up only its own photos."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from reviewer.errors import ReviewerError

T = TypeVar("T")

THREADS = 4


class PhotoReaders:
    """Runs at most `THREADS` reads at once. They are daemon threads, so that one that hangs lets the program end."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(THREADS)
        self._last_progress = time.monotonic()

    async def run(self, read: Callable[[], T], patience_s: float) -> T:
        """Raises ReviewerError once no read has started or ended for `patience_s`.

        A browser opens few connections to one server, and needs them for saving too.
        """
        task = asyncio.ensure_future(self._in_turn(read))
        try:
            while not (await asyncio.wait([task], timeout=patience_s / 10))[0]:
                if time.monotonic() - self._last_progress > patience_s:
                    raise ReviewerError("its folder does not answer: check the disk or the network that it is on")
            return task.result()
        finally:
            task.cancel()

    async def _in_turn(self, read: Callable[[], T]) -> T:
        await self._slots.acquire()
        self._last_progress = time.monotonic()
        result = Future[T]()
        finished = asyncio.wrap_future(result)
        finished.add_done_callback(self._release)
        threading.Thread(target=_fulfil, args=(result, read), name="photo reader", daemon=True).start()
        return await asyncio.shield(finished)  # the slot stays taken until the thread ends, whoever gives up

    def _release(self, _: object) -> None:
        self._last_progress = time.monotonic()
        self._slots.release()


def _fulfil(result: Future[T], read: Callable[[], T]) -> None:
    try:
        result.set_result(read())
    except Exception as error:
        result.set_exception(error)
