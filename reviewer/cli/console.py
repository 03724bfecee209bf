"""Tables on standard output, and messages and progress on standard error."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO, cast

import rich.console
import rich.progress
import typer
from rich.markup import escape

from reviewer.jobs.progress import Progress
from reviewer.messages import Message, worded
from reviewer.results import LeftOut, Table
from reviewer.services import jobs
from reviewer.services.project import Job, ProjectHandle, R
from reviewer.services.tables import write_csv

_SHOWN, _ALIKE = 20, 3


def say(message: object) -> None:
    show(message, sys.stderr)


def show(text: object, stream: TextIO | None = None) -> None:
    # Control characters in somebody's file name or label must not drive the terminal.
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", worded(text, "cli")), file=stream, flush=True)


def project_of(context: typer.Context) -> ProjectHandle:
    return cast(ProjectHandle, context.obj)


def run_job(context: typer.Context, job: Job[R]) -> R:
    with progress_bar() as progress:
        return jobs.run(project_of(context), job, "cli", progress)


def print_csv(table: Table) -> None:
    write_csv(sys.stdout, table.columns, table.worded_rows("cli"))


def list_problems(problems: Sequence[LeftOut], *, kept: bool) -> None:
    """List a few of each cause, so that a common one does not hide the others."""
    by_cause = defaultdict(list)
    for problem in problems:
        by_cause[problem.reason].append(problem)
    examples = [problem for alike in by_cause.values() for problem in alike[:_ALIKE]]
    items = [problem.message for problem in sorted(examples, key=lambda row: (row.file, row.row or 0))[:_SHOWN]]
    if rest := len(problems) - len(items):
        items.append(Message("common.more_kept" if kept else "common.more_left_out", count=rest))
    if items:
        say(Message("common.indented", items=items))


@contextmanager
def progress_bar(*, is_own_work: bool = True) -> Iterator[Progress]:
    console = rich.console.Console(stderr=True)
    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
    try:
        with rich.progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(str(Message("jobs.starting")), total=None)
            yield lambda step, done, total: bar.update(
                task, description=escape(worded(step, "cli")), completed=done, total=total
            )
    except KeyboardInterrupt:
        if is_own_work:
            say(Message("jobs.interrupted_here"))
        raise typer.Exit(130) from None
