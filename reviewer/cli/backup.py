"""The commands that keep a project safe."""

from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import print_csv, progress_bar, project_of, run_job, say
from reviewer.messages import Message
from reviewer.services import backups, tables
from reviewer.services.photos import Check
from reviewer.services.project import as_path, optional_path

app = typer.Typer()


@app.command()
def check(
    context: typer.Context,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Also derive final labels afresh from history.")] = False,
    accept_changed: Annotated[
        bool, typer.Option("--accept-changed", help="Read every photo, and take those that have changed as they are.")
    ] = False,
    thorough: Annotated[bool, typer.Option("--thorough", help="Read even the photos that look untouched.")] = False,
) -> None:
    """Verify the database and the photos, look for copies, and print as CSV every row and photo that cannot be used."""
    run_job(context, Check(rebuild=rebuild, accept_changed=accept_changed, thorough=thorough))
    problems = tables.problems(project_of(context))
    rows = list(problems.rows)
    print_csv(problems._replace(rows=iter(rows)))
    say(Message("storage.sound"))
    say(Message("storage.some_unusable", count=len(rows)) if rows else Message("storage.all_usable"))


@app.command()
def backup(
    context: typer.Context,
    out: Annotated[Path | None, typer.Argument(help="A new folder. By default, one in the project's backups.")] = None,
) -> None:
    """Copy the project while people go on reviewing, and print where to."""
    with progress_bar() as progress:
        made = backups.back_up(project_of(context), optional_path(out), progress)
    print(made)


@app.command()
def restore(context: typer.Context, backup: Annotated[Path, typer.Argument(help="A backup's folder.")]) -> None:
    """Make a project from a backup, in the new folder that -p names."""
    with progress_bar() as progress:
        restored = backups.restore(project_of(context), as_path(backup), progress)
    say(restored)


@app.command()
def move(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://USER@HOST/DATABASE.")],
) -> None:
    """Move the project's database to PostgreSQL. Its password comes from PGPASSWORD."""
    with progress_bar() as progress:
        moved = backups.move_database(project_of(context), url, progress)
    say(moved)
