"""What the project asks of SQLite and of the disk."""

import fcntl
import os
import sqlite3
import zipfile
from types import SimpleNamespace

import pytest

from reviewer import ReviewerError
from reviewer.storage import disk


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture
def zipped(job):
    with zipfile.ZipFile(job.folder / "more.zip", "w") as archive:
        archive.write(job.photo("e.jpg"), "Maize___Rust/e.jpg")
    return job.folder / "more.zip"


def test_an_old_sqlite_is_named_before_anything_is_written(project, zipped, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    for start in (lambda: project.import_labels(zipped), lambda: project.add_user("lead")):
        with pytest.raises(ReviewerError, match=r"needs SQLite 3\.35 or later, and this Python has 3\.34\.1"):
            start()
    assert not project.folder.exists()


def test_commits_and_checkpoints_ask_macos_to_empty_the_drive_cache(job):
    with job.usual().store.write() as conn:
        assert [conn.exec_driver_sql(f"PRAGMA {name}fullfsync").scalar() for name in ("", "checkpoint_")] == [1, 1]


def test_a_backup_is_all_on_disk_before_it_is_named_and_so_is_its_name(project, zipped, tmp_path, monkeypatch):
    """macOS is simulated, and so is a backup on another disk."""

    def refuse_link(*paths):
        raise OSError("another disk")

    def note(kind):
        return lambda descriptor, *_: calls.append((kind, os.fstat(descriptor).st_ino, out.exists()))

    project.import_labels(zipped)
    out, calls = tmp_path / "backup", []
    monkeypatch.setattr(os, "link", refuse_link)
    monkeypatch.setattr(os, "fsync", note("sync"))
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"), raising=False)
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", note("flush"))
    project.backup(out)
    assert {("sync", path.stat().st_ino, False) for path in (out, *out.rglob("*"))} <= set(calls)
    assert [(kind, is_named) for kind, _, is_named in calls[-3:]] == [("flush", False), ("sync", True), ("flush", True)]
