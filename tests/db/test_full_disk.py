"""On a small file system in memory, which is mounted where only the test's own process sees it."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

import reviewer
from tests.support import Job

MOUNTED = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=8m none "$0" && exec "$@"']


def fill(file):
    with open(file, "wb", buffering=0) as stream, pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        stream.writelines(bytes(4096) for _ in range(10_000))


def work_on_a_full_disk(disk):
    with reviewer.open(disk / "project") as project:
        job = Job(project, disk.parent / "photos").rusty(5)
        job.decide("0.jpg")
        project.check()
        answer, more, before = job.answer("1.jpg"), job.many(50, "model"), job.dump()
        attempts = [
            lambda: job.send(answer),
            lambda: project.import_labels(more),
            lambda: project.export(disk / "export", format="imagefolder", include="all"),
            lambda: project.backup(),
        ]
        fill(disk / "filler")
        for reopened in (False, True):
            for attempt in attempts:
                with pytest.raises(reviewer.ReviewerError, match=r"is full|No space left"):
                    attempt()
            if not reopened:
                project.close()
                fill(disk / "more filler")
        (disk / "filler").unlink()
        assert job.dump() == before
        for attempt in attempts:
            attempt()
        project.check()
        assert len(project.decisions()) == 2


@pytest.mark.slow
def test_a_full_disk_gives_a_clear_message_and_loses_nothing(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if sys.platform != "linux" or subprocess.call([*MOUNTED, disk, "true"]):
        pytest.skip("this system lets no process mount a file system of its own")
    command = [*MOUNTED, disk, sys.executable, "-m", "tests.db.test_full_disk", disk]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    work_on_a_full_disk(Path(sys.argv[1]))
