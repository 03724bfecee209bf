import csv
import io
import json
import os
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

import reviewer
from reviewer.cli.serve import _loaded_on_use
from tests.browsing import Server
from tests.support import COMMAND, read_csv, run


@pytest.mark.slow
def test_from_import_to_export_with_data_on_stdout_and_messages_on_stderr(job, tmp_path):
    job.usual()
    folder, sheet = tmp_path / "fresh", job.table("sheet.csv", "image,crop,disease\na.jpg,tomato,rust\nx.jpg,a,b")
    imported = run(folder, "import", job.folder / "council.csv")
    assert (imported.returncode, imported.stdout) == (0, "")
    assert "Imported 4 labels as source council (kind council, version 1), with 4 new photos." in imported.stderr
    assert "(kind llm," in run(folder, "import", job.folder / "model.csv", "--source", "mine", "--kind", "llm").stderr
    assert "sheet.csv, row 3: 'x.jpg': it is no imported photo" in run(folder, "import-decisions", sheet).stderr

    status = json.loads(run(folder, "status", "--json").stdout)
    assert (status["photos"], status["decisions"]) == (4, 1)
    assert json.loads(run(folder, "report", "--json").stdout) == reviewer.open(folder).report()
    assert "crop       100.0%  1 of 1, covering 100%" in run(folder, "report").stdout
    header, first, *_ = csv.reader(io.StringIO(run(folder, "labels", "--source", "mine").stdout))
    assert header[:5] == ["image", "crop", "disease", "pest", "caption"]
    assert first[:3] == ["a.jpg", "tomato", "septoria leaf spot"]
    assert run(folder, "check").stdout.splitlines()[1].split(",")[1:3] == ["3", "x.jpg"]
    assert run(folder, "reference", "mine").returncode == 0
    assert "labels from mine (llm, under review)" in run(folder, "status").stdout
    assert run(folder, "export", tmp_path / "out", "--format", "csv").returncode == 0
    assert [row["disease"] for row in read_csv(tmp_path / "out" / "labels.csv")] == ["rust"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import", "nowhere.csv"], "There is no file or folder at"),
        (["labels", "--source", "nobody"], "Choose from: model, council."),
        (["export", "out", "--format", "xml"], "Choose from: csv, imagefolder, class-folders"),
        (["serve", "--host", "0.0.0.0"], "this machine only"),
    ],
)
def test_an_error_says_the_next_step_without_a_traceback(job, arguments, message):
    result = run(job.usual().project.folder, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


@pytest.mark.slow
def test_a_port_in_use_is_an_error(job):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(job.project.folder, "serve", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 1
    assert "Choose another with --port" in result.stderr


def test_reading_makes_no_project(tmp_path):
    assert "There is no project in" in run(tmp_path / "typo", "status").stderr
    assert not (tmp_path / "typo").exists()


def test_the_command_line_loads_gradio_only_to_serve(job):
    script = "import sys; from reviewer.cli import app; app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "-p", job.usual().project.folder, "report"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert loaded & {"sqlalchemy", "gradio", "torch", "pandas", "alembic"} == {"sqlalchemy"}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads the list of the server's libraries.")
def test_the_server_answers_a_page_without_loading_pandas(job):
    with Server(job.usual().project.folder) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        handlers = client.get("config").json()["dependencies"]
        number = next(one["id"] for one in handlers if one["backend_fn"] and one["queue"] and not one["inputs"])
        for tab in ("first", "second"):  # Gradio sums up an event after it has answered
            client.post("gradio_api/queue/join", json={"fn_index": number, "data": [], "session_hash": tab})
            assert "process_completed" in client.get("gradio_api/queue/data", params={"session_hash": tab}).text
        libraries = " ".join(part.path for part in psutil.Process(server.process.pid).memory_maps())
    assert "/numpy/" in libraries
    assert "/pandas/" not in libraries


def test_a_module_that_was_put_off_loads_when_it_is_used(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("used_early", "used_late"):
        (tmp_path / f"{name}.py").write_text("ANSWER = 42")
    with _loaded_on_use("used_early"), _loaded_on_use("used_late"):
        early, late = __import__("used_early"), __import__("used_late")
        assert early.ANSWER == 42
    assert "used_late" not in sys.modules
    assert late.ANSWER == sys.modules.pop("used_late").ANSWER == sys.modules.pop("used_early").ANSWER == 42


def test_data_is_utf8_whatever_the_locale(job):
    job.source("model", "image,crop,disease\na.jpg,café,槽蹲旧蚌")
    command = [*COMMAND, "-p", job.project.folder, "labels", "--source", "model"]
    printed = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert "a.jpg,café,槽蹲旧蚌" in printed.decode()
