import json
import os
import re
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress
from urllib.request import urlopen

import nbformat
import pandas as pd
from playwright.sync_api import expect

from tests.browsing import Screen
from tests.support import free_port

PATIENTLY = {"timeout": 600_000}
TALL = {"width": 1440, "height": 4800}  # JupyterLab draws only the cells that are in view
CELLS = {
    "ready": "6 * 7",
    "import": """
        import pandas as pd, reviewer
        project = reviewer.open()
        project.import_labels(f"{DATA}/council.csv")
        project.import_labels(f"{DATA}/model.csv")
        reviewer.__file__
    """,
    "launch": "project.launch(port=PORT)",
    "decide": """
        # Simulated experts answer on the most doubtful training photos, and on all of the test split.
        wanted = [*project.queue(split="train", limit=400).image, *project.queue(split="test").image]
        sheet = pd.read_csv(f"{DATA}/published.csv").query("image in @wanted")
        project.import_decisions(sheet, reviewer="simulated expert")
    """,
    "export": """
        import datasets
        exported = project.export("round-1", format="four-head", include="all")
        datasets.load_dataset("./round-1", cache_dir="cache")["train"].num_rows == exported.splits["train"] > 1300
    """,
    "again": 'project.export("round-1", format="four-head")',
    "train": '(trained := project.train(exported, "model-1", base=BASE))',
    "predict": 'project.predict(model=trained, split=["train", "test"])',
    "evaluate": '(scores := project.evaluate("model", "model-1"))',
    "keep": """
        import json, pathlib
        pathlib.Path("scores.json").write_text(json.dumps(scores))
        project.labels("model-1").to_csv("predicted.csv")
        (final := project.labels()).to_csv("final.csv")
        project.agreement().to_csv("agreement.csv")
        "kept"
    """,
    "own": """
        # A simulated model of the trainer's own. It is model-1, except that it has lost healthy grape.
        data = project.to_dataset(include="all")
        answers = project.labels("model-1").set_index("image").loc[list(data["test"]["source_path"])]
        answers.loc[(answers.crop == "grape") & (answers.disease == "healthy"), "disease"] = "black rot"
        predictions = data["test"].select_columns("image")
        for field in ("crop", "disease", "pest"):
            predictions = predictions.add_column(field, answers[field].fillna("").tolist())
        project.import_labels(predictions, source="model-2", trained_on=data)
    """,
    "three": '(versions := project.evaluate("model", "model-1", "model-2"))',
    "worst": "versions.by_class.index[0], len(project.labels()) == len(final)",
}


@contextmanager
def jupyter_lab(python, home):
    """With a kernel in the environment of `python`."""
    subprocess.run([python, "-m", "ipykernel", "install", "--prefix", home / "jupyter", "--name", "own"], check=True)
    settings = {f"JUPYTER_{name}_DIR": str(home / "jupyter") for name in ("CONFIG", "DATA", "RUNTIME")}
    settings |= {"JUPYTER_PATH": str(home / "jupyter" / "share" / "jupyter")}
    port, token = free_port(), "a-token-for-this-test"
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0"]
    with open(home / "lab.log", "w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        lab = subprocess.Popen(command, cwd=home, env=os.environ | settings, stdout=log, stderr=log)
    try:
        while "is running at" not in (logged := (home / "lab.log").read_text()):
            assert lab.poll() is None, logged
            time.sleep(0.2)
        # Left to start the kernel itself, the page now and then starts two.
        session = {"path": "day.ipynb", "name": "day.ipynb", "type": "notebook", "kernel": {"name": "own"}}
        urlopen(f"http://127.0.0.1:{port}/api/sessions?token={token}", json.dumps(session).encode()).close()
        yield f"http://127.0.0.1:{port}/lab/tree/day.ipynb?token={token}"
    finally:
        lab.terminate()
        with suppress(subprocess.TimeoutExpired):  # now and then it stops its kernel, and then never ends
            lab.wait(20)
        lab.kill()
        lab.wait()


class Notebook:
    def __init__(self, page):
        self.page, self.cells = page, page.locator(".jp-CodeCell")
        # A cell that is run before the page has found its kernel opens a dialog that asks for one.
        expect(page.locator("#jp-main-statusbar")).to_contain_text("own | Idle", timeout=120_000)
        for _ in range(10):  # JupyterLab drops a cell that is run while it is still connecting to its kernel
            with suppress(AssertionError):
                expect(self.start("ready")).to_contain_text("42", timeout=10_000)
                return
        raise AssertionError("The kernel never answered.")

    def start(self, name):
        """The cell's output."""
        cell = self.cells.nth(list(CELLS).index(name))
        cell.locator(".jp-InputPrompt").click()
        self.page.keyboard.press("Shift+Enter")
        return cell.locator(".jp-OutputArea")

    def run(self, name, says):
        output = self.start(name)
        expect(output).to_contain_text(re.compile(f"{says}|Error"), **PATIENTLY)
        expect(output).to_contain_text(re.compile(says))
        return output


def test_a_trainer_retrains_in_jupyter_and_learns_which_class_got_worse(from_git, home, data, browser):
    cells = [nbformat.v4.new_code_cell(textwrap.dedent(code).strip()) for code in CELLS.values()]
    given = f"DATA, PORT, BASE = {str(data / 'plantdoc')!r}, {free_port()}, 'facebook/dinov2-small'\n"
    cells[0].source = given + cells[0].source
    kernel = {"kernelspec": {"name": "own", "display_name": "own"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), home / "day.ipynb")

    with jupyter_lab(from_git / "python", home) as url, browser.new_context(viewport=TALL) as context:
        page = context.new_page()
        page.goto(url)
        notebook = Notebook(page)
        notebook.run("import", re.escape(str(from_git.parent)))

        inline = notebook.run("launch", "http://127.0.0.1").locator("iframe").content_frame
        screen = Screen(inline)
        inline.get_by_role("link", name="Start reviewing").click(timeout=60_000)
        screen.ready()
        screen.part("stage").click()
        for _ in range(3):
            photo = screen.photo
            page.keyboard.press("Enter")
            expect(screen.root).not_to_have_attribute("data-photo", str(photo))
        screen.settled()
        expect(inline.locator(".cr-status")).to_contain_text("3 done")

        notebook.run("decide", "decisions by simulated expert")
        notebook.run("export", "True")
        refusal = notebook.run("again", "ReviewerError: .* already holds something")
        expect(refusal).not_to_contain_text("Traceback")

        training = notebook.start("train")
        expect(training).to_contain_text(re.compile(r"Reading the photos: \d+ of 1,\d\d\d"), **PATIENTLY)
        page.get_by_title("Interrupt the kernel").click()
        expect(training).to_have_text("Interrupted. Run the cell again to finish.", timeout=60_000)
        expect(notebook.run("train", "Saved the model")).not_to_contain_text("Reading the photos")
        notebook.run("predict", "model-1, version 1, has labels for 1,545 photos")
        verdict = notebook.run("evaluate", "on the diagnosis").inner_text()
        notebook.run("keep", "kept")

        screen.go("Models")
        shown = inline.locator("[data-verdict]").filter(visible=True).inner_text()
        assert shown.startswith("model-1 is ")
        assert shown in verdict

        notebook.run("own", r"trained on 1,3\d\d photos of export 2")
        notebook.run("three", r"grape, healthy fell from \d+ of \d+ in model-1 to none in model-2")
        notebook.run("worst", re.escape("('grape, healthy', True)"))

    scores = json.loads((home / "scores.json").read_text())
    final, predicted = (pd.read_csv(home / f"{name}.csv", index_col="image") for name in ("final", "predicted"))
    tested = final.query("split == 'test'")[["crop", "disease"]]
    right = (predicted.loc[tested.index, ["crop", "disease"]] == tested).all(axis=1).sum()
    copies = scores["left_out"]["trained_on"]  # of training photos, which only the new embeddings revealed
    assert scores["photos"] + copies == len(tested) == 182
    assert right - copies <= scores["models"][1]["heads"]["diagnosis"]["right"] <= right
    assert right > 0.6 * 182
    rates = pd.read_csv(home / "agreement.csv").query("source == 'model-1' and field == 'diagnosis'").iloc[0]
    assert rates.trained_on > 350
    assert rates.rate_on_others < rates.rate
