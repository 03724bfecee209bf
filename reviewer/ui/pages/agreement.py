"""The Agreement page. Its downloads and the buttons that open photos are answered by the page's script."""

from functools import partial

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.services import reports
from reviewer.ui.components.html import UNQUEUED, render
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    part = partial(gr.HTML, apply_default_css=False)
    with gr.Column(elem_id="agreement"), gr.Column(elem_id="figures"):
        heading = part(render("counting"), js_on_load=ON_ACTION)
        label = "Leave out labels that an outside service gave when the council did not agree"
        no_fallbacks = gr.Checkbox(label=label, container=False, visible=False, elem_id="without-fallbacks")
        saving, stopping, page = part(), part(), part()
    precision = gr.Number(reports.PRECISION, visible=False)

    def read(no_fallbacks: bool, precision: float) -> tuple[str, str, str, str, gr.Checkbox]:
        if (project := workspace.current()) is None:
            return render("counting"), "", "", "", gr.Checkbox(visible=False)
        options = reports.ReportOptions(not no_fallbacks, precision, shared=False, stopping=False)
        report = reports.report_for_page(project, options)
        return (
            reports.html_heading(report, live=True),
            reports.html_saving(report),
            reports.html_stopping(None),
            reports.html_fragment(report, live=True),
            gr.Checkbox(visible=report.has_fallbacks),
        )

    def choose_precision(no_fallbacks: bool, chosen: gr.SelectData) -> tuple[str, float]:
        return read(no_fallbacks, share := float(chosen.value["share"]))[0], share

    def read_stopping() -> str:
        """This fits the learner, so it is an event of its own, for which the rest of the page does not wait."""
        try:
            return reports.html_stopping(reports.when_to_stop(project)) if (project := workspace.current()) else ""
        except ReviewerError as error:
            return render("message", text=error, failed=True)

    latest = {"trigger_mode": "always_last", **UNQUEUED}
    triggers, inputs = [tab.select, no_fallbacks.input], [no_fallbacks, precision]
    opened = gr.on(triggers, read, inputs, [heading, saving, stopping, page, no_fallbacks], js=AFTER_SAVING, **latest)
    opened.then(read_stopping, None, stopping, **latest)
    heading.select(choose_precision, no_fallbacks, [heading, precision], **UNQUEUED)
