"""The Gradio app: its pages, and starting and stopping its server."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from reviewer.bundle import STATIC
from reviewer.errors import ReviewerError
from reviewer.services.app import REPORT_STYLE, prepare
from reviewer.services.project import ProjectHandle
from reviewer.services.scan_scheduler import ScanScheduler
from reviewer.ui import gradio_adapter, jupyter, routes, scripts
from reviewer.ui.address import link_for_others, require_address
from reviewer.ui.components.html import compile_templates, panel, render, with_photos
from reviewer.ui.compression import CompressionMiddleware
from reviewer.ui.middleware import AccessMiddleware, is_loopback
from reviewer.ui.network import NetworkSwitch
from reviewer.ui.pages import agreement, council, data, export, models, names, overview, review, settings, team
from reviewer.ui.workspace import Workspace

_FONTS = ("system-ui", "-apple-system", "Segoe UI", "Noto Sans", "sans-serif")
_STYLES = (*(STATIC / f"css/{name}.css" for name in ("frame", "pages", "overview", "import", "models")), REPORT_STYLE)
_WIDE, _NARROW = {"elem_classes": ["page"]}, {"elem_classes": ["page", "narrow"]}
_PAGES: dict[str, tuple[Callable[[Workspace, gr.Tab], None], dict[str, Any]]] = {
    "review": (review.build, {}),  # Gradio draws only its first tab at once, and this one's script starts the app
    "overview": (overview.build, _WIDE),
    "grid": (review.build_grid, {}),
    "captions": (review.build_captions, {}),
    "browse": (review.build_browse, {}),
    "agreement": (agreement.build, _WIDE),
    "export": (export.build, _WIDE),
    "data": (data.build, _WIDE),
    "models": (models.build, _WIDE),
    "council": (council.build, _NARROW),
    "team": (team.build, _NARROW),
    "settings": (settings.build, _NARROW),
    "names": (names.build, _WIDE),
}
"""By id. `static/pages/places.js` names them, and groups them into places."""
_USEFUL_WITHOUT_PHOTOS = ("overview", "data", "models", "team")


@dataclass(frozen=True)
class Running:
    url: str
    blocks: gr.Blocks
    scans: ScanScheduler
    workspace: Workspace

    def close(self) -> None:
        self.blocks.close(verbose=False)
        self.scans.stop()
        self.workspace.own.interrupt_jobs()
        self.workspace.sample.close()


def build(workspace: Workspace) -> gr.Blocks:
    blocks = gr.Blocks(title="Crop Reviewer", analytics_enabled=False, fill_width=True)
    with blocks:
        panel("connection", scripts.on_load("watchConnection"), render("connection"))
    with blocks, gr.Tabs(elem_id="pages"):
        for id, (page, options) in _PAGES.items():
            with gr.Tab(id, id=id, **options) as tab, nullcontext() if id in _USEFUL_WITHOUT_PHOTOS else with_photos():
                page(workspace, tab)
    return blocks


def start(project: ProjectHandle, host: str, port: int | None, inline: bool | None, share: bool) -> Running:
    workspace = Workspace(project)
    prepare(project)
    workspace.current()  # a project that cannot be opened is reported now, and not in the browser
    if (share or not is_loopback(host)) and not workspace.has_accounts():
        raise ReviewerError("app.no_accounts", folder=project.folder)
    require_address(host, port)
    blocks = build(workspace)
    inline = gradio_adapter.in_notebook() if inline is None else inline
    colab, on_hub = gradio_adapter.in_colab(), jupyter.hub_prefix() is not None
    key = jupyter.LaunchKey(is_required=on_hub)
    # A hub shows the app at the notebook's own origin, so no other needs to frame it.
    through_hub = on_hub and not share and (is_loopback(host) or host in ("0.0.0.0", "::"))
    framed, gradio_shows = inline and not through_hub, share or colab
    access = Middleware(AccessMiddleware, workspace, key=key, framed=framed, colab=colab)
    compile_templates()
    style = "".join(file.read_text(encoding="utf-8") for file in _STYLES)
    try:
        url, link = gradio_adapter.launch(
            blocks,
            server_name=f"[{host}]" if ":" in host else host,
            server_port=port,
            inline=inline and gradio_shows,
            height=jupyter.FRAME_HEIGHT,
            share=share,
            theme=_theme(),
            # The style goes in the head, because Gradio rewrites the selectors of what it is given as `css`.
            head=render("head", style=style, script=scripts.source()),
            blocked_paths=[str(project.folder), str(workspace.sample.folder)],
            app_kwargs={
                "routes": routes.listed(),
                "middleware": [access, Middleware(CompressionMiddleware)],
                "exception_handlers": {ReviewerError: routes.explain},
            },
        )
    except OSError as error:
        blocks.close(verbose=False)
        raise ReviewerError("app.not_started", cause=error) from error
    if share and not link:
        blocks.close(verbose=False)
        raise ReviewerError("app.no_share_link")
    workspace.link = link or (None if is_loopback(host) else link_for_others(host, blocks.server_port))
    if workspace.link is None:
        workspace.network = NetworkSwitch(partial(gradio_adapter.listen_also, blocks), blocks.server_port)
    query = "" if workspace.has_accounts() else key.query
    if inline and not gradio_shows:
        jupyter.show(url, host, query)
    if through_hub:
        url = jupyter.hub_address(blocks.server_port) + query
    return Running(link or url, blocks, ScanScheduler(workspace.current), workspace)


def _theme() -> gr.Theme:
    """Return the default theme, with more contrast than Gradio gives it."""
    theme = gr.themes.Default(primary_hue="emerald", neutral_hue="zinc", font=list(map(gr.themes.Font, _FONTS)))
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
