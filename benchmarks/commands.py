"""Running the product's own commands, as a user would, for the benchmarks of models."""

import csv
import json
import subprocess
import sys
import time

from tests.support import COMMAND


def command(project, *arguments):
    """Run a command and return its output. Its messages go to standard error, followed by the time that it took."""
    started = time.perf_counter()
    printed = subprocess.check_output([*COMMAND, "-p", project, *map(str, arguments)], text=True)
    print(f"[{arguments[0]}: {time.perf_counter() - started:.0f} s]", file=sys.stderr, flush=True)
    return printed


def evaluated(project, *arguments):
    return json.loads(command(project, "evaluate", *arguments, "--json"))


def table(file, rows):
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return file
