"""Projects that cannot be written to. Each test's checks run in a process for which that holds, even as root."""

import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import reviewer
from tests.db.formats import make
from tests.db.test_stored_formats import as_recorded, without_new_keys
from tests.scripted import vote
from tests.support import REPOSITORY

pytestmark = pytest.mark.slow
MOUNTED = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"']
UNPRIVILEGED = ["unshare", "--user"]


@pytest.fixture
def backend():
    return "sqlite"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run_read_only(check, folder, how="mount"):
    """Call `check(project, out)`, which must leave the project as it was, and no temporary file."""
    prefix = [*MOUNTED, folder] if how == "mount" else UNPRIVILEGED
    if sys.platform != "linux" or subprocess.call([*prefix, "true"]):
        pytest.skip("this system lets no process have a namespace of its own")
    for path in {"mount": [], "folder": [folder, *folder.rglob("*")], "file": [folder / "review.db"]}[how]:
        path.chmod(path.stat().st_mode & ~0o222)
    (temporary := folder.parent / "temporary").mkdir()
    command = [*prefix, sys.executable, "-m", "tests.db.test_read_only", check.__name__, folder, folder.parent / "out"]
    environment = {**os.environ, "TMPDIR": str(temporary)}
    done = subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert not list(temporary.iterdir())


@pytest.fixture
def in_use(job):
    """A project that is still open, with its one decision in the log alone, and a photo that it keeps itself."""
    with zipfile.ZipFile(job.folder / "more.zip", "w") as archive:
        archive.write(job.photo("e.jpg"), "Maize___Rust/e.jpg")
    job.source("council", "image,crop,disease\n" + "".join(f"{name}.jpg,apple,scab\n" for name in "abcd"))
    job.project.import_labels(job.folder / "more.zip")
    job.project.close()
    job.decide("a.jpg", disease="leaf mold")
    return job.project.folder


def report_export_and_back_up(project, out):
    assert project.decisions()["disease"].tolist() == ["leaf mold"]
    exported = project.export(out / "export", format="imagefolder", include="all")
    assert (exported.number, len(project.exports())) == (None, 0)
    assert "was not recorded" in str(exported)
    assert "splits that it drew were not kept" in str(exported)
    assert any("leaf mold" in file.read_text(encoding="utf-8") for file in out.glob("export/*/metadata.jsonl"))
    project.report_html(out / "report.html")
    assert "leaf mold" in (out / "report.html").read_text(encoding="utf-8")
    with reviewer.open(project.backup(out / "backup")) as backup, reviewer.open(out / "restored") as restored:
        restored.restore(project.folder)
        for copy in (backup, restored):
            assert copy.report() == project.report()
            copy.settings(overlap=2)
            assert [os.access(file.parent, os.W_OK) for file in copy.folder.rglob("e.jpg")] == [True]


@pytest.mark.parametrize(
    ("how", "endings"),
    [("mount", ["-wal", "-shm"]), ("mount", ["-wal"]), ("folder", ["-wal"]), ("folder", []), ("file", [])],
)
def test_a_read_only_project_is_reported_on_exported_and_backed_up_with_what_its_log_holds(
    job, in_use, tmp_path, how, endings
):
    if not endings:
        job.project.close()
    others = {"review.db-wal", "review.db-shm"} - {f"review.db{ending}" for ending in endings}
    folder = shutil.copytree(in_use, tmp_path / "left", ignore=shutil.ignore_patterns(*others))
    before = contents(folder)
    run_read_only(report_export_and_back_up, folder, how)
    assert contents(folder) == before


def test_a_read_only_project_is_read_while_its_owner_is_in_the_middle_of_a_change(job, in_use):
    with job.store.write() as conn:
        conn.exec_driver_sql("DELETE FROM standing")
        run_read_only(report_export_and_back_up, in_use)


def refuse_changes(project, out):
    photos = out.parent / "photos"
    project.export(out / "export", format="csv")
    for change in (
        lambda: project.import_labels(photos / "more.zip", source="again"),
        lambda: project.settings(overlap=2),
        lambda: project.add_user("lead"),
        lambda: project.rename_name("scab", "apple scab"),
        lambda: project.check(rebuild=True),
        lambda: project.council(),
        lambda: project.move_database("postgresql:///never?host=" + str(out)),
        lambda: project.launch(),
        lambda: pickle.loads(pickle.dumps(project._handle.store)).write(),
    ):
        with pytest.raises(reviewer.ReviewerError, match="is read-only, so this project"):
            change()
    assert project.settings()["overlap"] == 1
    assert "again" in str(project.import_labels(photos / "council.csv", source="again", dry_run=True))


@pytest.mark.parametrize("how", ["mount", "file"])
def test_every_change_is_refused_with_the_cause_before_anything_is_paid_for(job, in_use, provider, how):
    provider.set_members(job.project, one=vote())
    job.project.close()
    before = contents(in_use)
    run_read_only(refuse_changes, in_use, how)
    assert (contents(in_use), provider.seen) == (before, [])


def open_the_released_format(project, out):
    expected = as_recorded(make.HERE / "0005")
    assert without_new_keys(make.api_results(project), expected["api"]) == expected["api"]
    project.remake(1, out / "remade")
    assert make.texts(out / "remade") == expected["export"]
    assert "was not recorded" in str(project.export(out / "export", format="csv"))
    with reviewer.open(project.backup(out / "backup")) as backup:
        assert backup.report() == project.report()


def test_a_project_in_an_older_format_is_read_without_being_migrated(tmp_path):
    (folder := tmp_path / "old").mkdir()
    with closing(sqlite3.connect(folder / "review.db")) as db:
        db.executescript((make.HERE / "0005.sql").read_text(encoding="utf-8"))
        db.execute("PRAGMA journal_mode = WAL")
    run_read_only(open_the_released_format, folder)


if __name__ == "__main__":
    with reviewer.open(sys.argv[2]) as opened:
        globals()[sys.argv[1]](opened, Path(sys.argv[3]))
