"""The commands that keep a project safe."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import progress_bar, say
from reviewer.export.tables.safe_csv import write_csv
from reviewer.project import Project
from reviewer.results import LeftOut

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
    project: Project = context.obj
    with progress_bar() as progress:
        project.check(rebuild=rebuild, accept_changed=accept_changed, thorough=thorough, progress=progress)
    problems = project._problems()
    write_csv(sys.stdout, LeftOut._fields, problems)
    say("The database is sound.")
    say(f"{len(problems):,} rows or photos cannot be used." if problems else "Every row and photo can be used.")


@app.command()
def backup(
    context: typer.Context,
    out: Annotated[Path | None, typer.Argument(help="A new folder. By default, one in the project's backups.")] = None,
) -> None:
    """Copy the project while people go on reviewing, and print where to."""
    project: Project = context.obj
    with progress_bar() as progress:
        made = project.backup(out, progress=progress)
    print(made)


@app.command()
def restore(context: typer.Context, backup: Annotated[Path, typer.Argument(help="A backup's folder.")]) -> None:
    """Make a project from a backup, in the new folder that -p names."""
    project: Project = context.obj
    with progress_bar() as progress:
        project.restore(backup, progress=progress)
    say(f"Restored in {project.folder}. Run `reviewer check` on it to see that its photos are found.")


@app.command()
def move(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://USER@HOST/DATABASE.")],
) -> None:
    """Move the project's database to PostgreSQL. Its password comes from PGPASSWORD."""
    project: Project = context.obj
    with progress_bar() as progress:
        moved = project.move_database(url, progress=progress)
    say(moved)
