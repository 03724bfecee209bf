"""Putting the pages together and serving them."""

import ipaddress
from dataclasses import dataclass

import gradio as gr

from reviewer.agreement import page as report_page
from reviewer.errors import ReviewerError
from reviewer.project import Project
from reviewer.ui import (
    agreement_page,
    council_page,
    data_page,
    export_page,
    models_page,
    names_page,
    review_page,
    routes,
)
from reviewer.ui.checker import Checker
from reviewer.ui.rendering import compile_templates
from reviewer.ui.routes.files import STATIC
from reviewer.ui.workspace import Workspace

_FONTS = ("system-ui", "-apple-system", "Segoe UI", "Noto Sans", "sans-serif")


@dataclass(frozen=True)
class Running:
    url: str
    blocks: gr.Blocks
    checker: Checker
    workspace: Workspace

    def stop(self) -> None:
        self.blocks.close(verbose=False)
        self.checker.stop()
        for job in filter(None, (self.workspace.job, self.workspace.asking)):
            job.stop()
        self.workspace.sample.close()


def build(workspace: Workspace) -> gr.Blocks:
    blocks = gr.Blocks(title="Crop Reviewer", analytics_enabled=False, fill_width=True)
    with blocks, gr.Tabs(elem_id="pages") as tabs:
        with gr.Tab("Review", id="review"):
            review_page.build(workspace, tabs)
        with gr.Tab("Grid", id="grid", render_children=True):
            review_page.build_grid()
        with gr.Tab("Agreement", id="agreement", elem_classes="page", render_children=True) as tab:
            agreement_page.build(workspace, tab)
        with gr.Tab("Data", id="data", elem_classes="page") as tab:
            data_page.build(workspace, tab)
        with gr.Tab("Names", id="names", elem_classes="page") as tab:
            names_page.build(workspace, tab)
        with gr.Tab("Export", id="export", elem_classes="page") as tab:
            export_page.build(workspace, tab)
        with gr.Tab("Models", id="models", elem_classes="page") as tab:
            models_page.build(workspace, tab)
        with gr.Tab("Council", id="council", elem_classes="page") as tab:
            council_page.build(workspace, tab)
    return blocks


def start(project: Project, host: str, port: int | None, inline: bool | None) -> Running:
    if not _is_loopback(host):
        raise ReviewerError(f"The app has no accounts, so it serves this machine only, not {host}. Use 127.0.0.1.")
    workspace = Workspace(project)
    workspace.current()  # a project that cannot be opened is reported now, and not in the browser
    blocks = build(workspace)
    compile_templates()
    report_page.compile_templates()
    style = "".join(file.read_text(encoding="utf-8") for file in (STATIC / "pages.css", report_page.STYLE))
    theme = gr.themes.Default(primary_hue="emerald", neutral_hue="zinc", font=[gr.themes.Font(f) for f in _FONTS])
    try:
        _, url, _ = blocks.launch(
            server_name=f"[{host}]" if ":" in host else host,
            server_port=port,
            inline=inline,
            height=760,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            ssr_mode=False,
            run_history=False,
            footer_links=[],
            theme=theme.set(button_primary_background_fill="*primary_700", body_text_color_subdued="*neutral_600"),
            # In the head, because Gradio rewrites the selectors of what it is given as `css`.
            head=f"<style>{style}</style>",
            blocked_paths=[str(project.folder), str(workspace.sample.folder)],
            app_kwargs={
                "routes": routes.router(workspace).routes,
                "exception_handlers": {ReviewerError: routes.explain},
            },
        )
    except OSError as error:
        raise ReviewerError(f"The app cannot listen on port {port or 7860}. Choose another with --port.") from error
    return Running(url, blocks, Checker(workspace), workspace)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
