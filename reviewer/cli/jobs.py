"""The `jobs` commands."""

from typing import Annotated

import typer

from reviewer.cli.console import print_csv, progress_bar, project_of, say
from reviewer.errors import ReviewerError
from reviewer.services import jobs

app = typer.Typer(name="jobs")

Number = Annotated[int, typer.Argument(help="As `reviewer jobs` lists it.")]


@app.callback(invoke_without_command=True)
def list_jobs(context: typer.Context) -> None:
    """Print the imports, exports, checks and model runs as CSV, or watch, stop or resume one."""
    if context.invoked_subcommand is None:
        print_csv(jobs.table(project_of(context)))


@app.command()
def watch(context: typer.Context, number: Number) -> None:
    """Show a job's progress until it ends. Ctrl+C ends the watching, and not the job."""
    with progress_bar(is_own_work=False) as progress:
        record = jobs.watch(project_of(context), number, progress)
    if record.state != "finished":
        raise ReviewerError(record.message)
    say(record.message)


@app.command()
def stop(context: typer.Context, number: Number) -> None:
    """Stop a job, wherever it was started. What it has done is kept."""
    say(jobs.stop(project_of(context), number))


@app.command()
def resume(context: typer.Context, number: Number) -> None:
    """Go on with a job that did not finish, with its own settings."""
    with progress_bar() as progress:
        result = jobs.resume(project_of(context), number, "cli", progress)
    say(result)
