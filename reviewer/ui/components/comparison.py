"""The part of the Models page that scores a source, or two side by side."""

from collections.abc import Mapping, Sized
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import silent
from reviewer.messages import Message
from reviewer.services import jobs, models
from reviewer.services.project import ProjectHandle
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace

_PHOTOS_SHOWN = 60


def build(workspace: Workspace) -> dict[str, Any]:
    """Return the arguments of an event that refreshes the comparison."""
    gr.Markdown("## Compare")
    waiting = '<p class="quiet">Scoring… In a large project this takes a while.</p>'
    view = panel("comparison", on_load("selectOnChoice"), waiting)

    def choose(chosen: gr.SelectData) -> str:
        return as_html(workspace.current(), chosen.value)

    view.select(choose, None, view, trigger_mode="always_last", **UNQUEUED)
    return {"fn": lambda: as_html(workspace.current(), {}), "outputs": view, **UNQUEUED}


def as_html(project: ProjectHandle | None, chosen: Mapping[str, str]) -> str:
    """Until the user chooses, the newest source is compared with its earlier version or another source."""
    if not project or not (offer := models.scorable(project)).sources:
        return render("comparison", titles=[])
    chosen = {"earlier": offer.rival, "later": offer.sources[-1], "on": "", "against": "", **chosen}
    split = (chosen["on"].removeprefix("split "),) if chosen["on"].startswith("split ") else ()
    audit, against, scores, refusal = chosen["on"] == "audit", chosen["against"] or None, None, None
    evaluation = models.Evaluation(chosen["earlier"], chosen["later"], None, None, split, audit, against)
    try:
        scores = jobs.compute(project, evaluation.run) if models.is_large(project) else evaluation.run(project, silent)
    except ReviewerError as error:
        refusal = error
    form = {"titles": offer.sources, "splits": offer.splits, "chosen": chosen, "refusal": refusal}
    photos = {"uid": offer.project_uid, "most": _PHOTOS_SHOWN, "count_of": _count_of}
    return render("comparison", scores=scores, summary=models.summary, **form, **photos)


def _count_of(photos: Sized) -> Message:
    key = "evaluation.first_photos" if len(photos) > _PHOTOS_SHOWN else "evaluation.photos"
    return Message(key, count=len(photos), shown=_PHOTOS_SHOWN)
