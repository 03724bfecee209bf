"""The HTTP routes behind the screens. Private: the screens and the server always ship together."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.routing import BaseRoute

from reviewer.review.decisions import RefusedError
from reviewer.review.visible_columns import HiddenColumnError
from reviewer.ui.routes import agreement, auth, descriptions, files, review, screen


def listed() -> list[BaseRoute]:
    """Flat, because a request takes longer through routers that include one another."""
    modules = (review, screen, files, descriptions, agreement, auth)
    return [route for module in modules for route in module.routes.routes]


async def explain(request: Request, error: Exception) -> Response:
    """The screen tries again after a 503, and never after a 409."""
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, RefusedError | HiddenColumnError) else 503)
