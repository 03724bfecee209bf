"""The names by which Gradio's events call the functions in `static/pages`, which every page loads."""

from reviewer.bundle import STATIC

AFTER_SAVING = "afterSaving"
"""For an event's `js`: wait until the decisions made a moment ago have reached the server."""
PRESS_AFTER_SAVING = "afterSavingUnlessAway"
"""The same for a press, which fails while the server is away, so that it is not carried out much later."""
PROJECT_CHANGED = "announceProjectChange"
"""For an event's `js`: have the review screen read the project again."""
EMPTY_PANEL = "emptyPanel"
"""For an event's `js`: clear an outdated preview at once. A late answer from the server would clear the next one."""


def on_load(function: str) -> str:
    """Return the `js_on_load` that gives a `gr.HTML` and its `trigger` to a function."""
    return f"{function}(element, trigger)"


ON_ACTION = on_load("selectOnAction")
"""Makes a click on a panel's button its `select` event, whose value is the button's data attributes."""


def source() -> str:
    return "".join(file.read_text(encoding="utf-8") for file in sorted((STATIC / "pages").glob("*.js")))
