"""The routes by which an expert takes a pack, and by which its result is handed in."""

from typing import Annotated

from fastapi import Body, Depends, Request, Response
from fastapi.responses import FileResponse

from reviewer.services import packs, taking_packs
from reviewer.ui.routes.dependencies import OpenProject, Reviewer, new_router

routes = new_router()


async def _start_of_body(request: Request) -> bytes:
    """Keep one byte more than a result may have. The rest is read too, since a browser hears no answer before that."""
    body = bytearray()
    async for part in request.stream():
        body += part[: packs.MOST_BYTES + 1 - len(body)]
    return bytes(body)


@routes.post("/{uid}/packs/take")
def take_pack(
    project: OpenProject,
    reviewer: Reviewer,
    key: Annotated[str, Body(min_length=1, max_length=100)],
    photos: Annotated[int, Body(ge=1, le=packs.MOST_PHOTOS)] = packs.USUAL_PHOTOS,
) -> taking_packs.Taking:
    return taking_packs.take(project, reviewer, key, photos)


@routes.get("/{uid}/packs/{number}/file")
def pack_file(project: OpenProject, reviewer: Reviewer, number: int) -> Response:
    file, name = packs.file_of(project, reviewer, number)
    return FileResponse(file, media_type="application/octet-stream", filename=name)


@routes.put("/{uid}/packs/result")  # not among the WRITES, since it takes many short turns of its own
def hand_in(
    project: OpenProject, reviewer: Reviewer, data: Annotated[bytes, Depends(_start_of_body)]
) -> packs.HandedIn:
    return packs.hand_in(project, reviewer, data)
