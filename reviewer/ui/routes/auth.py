"""Signing in and out, and one's own password."""

from typing import Annotated

from fastapi import Body, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from reviewer.accounts import sessions, users
from reviewer.errors import ReviewerError
from reviewer.review.decisions import RefusedError
from reviewer.ui.components.html import render
from reviewer.ui.routes.dependencies import Current, as_json, is_lead, new_router, user_of
from reviewer.ui.workspace import Workspace

_FRESH = {"Cache-Control": "no-store"}
_FOR_REVIEWERS = """
#pages > .tab-wrapper [role="tab"]:not([data-tab-id="review"], [data-tab-id="grid"], [data-tab-id="descriptions"]),
#pages > .tab-wrapper .overflow-menu, #welcome button { display: none !important; }
"""

routes = new_router()


@routes.get("/sign-in")
def form(workspace: Current) -> Response:
    return _form("", "", 200) if workspace.has_accounts() else RedirectResponse("../", 303)


@routes.post("/sign-in")
def sign_in(
    request: Request, workspace: Current, name: Annotated[str, Form()] = "", password: Annotated[str, Form()] = ""
) -> Response:
    if not workspace.has_accounts():
        return RedirectResponse("../", 303)
    try:
        token = sessions.sign_in(workspace.own.store, name, password)
    except ReviewerError as error:
        return _form(name, str(error), {sessions.WrongError: 401, sessions.WaitError: 429}.get(type(error), 503))
    return _with_cookie(RedirectResponse("../", 303), request, workspace, token)


@routes.post("/sign-out")
def sign_out(request: Request, workspace: Current) -> Response:
    sessions.sign_out(workspace.own.store, request.cookies.get(_cookie(workspace), ""))
    return _with_cookie(as_json(None), request, workspace, "")


@routes.post("/password")
def password(
    request: Request, workspace: Current, old: Annotated[str, Body()], new: Annotated[str, Body()]
) -> Response:
    if (user := user_of(request)) is None:
        raise RefusedError("This project has no accounts.")
    store = workspace.own.store
    try:
        sessions.sign_out(store, sessions.sign_in(store, user.name, old))
        users.set_password(store, user.name, new, request.cookies[_cookie(workspace)])
    except sessions.WrongError as error:
        raise RefusedError("That is not your current password.") from error
    except ReviewerError as error:
        raise RefusedError(str(error)) from error
    return as_json(None)


@routes.get("/role.css")
def role_style(request: Request) -> Response:
    """Hides what the gate would refuse."""
    return Response("" if is_lead(request) else _FOR_REVIEWERS, media_type="text/css", headers=_FRESH)


def _form(name: str, trouble: str, status: int) -> Response:
    return HTMLResponse(render("sign_in", name=name[: users.LONGEST_NAME], trouble=trouble), status, _FRESH)


def _cookie(workspace: Workspace) -> str:
    with workspace.own.store.read() as conn:
        return workspace.cookie(conn)


def _with_cookie(response: Response, request: Request, workspace: Workspace, token: str) -> Response:
    secure = request.headers.get("x-forwarded-proto", request.url.scheme).startswith("https")
    response.set_cookie(_cookie(workspace), token, sessions.LASTS_S if token else 0, secure=secure, httponly=True)
    return response
