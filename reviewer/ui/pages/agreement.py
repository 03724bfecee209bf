"""The Agreement page. Its downloads and the buttons that open photos are answered by the page's script."""

import gradio as gr

from reviewer.services import reports
from reviewer.ui.components.html import UNQUEUED, render
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    page = gr.HTML(render("counting"), elem_id="agreement", apply_default_css=False, js_on_load=ON_ACTION)
    label = "Leave out labels that fell back to a vendor's output"
    no_fallbacks = gr.Checkbox(label=label, container=False, visible=False, elem_id="without-fallbacks")
    precision = gr.State(reports.PRECISION)

    def read(no_fallbacks: bool, precision: float) -> tuple[str, gr.Checkbox]:
        if (project := workspace.current()) is None:
            return render("counting"), gr.Checkbox(visible=False)
        report = reports.report_for_page(project, reports.ReportOptions(not no_fallbacks, precision, shared=False))
        return reports.html_fragment(report, live=True), gr.Checkbox(visible=report.has_fallbacks)

    def choose_precision(no_fallbacks: bool, chosen: gr.SelectData) -> tuple[str, float]:
        return read(no_fallbacks, share := float(chosen.value["share"]))[0], share

    triggers, inputs = [tab.select, no_fallbacks.input], [no_fallbacks, precision]
    gr.on(triggers, read, inputs, [page, no_fallbacks], js=AFTER_SAVING, trigger_mode="always_last", **UNQUEUED)
    page.select(choose_precision, no_fallbacks, [page, precision], **UNQUEUED)
