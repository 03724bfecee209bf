"""The parts of the Council page where a lead sets up members and prompts.

Their forms are plain HTML, which is drawn once when it is opened. No key is ever sent back to a browser.
"""

import json
import secrets

import gradio as gr
from gradio.events import Dependency

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import council_setup
from reviewer.services.council_setup import FIELDS, PRESETS
from reviewer.ui.components.html import UNQUEUED, outcome, panel, render
from reviewer.ui.scripts import on_load
from reviewer.ui.workspace import Workspace

_EDITOR = on_load("editCouncil")


class MembersPanel:
    def __init__(self, workspace: Workspace, tab: gr.Tab) -> None:
        self._workspace = workspace
        listing, form, result = panel("members", _EDITOR), panel("member-form", _EDITOR), panel("member-result")
        self._listing = listing
        to_test, outputs = gr.JSON([], visible=False), [listing, form, result]
        tab.select(self._list_members, None, listing, **UNQUEUED)
        pressed = listing.select(self._press, None, [*outputs, to_test], **UNQUEUED)
        pressed.success(self._test, to_test, result, **UNQUEUED)  # a test is paid for, and a `then` may be sent twice
        self.saved = form.select(self._submit, None, outputs, **UNQUEUED)
        self.events = [pressed, self.saved]
        """After each of these, the members may be others."""

    def refresh_after(self, event: Dependency) -> None:
        """A restart forgets the keys, which a tab that was open would go on showing as kept."""
        event.then(self._list_members, None, self._listing, **UNQUEUED)

    def _list_members(self) -> str:
        try:
            project = self._workspace.current()
            return render("members", rows=council_setup.list_members(project) if project else [])
        except ReviewerError as error:
            return _failure(error)

    def _press(self, pressed: gr.SelectData) -> tuple[object, ...]:
        action, name = pressed.value["action"], pressed.value.get("name")
        form: object = gr.skip()
        try:
            project, result = self._workspace.required(), ""
            if action == "test":
                result = render("asking", text=Message("members.test.waiting", member=name), ticket=None)
            elif action == "remove":
                result = outcome(lambda: council_setup.remove_member(project, name, None))
            else:
                form = _member_form(name, council_setup.member_form(project, name) if action == "edit" else None)
        except ReviewerError as error:
            result = _failure(error)
        return self._list_members(), form, result, [name] if action == "test" else []

    def _test(self, names: list[str] | None) -> object:
        return outcome(lambda: council_setup.try_member(self._workspace.required(), names[0])) if names else gr.skip()

    def _submit(self, pressed: gr.SelectData) -> tuple[object, ...]:
        action, typed, seen = pressed.value["action"], pressed.value["typed"], json.loads(pressed.value["seen"])
        name, result = typed["name"], ""
        try:
            project = self._workspace.required()
            if action == "save":
                result = _success(council_setup.save_member(project, name, typed, seen, typed["key"]))
            elif action == "remove":
                result = _success(council_setup.remove_member(project, name, seen))
        except ReviewerError as error:
            return self._list_members(), gr.skip(), _failure(error)
        return self._list_members(), "", result


def build_prompts(workspace: Workspace, tab: gr.Tab) -> Dependency:
    """Return the event after which a prompt may be another."""
    with gr.Accordion("Prompts", open=False):
        listing, form, result = panel("prompts", _EDITOR), panel("prompt-form", _EDITOR), panel("prompt-result")

    def list_prompts() -> str:
        try:
            project = workspace.current()
            return render("prompts", prompts=council_setup.prompts(project).values() if project else ())
        except ReviewerError as error:
            return _failure(error)

    def open_prompt(pressed: gr.SelectData) -> tuple[object, ...]:
        try:
            prompt = council_setup.prompts(workspace.required())[pressed.value["name"]]
        except ReviewerError as error:
            return list_prompts(), gr.skip(), _failure(error)
        data = Message(f"prompts.data.{prompt.name}")
        return list_prompts(), render("prompt_form", prompt=prompt, data=data, opened=secrets.token_hex(8)), ""

    def save_prompt(pressed: gr.SelectData) -> tuple[object, ...]:
        given = pressed.value
        if given["action"] != "save":
            return list_prompts(), "", ""
        try:
            saved = council_setup.save_prompt(
                workspace.required(), given["name"], given["typed"]["text"], given["seen"]
            )
        except ReviewerError as error:
            return list_prompts(), gr.skip(), _failure(error)
        return list_prompts(), "", _success(saved)

    tab.select(list_prompts, None, listing, **UNQUEUED)
    listing.select(open_prompt, None, [listing, form, result], **UNQUEUED)
    saved: Dependency = form.select(save_prompt, None, [listing, form, result], **UNQUEUED)
    return saved


def _member_form(name: str | None, seen: dict[str, str] | None) -> str:
    return render(
        "member_form",
        name=name,
        seen=json.dumps(seen),
        values=seen or {"base_url": PRESETS[0].base_url},
        presets=PRESETS,
        labels={field: Message(f"members.field.{field}") for field in FIELDS},
        defaults={field: about.default for field, about in FIELDS.items() if not about.is_required()},
        opened=secrets.token_hex(8),
    )


def _success(message: Message) -> str:
    return render("message", text=message, failed=False)


def _failure(error: ReviewerError) -> str:
    return render("message", text=error, failed=True)
