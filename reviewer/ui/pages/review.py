"""The pages that the review screen's scripts draw: Review, Grid, Captions and Browse.

Stock components take a third of a second per decision, drop keys, and lose typed text on a reload.
"""

from functools import partial

import gradio as gr

from reviewer.ui.components.html import render
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace

_skeleton = partial(gr.HTML, apply_default_css=False, js_on_load=None)


def build(workspace: Workspace, tab: gr.Tab) -> None:
    _skeleton(html_template=render("review"), js_on_load=on_load("mountReviewScreen"), elem_id="screen")


def build_grid(workspace: Workspace, tab: gr.Tab) -> None:
    _skeleton(html_template=render("grid"), elem_id="grid")


def build_captions(workspace: Workspace, tab: gr.Tab) -> None:
    _skeleton(html_template='<div class="cr cr-captions-page"></div>', elem_id="captions")


def build_browse(workspace: Workspace, tab: gr.Tab) -> None:
    _skeleton(html_template='<div class="cr cr-browse"></div>', elem_id="browse")
