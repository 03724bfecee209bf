"""A path on the machine that runs the app: typed, or found by clicking through folders."""

import os
from pathlib import Path

import gradio as gr

from reviewer.importing.readers.registry import TABLES
from reviewer.importing.records import printable
from reviewer.photos.image_io import is_photo_name
from reviewer.ui.components.html import UNQUEUED, panel, render
from reviewer.ui.scripts import on_load

_LISTED = 300


def typed_path(text: str) -> str:
    """Without the quotes that Windows' "Copy as path" adds."""
    return os.path.expanduser(text.strip().strip('"'))


def build(label: str, info: str) -> gr.Textbox:
    with gr.Row(elem_classes="picker"):
        box = gr.Textbox(label=label, info=info, max_lines=1, scale=1)
        browse = gr.Button("Browse…", scale=0, min_width=120)
    listing = panel(js_on_load=on_load("selectOnPath"))

    def toggle(text: str, shown: str | None) -> tuple[str, str]:
        path = Path(typed_path(text) or ".").absolute()
        folder = next(place for place in (path, *path.parents) if os.path.isdir(place))
        return (text, "") if shown else (str(folder), _listing(folder))

    def choose(chosen: gr.SelectData) -> tuple[str, str]:
        return chosen.value, _listing(Path(chosen.value)) if os.path.isdir(chosen.value) else ""

    browse.click(toggle, [box, listing], [box, listing], **UNQUEUED)
    listing.select(choose, None, [box, listing], **UNQUEUED)
    return box


def _listing(folder: Path) -> str:
    _, folders, files = next(os.walk(folder), ("", list[str](), list[str]()))
    tables = [name for name in files if name.lower().endswith((*TABLES, ".zip", ".npy"))]

    def listed(names: list[str]) -> list[Path]:
        shown = sorted((name for name in names if name[0] != "." and printable(name) == name), key=str.casefold)
        return [folder / name for name in shown[:_LISTED]]

    photos = sum(map(is_photo_name, files))
    more = max(len(folders), len(tables)) > _LISTED
    return render("listing", folder=folder, folders=listed(folders), tables=listed(tables), photos=photos, more=more)
