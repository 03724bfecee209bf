"""What the routes share: whose project and which reviewer a request is about, and how answers are sent."""

import dataclasses
import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from types import NoneType
from typing import Annotated, TypeVar
from urllib.parse import unquote

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool

from reviewer.accounts.users import LONGEST_NAME
from reviewer.review.decisions import RefusedError
from reviewer.review.queue import ReviewQueue
from reviewer.storage.store import Store
from reviewer.ui.workspace import Workspace
from reviewer_db.records import User

T = TypeVar("T")
Key = Annotated[str, Body(min_length=1, max_length=100)]

_SCALARS = (str, int, float, NoneType)


def new_router() -> APIRouter:
    return APIRouter(prefix="/reviewer", include_in_schema=False)


async def _workspace(request: Request) -> Workspace:
    found: Workspace = request.state.workspace
    return found


Current = Annotated[Workspace, Depends(_workspace)]


async def _desk(request: Request, uid: str) -> ReviewQueue:
    if desk := (await _workspace(request)).desk(uid):
        return desk
    raise HTTPException(410, "Another project is open at this address now. Reload the page to review that one.")


Opened = Annotated[ReviewQueue, Depends(_desk)]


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


def in_turn(route: Callable[[Request, ReviewQueue, str, T], Response]) -> Callable[[Request], Awaitable[Response]]:
    """For the two routes behind every decision, whose last parameter is the body.

    Writers take turns anyway, and threads would only slow each other. FastAPI's own way to the parameters would take a
    tenth of the request's time.
    """
    body = TypeAdapter[T](list(inspect.signature(route).parameters.values())[-1].annotation)

    async def endpoint(request: Request) -> Response:
        desk = await _desk(request, request.path_params["uid"])
        try:
            given = body.validate_json(await request.body())
        except ValueError as error:
            raise HTTPException(422, "The server does not understand this. Reload the page.") from error
        work = partial(route, request, desk, reviewer_of(request, desk.store), given)
        async with (await _workspace(request)).turn:
            return await run_in_threadpool(work)

    return endpoint


def as_json(value: object) -> Response:
    return JSONResponse(_plain(value), headers={"Cache-Control": "no-store"})


def _plain(value: object) -> object:
    """Named tuples become objects here; every JSON library would make them arrays."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, _SCALARS) else _plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: item if isinstance(item, _SCALARS) else _plain(item) for key, item in value.items()}
    return value if isinstance(value, _SCALARS) else str(value)
