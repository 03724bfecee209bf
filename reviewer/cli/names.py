"""The `names` commands."""

from typing import Annotated

import typer

from reviewer.cli.console import print_table, say
from reviewer.export.tables import labels
from reviewer.labels.vocabulary import NAME_KINDS
from reviewer.project import Project

app = typer.Typer(name="names")

Crop = Annotated[str | None, typer.Option(metavar="NAME", help="Change a problem's name on this crop alone.")]
Kind = Annotated[str | None, typer.Option(help=f"{', '.join(NAME_KINDS)}. Needed only where a name is of two kinds.")]


@app.callback(invoke_without_command=True)
def names(context: typer.Context) -> None:
    """Print the project's names as CSV, or merge and rename them."""
    if context.invoked_subcommand is None:
        print_table(context.obj, labels.names)


@app.command()
def suggest(context: typer.Context) -> None:
    """Print as CSV the pairs that may be two spellings of one name."""
    print_table(context.obj, labels.name_suggestions)


@app.command()
def merge(context: typer.Context, name: str, into: str, crop: Crop = None, kind: Kind = None) -> None:
    """Read NAME as INTO from now on."""
    project: Project = context.obj
    say(project.merge_names(name, into, crop=crop, kind=kind))


@app.command()
def rename(context: typer.Context, name: str, to: str, crop: Crop = None, kind: Kind = None) -> None:
    """Show and export NAME as TO."""
    project: Project = context.obj
    say(project.rename_name(name, to, crop=crop, kind=kind))


@app.command()
def separate(context: typer.Context, name: str, other: str, crop: Crop = None, kind: Kind = None) -> None:
    """Keep two names apart, and stop suggesting them."""
    project: Project = context.obj
    say(project.separate_names(name, other, crop=crop, kind=kind))


@app.command()
def history(context: typer.Context) -> None:
    """Print as CSV the changes that stand, each with its number."""
    print_table(context.obj, labels.name_changes)


@app.command()
def undo(
    context: typer.Context, number: Annotated[int | None, typer.Argument(help="By default, the latest.")] = None
) -> None:
    """Withdraw a change."""
    project: Project = context.obj
    say(project.undo_name_change(number))
