"""The HTTP routes behind the screens. They are private: the screens and the server always ship together."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.routing import BaseRoute

from reviewer.messages.languages import for_reviewer
from reviewer.services.review import HiddenColumnError, RefusedError
from reviewer.ui.routes import (
    agreement,
    auth,
    browse,
    captions,
    imports,
    inbox,
    instructions,
    languages,
    overview,
    packs,
    photos,
    review,
    screen,
)


def listed() -> list[BaseRoute]:
    """Return all routes in one list, because a request takes longer through routers that include one another."""
    modules = (
        review,
        packs,
        screen,
        photos,
        captions,
        browse,
        agreement,
        overview,
        imports,
        inbox,
        instructions,
        languages,
        auth,
    )
    return [route for module in modules for route in module.routes.routes]


async def explain(request: Request, error: Exception) -> Response:
    """Answer a refusal with 409, which the screen never tries again, and any other error with 503, which it does."""
    status = 409 if isinstance(error, RefusedError | HiddenColumnError) else 503
    return JSONResponse({"detail": for_reviewer(error)}, status)
