"""Commands that read a project."""

import json
from typing import Annotated

import typer

from reviewer.cli.console import print_table
from reviewer.export.tables import labels as tables
from reviewer.export.tables import question_rows
from reviewer.project import Project

app = typer.Typer()

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
NoFallbacks = Annotated[bool, typer.Option("--no-fallbacks", help="Leave out labels that fell back to a vendor's.")]


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Count photos and decisions, and list the sources."""
    project: Project = context.obj
    found = project.status()
    if as_json:
        print(json.dumps(found, indent=2))
        return
    if found["simulated"]:
        print("This project is simulated.")
    for count in ("photos", "decisions", "settled", "rejected", "disputed", "awaiting_review", "problems"):
        print(f"{found[count]:>9,}  {count.replace('_', ' ')}")
    for name, source in found["sources"].items():
        role = ", under review" if name == found["reference"] else ""
        print(f"{source['photos']:>9,}  labels from {name} ({source['kind']}{role})")


@app.command()
def labels(
    context: typer.Context,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the final labels.")] = None,
    questions: Annotated[bool, typer.Option("--questions", help="Print the questions and answers instead.")] = False,
) -> None:
    """Print a source's labels as CSV."""
    project: Project = context.obj
    table = question_rows.table if questions else tables.labels
    print_table(project, lambda conn: table(project._handle.store, conn, source))


@app.command()
def decisions(context: typer.Context) -> None:
    """Print the experts' standing decisions as CSV."""
    project: Project = context.obj
    print_table(project, lambda conn: tables.standing_decisions(project._handle.store, conn))
