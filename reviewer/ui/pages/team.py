"""The Team page: a lead's view of the accounts."""

import sys
from urllib.parse import urlsplit

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.ui.components.html import UNQUEUED, Prefill, outcome, panel, render
from reviewer.ui.jobs import api
from reviewer.ui.middleware import is_loopback
from reviewer.ui.scripts import ON_ACTION
from reviewer.ui.workspace import Workspace
from reviewer_db.queries import users


def build(workspace: Workspace, tab: gr.Tab) -> None:
    listing, message = panel("accounts", ON_ACTION), panel("account-changed")
    heading = gr.Markdown("## Add an account")
    with gr.Row():
        name = gr.Textbox(label="Account name", info="Work saved under this name becomes the account's.", max_lines=1)
        password = gr.Textbox(label="Password", type="password")
    is_lead = gr.Checkbox(label="A lead, who also settles, imports, exports, runs jobs and manages names and accounts")
    add = gr.Button("Add account", variant="primary")
    form = Prefill(name, password, is_lead)

    def read(request: gr.Request) -> str:
        if not workspace.has_accounts():
            return render("accounts", accounts=[], me=None)
        with workspace.own.store.read() as conn:
            accounts = users.list_all(conn)
        serve = f"serve --host 0.0.0.0 --port {request.url.port}"
        command = f'"{sys.executable}" -P -m reviewer -p "{workspace.own.folder}" {serve}'
        link = _link(workspace, request)
        return render("accounts", accounts=accounts, me=request.state.user, link=link, command=command)

    def fit() -> tuple[object, ...]:
        if workspace.has_accounts():
            return "## Add an account", gr.update(info="Leave it empty to have one made."), gr.update(visible=True)
        return "## Make your own account", gr.update(info="At least 10 characters."), gr.update(visible=False)

    def make(request: gr.Request, name: str | None, password: str | None, is_lead: bool) -> tuple[object, ...]:
        is_first = not workspace.has_accounts()
        try:
            if is_first and not password:
                raise ReviewerError("The first account is yours. Type a password for it, since you sign in next.")
            made = api(workspace.own).add_user(name or "", role="lead" if is_lead else None, password=password or None)
        except ReviewerError as error:
            return gr.skip(), render("message", text=str(error), failed=True), [None] * 3
        text = f"Made an account for {name}." + ("" if password else _shown_once(made))
        return read(request), render("message", text=text, failed=False), ["", "", False]

    def change(request: gr.Request, chosen: gr.SelectData) -> tuple[str, str]:
        action, name = chosen.value["action"], chosen.value["name"]

        def work() -> str:
            if action == "password":
                return f"{name} is signed out." + _shown_once(api(workspace.own).set_password(name))
            if action in ("disable", "enable"):
                api(workspace.own).change_user(name, disabled=action == "disable")
                return f"{name} can sign in again." if action == "enable" else f"{name} is shut out. Their work stays."
            api(workspace.own).change_user(name, role=action)
            return f"{name} is now a {action}."

        said = outcome(work)
        return read(request), said

    tab.select(read, None, listing, **UNQUEUED)
    tab.select(fit, None, [heading, password, is_lead], **UNQUEUED)
    submits = [add.click, name.submit, password.submit]
    form.submitted_by(*submits)
    form.after(gr.on(submits, make, [name, password, is_lead], [listing, message, form.offered], **UNQUEUED))
    listing.select(change, None, [listing, message], **UNQUEUED)


def _shown_once(password: str) -> str:
    return f" Give them this password, which is shown only once:\n  {password}"


def _link(workspace: Workspace, request: gr.Request) -> str | None:
    """The one that brought the lead here from another machine, through a proxy perhaps, is known to work."""
    origin = request.headers.get("origin", "")
    return workspace.link if is_loopback(urlsplit(origin).hostname or "localhost") else f"{origin}/"
