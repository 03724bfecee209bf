"""What the routes share: whose project and which reviewer a request is about, and how answers are sent."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated
from urllib.parse import unquote

from fastapi import Body, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from reviewer.accounts.team import LONGEST_NAME
from reviewer.review.deciding import RefusedError
from reviewer.review.serving import Desk
from reviewer.store import Store
from reviewer.ui.workspace import Workspace
from reviewer_db.records import User

Key = Annotated[str, Body(min_length=1, max_length=100)]


async def _workspace(request: Request) -> Workspace:
    found: Workspace = request.state.workspace
    return found


Current = Annotated[Workspace, Depends(_workspace)]


async def _desk(request: Request, uid: str) -> Desk:
    if desk := (await _workspace(request)).desk(uid):
        return desk
    raise HTTPException(410, "Another project is open at this address now. Reload the page to review that one.")


Opened = Annotated[Desk, Depends(_desk)]


def user_of(request: Request) -> User | None:
    """None where the project has no accounts."""
    user: User | None = request.state.user
    return user


def is_lead(request: Request) -> bool:
    user = user_of(request)
    return user is None or user.role == "lead"


def require_lead(request: Request) -> None:
    if not is_lead(request):
        raise RefusedError("Only a lead may see or settle what other experts have decided. Clear the filter.")


def reviewer_of(request: Request, store: Store) -> str:
    """The account's name, else the one chosen in the browser, else this machine's."""
    name = " ".join(unquote(request.headers.get("reviewer", "")).split())
    if user := user_of(request):
        if name and name.casefold() != user.name.casefold():  # a tab from before must not save under the new name
            raise HTTPException(401, f"This browser is now signed in as {user.name}.")
        return user.name
    if len(name) > LONGEST_NAME:
        raise HTTPException(409, f"A reviewer's name has at most {LONGEST_NAME} characters.")
    return name or store.reviewer()


async def _reviewer(request: Request, desk: Opened) -> str:
    return reviewer_of(request, desk.store)


Reviewer = Annotated[str, Depends(_reviewer)]


def as_json(value: object) -> Response:
    return JSONResponse(_plain(value), headers={"Cache-Control": "no-store"})


def _plain(value: object) -> object:
    """Named tuples become objects here; every JSON library would make them arrays."""
    if value is None or isinstance(value, str | int | float):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else str(value)
