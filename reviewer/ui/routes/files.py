"""Scripts, styles and photos."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Literal
from weakref import WeakKeyDictionary

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from reviewer.errors import ReviewerError
from reviewer.photos import previews
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer.ui.routes.dependencies import Current, Opened, new_router
from reviewer.ui.routes.photo_readers import PhotoReaders
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import photos
from reviewer_db.records import Photo

STATIC = Path(__file__).parents[1] / "static"
_SERVED = {".js": "text/javascript", ".css": "text/css"}
_LONGEST = {"thumb": 160, "tile": 480, "screen": 1600, "full": None}
_PATIENCE_S, _FULL_PATIENCE_S = 10, 35  # saving a very large photo again at full size is slow on any disk
_READERS = WeakKeyDictionary[Workspace, defaultdict[tuple[Path, int], PhotoReaders]]()
"""For each running app, by project folder and root."""

routes = new_router()


@routes.get("/static/{name}")
def static(name: str) -> Response:
    for file in STATIC.iterdir():
        if file.name == name and file.suffix in _SERVED:
            return FileResponse(file, media_type=_SERVED[file.suffix], headers={"Cache-Control": "no-cache"})
    raise HTTPException(404)


@routes.get("/{uid}/photos/{id}/{size}")
async def photo(
    workspace: Current, desk: Opened, id: int, size: Literal["thumb", "tile", "screen", "full"], blind: bool = False
) -> Response:
    record, roots = await run_in_threadpool(partial(_look_up, desk.store, id))
    readers = _READERS.setdefault(workspace, defaultdict(PhotoReaders))[desk.store.folder, record.root]
    try:
        read = partial(previews.rendition, desk.store, roots, record, _LONGEST[size])
        shown = await readers.run(read, _FULL_PATIENCE_S if size == "full" else _PATIENCE_S)
    except ReviewerError as error:
        named = f"{roots.names[record.root]}/{record.path}"  # which could give a blind photo's label away
        raise HTTPException(409, f"{'This photo' if blind else named} cannot be shown: {error}.") from error
    headers = {"Cache-Control": "private, max-age=600", "Original-Size": "{}x{}".format(*shown.size)}
    return Response(shown.data, media_type=f"image/{shown.format}", headers=headers)


def _look_up(store: Store, id: int) -> tuple[Photo, Roots]:
    with store.read() as conn:
        if record := photos.get(conn, [id]).get(id):
            return record, Roots(store, conn)
    raise HTTPException(409, f"This project has no photo {id}.")
