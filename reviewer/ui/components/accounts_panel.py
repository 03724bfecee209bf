"""The part of the Team page that lists the accounts, makes the first, and invites the others."""

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import accounts
from reviewer.ui import prefix
from reviewer.ui.components import network_panel
from reviewer.ui.components.html import UNQUEUED, Prefill, outcome, panel, render
from reviewer.ui.scripts import ON_ACTION, on_load
from reviewer.ui.workspace import Workspace


def build(workspace: Workspace, tab: gr.Tab) -> None:
    listing = panel("accounts", ON_ACTION)
    network_panel.build(workspace, tab)
    message = panel("account-changed", on_load("copyInvitation"))
    with gr.Row():
        name = gr.Textbox(label="Account name", info="Work under this name stays theirs.", max_lines=1)
        password = gr.Textbox(label="Password", info="At least 10 characters.", type="password", visible=False)
        again = gr.Textbox(label="The same again", info="You sign in with it next.", type="password", visible=False)
    is_lead = gr.Checkbox(label="A lead, who also settles, imports, exports, runs jobs and manages names and accounts")
    add = gr.Button("Invite", variant="primary")
    form = Prefill(name, is_lead)

    def account_list(request: gr.Request) -> str:
        return render("accounts", members=accounts.members(workspace.own), me=request.state.user)

    def form_parts() -> tuple[object, ...]:
        is_first = not workspace.has_accounts()
        shown = (gr.update(visible=visible) for visible in (is_first, is_first, not is_first))
        return *shown, "Make my account" if is_first else "Invite"

    def invitation(request: gr.Request, name: str, token: str) -> str:
        links = network_panel.links_for_others(workspace, request)
        link = f"{links[0] if links else prefix.link_of(request.headers)}reviewer/invitation#{token}"
        text = Message("accounts.invitation.made", name=name, days=accounts.VALID_DAYS)
        limit = network_panel.limit_of_links(workspace, request)
        warning = limit if links else Message("accounts.invitation.only_here")
        return render("invited", text=text, link=link, qr_code=network_panel.qr_code(link), warning=warning)

    def add_account(
        request: gr.Request, name: str | None, password: str | None, again: str | None, is_lead: bool
    ) -> tuple[object, ...]:
        name = name or ""
        try:
            if request.state.user is None:
                accounts.add_first(workspace.own, name, password or "", again or "")
                done = render("message", text=Message("accounts.added", name=name), failed=False)
            else:
                done = invitation(
                    request, name, accounts.invite(workspace.own, name, "lead" if is_lead else "reviewer")
                )
        except ReviewerError as error:
            return gr.skip(), render("message", text=error, failed=True), [None] * 2
        return account_list(request), done, ["", False]

    def change(request: gr.Request, chosen: gr.SelectData) -> tuple[str, str]:
        action, name = chosen.value["action"], chosen.value["name"]

        def work() -> Message:
            if action == "revoke":
                return accounts.revoke_invitation(workspace.own, name)
            if action in ("disable", "enable"):
                return accounts.change(workspace.own, name, disabled=action == "disable")
            return accounts.change(workspace.own, name, role=action)

        result = invite_again(request, name) if action == "invite" else outcome(work)
        return account_list(request), result

    def invite_again(request: gr.Request, name: str) -> str:
        try:
            return invitation(request, name, accounts.invite_again(workspace.own, name))
        except ReviewerError as error:
            return render("message", text=error, failed=True)

    tab.select(account_list, None, listing, **UNQUEUED)
    tab.select(form_parts, None, [password, again, is_lead, add], **UNQUEUED)
    submits = [add.click, name.submit, password.submit, again.submit]
    form.submitted_by(*submits)
    typed = [name, password, again, is_lead]
    form.after(gr.on(submits, add_account, typed, [listing, message, form.offered], **UNQUEUED))
    listing.select(change, None, [listing, message], **UNQUEUED)
