"""The Agreement page. Its downloads and the buttons that open photos are answered by static/leads.js."""

import gradio as gr

from reviewer.agreement import html
from reviewer.agreement.report import PRECISION
from reviewer.ui.components.html import UNQUEUED, render
from reviewer.ui.jobs import api
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    page = gr.HTML(render("counting"), elem_id="agreement", apply_default_css=False, js_on_load=ON_ACTION)
    label = "Leave out labels that fell back to a vendor's output"
    without = gr.Checkbox(label=label, container=False, visible=False, elem_id="without-fallbacks")
    precision = gr.State(PRECISION)

    def read(without: bool, precision: float) -> tuple[str, gr.Checkbox]:
        if (project := workspace.current()) is None:
            return render("counting"), gr.Checkbox(visible=False)
        found = api(project)._report(not without, precision, None)
        return html.fragment(found, live=True), gr.Checkbox(visible=found.has_fallbacks)

    def choose(without: bool, chosen: gr.SelectData) -> tuple[str, float]:
        return read(without, share := float(chosen.value["share"]))[0], share

    causes = [tab.select, without.input]
    gr.on(causes, read, [without, precision], [page, without], js=AFTER_SAVING, trigger_mode="always_last", **UNQUEUED)
    page.select(choose, without, [page, precision], **UNQUEUED)
