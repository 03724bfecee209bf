"""Putting the pages together and serving them."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from reviewer.agreement import html
from reviewer.errors import ReviewerError
from reviewer.services.project import ProjectHandle
from reviewer.services.scan_scheduler import ScanScheduler
from reviewer.ui import routes, scripts
from reviewer.ui.address import link_for_others, require_address, without_proxy
from reviewer.ui.components.html import compile_templates, with_photos
from reviewer.ui.middleware import AccessMiddleware, is_loopback
from reviewer.ui.pages import agreement, council, data, descriptions, export, models, names, review, team
from reviewer.ui.permissions import Handlers, Rule
from reviewer.ui.routes.files import STATIC
from reviewer.ui.workspace import Workspace

_FONTS = ("system-ui", "-apple-system", "Segoe UI", "Noto Sans", "sans-serif")
_STYLES = (STATIC / "frame.css", STATIC / "pages.css", html.STYLE)
_WIDE, _NARROW = {"elem_classes": ["page"]}, {"elem_classes": ["page", "narrow"]}
_PAGES: list[tuple[str, Callable[[Workspace, gr.Tab], None], Rule, dict[str, Any]]] = [
    ("Descriptions", descriptions.build, "reviewer", _NARROW),
    ("Agreement", agreement.build, "lead", {**_WIDE, "render_children": True}),
    ("Data", data.build, "lead", _WIDE),
    ("Names", names.build, "lead", _WIDE),
    ("Export", export.build, "lead", _WIDE),
    ("Models", models.build, "lead", _WIDE),
    ("Council", council.build, "lead", _NARROW),
    ("Team", team.build, "lead", _NARROW),
]
_BEFORE_PHOTOS = ("Data", "Models", "Team")
"""The pages that are of use in an empty project."""


@dataclass(frozen=True)
class Running:
    url: str
    blocks: gr.Blocks
    scans: ScanScheduler
    workspace: Workspace

    def stop(self) -> None:
        self.blocks.close(verbose=False)
        self.scans.stop()
        self.workspace.own.interrupt_jobs()
        if self.workspace.asking:
            self.workspace.asking.stop()
        self.workspace.sample.close()


def build(workspace: Workspace) -> tuple[gr.Blocks, Handlers]:
    blocks = gr.Blocks(title="Crop Reviewer", analytics_enabled=False, fill_width=True)
    handlers = Handlers(blocks)
    with blocks, gr.Tabs(elem_id="pages") as tabs:
        with gr.Tab("Review", id="review"), handlers.allowed("lead"):  # those of the welcome: the screen has routes
            review.build(workspace, tabs)
        with gr.Tab("Grid", id="grid", render_children=True), with_photos():
            review.build_grid()
        for title, page, rule, options in _PAGES:
            with (
                gr.Tab(title, id=title.lower(), **options) as tab,
                handlers.allowed(rule),
                nullcontext() if title in _BEFORE_PHOTOS else with_photos(),
            ):
                page(workspace, tab)
    # Gradio would look into its queue a thousand times a second, on the loop that serves the reviewers.
    blocks._queue.sleep_when_free, blocks._queue.progress_update_sleep_when_free = 0.03, 0.1
    return blocks, handlers


def start(project: ProjectHandle, host: str, port: int | None, inline: bool | None, share: bool) -> Running:
    workspace = Workspace(project)
    if project.exists():
        project.store.require_writable()
    workspace.current()  # a project that cannot be opened is reported now, and not in the browser
    if (share or not is_loopback(host)) and not workspace.has_accounts():
        raise ReviewerError(
            f"There are no accounts in {project.folder}, so the app serves this machine only. Make a lead's first, on "
            "the Team page or with `reviewer users add NAME`, or name another project (-p)."
        )
    require_address(host, port)
    blocks, handlers = build(workspace)
    framed = gr.utils.ipython_check() if inline is None else inline
    gate = Middleware(AccessMiddleware, workspace, handlers.rules, framed=framed, colab=gr.utils.colab_check())
    compile_templates()
    html.compile_templates()
    style = "".join(file.read_text(encoding="utf-8") for file in _STYLES)
    head = f'<style>{style}</style><script>{scripts.source()}</script><link rel="stylesheet" href="reviewer/role.css">'
    try:
        with without_proxy():
            _, url, link = blocks.launch(
                server_name=f"[{host}]" if ":" in host else host,
                server_port=port,
                inline=inline,
                height=760,
                share=share,
                quiet=True,
                prevent_thread_lock=True,
                _frontend=False,  # skips a second request to itself, which would go to the proxy
                ssr_mode=False,
                run_history=False,
                footer_links=[],
                theme=_theme(),
                # In the head, because Gradio rewrites the selectors of what it is given as `css`.
                head=head,
                blocked_paths=[str(project.folder), str(workspace.sample.folder)],
                app_kwargs={
                    "routes": routes.listed(),
                    "middleware": [gate],
                    "exception_handlers": {ReviewerError: routes.explain},
                },
            )
    except OSError as error:
        blocks.close(verbose=False)
        raise ReviewerError(f"The app could not start: {error}") from error
    if share and not link:
        blocks.close(verbose=False)
        raise ReviewerError("Gradio's relay gave no link. Check the internet connection, or serve without sharing.")
    workspace.link = link or (None if is_loopback(host) else link_for_others(host, blocks.server_port))
    return Running(link or url, blocks, ScanScheduler(workspace.current), workspace)


def _theme() -> gr.Theme:
    """Gradio's own shades of these have too little contrast."""
    theme = gr.themes.Default(primary_hue="emerald", neutral_hue="zinc", font=[gr.themes.Font(f) for f in _FONTS])
    return theme.set(
        body_text_color_subdued="*neutral_600",
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_hover_dark="*primary_800",
        checkbox_border_color="*neutral_500",
        checkbox_border_color_dark="*neutral_400",
        input_placeholder_color="*neutral_500",
        input_placeholder_color_dark="*neutral_400",
        input_border_color="*neutral_400",
        input_border_color_dark="*neutral_500",
        input_shadow_focus="0 0 0 1px *primary_700",
        input_shadow_focus_dark="0 0 0 1px *primary_400",
        input_border_color_focus="*primary_700",
        input_border_color_focus_dark="*primary_400",
    )
