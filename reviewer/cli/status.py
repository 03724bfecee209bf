"""The commands `status`, `labels` and `decisions`."""

import json
from typing import Annotated

import typer

from reviewer.cli.console import print_csv, progress_bar, project_of, show
from reviewer.messages import Message
from reviewer.services import reports, tables

app = typer.Typer()

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Metadata = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help='Add it to country and plant part, which "" leaves out. Repeatable.'),
]
NoFallbacks = Annotated[
    bool,
    typer.Option(
        "--no-fallbacks", help="Leave out labels that an outside service gave when the council did not agree."
    ),
]


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Count photos and decisions, and list the sources."""
    status = reports.status(project_of(context))
    if as_json:
        print(json.dumps(reports.status_json(status), indent=2))
        return
    if status.simulated:
        show(Message("agreement.text.simulated"))
    show(Message("agreement.text.counts", **vars(status)))
    for name, source in status.sources.items():
        key = "agreement.text.reference" if name == status.reference else "agreement.text.source"
        show(
            Message(
                "sources.hidden_in_status" if source.hidden else key, photos=source.photos, name=name, kind=source.kind
            )
        )


@app.command()
def labels(
    context: typer.Context,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the final labels.")] = None,
    questions: Annotated[bool, typer.Option("--questions", help="Print the questions and answers instead.")] = False,
    learned: Annotated[bool, typer.Option("--learned", help="Print the unreviewed photos' learned labels.")] = False,
    metadata: Metadata = None,
) -> None:
    """Print the final labels, a source's or the learned ones as CSV."""
    with progress_bar() as progress:
        table = tables.labels(
            project_of(context),
            source,
            questions=questions,
            learned=learned,
            metadata=metadata or (),
            progress=progress,
        )
    print_csv(table)


@app.command()
def decisions(context: typer.Context) -> None:
    """Print the experts' standing decisions as CSV."""
    print_csv(tables.decisions(project_of(context)))
