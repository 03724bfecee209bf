"""The commands that manage accounts."""

import sys
from typing import Annotated

import typer

from reviewer.cli.console import print_table, say
from reviewer.export.tables import labels
from reviewer.project import Project

app = typer.Typer(name="users", invoke_without_command=True)

Typed = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


@app.callback()
def users(context: typer.Context) -> None:
    """Print the accounts as CSV, or change them."""
    if context.invoked_subcommand is None:
        print_table(context.obj, labels.users)


@app.command()
def add(
    context: typer.Context,
    name: str,
    role: Annotated[str | None, typer.Option(help="reviewer or lead. The first account is a lead's.")] = None,
    typed: Typed = False,
) -> None:
    """Make an account, and print its password. Work that was saved under the name is the account's."""
    project: Project = context.obj
    _tell(project.add_user(name, role=role, password=_read(typed)), typed, f"Made an account for {name}.")


@app.command()
def password(context: typer.Context, name: str, typed: Typed = False) -> None:
    """Give an account a new password, print it, and sign the account out everywhere."""
    project: Project = context.obj
    _tell(project.set_password(name, _read(typed)), typed, f"{name} has a new password.")


@app.command()
def role(context: typer.Context, name: str, role: Annotated[str, typer.Argument(help="reviewer or lead.")]) -> None:
    """Change what an account may do."""
    project: Project = context.obj
    project.change_user(name, role=role)
    say(f"{name} is now a {role}.")


@app.command()
def disable(context: typer.Context, name: str) -> None:
    """End an account's access at once. Its work stays."""
    project: Project = context.obj
    project.change_user(name, disabled=True)
    say(f"{name} can no longer sign in. Their work stays.")


@app.command()
def enable(context: typer.Context, name: str) -> None:
    """Give a disabled account its access back."""
    project: Project = context.obj
    project.change_user(name, disabled=False)
    say(f"{name} can sign in again.")


def _read(typed: bool) -> str | None:
    return sys.stdin.readline().rstrip("\r\n") if typed else None


def _tell(password: str, typed: bool, done: str) -> None:
    say(done if typed else f"{done} The password is shown this once:")
    if not typed:
        print(password)
