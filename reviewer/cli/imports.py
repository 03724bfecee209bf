"""Commands that add to a project or look after it."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import list_problems, progress_bar, say
from reviewer.errors import ReviewerError
from reviewer.labels.source_list import KINDS
from reviewer.project import Project

app = typer.Typer()

Images = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder that photo paths start from.")]
Column = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=HEADING", help="Read a column as a field, as in disease=finding. Repeat for each."),
]
Value = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD[:CODE]=NAME", help="Name a code, as in disease:2=rust, or fill a field: crop=coffee."),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="Read only this sheet of a workbook.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of a text table, such as cp1250.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be imported, and change nothing.")]


def _pairs(given: list[str] | None, flag: str, example: str) -> list[tuple[str, str]]:
    for pair in given or ():
        if not all(pair.partition("=")):
            raise ReviewerError(f"{flag} {pair!r} is not of the form {example}. Correct it.")
    return [pair.partition("=")[::2] for pair in given or ()]


def _columns(given: list[str] | None) -> dict[str, list[str]]:
    found = defaultdict(list)
    for role, heading in _pairs(given, "--column", "disease=HEADING"):
        found[role].append(heading)
    return found


def _values(given: list[str] | None) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for coded, name in _pairs(given, "--value", "disease:2=rust or crop=coffee"):
        role, _, code = coded.partition(":")
        found[role][code] = name
    return found


@app.command("import")
def import_labels(
    context: typer.Context,
    path: Annotated[str, typer.Argument(help="A dataset's folder or zip, a table, a vocabulary, or hf:OWNER/NAME.")],
    source: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the name of PATH.")] = None,
    kind: Annotated[str | None, typer.Option(help=f"{', '.join(KINDS)}. By default, from the source's name.")] = None,
    images: Images = None,
    column: Column = None,
    value: Value = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    quorum: Annotated[
        int | None, typer.Option(metavar="N", help="Council members who must answer. By default, half.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Import photos, and their labels and questions as named sources."""
    project: Project = context.obj
    with progress_bar() as progress:
        imported = project.import_labels(
            path,
            source=source,
            kind=kind,
            images=images,
            columns=_columns(column),
            values=_values(value),
            sheet=sheet,
            encoding=encoding,
            quorum=quorum,
            dry_run=dry_run,
            progress=progress,
        )
    say(imported)
    list_problems(imported.left_out, kept=not dry_run)
    if imported.photos and not dry_run:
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
    column: Column = None,
    value: Value = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    dry_run: DryRun = False,
) -> None:
    """Import experts' decisions."""
    project: Project = context.obj
    with progress_bar() as progress:
        imported = project.import_decisions(
            file,
            reviewer=reviewer,
            images=images,
            columns=_columns(column),
            values=_values(value),
            sheet=sheet,
            encoding=encoding,
            dry_run=dry_run,
            progress=progress,
        )
    say(imported)
    list_problems(imported.left_out, kept=not dry_run)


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
