"""Commands that cost money: each shows what it would send, and asks first."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import list_problems, print_table, progress_bar, say
from reviewer.council.run import CouncilRun
from reviewer.errors import ReviewerError
from reviewer.export.tables import labels
from reviewer.project import Project

app = typer.Typer()

Members = Annotated[list[str] | None, typer.Option(metavar="NAME", help="By default, all. Repeat it for several.")]
Member = Annotated[str | None, typer.Option(metavar="NAME", help="By default, the first in reviewer.toml.")]
Source = Annotated[str | None, typer.Option(metavar="NAME", help="The source to make a version of.")]
Splits = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this split. Repeat it for several.")]
Limit = Annotated[int | None, typer.Option(metavar="N", help="Only so many, drawn at random.")]
Examples = Annotated[int, typer.Option(metavar="N", help="Show so many confirmed photos of a class.")]
Budget = Annotated[float | None, typer.Option(metavar="X", help="Spend no more than this in this run.")]
Afresh = Annotated[
    bool, typer.Option("--afresh", help="Ask again where a reply was unusable or its prompt has changed.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the requests, tokens, cost and hosts. Send nothing.")]
Yes = Annotated[bool, typer.Option("--yes", help="Send without asking first.")]


def with_consent(work: Callable[..., CouncilRun], *, dry_run: bool, yes: bool) -> CouncilRun:
    with progress_bar() as progress:
        made = work(dry_run=True, progress=progress)
    if dry_run or made.requests:
        say(made)
    if not dry_run:
        if made.requests and not yes and not (sys.stdin.isatty() and typer.confirm("Send them?", err=True)):
            raise ReviewerError("Nothing was sent. Add --yes to send without being asked.")
        with progress_bar() as progress:
            made = work(progress=progress)
        if made.summary:
            say(made)
    list_problems(made.left_out, kept=False)
    return made


@app.command()
def council(
    context: typer.Context,
    member: Members = None,
    quorum: Annotated[int | None, typer.Option(metavar="N", help="How many must vote. By default, half.")] = None,
    fallback: Annotated[str | None, typer.Option(metavar="SOURCE", help="Its label stands in for a tie.")] = None,
    examples: Examples = 0,
    source: Source = None,
    split: Splits = None,
    limit: Limit = None,
    budget: Budget = None,
    afresh: Afresh = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Have the members of reviewer.toml diagnose the photos, and vote."""
    project: Project = context.obj
    work = partial(project.council, members=member or (), quorum=quorum, fallback=fallback, examples=examples)
    scoped = partial(work, source=source, split=split or (), limit=limit, budget=budget, afresh=afresh)
    with_consent(scoped, dry_run=dry_run, yes=yes)


@app.command()
def caption(
    context: typer.Context,
    member: Member = None,
    stale: Annotated[bool, typer.Option("--stale", help="Only captions that a correction made stale.")] = False,
    examples: Examples = 0,
    source: Source = None,
    split: Splits = None,
    limit: Limit = None,
    budget: Budget = None,
    afresh: Afresh = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Have a member caption the photos, guided by their classes' reference descriptions."""
    project: Project = context.obj
    work = partial(project.caption, member=member, stale=stale, examples=examples)
    scoped = partial(work, source=source, split=split or (), limit=limit, budget=budget, afresh=afresh)
    with_consent(scoped, dry_run=dry_run, yes=yes)


@app.command()
def questions(
    context: typer.Context,
    member: Member = None,
    source: Source = None,
    split: Splits = None,
    limit: Limit = None,
    budget: Budget = None,
    afresh: Afresh = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Have a member write diagnosis conversations and knowledge questions. No photo is sent."""
    project: Project = context.obj
    work = partial(project.write_questions, member=member)
    scoped = partial(work, source=source, split=split or (), limit=limit, budget=budget, afresh=afresh)
    with_consent(scoped, dry_run=dry_run, yes=yes)


@app.command()
def judge(
    context: typer.Context,
    what: Annotated[
        list[str] | None, typer.Argument(help="captions, answers or descriptions. By default, all.")
    ] = None,
    member: Members = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only settled photos, to test the judges.")] = False,
    source: Source = None,
    split: Splits = None,
    limit: Limit = None,
    budget: Budget = None,
    afresh: Afresh = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Have the members score captions, knowledge answers and reference descriptions."""
    project: Project = context.obj
    work = partial(project.judge, what or (), members=member or (), reviewed=reviewed)
    scoped = partial(work, source=source, split=split or (), limit=limit, budget=budget, afresh=afresh)
    with_consent(scoped, dry_run=dry_run, yes=yes)


@app.command()
def descriptions(
    context: typer.Context, table: Annotated[Path | None, typer.Argument(help="A table to take them from.")] = None
) -> None:
    """Print the classes' reference descriptions as CSV, or import them."""
    project: Project = context.obj
    if table:
        say(project.import_descriptions(table))
    else:
        print_table(project, labels.descriptions)


@app.command()
def replies(context: typer.Context) -> None:
    """Print every reply that a member gave, with its prompt and tokens, as CSV."""
    print_table(context.obj, labels.replies)
