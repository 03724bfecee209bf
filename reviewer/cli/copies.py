"""The `copies` commands."""

from typing import Annotated

import typer

from reviewer.cli.console import print_csv, progress_bar, project_of, say
from reviewer.services import photos, tables

app = typer.Typer(name="copies")


@app.callback(invoke_without_command=True)
def copies(context: typer.Context) -> None:
    """Print as CSV the photos that have copies, as of the last check or export, or say that some are not copies."""
    if context.invoked_subcommand is None:
        with progress_bar() as progress:
            table = tables.copies(project_of(context), progress)
        print_csv(table)


@app.command()
def separate(
    context: typer.Context,
    group: Annotated[int, typer.Argument(help="Its number in `reviewer copies`.")],
    images: Annotated[list[str] | None, typer.Argument(help="Only these are not copies of the rest.")] = None,
) -> None:
    """Say that the photos of a group are not copies."""
    say(photos.separate_copies(project_of(context), group, images or ()))


@app.command()
def history(context: typer.Context) -> None:
    """Print as CSV the photos that were separated, each with the number of its separation."""
    print_csv(photos.separated_photos(project_of(context)))


@app.command()
def undo(
    context: typer.Context, number: Annotated[int | None, typer.Argument(help="By default, the latest.")] = None
) -> None:
    """Withdraw a separation."""
    say(photos.undo_separation(project_of(context), number))
