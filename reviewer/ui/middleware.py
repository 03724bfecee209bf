"""What every request passes first: where it comes from, who sent it, and whether they may."""

import ipaddress
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewer.accounts import sessions
from reviewer.errors import ReviewerError
from reviewer.ui import permissions
from reviewer.ui.routes.dependencies import is_lead
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import users
from reviewer_db.records import User

LARGEST_BODY = 2 << 20
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host")
_NEEDS_ACCOUNTS = (
    "This project has no accounts, so it is served to its own machine only. Run `reviewer users add NAME`."
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class AccessMiddleware:
    """With no accounts, whoever is at this machine may do all that a lead may."""

    def __init__(
        self, app: ASGIApp, workspace: Workspace, handlers: Mapping[int, permissions.Rule], *, framed: bool, colab: bool
    ) -> None:
        """A notebook shows the app in a frame, and Colab reaches it through a proxy that signs its user in."""
        self._app, self._workspace, self._handlers, self._colab = app, workspace, handlers, colab
        self._headers = [(b"x-content-type-options", b"nosniff")]
        if not framed:
            self._headers.append((b"content-security-policy", b"frame-ancestors 'self'"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request, app = Request(scope, receive), self._app
        waiting: list[Message] = []
        try:
            if body := await self._admit(request):
                waiting.append(body)
        except HTTPException as refusal:
            app = _answer(scope["path"], refusal)
        except ReviewerError as error:
            app = JSONResponse({"detail": str(error)}, 503)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = [] if _is_page(scope["path"]) else [(b"cross-origin-resource-policy", b"same-origin")]
                message["headers"] = [*message.get("headers", ()), *self._headers, *own]
            await send(message)

        return await app(scope, replay, guarded)

    async def _admit(self, request: Request) -> Message | None:
        """Its body, if that was read."""
        rule = permissions.of_path(request.scope["path"])
        if rule == "nobody":
            raise HTTPException(403, "The app does not serve this.")
        _require_own_site(request)
        request.state.workspace, request.state.user = self._workspace, None
        if rule != "anybody":
            request.state.user = await run_in_threadpool(partial(self._user, request))
        body = await _body(request) if request.method == "POST" else None
        if rule == "by handler":
            rule = self._handlers.get(_handler(body or b""), "nobody")
        if rule == "nobody" or (rule == "lead" and not is_lead(request)):
            raise HTTPException(403, "Only a lead may do this." if rule == "lead" else "The app does not serve this.")
        return None if body is None else {"type": "http.request", "body": body}

    def _user(self, request: Request) -> User | None:
        """Asked anew each time, so that a first account or a disabling counts at once, in every process."""
        if self._workspace.own.exists():
            with self._workspace.own.store.read() as conn:
                token = request.cookies.get(self._workspace.cookie(conn))
                if token and (user := sessions.user_of(conn, token)):
                    return user
                if users.exist(conn):
                    raise HTTPException(401, "You are signed out. Sign in again.")
        # Another site can have its own name lead to this machine, and a proxy can bring anybody here.
        direct = is_loopback(request.url.hostname or "") and not any(its in request.headers for its in _FORWARDED)
        if not (direct or self._colab):
            raise HTTPException(403, _NEEDS_ACCOUNTS)
        return None


def _is_page(path: str) -> bool:
    return path in ("/", "/reviewer/sign-in")


def _require_own_site(request: Request) -> None:
    """A link may lead here from anywhere. Browsers say `Sec-Fetch-Site` only to loopback and over HTTPS."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site in ("same-origin", "none"):
        return
    if request.method == "GET" and _is_page(request.scope["path"]) and origin is None:
        return
    if site or (origin is not None and origin.partition("://")[2] != request.headers.get("host")):
        raise HTTPException(403, "Only the app's own pages may ask for this.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > LARGEST_BODY:
            raise HTTPException(413, f"A request holds at most {LARGEST_BODY >> 20} MB.")
    return bytes(body)


def _handler(body: bytes) -> int:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        if type(number := json.loads(body)["fn_index"]) is int:
            return number
    return -1


def _answer(path: str, refusal: HTTPException) -> Response:
    if refusal.status_code == 401 and path == "/":
        return RedirectResponse("reviewer/sign-in", 303)
    return JSONResponse({"detail": refusal.detail}, refusal.status_code)
