import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from reviewer import Project, ReviewerError
from reviewer.agreement import as_json, report
from reviewer.importing.inputs import UnmappedError
from reviewer.jobs import worker
from reviewer.jobs.worker import Worker
from reviewer.ui import jobs
from reviewer.ui.components import comparison
from reviewer.ui.workspace import Workspace
from tests import errands


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)


def test_progress_results_and_errors_come_back(job, tmp_path):
    steps, asked = [], {"format": "csv", "include": "all"}
    done = jobs.call(
        job.usual().project, Project.export, tmp_path / "out", progress=lambda *its: steps.append(its), **asked
    )
    assert (done.photos, steps[-1]) == (4, ("Exporting", 4, 4))
    (job.folder / "odd.csv").write_text("one,two\n1,2\n")
    with pytest.raises(UnmappedError, match="no column of photo paths") as raised:
        jobs.call(job.project, Project.import_labels, job.folder / "odd.csv", progress=print)
    assert [its.heading for its in raised.value.understanding.columns] == ["one", "two"]


def test_what_the_work_prints_does_not_disturb_its_result():
    assert Worker(errands.noisy).result() not in (None, os.getpid())


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (errands.crash, "with exit status 9"),
        (errands.mistaken, "failed with KeyError: 'crop'"),
        (partial(errands.killed, signal.SIGTERM), r"with signal 15 \(Terminated"),
        (partial(errands.killed, signal.SIGKILL), "killed, which the system does when memory runs out"),
        (errands.greedy, "ran out of memory"),
    ],
)
def test_work_that_fails_names_its_own_cause(work, cause):
    with pytest.raises(ReviewerError, match=cause) as raised:
        Worker(work).result()
    assert ("memory" in str(raised.value)) == ("memory" in cause)


def test_a_process_that_cannot_be_started_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr(worker, "_COMMAND", [tmp_path / "deleted-python"])
    with pytest.raises(ReviewerError, match=r"No process could be started.*deleted-python"):
        Worker(errands.noisy)


def test_work_that_had_to_be_killed_to_stop_it_was_stopped(tmp_path):
    work = Worker(partial(errands.endless, tmp_path / "tidied"))
    work.stop()
    with pytest.raises(ReviewerError, match="Stopped"):
        work.result()


def test_stopped_work_tidies_up(tmp_path):
    work = Worker(partial(errands.endless, tmp_path / "tidied"))
    with pytest.raises(ReviewerError, match="Stopped"):
        work.result(lambda *step: work.stop(30))
    assert (tmp_path / "tidied").exists()


def test_work_ends_when_its_server_is_killed(tmp_path):
    command = [sys.executable, "-m", "tests.errands", tmp_path / "tidied"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        assert server.stdout.readline() == "Working\n"
        server.kill()
        assert server.communicate(timeout=30)[1] == ""  # the helper holds that pipe until it ends
    assert (tmp_path / "tidied").exists()


def test_a_large_project_s_figures_are_the_same_when_worked_out_apart(job, monkeypatch):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.decide("b.jpg")

    def figures():
        return as_json.as_json(job.project._report(True, 0.03, None)), comparison._html(Workspace(job.project), {})

    here = figures()
    monkeypatch.setattr(worker, "LARGE", 0)
    monkeypatch.setattr(report, "_build", lambda *args: pytest.fail("it was done in this process"))
    monkeypatch.setattr("reviewer.evaluation.compare.evaluate", report._build)
    assert figures() == here
