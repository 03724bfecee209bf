"""The HTTP routes behind the screens. Private: the screens and the server always ship together."""

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from reviewer.review.deciding import RefusedError
from reviewer.ui.routes import files, leading, reviewing
from reviewer.ui.workspace import Workspace


def router(workspace: Workspace) -> APIRouter:
    async def guard(request: Request) -> None:
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise HTTPException(403, "Only the app's own pages may ask for this.")
        request.state.workspace = workspace

    routes = APIRouter(prefix="/reviewer", dependencies=[Depends(guard)], include_in_schema=False)
    for module in (files, reviewing, leading):
        routes.include_router(module.routes)
    return routes


async def explain(request: Request, error: Exception) -> Response:
    """The screen tries again after a 503, and never after a 409."""
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, RefusedError) else 503)
