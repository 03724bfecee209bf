import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from reviewer import ReviewerError
from tests.support import run

SQLITE = pytest.mark.parametrize("backend", ["sqlite"])


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE finals SET caption = 'Nobody wrote this.'",
        "DELETE FROM standing",
        "DELETE FROM queue",
        "UPDATE project SET done = 7",
    ],
)
def test_what_does_not_follow_from_the_history_is_found_and_rebuilt(job, damage):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.project.check()
    before = job.dump()
    with job.store.write() as conn:
        conn.exec_driver_sql(damage)
    with pytest.raises(ReviewerError, match=r"check\(rebuild=True\)"):
        job.project.check()
    job.project.check(rebuild=True)
    assert job.dump() == before


@SQLITE
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("DELETE FROM photos WHERE path = 'a.jpg'", "rows of photos that are gone"),
        ("INSERT INTO events SELECT max(seq) + 2, 'skip', NULL, max(at), NULL FROM events", "lacks 1 event"),
    ],
)
def test_lost_rows_fail_the_check(job, damage, message):
    job.usual().decide("a.jpg")
    with closing(sqlite3.connect(job.project.folder / "review.db")) as db, db:
        db.execute(damage)
    checked = run(job.project.folder, "check")
    assert (checked.returncode, message in checked.stderr) == (1, True)


@SQLITE
def test_a_damaged_page_fails_the_check(job):
    with job.usual().store.read() as conn:
        page = conn.exec_driver_sql("SELECT rootpage FROM sqlite_master WHERE name = 'terms'").scalar()
    job.project.close()
    with (job.project.folder / "review.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    with pytest.raises(ReviewerError, match=r"restore\(\)"):
        job.project.check()


def test_photos_that_went_or_changed_are_listed_until_they_are_back(job, tmp_path):
    def listed(**options):
        job.project.check(**options)
        return sorted(job.project.problems().value)

    job.usual()
    assert listed() == []
    kept = shutil.copytree(job.folder, tmp_path / "kept")
    (job.folder / "a.jpg").unlink()
    shutil.copy(job.folder / "d.jpg", job.folder / "b.jpg")
    rotted, was = job.folder / "c.jpg", (job.folder / "c.jpg").stat()
    rotted.write_bytes(rotted.read_bytes().replace(b"JFIF\0\1\1", b"JFIF\0\1\2"))
    os.utime(rotted, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert listed() == ["a.jpg", "b.jpg"]
    assert listed(thorough=True) == ["a.jpg", "b.jpg", "c.jpg"]
    shutil.copytree(kept, job.folder, dirs_exist_ok=True)
    assert listed() == []
