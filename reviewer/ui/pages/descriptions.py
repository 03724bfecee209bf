"""The Descriptions page, on which experts edit a class's reference description. static/descriptions.js draws it."""

import gradio as gr

from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    # Stock components lose typed text on a reload, and can send one class's text as another's.
    gr.HTML(
        html_template='<div class="cr cr-descriptions"></div>',
        js_on_load="window.dispatchEvent(new Event('reviewer-descriptions'));",
        apply_default_css=False,
    )
