"""Starting, watching, stopping and resuming jobs. A new kind of job is a subclass of `Job` and a line in `KINDS`."""

import json
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from reviewer.council import typed_keys
from reviewer.errors import ReviewerError
from reviewer.jobs import worker
from reviewer.jobs.progress import Progress, silent
from reviewer.jobs.records import JobLog, JobRecord
from reviewer.jobs.runner import JobRun
from reviewer.jobs.worker import STOP_WITHIN_S, Worker
from reviewer.messages import Front, Message
from reviewer.results import Result, Table
from reviewer.services import council, embeddings, exports, import_history, imports, models, packs, photos, publishing
from reviewer.services.project import Job, ProjectHandle
from reviewer.storage.disk import storage_errors

R = TypeVar("R", bound=Result)
T = TypeVar("T")

_CLASSES: tuple[type[Job[Any]], ...] = (
    imports.ImportLabels,
    imports.ImportDecisions,
    import_history.UndoImport,
    import_history.RestoreImport,
    photos.Relocate,
    photos.ScanPhotos,
    photos.Check,
    packs.MakePack,
    exports.Export,
    exports.Remake,
    publishing.Publish,
    embeddings.Embed,
    models.Predict,
    models.Train,
    council.Diagnose,
    council.WriteCaptions,
    council.WriteQuestions,
    council.Judge,
    council.EvaluateMember,
)
KINDS = {job.kind: job for job in _CLASSES}
_RECENT, _POLL_S = 200, 0.2
_starting = threading.Lock()


def run(project: ProjectHandle, job: Job[R], front: Front, progress: Progress = silent) -> R:
    """Run a job in this process, and return its result. Where no record can be written, it runs without one."""
    log, work = JobLog(project.folder), partial(_with_storage_errors, job.run, project)
    new_folders = [folder for folder in (log.folder, *log.folder.parents) if not os.path.exists(folder)]
    attempt = None
    if job.is_recorded() and _keeps_records(project, job):
        with suppress(OSError):
            attempt = JobRun(log, *log.add(job.kind, _stored(job), front), job.summarize)
    if attempt is None:
        return work(progress)
    try:
        return attempt.here(work, progress)
    finally:
        if attempt.record.state != "stopped" and not project.exists():  # a refused import leaves nothing behind
            with suppress(OSError):
                log.discard(attempt.record.number)
                for folder in new_folders:
                    folder.rmdir()


def start(project: ProjectHandle, job: Job[R]) -> Future[R]:
    """Start a job for a page, in a worker. It goes on until it ends, is stopped, or the project is closed."""
    return _start(project, job, lambda log: JobRun(log, *log.add(job.kind, _stored(job), "page"), job.summarize))


def compute(project: ProjectHandle, work: Callable[[ProjectHandle, Progress], T], progress: Progress = silent) -> T:
    """Return the result of heavy work that changes nothing, such as a dry run, from a worker. No record is kept."""
    return Worker(_for_worker(project, work)).result(progress)


def compute_for_page(
    project: ProjectHandle, work: Callable[[ProjectHandle, Progress], T], *, evaluating: bool = False
) -> T:
    """Return a page's figures without slowing the reviewers: a large project's are computed in a worker."""
    large = worker.LARGE_TO_EVALUATE if evaluating else worker.LARGE
    return compute(project, work) if project.queue.ranker.snapshot().size > large else work(project, silent)


def resume(project: ProjectHandle, number: int, front: Front, progress: Progress = silent) -> Result:
    """Go on with a job in this process, with the settings that it was started with."""
    earlier, job = _resumable(project, number)
    work = partial(_with_storage_errors, job.run, project)
    with storage_errors():
        attempt = _reopened(earlier, job, front, JobLog(project.folder))
    return attempt.here(work, progress)


def resume_in_background(project: ProjectHandle, number: int) -> Future[Result]:
    earlier, job = _resumable(project, number)
    return _start(project, job, partial(_reopened, earlier, job, "page"))


def stop(project: ProjectHandle, number: int) -> Message:
    """Tell a job to stop, whichever process runs it, and wait for that. What it has done is kept."""
    log, deadline = JobLog(project.folder), time.monotonic() + STOP_WITHIN_S + 5
    if log.get(number).state != "running":
        raise ReviewerError("jobs.not_running", number=number)
    with storage_errors():
        log.stop_file(number).touch()
    for record in _follow(log, number):
        if time.monotonic() > deadline and record.state == "running":
            return Message("jobs.still_stopping", number=number)
    return record.message


def watch(project: ProjectHandle, number: int, progress: Progress) -> JobRecord:
    """Report a job's progress until it ends, and return its last record."""
    for record in _follow(JobLog(project.folder), number):
        if record.state == "running":
            progress(record.message, record.done, record.total)
    return record


def recent(project: ProjectHandle, kinds: Collection[str]) -> list[JobRecord]:
    """Return the project's recent jobs of these kinds, the latest first."""
    return [record for record in islice(JobLog(project.folder).latest_first(), _RECENT) if record.kind in kinds]


def settings(record: JobRecord) -> Job[Any]:
    try:
        return TypeAdapter(KINDS[record.kind]).validate_python(record.settings)
    except (KeyError, ValidationError) as error:
        raise ReviewerError("jobs.unreadable", number=record.number) from error


def subject(record: JobRecord) -> str:
    """Return the name of the file or folder that a job reads or writes, if it has one."""
    given = {**record.settings, **record.settings.get("target", {})}
    return next((Path(given[name]).name for name in ("path", "folder", "out", "photos") if given.get(name)), "")


def table(project: ProjectHandle) -> Table:
    """Return a row for each job, the earliest first."""
    records = list(JobLog(project.folder).latest_first())[::-1]
    if not (records or project.exists()):
        raise ReviewerError("common.no_project", folder=project.folder)
    rows = (
        (
            *(record.number, record.kind, record.state, record.done, record.total),
            *(moment and moment.isoformat(timespec="seconds") for moment in (record.started, record.ended)),
            *(record.message, json.dumps(record.settings, ensure_ascii=False)),
        )
        for record in records
    )
    return Table(
        ("number", "kind", "state", "done", "total", "started", "ended", "message", "settings"), rows, ["message"]
    )


def _start(project: ProjectHandle, job: Job[R], claim: Callable[[JobLog], JobRun[R]]) -> Future[R]:
    log = JobLog(project.folder)
    with _starting:
        for other in recent(project, [kind for kind, other in KINDS.items() if other.lane == job.lane]):
            if other.state == "running":
                raise ReviewerError("jobs.already_running", number=other.number, kind=other.title)
        try:
            with storage_errors():
                attempt = claim(log)
        except OSError as error:
            raise ReviewerError("jobs.not_recorded", folder=log.folder, cause=error.strerror) from error
        attempt.in_background(_for_worker(project, job.run))
        unfinished = [other for other in project.background_jobs if not other.future.done()]
        project.background_jobs[:] = [*unfinished, cast(JobRun[Result], attempt)]
    return attempt.future


def _keeps_records(project: ProjectHandle, job: Job[R]) -> bool:
    if os.environ.get("RANK", "0") != "0":  # of several processes that train together, the first keeps the record
        return False
    return not project.store.read_only if project.exists() else job.makes_project


def _resumable(project: ProjectHandle, number: int) -> tuple[JobRecord, Job[Result]]:
    earlier = JobLog(project.folder).get(number)
    if earlier.state == "finished":
        raise ReviewerError("jobs.already_finished", number=number)
    if project.exists():
        project.store.require_writable()
    return earlier, settings(earlier).resumed(project, earlier)


def _reopened(earlier: JobRecord, job: Job[Result], front: Front, log: JobLog) -> JobRun[Result]:
    return JobRun(log, *log.reopen(earlier, front), job.summarize)


def _follow(log: JobLog, number: int) -> Iterator[JobRecord]:
    while (record := log.get(number)).state == "running":
        yield record
        time.sleep(_POLL_S)
    yield record


def _stored(job: Any) -> dict[str, Any]:
    """Return a job's settings as JSON. A notebook can hand over NumPy's numbers and arrays."""

    def plain(value: Any) -> object:
        return os.path.abspath(value) if isinstance(value, Path) else value.tolist()

    return dict(json.loads(json.dumps(asdict(job), default=plain)))


def _with_storage_errors(work: Callable[[ProjectHandle, Progress], T], project: ProjectHandle, progress: Progress) -> T:
    with storage_errors():
        return work(project, progress)


def _for_worker(project: ProjectHandle, work: Callable[[ProjectHandle, Progress], T]) -> Callable[[Progress], T]:
    """Typed keys go with the work, through the worker's standard input."""
    return partial(_in_worker, project.folder, typed_keys.of_project(project.folder), work)


def _in_worker(
    folder: Path,
    keys: Mapping[str, typed_keys.TypedKey],
    work: Callable[[ProjectHandle, Progress], T],
    progress: Progress,
) -> T:
    typed_keys.hold(folder, keys)
    with closing(ProjectHandle(folder)) as project:
        return _with_storage_errors(work, project, progress)


def dismiss(project: ProjectHandle, number: int) -> None:
    """Show the job on no page any more. Its record stays, and a command can still resume it."""
    log = JobLog(project.folder)
    try:
        log.dismiss(number)
    except OSError as error:
        raise ReviewerError("data_page.not_dismissed", folder=log.folder, cause=error.strerror) from error
