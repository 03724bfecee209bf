import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from reviewer import ReviewerError
from reviewer.jobs import worker
from reviewer.jobs.worker import Worker
from tests.jobs import tasks


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)


def test_what_the_work_prints_does_not_disturb_its_result():
    assert Worker(tasks.noisy).result() not in (None, os.getpid())


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (tasks.crash, "with exit status 9"),
        (tasks.mistaken, "failed with KeyError: 'crop'"),
        (partial(tasks.killed, signal.SIGTERM), r"with signal 15 \(Terminated"),
        (partial(tasks.killed, signal.SIGKILL), "killed, which the system does when memory runs out"),
        (tasks.greedy, "ran out of memory"),
    ],
)
def test_work_that_fails_names_its_own_cause(work, cause):
    with pytest.raises(ReviewerError, match=cause) as raised:
        Worker(work).result()
    assert ("memory" in str(raised.value)) == ("memory" in cause)


def test_a_process_that_cannot_be_started_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr(worker, "_COMMAND", [tmp_path / "deleted-python"])
    with pytest.raises(ReviewerError, match=r"No process could be started.*deleted-python"):
        Worker(tasks.noisy)


def test_stopped_work_tidies_up(tmp_path):
    work = Worker(partial(tasks.endless, tmp_path / "tidied"), tmp_path / "stop")
    with pytest.raises(ReviewerError, match="Interrupted"):
        work.result(lambda *step: (tmp_path / "stop").touch())
    assert (tmp_path / "tidied").exists()


def test_no_thread_of_the_worker_waits_on_its_standard_input():
    assert Worker(tasks.rest_of_input).result() == b""


def test_work_ends_when_its_server_is_killed(tmp_path):
    command = [sys.executable, "-m", "tests.jobs.tasks", tmp_path / "tidied"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        assert server.stdout.readline() == "Working\n"
        server.kill()
        assert server.communicate(timeout=30)[1] == ""  # the helper holds that pipe until it ends
    assert (tmp_path / "tidied").exists()


def test_ctrl_c_while_a_worker_starts_is_an_interruption_with_no_traceback(monkeypatch, tmp_path, capfd):
    (tmp_path / "reviewer.py").write_text("import os, signal; os.kill(os.getpid(), signal.SIGINT)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(ReviewerError, match="Interrupted"):
        Worker(tasks.noisy).result()
    assert capfd.readouterr().err == ""
