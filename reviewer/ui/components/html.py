"""HTML for the pages. Users' text reaches a page only through these templates, which escape it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.events import Dependency
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import escape

from reviewer.errors import ReviewerError
from reviewer.messages import Message, worded
from reviewer.results import Result
from reviewer.services import uploads

TEMPLATES = Path(__file__).parents[1] / "templates"
UNQUEUED: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "queue": False}
"""The options of an event whose handler only reads."""
ANY_CHOICE: dict[str, Any] = {"preprocess": False}
"""For an event that reads choices which a handler offered. Gradio would refuse them after a restart."""


def _for_the_page(value: object) -> object:
    return worded(value, "page") if isinstance(value, Message | ReviewerError | Result) else value


_templates = Environment(
    loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined, finalize=_for_the_page
)
_templates.filters |= {"worded": _for_the_page, "number": "{:,}".format}


def compile_templates() -> None:
    """Compile every template now, so that nobody waits for it later."""
    for name in _templates.list_templates():
        _templates.get_template(name)


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def without_upload_folders(html: str, project_folder: Path) -> str:
    """Name uploads by their own names. Where the server keeps them means nothing to the lead who sent them."""
    folder = re.escape(escape(project_folder / uploads.FOLDER)) + r"[/\\]\w+-\d+"
    return re.sub(folder, Message("data_page.the_upload").worded("page"), re.sub(rf"{folder}[/\\]", "", html))


def outcome(work: Callable[[], object]) -> str:
    """Return the result of `work`, or its error, as HTML. Gradio's own pop-ups would run a file's name as HTML."""
    try:
        return render("message", text=work(), failed=False)
    except ReviewerError as error:
        return render("message", text=error, failed=True)


def panel(elem_id: str | None = None, js_on_load: str | None = None, at_first: str | None = None) -> gr.HTML:
    """Make a place on a page for `render`'s output."""
    return gr.HTML(at_first, elem_id=elem_id, elem_classes="report", apply_default_css=False, js_on_load=js_on_load)


class Prefill:
    """Puts a handler's values in a form's fields, except in those that the user has changed.

    A handler that wrote to the fields itself would erase what was typed while its answer was on the way. So it writes
    a list to `offered`, with None for a field to leave alone, and the browser decides.
    """

    def __init__(self, *fields: Any) -> None:
        self._fields = list(fields)
        self.offered = gr.JSON([None] * len(fields), visible=False)
        self.untouched = gr.JSON([field.value for field in fields], visible=False)
        """The value of each field as long as the user has not changed it."""

    def after(self, event: Dependency) -> None:
        """Fill the fields once `event` has written to `offered`."""
        state = [self.untouched, *self._fields]
        event.success(None, [self.offered, *state], state, js="fillUntouchedFields")

    def submitted_by(self, *triggers: Any) -> None:
        """Count the fields as untouched again once the form has been submitted."""
        gr.on(triggers, None, self._fields, self.untouched, js="valuesAsOneList")


def with_photos() -> gr.Column:
    """Make a column for a page's parts. While there are no photos, frame.css shows a note in its place."""
    gr.HTML(f"<p>{Message('common.no_photos').worded('page')}</p>", elem_classes=["report", "no-photos"])
    return gr.Column(elem_classes="needs-photos")
