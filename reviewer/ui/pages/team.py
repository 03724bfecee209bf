"""The Team page: the inbox and the people first, and then what a lead needs now and then."""

import gradio as gr

from reviewer.ui.components import accounts_panel, assignments_form, crop_checks, packs, people, withdrawals
from reviewer.ui.components.html import panel
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    gr.HTML(elem_id="inbox", apply_default_css=False)  # static/views/inbox.js fills it
    read_people_on = people.build_table(workspace)
    accounts_panel.build(workspace, tab)

    panel(js_on_load=on_load("takeDroppedResults"), at_first="<h2>Direct the work</h2>")
    read_assignments_on = assignments_form.build(workspace)
    handed_in = packs.build(workspace, tab)

    panel(at_first="<h2>Check and repair it</h2>")
    read_people_on(people.build_known_answers(workspace, tab))
    read_crop_checks_on = crop_checks.build(workspace, tab)
    withdrawn = withdrawals.build(workspace, tab)

    for read_on in (read_people_on, read_assignments_on, read_crop_checks_on):
        read_on(tab.select)
        read_on(withdrawn)
        read_on(handed_in)
