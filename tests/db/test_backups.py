import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

import reviewer
from reviewer import ReviewerError
from tests.support import Job, dump, run


@pytest.mark.slow
def test_a_backup_restores_every_row_the_settings_and_unpacked_photos(job, tmp_path):
    job.usual().voted().asked().decide("a.jpg", disease="leaf mold")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.write(job.photo("zipped.jpg"), "Tomato___Late_blight/zipped.jpg")
    job.project.import_labels(tmp_path / "more.zip")
    job.project.export(tmp_path / "export", format="csv", include="all")
    job.project.add_user("lead")
    with (job.project.folder / "reviewer.toml").open("a") as settings:
        settings.write('reviewer = "somebody"\n')
    before = job.dump()
    assert run(job.project.folder, "backup", tmp_path / "backup").stdout.strip() == str(tmp_path / "backup")
    job.project.close()
    shutil.rmtree(job.project.folder)
    assert run(job.project.folder, "restore", tmp_path / "backup").returncode == 0
    assert job.dump() == before
    assert job.project.jobs().empty
    job.project.check(thorough=True)
    assert (job.store.settings(), len(job.project.problems())) == ({"reviewer": "somebody"}, 0)


def test_backups_taken_while_people_review_are_whole(job, tmp_path):
    answers = [job.rusty(60).answer("0.jpg"), *(job.answer(f"{n}.jpg") for n in range(1, 60))]
    saved, taken = [], []
    reviewing = threading.Thread(target=lambda: [saved.append(job.send(answer)) for answer in answers])
    reviewing.start()
    for _ in range(3):
        taken.append((len(saved), job.project.backup()))
    reviewing.join()
    assert len(saved) == 60
    for number, (acknowledged, backup) in enumerate(taken):
        with reviewer.open(tmp_path / str(number)) as restored:
            restored.restore(backup)
            restored.check()
            assert len(restored.decisions()) >= acknowledged


def test_nothing_is_overwritten(job):
    backup = job.usual().project.backup()
    job.decide("a.jpg")
    before = job.dump(), (backup / "review.db").read_bytes()
    for attempt in (job.project.backup, job.project.restore):
        with pytest.raises(ReviewerError, match="overwrites nothing"):
            attempt(backup)
    assert (job.dump(), (backup / "review.db").read_bytes()) == before


def test_a_backup_that_cannot_be_used_restores_nothing(job, tmp_path):
    backup = job.usual().project.backup()
    newer, cut = (shutil.copytree(backup, tmp_path / name) for name in ("newer", "cut"))
    with closing(sqlite3.connect(newer / "review.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    (cut / "review.db").write_bytes((backup / "review.db").read_bytes()[:50_000])
    for given, message in ((newer, "newer Crop Reviewer"), (cut, "malformed"), (job.folder, "is no backup")):
        with pytest.raises(ReviewerError, match=message):
            reviewer.open(tmp_path / "restored").restore(given)
    assert not (tmp_path / "restored").exists()


@pytest.fixture
def local(tmp_path):
    with reviewer.open(tmp_path / "local") as project:
        yield Job(project, tmp_path / "photos").usual()


def test_one_command_moves_a_project_and_shuts_the_old_file(local, postgres, tmp_path):
    local.voted().asked().decide("a.jpg", disease="leaf mold")
    local.project.export(tmp_path / "export", format="csv", include="all")
    local.project.add_user("lead")
    before, report, late = local.dump(), local.project.report(), local.answer("b.jpg")
    moved = run(local.project.folder, "move", url := postgres.new())
    assert moved.returncode == 0, moved.stderr
    with pytest.raises(ReviewerError, match="moved to PostgreSQL"):
        local.send(late)
    local.project.close()
    assert (local.store.url, local.dump(), local.project.report()) == (url, before, report)
    local.send(late, "somebody new")
    local.source("later-model", "image,crop,disease\nnew.jpg,teff,rust")
    local.project.check()
    [backup] = (local.project.folder / "backups").iterdir()
    with reviewer.open(tmp_path / "restored") as restored:
        restored.restore(backup)
        assert dump(restored) == before


def test_a_move_that_is_refused_leaves_the_project_where_it_was(local, postgres, tmp_path):
    with reviewer.open(tmp_path / "other") as other:
        other.add_user("lead")
        other.move_database(taken := postgres.new())
    before = local.dump()
    for url, message in [
        (taken, "already holds a project"),
        (postgres.url("absent"), "does not exist"),
        (postgres.new("ENCODING LATIN1 TEMPLATE template0"), "encoded as LATIN1"),
        (postgres.new().replace("tester", "tester:secret"), "put it in PGPASSWORD"),
        ("mysql://127.0.0.1/reviews", "has the form"),
    ]:
        with pytest.raises(ReviewerError, match=message) as refusal:
            local.project.move_database(url)
        assert "secret" not in str(refusal.value)
    local.project.close()
    assert (local.store.url, local.dump()) == (None, before)
    local.decide("a.jpg")


def test_naming_an_empty_database_does_not_hide_the_project(local, postgres):
    local.project.close()
    postgres.name_in(local.project.folder)
    with pytest.raises(ReviewerError, match="move_database"):
        local.project.status()
