"""What the Agreement page's buttons ask for."""

import json
from typing import Annotated, Literal

import numpy as np
from fastapi import Query, Response

from reviewer.agreement import as_json as published
from reviewer.agreement import html, report
from reviewer.agreement.privacy import Privacy
from reviewer.labels import source_list
from reviewer.ranking import filters
from reviewer.ui.routes.dependencies import Opened, as_json, new_router

_GALLERY = 60

routes = new_router()


@routes.post("/{uid}/gallery")
def gallery(desk: Opened, wanted: filters.Filter) -> Response:
    ranked = desk.ranker.current()
    with desk.store.read() as conn:
        found = np.flatnonzero(filters.matching(wanted, ranked.snapshot, source_list.load(conn), ranked.decided))
    return as_json({"count": len(found), "photos": found[:_GALLERY].tolist()})


@routes.get("/{uid}/agreement.{form}")
def download(
    desk: Opened,
    form: Literal["html", "json"],
    fallbacks: bool = True,
    precision: float = report.PRECISION,
    name_experts: bool = False,
    by: Annotated[tuple[str, ...], Query()] = (),
) -> Response:
    found = report.read(desk, fallbacks, precision, Privacy(name_experts, by))
    text = html.document(found) if form == "html" else json.dumps(published.as_json(found), indent=2)
    headers = {"Content-Disposition": f"attachment; filename=agreement.{form}", "Cache-Control": "no-store"}
    return Response(text, media_type="text/html" if form == "html" else "application/json", headers=headers)
