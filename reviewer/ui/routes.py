"""The HTTP routes behind the review screen. Private: the screen and the server always ship together."""

import dataclasses
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse

from reviewer.errors import ReviewerError
from reviewer.labels import choices, lineup, reading, vocabulary
from reviewer.photos import inspection, previews
from reviewer.photos.roots import Roots
from reviewer.review import cards, deciding
from reviewer.review.reasons import CAPTION_REASONS, REJECT_REASONS
from reviewer.store import Store
from reviewer.ui.workspace import Workspace
from reviewer_db import Connection
from reviewer_db.queries import decisions, photos, project, questions
from reviewer_db.records import Verdict

STATIC = Path(__file__).parent / "static"
_SERVED = {".js": "text/javascript", ".css": "text/css"}
_LONGEST = {"thumb": 160, "screen": 1600, "full": None}
_HISTORY_PAGE = 40

Key = Annotated[str, Body(min_length=1, max_length=100)]


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(prefix="/reviewer", dependencies=[Depends(_guard)], include_in_schema=False)

    async def store_of(uid: str) -> Store:
        if store := workspace.store(uid):
            return store
        raise HTTPException(410, "Another project is open at this address now. Reload the page to review that one.")

    Opened = Annotated[Store, Depends(store_of)]

    @routes.get("/static/{name}")
    def static(name: str) -> Response:
        for file in STATIC.iterdir():
            if file.name == name and file.suffix in _SERVED:
                return FileResponse(file, media_type=_SERVED[file.suffix], headers={"Cache-Control": "no-cache"})
        raise HTTPException(404)

    @routes.get("/session")
    def session() -> Response:
        if (current := workspace.current()) is None:
            return _json(None)
        store = current._store()
        with store.read() as conn:
            about = {"uid": project.uid(conn), "reviewer": store.reviewer(), "simulated": project.is_simulated(conn)}
            reasons = {"reject_reasons": REJECT_REASONS, "caption_reasons": CAPTION_REASONS}
            return _json(about | reasons | {"choices": choices.load(conn), "pulse": _pulse(store, conn)})

    @routes.get("/{uid}/pulse")
    def pulse(store: Opened) -> Response:
        with store.read() as conn:
            return _json(_pulse(store, conn))

    @routes.get("/{uid}/next")
    def upcoming(
        store: Opened,
        limit: Annotated[int, Query(ge=1, le=50)],
        besides: Annotated[tuple[int, ...], Query()] = (),
        skipped: bool = False,
    ) -> Response:
        with store.read() as conn:
            return _json(cards.upcoming(conn, store.reviewer(), limit, besides, skipped=skipped))

    @routes.get("/{uid}/cards")
    def by_photo(store: Opened, photo: Annotated[list[int], Query(max_length=50)]) -> Response:
        with store.read() as conn:
            return _json(cards.for_photos(conn, store.reviewer(), photo))

    @routes.get("/{uid}/history")
    def history(store: Opened, verdict: Verdict | None = None, before: int | None = None) -> Response:
        with store.read() as conn:
            page = decisions.history(conn, store.reviewer(), verdict, before, _HISTORY_PAGE + 1)
            page = list(map(partial(reading.decision, vocabulary.load(conn)), page))
        return _json({"decisions": page[:_HISTORY_PAGE], "more": len(page) > _HISTORY_PAGE})

    @routes.get("/{uid}/last")
    def last(store: Opened) -> Response:
        with store.read() as conn:
            return _json(decisions.last_act(conn, store.reviewer()))

    @routes.post("/{uid}/decide")
    def decide(store: Opened, answer: deciding.Answer) -> Response:
        deciding.decide(store, store.reviewer(), answer)
        return pulse(store)

    @routes.post("/{uid}/skip")
    def skip(store: Opened, key: Key, photo: Annotated[int, Body()]) -> Response:
        deciding.skip(store, store.reviewer(), key, photo)
        return pulse(store)

    @routes.post("/{uid}/undo")
    def undo(store: Opened, key: Key, undone: Key) -> Response:
        deciding.undo(store, store.reviewer(), key, undone)
        return pulse(store)

    @routes.get("/{uid}/photos/{id}/{size}")
    def photo(store: Opened, id: int, size: Literal["thumb", "screen", "full"]) -> Response:
        return _photo(store, id, _LONGEST[size])

    return routes


async def explain(request: Request, error: Exception) -> Response:
    """The screen tries again after a 503, and never after a 409."""
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, deciding.RefusedError) else 503)


async def _guard(request: Request) -> None:
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise HTTPException(403, "Only the app's own pages may ask for this.")


def _pulse(store: Store, conn: Connection) -> dict[str, object]:
    """The counts, and a stamp that changes when cards fetched earlier are out of date."""
    found = lineup.load(conn)
    stamp = [[s.id, s.photos, s == found.reference, s == found.captions] for s in found.sources]
    changes = ([change.seq for change in found.vocabulary.changes], questions.last_general_check(conn))
    return {"tally": cards.tally(conn, store.reviewer()), "stamp": str((stamp, changes))}


def _photo(store: Store, id: int, longest: int | None) -> Response:
    with store.read() as conn:
        found, roots = photos.get(conn, [id]).get(id), Roots(store, conn)
    if found is None:
        raise HTTPException(409, f"This project has no photo {id}.")
    try:
        shown = previews.rendition(store.cache, roots.file(found), longest)
    except ReviewerError as error:
        inspection.inspect_all(store, roots, [found])
        raise HTTPException(409, f"{roots.file(found)} cannot be shown: {error}.") from error
    if found.condition == "missing":
        inspection.inspect_all(store, roots, [found])
    headers = {"Cache-Control": "private, max-age=600", "Original-Size": "{}x{}".format(*shown.size)}
    data = roots.file(found).read_bytes() if shown.data is None else shown.data
    return Response(data, media_type=f"image/{shown.format}", headers=headers)


def _json(value: object) -> Response:
    return JSONResponse(_plain(value), headers={"Cache-Control": "no-store"})


def _plain(value: object) -> object:
    """Named tuples become objects here; every JSON library would make them arrays."""
    if value is None or isinstance(value, str | int | float):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else str(value)
