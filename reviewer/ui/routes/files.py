"""Scripts, styles and photos."""

from pathlib import Path
from typing import Literal

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from reviewer.errors import ReviewerError
from reviewer.photos import inspection, previews
from reviewer.photos.roots import Roots
from reviewer.ui.routes.common import Opened, new_router
from reviewer_db.queries import photos

STATIC = Path(__file__).parents[1] / "static"
_SERVED = {".js": "text/javascript", ".css": "text/css"}
_LONGEST = {"thumb": 160, "tile": 480, "screen": 1600, "full": None}

routes = new_router()


@routes.get("/static/{name}")
def static(name: str) -> Response:
    for file in STATIC.iterdir():
        if file.name == name and file.suffix in _SERVED:
            return FileResponse(file, media_type=_SERVED[file.suffix], headers={"Cache-Control": "no-cache"})
    raise HTTPException(404)


@routes.get("/{uid}/photos/{id}/{size}")
def photo(desk: Opened, id: int, size: Literal["thumb", "tile", "screen", "full"], blind: bool = False) -> Response:
    store = desk.store
    with store.read() as conn:
        found, roots = photos.get(conn, [id]).get(id), Roots(store, conn)
    if found is None:
        raise HTTPException(409, f"This project has no photo {id}.")
    try:
        shown = previews.rendition(store.cache, roots.file(found), _LONGEST[size])
    except ReviewerError as error:
        inspection.inspect_all(store, roots, [found])
        unnamed = "This photo cannot be shown. The Data page says why."  # its path could give its label away
        raise HTTPException(409, unnamed if blind else f"{roots.file(found)} cannot be shown: {error}.") from error
    if found.condition == "missing":
        inspection.inspect_all(store, roots, [found])
    headers = {"Cache-Control": "private, max-age=600", "Original-Size": "{}x{}".format(*shown.size)}
    data = roots.file(found).read_bytes() if shown.data is None else shown.data
    return Response(data, media_type=f"image/{shown.format}", headers=headers)
