"""Messages and progress, on standard error."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rich.console
import rich.progress
import typer

from reviewer.importing.summary import describe
from reviewer.progress import Progress
from reviewer_db.records import LeftOut

_SHOWN = 20


def say(message: object) -> None:
    # Control characters in somebody's file name or label must not drive the terminal.
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", str(message)), file=sys.stderr, flush=True)


def list_problems(problems: Sequence[LeftOut]) -> None:
    for problem in problems[:_SHOWN]:
        say(f"  {describe(problem)}")
    if len(problems) > _SHOWN:
        say(f"  and {len(problems) - _SHOWN:,} more. `reviewer check` lists them all.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = rich.console.Console(stderr=True)
    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
    try:
        with rich.progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Starting", total=None)
            yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command again to finish.")
        raise typer.Exit(130) from None
