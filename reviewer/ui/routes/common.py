"""What the routes share: whose project and which reviewer a request is about, and how answers are sent."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated
from urllib.parse import unquote

from fastapi import Body, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from reviewer.review.serving import Desk
from reviewer.store import Store
from reviewer.ui.workspace import Workspace

_LONGEST_NAME = 100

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


def reviewer_of(request: Request, store: Store) -> str:
    """The name chosen in the browser, else this machine's."""
    name = " ".join(unquote(request.headers.get("reviewer", "")).split())
    if len(name) > _LONGEST_NAME:
        raise HTTPException(409, f"A reviewer's name has at most {_LONGEST_NAME} characters.")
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
