"""The Settings page: how photos are served, and what reviewers are told and shown."""

import gradio as gr

from reviewer.ui.components import columns_form, settings_form, tags_form
from reviewer.ui.components.html import panel
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    settings_form.build(workspace, tab)
    panel(at_first="<h2>What experts see</h2>")
    with gr.Accordion("Instructions for your experts", open=False):
        gr.HTML(elem_id="instructions", apply_default_css=False, js_on_load=on_load("editInstructions"))
    tags_form.build(workspace, tab)
    columns_form.build(workspace, tab)
