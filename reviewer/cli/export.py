"""A trainer's commands: exports and their licences."""

from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import print_table, progress_bar, say
from reviewer.cli.status import NoFallbacks
from reviewer.errors import ReviewerError
from reviewer.export import licences, pipeline
from reviewer.export.formats import FORMATS
from reviewer.export.options import INCLUDES
from reviewer.project import Project

app = typer.Typer()

Out = Annotated[Path, typer.Argument(help="A new folder.")]
Link = Annotated[bool, typer.Option("--link", help="Hard-link photos that need no change, instead of copying them.")]
NameExperts = Annotated[bool, typer.Option("--name-experts", help="Give experts' names in place of pseudonyms.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export in OUT.")]


@app.command()
def export(
    context: typer.Context,
    out: Out,
    format: Annotated[str, typer.Option(help=f"{', '.join(FORMATS)}.")],
    include: Annotated[str, typer.Option(help=f"{', '.join(INCLUDES)}.")] = "settled",
    since: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="The export that `changed` compares with.")
    ] = None,
    no_fallbacks: NoFallbacks = False,
    settled_test: Annotated[bool, typer.Option("--settled-test", help="Keep only settled labels in test.")] = False,
    captions_only: Annotated[bool, typer.Option("--captions-only", help="Only photos with a usable caption.")] = False,
    shares: Annotated[
        str | None,
        typer.Option(metavar="A/B/C", help="Of train, validation and test in new splits. At first 80/10/10."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="For new splits and built questions. At first 0.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Keep each plant or farm in one new split.")
    ] = None,
    redraw: Annotated[bool, typer.Option("--redraw", help="Draw afresh the splits that earlier exports drew.")] = False,
    link: Link = False,
    overwrite: Overwrite = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be exported, and write nothing.")] = False,
    name_experts: NameExperts = False,
) -> None:
    """Write corrected labels by split, in a format that a trainer loads."""
    project: Project = context.obj
    with progress_bar() as progress:
        exported = project.export(
            out,
            format=format,
            include=include,
            since=since,
            fallbacks=not no_fallbacks,
            settled_test=settled_test,
            captions_only=captions_only,
            shares=shares,
            seed=seed,
            group=group,
            redraw=redraw,
            link=link,
            overwrite=overwrite,
            dry_run=dry_run,
            name_experts=name_experts,
            progress=progress,
        )
    say(exported)


@app.command()
def exports(context: typer.Context) -> None:
    """Print as CSV the exports that were made."""
    print_table(context.obj, pipeline.table)


@app.command()
def remake(
    context: typer.Context,
    export: Annotated[str, typer.Argument(help="Its number, or the id in its manifest.")],
    out: Out,
    link: Link = False,
    overwrite: Overwrite = False,
) -> None:
    """Write an earlier export again, byte for byte."""
    project: Project = context.obj
    with progress_bar() as progress:
        made = project.remake(export, out, link=link, overwrite=overwrite, progress=progress)
    say(made)


@app.command("licences")
def state_licence(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="A photo folder, source or vocabulary.")] = None,
    text: Annotated[str | None, typer.Argument(help="Such as CC-BY-4.0, with the credit that it asks for.")] = None,
) -> None:
    """State a licence for exports' dataset cards or, with no arguments, print them all as CSV."""
    project: Project = context.obj
    if name is None:
        print_table(project, lambda conn: licences.table(project._handle.store, conn))
    elif text is None:
        raise ReviewerError(f"Give the licence after the name, as in: reviewer licences {name!r} CC-BY-4.0")
    else:
        say(project.set_licence(name, text))
