"""Commands that cost money: each shows what it would send, and asks first."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import list_problems, print_csv, project_of, run_job, say
from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import imports, tables
from reviewer.services.council import Diagnose, Judge, MemberJob, Run, WriteCaptions, WriteQuestions
from reviewer.services.project import as_path, several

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


def run_with_consent(context: typer.Context, job: MemberJob[Run], *, yes: bool) -> Run:
    result = run_job(context, replace(job, dry_run=True))
    if job.dry_run or result.requests:
        say(result)
    if not job.dry_run:
        if result.lacks_key:
            raise ReviewerError("members.nothing_sent")
        question = Message("council.confirm").worded("cli")
        if result.requests and not yes and not (sys.stdin.isatty() and typer.confirm(question, err=True)):
            raise ReviewerError("council.no_consent")
        if (result := run_job(context, job)).summary:
            say(result)
    list_problems(result.left_out, kept=False)
    return result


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
    common = several(member or ()), source, several(split or ()), limit, budget, afresh, dry_run
    run_with_consent(context, Diagnose(*common, quorum=quorum, fallback=fallback, examples=examples), yes=yes)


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
    common = several(member or ()), source, several(split or ()), limit, budget, afresh, dry_run
    run_with_consent(context, WriteCaptions(*common, stale=stale, examples=examples), yes=yes)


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
    common = several(member or ()), source, several(split or ()), limit, budget, afresh, dry_run
    run_with_consent(context, WriteQuestions(*common), yes=yes)


@app.command()
def judge(
    context: typer.Context,
    what: Annotated[
        list[str] | None,
        typer.Argument(help="captions, answers or descriptions (by default, all), or a table of replies."),
    ] = None,
    member: Members = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only settled photos, to test the judges.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Only the new captions of settled photos.")] = False,
    source: Source = None,
    split: Splits = None,
    limit: Limit = None,
    budget: Budget = None,
    afresh: Afresh = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Have the members score captions, knowledge answers and reference descriptions, or a model's replies."""
    common = several(member or ()), source, several(split or ()), limit, budget, afresh, dry_run
    run_with_consent(context, Judge(*common, reviewed=reviewed, new=new).of(what or ()), yes=yes)


@app.command()
def descriptions(
    context: typer.Context, table: Annotated[Path | None, typer.Argument(help="A table to take them from.")] = None
) -> None:
    """Print the classes' reference descriptions as CSV, or import them."""
    if table:
        say(imports.import_descriptions(project_of(context), as_path(table)))
    else:
        print_csv(tables.descriptions(project_of(context)))


@app.command()
def replies(context: typer.Context) -> None:
    """Print every reply that a member gave, with its prompt and tokens, as CSV."""
    print_csv(tables.replies(project_of(context)))
