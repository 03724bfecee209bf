"""The commands that list the queue and change how it is served."""

import json
from typing import Annotated

import typer

from reviewer.cli.console import print_table, progress_bar
from reviewer.errors import ReviewerError
from reviewer.export.tables import labels
from reviewer.export.tables import queue as queue_rows
from reviewer.project import Project
from reviewer.ranking import filters
from reviewer.review import visible_columns

app = typer.Typer()

Name = Annotated[str | None, typer.Option(metavar="NAME", help="Only these photos.")]


@app.command()
def queue(
    context: typer.Context,
    order: Annotated[str, typer.Option(help=f"{' or '.join(queue_rows.ORDERS)}.")] = "doubt",
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the first.")] = None,
    status: Annotated[str, typer.Option(help=f"{', '.join(filters.STATUSES)}.")] = "awaiting review",
    source: Name = None,
    crop: Name = None,
    disease: Name = None,
    split: Name = None,
    where: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="Only with this metadata.")] = None,
) -> None:
    """Print the photos in line as CSV, the most doubtful first or in the audit's random order."""
    project: Project = context.obj
    facets = {"split": split} if split else {}
    for key, equals, value in (its.partition("=") for its in where or ()):
        if not equals:
            raise ReviewerError(f"--where takes KEY=VALUE, such as country=Kenya, not {key!r}.")
        facets[key.strip()] = value
    wanted = filters.asked_for(status, source, crop, disease, facets)
    with progress_bar() as progress:
        ranked = project._handle.queue.ranker.rank(progress)
    print_table(project, lambda conn: queue_rows.table(project._handle.store, conn, ranked, wanted, order, limit))


@app.command()
def settings(
    context: typer.Context,
    audit_share: Annotated[float | None, typer.Option(metavar="SHARE", help="Of photos served, from 0 to 1.")] = None,
    overlap: Annotated[int | None, typer.Option(metavar="N", help="Experts who answer on each photo.")] = None,
) -> None:
    """Change how photos are served, and print the settings as JSON."""
    project: Project = context.obj
    print(json.dumps(project.settings(audit_share=audit_share, overlap=overlap), indent=2))


@app.command("columns")
def choose_columns(
    context: typer.Context,
    show: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Let reviewers see this column.")] = None,
    hide: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Hide this column again.")] = None,
) -> None:
    """Choose which columns of metadata reviewers see, and print them all as CSV."""
    project: Project = context.obj
    if show or hide:
        visible_columns.change(project._handle.store, show or (), hide or ())
    print_table(project, labels.columns)
