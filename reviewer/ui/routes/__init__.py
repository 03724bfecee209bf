"""The HTTP routes behind the screens. Private: the screens and the server always ship together."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from reviewer.review.deciding import RefusedError
from reviewer.ui.routes import files, leading, reviewing, signing_in


def router() -> APIRouter:
    routes = APIRouter(prefix="/reviewer", include_in_schema=False)
    for module in (files, reviewing, leading, signing_in):
        routes.include_router(module.routes)
    return routes


async def explain(request: Request, error: Exception) -> Response:
    """The screen tries again after a 503, and never after a 409."""
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, RefusedError) else 503)
