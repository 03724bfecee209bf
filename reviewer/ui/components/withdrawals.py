"""The part of the Team page that withdraws a reviewer's decisions, and restores them."""

import uuid
from collections.abc import Callable

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import withdrawals
from reviewer.services.withdrawals import Wanted
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.scripts import ON_ACTION, PRESS_AFTER_SAVING, PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> Callable[..., object]:
    """Return the trigger for what must be read again once decisions were withdrawn or restored."""
    with gr.Accordion("Withdraw work", open=False):
        panel(at_first=render("about_withdrawing"))
        with gr.Row():
            name = gr.Dropdown([], label="Whose decisions", allow_custom_value=True)
            since = gr.Textbox(label="From", placeholder="the first, or 2026-03-31 14:05", max_lines=1)
            until = gr.Textbox(label="To", placeholder="the last, or 2026-03-31", max_lines=1)
        ask = gr.Button("Withdraw…")
        result, listing = panel("withdrawn"), panel("withdrawals", ON_ACTION)
    question = panel("withdrawing", on_load("showQuestions"))

    def read() -> tuple[object, str]:
        project = workspace.current()
        names, listed = (withdrawals.reviewers(project), withdrawals.list_all(project)) if project else ([], [])
        about = {"described": withdrawals.described, "is_sample": project is workspace.sample}
        return gr.update(choices=names), render("withdrawals", withdrawals=listed[::-1], **about)

    def confirm(name: str | None, since: str | None, until: str | None) -> tuple[str, str]:
        try:
            if not name or not (project := workspace.current()):
                raise ReviewerError("withdrawals.choose_reviewer")
            wanted = Wanted(name.strip(), (since or "").strip(), (until or "").strip())
            if (work := withdrawals.preview(project, wanted)) is None:
                return "", render("message", text=withdrawals.nothing_to_withdraw(wanted), failed=False)
        except ReviewerError as error:
            return "", render("message", text=error, failed=True)
        about = {"wanted": wanted, "work": work, "is_sample": project is workspace.sample}
        return render("withdraw", asked=uuid.uuid4().hex, text=withdrawals.consequences(work), **about), ""

    def act(pressed: gr.SelectData) -> tuple[str, str]:
        given = pressed.value
        project = workspace.sample if given["sample"] else workspace.own

        def work() -> Message | withdrawals.Withdrawn:
            if given["action"] == "restore":
                return withdrawals.restore(project, int(given["number"]))
            wanted = Wanted(given["name"], given["since"], given["until"], int(given["last"]))
            return withdrawals.withdraw(project, wanted)

        return "", outcome(work)

    ask.click(confirm, [name, since, until], [question, result], **UNQUEUED)
    acted = gr.on([question.select, listing.select], act, None, [question, result], js=PRESS_AFTER_SAVING, **UNQUEUED)
    acted.then(None, js=PROJECT_CHANGED)
    for refresh in (tab.select, acted.then):
        refresh(read, outputs=[name, listing], **UNQUEUED)
    changed: Callable[..., object] = acted.then
    return changed
