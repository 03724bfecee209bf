"""The `names` commands."""

from typing import Annotated

import typer

from reviewer.cli.console import print_csv, project_of, say
from reviewer.services import names, tables

app = typer.Typer(name="names")

Crop = Annotated[str | None, typer.Option(metavar="NAME", help="Change a problem's name on this crop alone.")]
Kind = Annotated[str | None, typer.Option(help=f"{', '.join(names.NAME_KINDS)}. Needed only for a name of two kinds.")]


@app.callback(invoke_without_command=True)
def list_names(context: typer.Context) -> None:
    """Print the project's names as CSV, or merge and rename them."""
    if context.invoked_subcommand is None:
        print_csv(tables.names(project_of(context)))


@app.command()
def suggest(context: typer.Context) -> None:
    """Print as CSV the pairs that may be two spellings of one name."""
    print_csv(tables.name_suggestions(project_of(context)))


@app.command()
def merge(context: typer.Context, name: str, into: str, crop: Crop = None, kind: Kind = None) -> None:
    """Read NAME as INTO from now on."""
    say(names.change(project_of(context), "merge", name, into, kind, crop))


@app.command()
def rename(context: typer.Context, name: str, to: str, crop: Crop = None, kind: Kind = None) -> None:
    """Show and export NAME as TO."""
    say(names.change(project_of(context), "rename", name, to, kind, crop))


@app.command()
def separate(context: typer.Context, name: str, other: str, crop: Crop = None, kind: Kind = None) -> None:
    """Keep two names apart, and stop suggesting them."""
    say(names.change(project_of(context), "separate", name, other, kind, crop))


@app.command()
def history(context: typer.Context) -> None:
    """Print as CSV the changes that stand, each with its number."""
    print_csv(tables.name_changes(project_of(context)))


@app.command()
def undo(
    context: typer.Context, number: Annotated[int | None, typer.Argument(help="By default, the latest.")] = None
) -> None:
    """Withdraw a change."""
    say(names.undo(project_of(context), number))
