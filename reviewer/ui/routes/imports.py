"""The routes behind the Data page's import: uploading a file, previewing it, and starting what was previewed."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.messages import Message, Text, worded
from reviewer.services import jobs, uploads
from reviewer.ui.components import import_preview
from reviewer.ui.components.import_form import ImportForm
from reviewer.ui.routes.dependencies import Current, http_error, new_router

_WRITE_BYTES = 1 << 20
_SILENCE_S = 120
_REPORT_EVERY_S = 0.4

routes = new_router()


@routes.post("/upload/check")
def check_upload(workspace: Current, name: str, size: int) -> Response:
    """Refuse a file before it is sent, since a browser may read no answer until it has sent all."""
    uploads.admit(workspace.own, name, size)
    return Response(status_code=204)


@routes.put("/upload")
async def upload(
    workspace: Current, request: Request, name: str, content_length: Annotated[int, Header()] = 0
) -> Response:
    """Write the body to disk as it arrives. This is a PUT, because the middleware reads a POST whole."""
    await run_in_threadpool(uploads.admit, workspace.own, name, content_length)
    with closing(await run_in_threadpool(uploads.Upload, workspace.own, name)) as file:
        parts, held = request.stream(), bytearray()
        try:
            while part := await asyncio.wait_for(anext(parts), _SILENCE_S):  # the last part is empty
                held += part
                if len(held) >= _WRITE_BYTES:
                    await run_in_threadpool(file.write, held)
                    held.clear()
        except (ClientDisconnect, TimeoutError) as error:
            raise ReviewerError("uploads.cut_off", file=name) from error
        await run_in_threadpool(file.write, held)
        path = await run_in_threadpool(file.finish)
        if await request.is_disconnected():  # the page will never learn the path, and so cannot discard the file
            await run_in_threadpool(path.unlink)
        return JSONResponse({"path": str(path)})


@routes.post("/upload/discard")
def discard_upload(workspace: Current, path: Path) -> Response:
    uploads.discard(workspace.own, path)
    return Response(status_code=204)


@routes.post("/import/preview")
async def preview(workspace: Current, form: ImportForm) -> Response:
    """Answer with lines of JSON: the progress, and last the preview. The work stops when the browser stops reading."""
    is_abandoned, latest = threading.Event(), dict[str, object]()

    def note(step: Text, done: int, total: int | None) -> None:
        if is_abandoned.is_set():
            raise ReviewerError("jobs.interrupted_here")
        status = Message("jobs.progress", step=step, done=done, total=total) if total else step
        latest.update(status=worded(status, "page"), share=done / total if total else None)

    async def lines(progress: Progress) -> AsyncIterator[str]:
        work = asyncio.ensure_future(run_in_threadpool(import_preview.html, workspace, form, progress))
        try:
            while not (await asyncio.wait([work], timeout=_REPORT_EVERY_S))[0]:
                yield json.dumps(dict(latest)) + "\n"
            yield json.dumps({"html": work.result()}) + "\n"
        finally:
            is_abandoned.set()

    return StreamingResponse(lines(note), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})


@routes.post("/import/start")
def start(workspace: Current, form: ImportForm, stamp: str, preview: str = "") -> Response:
    """Start the import that was previewed, unless its settings, its file or the project's imports have changed."""
    if preview and preview in workspace.imported_previews:  # the reply to the first press was lost
        return Response(status_code=204)
    project, job = form.job(workspace)
    if stamp != form.stamp(project):
        raise http_error(412, Message("data_page.changed_since_preview"))
    jobs.start(project, job).add_done_callback(lambda _: uploads.tidy(workspace.own))
    workspace.imported_previews.add(preview)
    return Response(status_code=204)
