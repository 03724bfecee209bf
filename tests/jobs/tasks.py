"""Work for another process to import."""

import os
import sys
import time
from pathlib import Path

from reviewer.jobs.worker import Worker


def noisy(progress):
    os.write(1, b"a library's own output\n")
    return os.getpid()


def rest_of_input(progress):
    return sys.stdin.buffer.read()


def crash(progress):
    os._exit(9)


def killed(number, progress):
    os.kill(os.getpid(), number)


def mistaken(progress):
    return {}["crop"]


def greedy(progress):
    return bytearray(1 << 60)


def endless(tidied, progress):
    try:
        while True:
            progress("Working", 0, None)
            time.sleep(0.05)
    finally:
        Path(tidied).touch()


if __name__ == "__main__":
    from functools import partial

    from tests.jobs import tasks

    Worker(partial(tasks.endless, sys.argv[1])).result(lambda step, *counts: print(step, flush=True))
