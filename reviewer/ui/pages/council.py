"""The Council page: put the members to work, after seeing what that would send and cost."""

from typing import Any

import gradio as gr

from reviewer.council import members
from reviewer.council.few_shot import MOST
from reviewer.errors import ReviewerError
from reviewer.labels import source_list
from reviewer.storage import config
from reviewer.ui.components.html import UNQUEUED, panel, render, reworded
from reviewer.ui.jobs import Job
from reviewer.ui.scripts import AFTER_SAVING, ON_ACTION, PROJECT_CHANGED
from reviewer.ui.workspace import Workspace

_TASKS = {
    "council": ("Labels", "Each member diagnoses each photo, and they vote."),
    "caption": ("Captions", "One member captions each photo, guided by its class's description."),
    "write_questions": ("Questions", "One member writes conversations and knowledge questions. No photo is sent."),
    "judge": (
        "Scores",
        "Each member scores captions, knowledge answers and descriptions. Low scores go first in the queue.",
    ),
}
_OWN = {"council": ("quorum", "fallback", "examples"), "caption": ("stale", "examples"), "judge": ("reviewed",)}
_ALONE = ("caption", "write_questions")
_ON_THE_PAGE = {"--afresh asks": "“Ask afresh” asks", "leave out --examples": "show no examples", " --source": " name"}
_ANY_CHOICE: dict[str, Any] = {**UNQUEUED, "preprocess": False}
"""Gradio checks a choice against those that it offered to this tab, which it forgets in a restart."""


def build(workspace: Workspace, tab: gr.Tab) -> None:
    gr.Markdown("## Ask the members")
    setup = panel("members")
    with gr.Column(visible=False) as form:
        fields = _fields()
        estimate = gr.Button("Estimate", variant="primary")
    status = panel("asking", ON_ACTION)
    timer, seen = gr.Timer(0.5, active=False), gr.State(None)
    shown: list[Any] = [status, timer, estimate]

    def show(refusal: str | None = None) -> tuple[object, ...]:
        job = workspace.asking
        ending = dict(job.ending or {}) if job else {}
        words = reworded(ending.get("done") or ending.get("failed", ""), _ON_THE_PAGE)
        running = bool(job and not ending)
        html = render("asking", job=job, refusal=refusal, words=words)
        return html, gr.Timer(active=running), gr.Button(interactive=not running)

    def start(*values: Any) -> tuple[object, ...]:
        try:
            if not workspace.asking or workspace.asking.ending:
                method, arguments = _arguments(dict(zip(fields, values, strict=True)))
                workspace.asking = Job(workspace.required().folder, method, arguments | {"dry_run": True})
        except ReviewerError as error:
            return show(str(error))
        return show()

    def act(chosen: gr.SelectData) -> tuple[object, ...]:
        """What is sent is the estimate that was on this screen, whatever the form or another tab has done since."""
        job = workspace.asking
        if job and chosen.value["action"] == "stop":
            job.stop()
        elif job and job.ending and job.arguments["dry_run"] and chosen.value.get("ticket") == job.ticket:
            workspace.asking = Job(job.folder, job.method, {**job.arguments, "dry_run": False})
        return show()

    def forget_estimate() -> tuple[object, ...]:
        if (job := workspace.asking) and job.ending and job.arguments["dry_run"]:
            workspace.asking = None
            return show()
        return (gr.skip(),) * len(shown)  # an answer that came late would hide the estimate that was asked for since

    def ended(before: str | None) -> str | None:
        job = workspace.asking
        return job.ticket if job and job.ending and not job.arguments["dry_run"] else before

    def fit(task: str) -> list[object]:
        own = [gr.update(visible=name in _OWN.get(task, ())) for name in optional]
        return [
            gr.update(info=_TASKS[task][1]),
            gr.update(visible=task not in _ALONE),
            gr.update(visible=task in _ALONE),
            *own,
        ]

    optional = list(dict.fromkeys(name for its in _OWN.values() for name in its))
    lists = [fields[name] for name in ("members", "member", "fallback")]
    opened = tab.select(
        lambda *chosen: _offered(workspace, *chosen), lists[:2], [setup, form, *lists], js=AFTER_SAVING, **_ANY_CHOICE
    )
    opened = opened.then(lambda: show(), None, shown, **UNQUEUED)
    fields["task"].change(
        fit, fields["task"], [fields[name] for name in ("task", "members", "member", *optional)], **UNQUEUED
    )
    gr.on([its.change for its in fields.values()], forget_estimate, None, shown, **UNQUEUED)
    estimate.click(start, list(fields.values()), shown, **_ANY_CHOICE)
    for event in (
        opened,
        status.select(act, None, shown, **UNQUEUED),
        timer.tick(lambda: show(), None, shown, **UNQUEUED),
    ):
        event.then(ended, seen, seen, api_visibility="private", show_progress="hidden")
    seen.change(None, js=PROJECT_CHANGED)


def _fields() -> dict[str, Any]:
    tasks = [(title, method) for method, (title, _) in _TASKS.items()]
    found: dict[str, Any] = {
        "task": gr.Radio(tasks, value="council", label="Make", info=_TASKS["council"][1]),
        "members": gr.CheckboxGroup([], label="Members"),
        "member": gr.Radio([], label="Member", visible=False),
        "stale": gr.Checkbox(label="Only captions that a correction made stale", visible=False),
        "reviewed": gr.Checkbox(label="Only photos that experts have settled, to test the judges", visible=False),
    }
    with gr.Row():
        found["limit"], found["budget"] = _box("How many photos", "all"), _box("Budget", "none")
    with gr.Accordion("More settings", open=False):
        with gr.Row():
            found["source"], found["split"] = _box("Name of the source"), _box("Only this split")
        with gr.Row():
            found["quorum"] = _box("Quorum", "half of the members")
            found["fallback"] = gr.Dropdown([("none", "")], value="", label="Fallback where they tie")
        found["examples"] = gr.Slider(0, MOST, 0, step=1, label="Confirmed photos to show of each class")
        found["afresh"] = gr.Checkbox(label="Ask afresh where a reply was unusable or its prompt has changed")
    return found


def _box(label: str, placeholder: str | None = None) -> gr.Textbox:
    return gr.Textbox("", label=label, placeholder=placeholder, max_lines=1)


def _offered(workspace: Workspace, several: list[str], one: str | None) -> tuple[object, ...]:
    """A choice that still holds is not sent back, since it may have changed by the time that this arrives."""
    project, listed, titles, fault = workspace.current(), [], [], None
    try:
        if project:
            listed = members.configured(project.store)
            with project.store.read() as conn:
                lineup = source_list.load(conn)
            titles = [lineup.title(its) for its in lineup.sources if source_list.gives_diagnoses(its)]
    except ReviewerError as error:
        fault = str(error)
    names, file = [its.name for its in listed], project and project.folder / config.NAME
    ticked = [name for name in several if name in names] or names
    return (
        render("members", members=listed, file=file, fault=fault, example=members.EXAMPLE),
        gr.Column(visible=bool(names)),
        gr.update(choices=names) if ticked == several else gr.update(choices=names, value=ticked),
        gr.update(choices=names) if one in names else gr.update(choices=names, value=next(iter(names), None)),
        gr.update(choices=[("none", ""), *titles]),
    )


def _arguments(typed: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    task = typed["task"]
    asked = "member" if task in _ALONE else "members"
    if not typed[asked]:
        raise ReviewerError("Choose a member first.")
    given = {name: typed[name] for name in (asked, "source", "split", "limit", "budget", "afresh", *_OWN.get(task, ()))}
    given = {
        name: its.strip() if isinstance(its, str) else its for name, its in given.items() if str(its or "").strip()
    }
    for name, kind, example in (("limit", int, "200"), ("quorum", int, "3"), ("budget", float, "2.50")):
        try:
            given |= {name: kind(given[name])} if name in given else {}
        except ValueError as error:
            raise ReviewerError(
                f"{given[name][:20]!r} is not a number as it is needed here. Write it as in {example}."
            ) from error
    return task, given
