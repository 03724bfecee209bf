"""The one panel in which every page shows its jobs: progress and Stop while one runs, then its result or Resume."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import gradio as gr

from reviewer.errors import ReviewerError
from reviewer.jobs.records import JobRecord
from reviewer.messages import Message
from reviewer.services import jobs
from reviewer.services.project import Job, ProjectHandle
from reviewer.ui.components.html import UNQUEUED, panel, render, without_upload_folders
from reviewer.ui.scripts import PROJECT_CHANGED, on_load
from reviewer.ui.workspace import Workspace

_RESULT_SHOWN_FOR = timedelta(minutes=30)
_LONG_JOB, _LONG_RESULT_SHOWN_FOR = timedelta(minutes=2), timedelta(days=3)
_QUEUED: dict[str, Any] = {**UNQUEUED, "queue": True, "trigger_mode": "always_last"}


class _Shown(NamedTuple):
    is_sample: bool
    record: JobRecord


class JobPanel:
    """Shows the jobs of some kinds, whichever tab or process started them. Jobs are read from their records.

    A handler that starts a job returns `start(...)` to `outputs`. `buttons` are disabled while one of them runs.
    `undoable` gives the number of the import that a finished job made, for its result to offer Undo.
    """

    def __init__(
        self,
        workspace: Workspace,
        tab: gr.Tab,
        kinds: Collection[str],
        elem_id: str,
        buttons: Collection[gr.Button] = (),
        undoable: Callable[[ProjectHandle, JobRecord], int | None] = lambda project, job: None,
    ) -> None:
        self._workspace, self._kinds, self._buttons, self._undoable = workspace, kinds, buttons, undoable
        self.view = panel(elem_id, on_load("followJobs"))
        self.view.elem_classes = ["report", "jobs"]
        self.outputs: list[Any] = [self.view, *buttons]
        gr.on([tab.select, self.view.submit], lambda: self.show(), None, self.outputs, **UNQUEUED)
        self.acted = self.view.select(self._act, None, self.outputs, **UNQUEUED)

        last_end = gr.State(None)  # Gradio reports a change of state only after an event that went through its queue
        self.view.change(self._last_end, None, last_end, **_QUEUED)
        self.on_end = last_end.change
        """Binds a handler that runs when a job has ended, or the page is opened after one has."""
        self.on_end(None, js=PROJECT_CHANGED)

    def start(self, choose: Callable[[], tuple[ProjectHandle, Job[Any]]]) -> tuple[object, ...]:
        """Start the job that `choose` makes of a form, or show why it cannot be started."""
        try:
            jobs.start(*choose())
        except ReviewerError as error:
            return self.show(error.message)
        return self.show()

    def show(self, refusal: Message | None = None) -> tuple[object, ...]:
        shown = self._recent()
        running = [job for job in shown if job.record.state == "running"]
        latest = [job for job in shown[:1] if not (refusal or running) and _is_worth_showing(job.record)]
        finished = [job for job in latest if job.record.state == "finished"]
        undo = next((self._undoable(self._project(job.is_sample), job.record) for job in finished), None)
        html = render("jobs", jobs=running or latest, refusal=refusal, subject=jobs.subject, undo=undo)
        html = without_upload_folders(html, self._workspace.own.folder)
        return html, *(gr.Button(interactive=not running) for _ in self._buttons)

    def latest(self) -> JobRecord | None:
        return next((job.record for job in self._recent()), None)

    def _project(self, is_sample: bool) -> ProjectHandle:
        return self._workspace.sample if is_sample else self._workspace.own

    def _last_end(self) -> datetime | None:
        return max(filter(None, (job.record.ended for job in self._recent())), default=None)

    def _recent(self) -> list[_Shown]:
        own, current = self._workspace.own, self._workspace.current()
        projects = [own] if current in (own, None) else [own, self._workspace.sample]
        shown = [_Shown(project is not own, job) for project in projects for job in jobs.recent(project, self._kinds)]
        return sorted(shown, key=lambda job: job.record.changed, reverse=True)

    def _act(self, clicked: gr.SelectData) -> tuple[object, ...]:
        project = self._project(bool(clicked.value.get("sample")))
        try:
            if clicked.value["action"] == "stop":
                jobs.stop(project, int(clicked.value["number"]))
            elif clicked.value["action"] == "resume":
                jobs.resume_in_background(project, int(clicked.value["number"]))
            elif clicked.value["action"] == "dismiss":
                jobs.dismiss(project, int(clicked.value["number"]))
        except ReviewerError as error:
            # After a second press, or another tab's, the job's own state is the answer.
            if error.message.key not in ("jobs.not_running", "jobs.already_finished"):
                return self.show(error.message)
        return self.show()


def _is_worth_showing(record: JobRecord) -> bool:
    """A job that was cut short is, until dismissed. A result is for a while, unless a terminal has shown it."""
    if record.dismissed:
        return False
    if record.waits_for_a_lead:
        return True
    age = datetime.now(UTC) - record.changed
    if record.changed - record.started > _LONG_JOB:  # nobody may have stayed to see it end
        return age < _LONG_RESULT_SHOWN_FOR
    return record.front == "page" and age < _RESULT_SHOWN_FOR
