"""The `reviewer` command. Data goes to standard output and messages to standard error."""

import gc
import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli import asking, bringing_in, exporting, giving_out, keeping, leading, modelling, naming, serving, users
from reviewer.cli.console import say
from reviewer.errors import ReviewerError
from reviewer.garbage import seldom_collected
from reviewer.project import Project

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (serving, bringing_in, giving_out, exporting, modelling, asking, leading, naming, keeping, users):
    app.add_typer(commands.app)


@app.callback()
def choose_project(
    context: typer.Context,
    folder: Annotated[Path, typer.Option("--project", "-p", metavar="DIR", help="The project's folder.")] = Path(
        "review-project"
    ),
) -> None:
    """Check machine labels on crop-disease photos."""
    context.obj = context.with_resource(Project(folder))


def main() -> None:
    gc.freeze()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with seldom_collected():
            app(prog_name="reviewer")
    except ReviewerError as error:
        say(f"Error: {error}")
        sys.exit(1)
