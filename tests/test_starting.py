"""The ways in: launch.py, a notebook, and the sample."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request

import pytest

import reviewer
from tests.support import REPOSITORY, free_port


@pytest.mark.slow
def test_launch_prepares_its_own_environment_once_and_serves_on_loopback(tmp_path):
    for name in ("reviewer", "db", "models"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    for name in ("launch.py", "pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, tmp_path)

    def launch():
        command = [sys.executable, "-S", "launch.py", "--port", str(free_port())]
        environment = {**os.environ, "BROWSER": "true"}
        with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                printed = ""
                for line in process.stderr:
                    printed += line
                    if url := re.search(r"is at (http://127\.0\.0\.1:\d+/)", line):
                        assert urllib.request.urlopen(url[1] + "reviewer/session").read() == b"null"
                        return printed
                pytest.fail(printed)
            finally:
                process.kill()

    assert "Preparing" in launch()
    assert "Preparing" not in launch()
    installed = {path.name for path in (tmp_path / ".venv").rglob("site-packages/*")}
    assert installed & {"gradio", "torch", "pytest"} == {"gradio"}
    shutil.rmtree(tmp_path / ".venv")


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_the_app_inline(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(REPOSITORY / "examples" / "review.ipynb", as_version=4)
    probe = "import urllib.request\nprint(urllib.request.urlopen(project.launch() + 'reviewer/session').read())"
    notebook.cells.append(nbformat.v4.new_code_cell(probe))
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    assert '<iframe src="http://127.0.0.1:' in outputs
    assert "Imported 20 decisions by simulated expert" in outputs
    assert "<th>coverage</th>" in outputs
    assert '"simulated":true' in outputs
    assert len(list(tmp_path.glob("review-project-sample/exports/*/SIMULATED.txt"))) == 1


@pytest.mark.slow
def test_the_samples_sources_sometimes_differ_and_making_it_again_changes_nothing(tmp_path):
    with reviewer.sample(tmp_path / "sample") as sample:
        council, model = (sample.labels(f"simulated {kind}") for kind in ("council", "model"))
        assert 0 < (council.disease != model.disease).sum() < len(council) / 2
        before = sample.status()
    with reviewer.sample(tmp_path / "sample") as sample:
        assert sample.status() == before
        assert before["simulated"]


def test_the_sample_is_never_made_in_a_real_project(job):
    before = job.usual().dump()
    with pytest.raises(reviewer.ReviewerError, match="holds a real project"):
        reviewer.sample(job.project.folder)
    assert job.dump() == before
