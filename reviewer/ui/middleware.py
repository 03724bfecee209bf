"""What every request passes first: where it comes from, who sent it, and whether they may."""

import ipaddress
from functools import partial

from starlette import types
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from reviewer.errors import ReviewerError
from reviewer.messages import Message, languages
from reviewer.messages.catalog import ENGLISH
from reviewer.services import accounts
from reviewer.ui import gradio_adapter, permissions, prefix
from reviewer.ui.jupyter import LaunchKey
from reviewer.ui.routes.dependencies import http_error, is_lead
from reviewer.ui.routes.languages import language_of
from reviewer.ui.workspace import Workspace

LARGEST_BODY = 2 << 20
_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host"}
_SIGN_IN_FROM = {"/": "reviewer/sign-in", "/review": "reviewer/sign-in?next=review"}
_PAGES = {*_SIGN_IN_FROM, "/review/", "/reviewer/sign-in", "/reviewer/invitation"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class AccessMiddleware:
    """With no accounts, whoever holds the key, or is at a machine that nobody shares, may do all that a lead may."""

    def __init__(self, app: ASGIApp, workspace: Workspace, *, key: LaunchKey, framed: bool, colab: bool) -> None:
        """A notebook shows the app in a frame, and Colab reaches it through a proxy that signs its user in."""
        self._app, self._workspace, self._key, self._colab = app, workspace, key, colab
        self._headers = [(b"x-content-type-options", b"nosniff")]
        if not framed:
            self._headers.append((b"content-security-policy", b"frame-ancestors 'self'"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request, path, app = Request(scope, receive), scope["path"], self._app
        unread: list[types.Message] = []
        try:
            if (exchanged := self._key.exchange(request)) is not None:
                app = exchanged
            elif (body := await self._admit(request)) is not None:
                unread.append({"type": "http.request", "body": body})
        except HTTPException as refusal:
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code)
            if refusal.status_code == 401 and path in _SIGN_IN_FROM:
                app = RedirectResponse(_SIGN_IN_FROM[path], 303)
            elif path == "/" and getattr(request.state, "user", None):  # a reviewer, who has no use for Gradio's page
                app = RedirectResponse("review", 303)
        except ReviewerError as error:
            app = JSONResponse({"detail": languages.for_reviewer(error)}, 503)
        except ClientDisconnect:
            return None

        async def replay_body() -> types.Message:
            return unread.pop() if unread else await receive()

        async def add_headers(message: types.Message) -> None:
            if message["type"] == "http.response.start":
                policy = [] if path in _PAGES else [(b"cross-origin-resource-policy", b"same-origin")]
                message["headers"] = [*message.get("headers", ()), *self._headers, *policy, *_role_header(request)]
            await send(message)

        return await app(gradio_adapter.with_relative_root(scope), replay_body, add_headers)

    async def _admit(self, request: Request) -> bytes | None:
        """Raise HTTPException unless the request is allowed. Return its body, if that was read."""
        rule = permissions.of_path(request.scope["path"])
        languages.current.set(language_of(request) if rule in ("reviewer", "anybody") else ENGLISH)
        if rule == "nobody":
            raise http_error(403, Message("review.access.not_served"))
        _require_own_site(request)
        request.state.workspace = self._workspace
        request.state.user = None if rule == "anybody" else await self._user(request)
        if rule == "lead" and not is_lead(request):
            raise http_error(403, Message("review.access.leads_only"))
        return await _read_body(request) if request.method == "POST" else None

    async def _user(self, request: Request) -> accounts.User | None:
        identify = partial(accounts.identify, self._workspace.own, prefix.cookies(request))
        visitor = identify() if self._workspace.own.reads_at_once else await run_in_threadpool(identify)
        if visitor.has_accounts and visitor.user is None:
            raise http_error(401, Message("review.access.signed_out"))
        if visitor.has_accounts or self._key.is_held(request):
            return visitor.user
        if self._key.is_required:
            raise HTTPException(403, str(Message("app.notebook.needs_key")))
        if not (self._colab or _is_from_this_machine(request)):
            raise http_error(403, Message("review.access.needs_accounts"))
        return None


def _role_header(request: Request) -> list[tuple[bytes, bytes]]:
    """Tell an open tab its account's role, in the answers that it polls for and never caches."""
    user = getattr(request.state, "user", None)
    is_poll = request.scope["path"].endswith(("/pulse", "/session"))
    return [(b"reviewer-role", user.role.encode())] if user and is_poll else []


def _is_from_this_machine(request: Request) -> bool:
    """Another site can have its own name lead to this machine, and a proxy can bring anybody here."""
    return is_loopback(request.url.hostname or "") and _PROXY_HEADERS.isdisjoint(request.headers)


def _require_own_site(request: Request) -> None:
    """A link may lead to a page from anywhere. Browsers send `Sec-Fetch-Site` only to loopback and over HTTPS."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site in ("same-origin", "none"):
        return
    if request.method == "GET" and request.scope["path"] in _PAGES and origin is None:
        return
    if site or (origin is not None and origin.partition("://")[2] != request.headers.get("host")):
        raise http_error(403, Message("review.access.other_site"))


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > LARGEST_BODY:
            raise http_error(413, Message("review.access.body_too_large", megabytes=LARGEST_BODY >> 20))
    return bytes(body)
