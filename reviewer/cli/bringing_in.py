"""Commands that add to a project or look after it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import list_problems, progress_bar, say
from reviewer.export.spreadsheet import write_csv
from reviewer.labels.lineup import KINDS
from reviewer.project import Project
from reviewer_db.records import LeftOut

app = typer.Typer()

Images = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder that photo paths start from.")]


@app.command("import")
def import_labels(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A folder of photos, or a CSV or JSON Lines table of labels.")],
    source: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the name of PATH.")] = None,
    kind: Annotated[str | None, typer.Option(help=f"{', '.join(KINDS)}. By default, from the source's name.")] = None,
    images: Images = None,
) -> None:
    """Import photos, and their labels as a named source."""
    project: Project = context.obj
    with progress_bar() as progress:
        imported = project.import_labels(path, source=source, kind=kind, images=images, progress=progress)
    say(imported)
    list_problems(imported.left_out)
    if imported.photos:
        say("Review with `reviewer serve`, which also looks for damaged photos. `reviewer check` does that now.")


@app.command()
def import_decisions(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table with image, label fields, and optionally reviewer, verdict, reason.")
    ],
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who made the rows that name nobody. By default, FILE's name.")
    ] = None,
    images: Images = None,
) -> None:
    """Import experts' decisions."""
    project: Project = context.obj
    with progress_bar() as progress:
        imported = project.import_decisions(file, reviewer=reviewer, images=images, progress=progress)
    say(imported)
    list_problems(imported.left_out)


@app.command()
def reference(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="NAME, or NAME@VERSION.")],
    captions: Annotated[bool, typer.Option("--captions", help="Choose it for captions only.")] = False,
) -> None:
    """Choose the source under review."""
    project: Project = context.obj
    project.set_reference(source, captions=captions)
    say(f"{'Captions' if captions else 'Reviews'} now start from {source}.")


@app.command()
def relocate(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The photo folder's new place, or the folder above it.")
    ],
) -> None:
    """Point the project at photos that have moved."""
    project: Project = context.obj
    with progress_bar() as progress:
        moved = project.relocate(folder, progress=progress)
    say(moved)


@app.command()
def check(
    context: typer.Context,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Also derive final labels afresh from history.")] = False,
) -> None:
    """Check new photos, and print as CSV every row and photo that cannot be used."""
    project: Project = context.obj
    with progress_bar() as progress:
        project.check(rebuild=rebuild, progress=progress)
    problems = project._problems()
    write_csv(sys.stdout, LeftOut._fields, problems)
    say(f"{len(problems):,} rows or photos cannot be used." if problems else "Every row and photo can be used.")
