"""The part of the Models page that scores a source, or several side by side."""

from collections.abc import Mapping, Sized
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import jobs, models
from reviewer.services.project import ProjectHandle
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace

_PHOTOS_SHOWN, _CLASSES_IN_MATRIX = 60, 40
_ALL_MODELS = "@all"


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
    """Until the user chooses, it shows a comparison that can be made, or says what one waits for."""
    if not project or not (offer := models.scorable(project)).sources:
        return render("comparison", titles=[])
    scores, refusal, note = None, None, None
    if chosen:
        try:
            scores = jobs.compute_for_page(project, _evaluation(chosen, offer).run, evaluating=True)
        except ReviewerError as error:
            refusal = error
    else:
        titles, audit, against, scores = jobs.compute_for_page(project, models.first_comparison, evaluating=True)
        earlier, on = titles[0] if len(titles) > 1 else "", "audit" if audit else ""
        chosen = {"earlier": earlier, "later": titles[-1], "on": on, "against": against or ""}
        note = Message("evaluation.stand_in", against=against) if against else None
    all_models = _ALL_MODELS if len(offer.models) > 2 else None
    form = {"titles": offer.sources, "all_models": all_models, "splits": offer.splits, "chosen": chosen}
    notes = {"refusal": refusal, "note": note if scores or refusal else Message("evaluation.nothing_yet")}
    photos = {"uid": offer.project_uid, "most": _PHOTOS_SHOWN, "count_of": _count_of}
    matrix = models.summary.matrix(scores.models[-1], _CLASSES_IN_MATRIX) if scores else None
    return render("comparison", scores=scores, summary=models.summary, matrix=matrix, **form, **notes, **photos)


def _evaluation(chosen: Mapping[str, str], offer: models.Scorable) -> models.Evaluation:
    earlier, later, on, against = (chosen.get(name, "") for name in ("earlier", "later", "on", "against"))
    others = [title for title in offer.models if title not in (later, against)] if earlier == _ALL_MODELS else [earlier]
    split = (on.removeprefix("split "),) if on.startswith("split ") else ()
    return models.Evaluation(tuple(filter(None, (*others, later))), None, None, split, on == "audit", against or None)


def _count_of(photos: Sized) -> Message:
    key = "evaluation.first_photos" if len(photos) > _PHOTOS_SHOWN else "evaluation.photos"
    return Message(key, count=len(photos), shown=_PHOTOS_SHOWN)
