"""The `copies` commands."""

from typing import Annotated

import typer

from reviewer.cli.console import print_table, progress_bar, say
from reviewer.export.tables import queue as queue_rows
from reviewer.photos.copies import separations
from reviewer.project import Project
from reviewer.results import Table

app = typer.Typer(name="copies")


@app.callback(invoke_without_command=True)
def copies(context: typer.Context) -> None:
    """Print as CSV the photos that have copies, as of the last check or export, or say that some are not copies."""
    if context.invoked_subcommand is None:
        project: Project = context.obj
        with progress_bar() as progress:
            ranked = project._handle.queue.ranker.rank(progress)
        print_table(project, lambda conn: queue_rows.copies(project._handle.store, conn, ranked))


@app.command()
def separate(
    context: typer.Context,
    group: Annotated[int, typer.Argument(help="Its number in `reviewer copies`.")],
    images: Annotated[list[str] | None, typer.Argument(help="Only these are no copies of the rest.")] = None,
) -> None:
    """Say that the photos of a group are not copies."""
    project: Project = context.obj
    say(project.separate_copies(group, images or ()))


@app.command()
def history(context: typer.Context) -> None:
    """Print as CSV the photos that were separated, each with the number of its separation."""
    print_table(context.obj, lambda conn: Table(separations.COLUMNS, separations.rows(conn)))


@app.command()
def undo(
    context: typer.Context, number: Annotated[int | None, typer.Argument(help="By default, the latest.")] = None
) -> None:
    """Withdraw a separation."""
    project: Project = context.obj
    say(project.undo_separation(number))
