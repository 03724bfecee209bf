"""The part of the Models page that scores a source, or two side by side."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.evaluation import summary
from reviewer.jobs import worker
from reviewer.jobs.progress import silent
from reviewer.labels import source_list, splits
from reviewer.project import Project
from reviewer.ui import jobs
from reviewer.ui.components.html import UNQUEUED, panel, render, reworded
from reviewer.ui.jobs import api
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import photos, project

_PHOTOS = 60
_ON_THE_PAGE = {"with --against": "under “Against”", "--split and --against": "“Against”"}


def build(workspace: Workspace) -> dict[str, Any]:
    """Returns the arguments of an event that refreshes it."""
    gr.Markdown("## Compare")
    view = panel(
        "comparison", on_load("selectOnChoice"), '<p class="quiet">Scoring… In a large project this takes a while.</p>'
    )

    def choose(chosen: gr.SelectData) -> str:
        return _html(workspace, chosen.value)

    view.select(choose, None, view, trigger_mode="always_last", **UNQUEUED)
    return {"fn": lambda: _html(workspace, {}), "outputs": view, **UNQUEUED}


def _html(workspace: Workspace, chosen: Mapping[str, str]) -> str:
    """At first the newest source, beside its earlier version or else the source under review."""
    if (current := workspace.current()) is None:
        return render("comparison", titles=[])
    with current.store.read() as conn:
        lineup, uid, in_use = source_list.load(conn), project.uid(conn), photos.splits_in_use(conn)
    sources = list(filter(source_list.gives_diagnoses, lineup.sources))
    titles = list(map(lineup.title, sources))
    if not titles:
        return render("comparison", titles=[])
    rivals = sorted(sources[:-1], key=lambda its: (its.name == sources[-1].name, its.kind == "model"))
    first = {"earlier": lineup.title(rivals[-1]) if rivals else "", "later": titles[-1], "on": "", "against": ""}
    asked, result, refusal = {**first, **chosen}, None, None
    try:
        on = asked["on"]
        how: dict[str, Any] = {
            "audit": on == "audit",
            "split": on.removeprefix("split ") if on.startswith("split ") else (),
        }
        how |= {"source": asked["earlier"], "later": asked["later"], "against": asked["against"] or None}
        is_large = current.queue.ranker.snapshot().size > worker.LARGE
        result = (
            jobs.call(current, Project.evaluate, progress=silent, **how) if is_large else api(current).evaluate(**how)
        )
    except ReviewerError as error:
        refusal = reworded(str(error), _ON_THE_PAGE)
    grounds = {"": "test split or checks", "audit": "random checks"}
    grounds |= {f"split {its}": f"{its} split" for its in sorted(in_use, key=splits.held_out)}
    shown = {"result": result, "refusal": refusal, "wording": summary, "uid": uid, "most": _PHOTOS}
    return render("comparison", titles=titles, asked=asked, grounds=grounds, **shown)
