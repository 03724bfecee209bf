"""The Council page: put the members to work, after seeing what that would send and cost."""

import secrets
from dataclasses import replace
from typing import Any

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import council, council_setup, jobs, models
from reviewer.services.council import MAX_EXAMPLES, CouncilRun, MemberJob
from reviewer.services.project import ProjectHandle, several
from reviewer.ui.components.council_setup import MembersPanel, build_prompts
from reviewer.ui.components.html import ANY_CHOICE, UNQUEUED, panel, render
from reviewer.ui.components.job_panel import JobPanel
from reviewer.ui.scripts import AFTER_SAVING, EMPTY_PANEL, on_load
from reviewer.ui.workspace import Workspace

_JOBS: dict[str, type[MemberJob[CouncilRun]]] = {
    "Labels": council.Diagnose,
    "Captions": council.WriteCaptions,
    "Questions": council.WriteQuestions,
    "Scores": council.Judge,
}
_ABOUT = {
    "Labels": "Each member diagnoses each photo, and they vote.",
    "Captions": "One member captions each photo, guided by its class's description.",
    "Questions": "One member writes conversations and knowledge questions. No photo is sent.",
    "Scores": "Each member scores captions, knowledge answers and descriptions. Low scores go first in the queue.",
}
_OPTIONAL = ("quorum", "fallback", "examples", "stale", "reviewed", "new")
"""The form's fields that only some of the jobs have."""


def build(workspace: Workspace, tab: gr.Tab) -> None:
    members = MembersPanel(workspace, tab)
    with gr.Column(visible=False) as form:
        gr.Markdown("## Ask the members")
        fields = _fields()
        prompt_saved = build_prompts(workspace, tab)
        button = gr.Button("Estimate", variant="primary")
    with gr.Column(elem_id="asking"):
        view = panel("estimate", on_load("followEstimates"))
        kinds = [kind for kind, job in jobs.KINDS.items() if job.lane == MemberJob.lane]
        job_panel = JobPanel(workspace, tab, kinds, "members-job", [button])
    # Send carries its estimate's ticket, so it starts those settings, once, whatever has been typed anywhere since.
    estimated: dict[str, tuple[ProjectHandle, MemberJob[CouncilRun], str]] = {}
    offered, answer = gr.JSON([], visible=False), gr.JSON(visible=False)

    def estimate(*values: Any) -> list[object]:
        return [values, describe(dict(zip(fields, values, strict=True)))]

    def describe(settings: dict[str, Any]) -> str:
        try:
            project, job = workspace.required(), _job(settings)
            stamp = council_setup.stamp(project)
            result = jobs.compute(project, replace(job, dry_run=True).run)
        except ReviewerError as error:
            return render("message", text=error, failed=True)
        if result.lacks_key:
            return render("message", text=job.summarize(result), failed=True)
        estimated[ticket := secrets.token_hex()] = project, job, stamp
        label = Message("council.send", count=result.requests) if result.requests else Message("council.store_answered")
        return render("asking", text=job.summarize(result), ticket=ticket, button=label)

    def send(clicked: gr.SelectData) -> tuple[object, ...]:
        if chosen := estimated.pop(clicked.value["ticket"], None):
            return "", *job_panel.start(lambda: _as_estimated(*chosen))
        return "", *job_panel.show(Message("council.estimate_used"))

    def fit(task: str) -> list[object]:
        job = _JOBS[task]
        visible = (not job.takes_one_member, job.takes_one_member, *(hasattr(job, name) for name in _OPTIONAL))
        return [gr.update(info=_ABOUT[task]), *(gr.update(visible=is_visible) for is_visible in visible)]

    def offer(ticked: list[str], selected: str | None, known: list[str] | None) -> tuple[object, ...]:
        return _choices(workspace.current(), ticked, selected, known or [])

    lists = [fields["members"], fields["member"], fields["fallback"]]
    tab.select(offer, [*lists[:2], offered], [offered, form, *lists], js=AFTER_SAVING, **ANY_CHOICE, **UNQUEUED)
    for event in members.events:
        event.then(offer, [*lists[:2], offered], [offered, form, *lists], **ANY_CHOICE, **UNQUEUED)
    for event in (members.saved, prompt_saved):
        event.then(None, None, view, js=EMPTY_PANEL)
    gr.on([field.change for field in fields.values()], None, None, view, js=EMPTY_PANEL)
    fields["task"].change(fit, fields["task"], [fields["task"], *lists[:2], *map(fields.get, _OPTIONAL)], **UNQUEUED)
    waiting = render("asking", text=Message("council.estimating"), ticket=None)
    pressed = button.click(lambda: (waiting, *job_panel.show()), None, [view, *job_panel.outputs], **UNQUEUED)
    answered = pressed.then(estimate, [*fields.values()], answer, trigger_mode="always_last", **ANY_CHOICE, **UNQUEUED)
    answered.success(None, [answer, *fields.values()], view, js="showEstimateIfCurrent")
    members.refresh_after(answered)
    view.select(send, None, [view, *job_panel.outputs], **UNQUEUED)


def _fields() -> dict[str, Any]:
    fields: dict[str, Any] = {
        "task": gr.Radio(list(_JOBS), value="Labels", label="Make", info=_ABOUT["Labels"]),
        "members": gr.CheckboxGroup([], label="Members"),
        "member": gr.Radio([], label="Member", visible=False),
        "stale": gr.Checkbox(label="Only captions that a correction made stale", visible=False),
        "reviewed": gr.Checkbox(label="Only photos that experts have settled, to test the judges", visible=False),
        "new": gr.Checkbox(label="Only new captions, written since experts settled their photos", visible=False),
    }
    with gr.Row():
        fields["limit"], fields["budget"] = _box("How many photos", "all"), _box("Budget", "none")
    with gr.Accordion("More settings", open=False):
        with gr.Row():
            fields["source"], fields["split"] = _box("Name of the source"), _box("Only this split")
        with gr.Row():
            fields["quorum"] = _box("Quorum", "half of the members")
            fields["fallback"] = gr.Dropdown([("none", "")], value="", label="Fallback where they tie")
        fields["examples"] = gr.Slider(0, MAX_EXAMPLES, 0, step=1, label="Confirmed photos to show of each class")
        fields["afresh"] = gr.Checkbox(label="Ask afresh where a reply was unusable or its prompt has changed")
    return fields


def _box(label: str, placeholder: str | None = None) -> gr.Textbox:
    return gr.Textbox("", label=label, placeholder=placeholder, max_lines=1)


def _as_estimated(
    project: ProjectHandle, job: MemberJob[CouncilRun], stamp: str
) -> tuple[ProjectHandle, MemberJob[CouncilRun]]:
    """Photos must not go to another host, or at another cost, than the estimate showed."""
    if council_setup.stamp(project) != stamp:
        raise ReviewerError("members.estimate_outdated")
    return project, job


def _choices(
    project: ProjectHandle | None, ticked: list[str], selected: str | None, known: list[str]
) -> tuple[object, ...]:
    """A new member is ticked. A choice that still holds is not sent back, since it may have changed by then."""
    try:
        names = council.member_names(project) if project else []
    except ReviewerError:  # the list of members shows it
        names = []
    to_tick = [name for name in names if name in ticked or name not in known] or names
    return (
        names,
        gr.Column(visible=bool(names)),
        gr.update(choices=names) if set(to_tick) == set(ticked) else gr.update(choices=names, value=to_tick),
        gr.update(choices=names) if selected in names else gr.update(choices=names, value=next(iter(names), None)),
        gr.update(choices=[("none", ""), *(models.scorable(project).sources if project else ())]),
    )


def _job(form: dict[str, Any]) -> MemberJob[CouncilRun]:
    job = _JOBS[form["task"]]
    if not (members := form["member" if job.takes_one_member else "members"]):
        raise ReviewerError("council.no_member_chosen")
    names = ("source", "split", "limit", "budget", "afresh", *(name for name in _OPTIONAL if hasattr(job, name)))
    values = {name: form[name].strip() if isinstance(form[name], str) else form[name] for name in names}
    values = {name: value for name, value in values.items() if value}
    for name, parse, example in (("limit", int, "200"), ("quorum", int, "3"), ("budget", float, "2.50")):
        try:
            values |= {name: parse(values[name])} if name in values else {}
        except ValueError as error:
            raise ReviewerError("council.not_a_number", text=values[name][:20], example=example) from error
    return job(several(members), split=several(values.pop("split", ())), **values)
