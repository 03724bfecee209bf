"""The routes of an upload and of the import that follows, over HTTP."""

import html
import io
import json
import os
import re
import shutil
import socket
import time
import zipfile
from urllib.parse import urlsplit

import httpx
import pytest

import reviewer
from reviewer.jobs.records import JobLog
from reviewer.services import jobs, uploads
from tests.support import free_port

TABLE = b"image,crop,disease\na.jpg,tomato,rust\n"


@pytest.fixture
def client(job):
    with httpx.Client(base_url=f"{job.project.launch(port=free_port())}reviewer", trust_env=False, timeout=60) as own:
        yield own


def kept(job):
    return sorted(file.name for file in (job.project.folder / uploads.FOLDER).glob("*/*"))


def received(job, name="survey.csv", content=TABLE):
    upload = uploads.Upload(job.project._handle, name)
    upload.write(content)
    return upload.finish()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def previewed(client, **form):
    page = json.loads(client.post("/import/preview", json=form).text.splitlines()[-1])["html"]
    return html.unescape(page), re.search(r'data-stamp="(\w*)"', page)[1]


def begun(client, length):
    """A connection that has sent the head of an upload, and none of its body."""
    address = urlsplit(str(client.base_url))
    connection = socket.create_connection((address.hostname, address.port), timeout=20)
    head = f"PUT /reviewer/upload?name=a.zip HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("Jabłoń, maj 2026.CSV", "Jabłoń, maj 2026.CSV"),
        ("../../review.csv", "review.csv"),
        ("C:\\Users\\me\\what?.zip", "what_.zip"),
        (".hidden.csv", "hidden.csv"),
        ("nul.csv", "_nul.csv"),
        ("叶" * 100 + ".csv", "叶" * 66 + ".csv"),
    ],
)
def test_an_upload_keeps_its_name_as_far_as_that_is_safe(given, safe):
    assert uploads.safe_name(given) == safe


@pytest.mark.parametrize("name", ["leaf.jpg", "review.db", "..", ""])
def test_only_tables_and_zips_are_taken(name):
    with pytest.raises(reviewer.ReviewerError, match="Put photos in a zip"):
        uploads.safe_name(name)


def test_a_zip_needs_room_to_be_unpacked_too(job, monkeypatch):
    monkeypatch.setattr(uploads, "SPARE_BYTES", shutil.disk_usage(job.folder).free - 15 * 10**9)
    uploads.admit(job.project._handle, "a.csv", 10**10)
    with pytest.raises(reviewer.ReviewerError, match="Make room"):
        uploads.admit(job.project._handle, "a.zip", 10**10)


def test_two_uploads_of_one_name_stay_apart_and_no_other_file_is_discarded(job):
    first, second = received(job, content=b"one"), received(job, content=b"two")
    own = job.table("survey.csv", "image")
    for file in (first, own, second.parent / ".." / ".." / ".." / "photos" / "survey.csv"):
        uploads.discard(job.project._handle, file)
    assert (first.exists(), second.read_bytes(), own.exists()) == (False, b"two", True)


def test_an_abandoned_upload_goes_and_that_of_a_stopped_import_stays_until_it_is_dismissed(job):
    project, log = job.project._handle, JobLog(job.project.folder)
    abandoned, needed = received(job, "abandoned.csv"), received(job, "needed.csv")
    received(job, "fresh.csv")
    for file in (abandoned, needed):
        os.utime(file, (0, time.time() - 30 * 24 * 3600))
    record, lock = log.add("import", {"path": str(needed)}, "page")
    log.release(record.ending("stopped"), lock)
    uploads.tidy(project)
    uploads.discard(project, needed)
    assert kept(job) == ["fresh.csv", "needed.csv"]
    jobs.dismiss(project, record.number)
    uploads.tidy(project)
    assert kept(job) == ["fresh.csv"]


def test_an_upload_is_admitted_while_another_is_being_deleted(job, monkeypatch):
    gone, scandir = received(job, "gone.csv").parent, os.scandir
    received(job, "other.csv")

    def just_after_the_deletion(folder):
        if str(folder) == str(gone) and gone.exists():
            (gone / "gone.csv").unlink()
            gone.rmdir()
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", just_after_the_deletion)
    uploads.admit(job.project._handle, "a.csv", 10)
    assert kept(job) == ["other.csv"]


def test_a_folder_import_above_the_project_passes_over_its_uploads(job, tmp_path):
    job.photo("a.jpg")
    received(job)
    assert "survey" not in job.project.import_labels(tmp_path).summary


@pytest.mark.slow
def test_the_limit_holds_before_sending_by_the_stated_length_and_while_streaming(job, client, monkeypatch):
    monkeypatch.setattr(uploads, "LIMIT_BYTES", 2 * 10**6)
    assert "larger than 0.002 GB" in client.post("/upload/check", params={"name": "a.zip", "size": 3 * 10**6}).text
    with begun(client, 3 * 10**6) as connection:
        assert b"larger than" in next(part for part in iter(lambda: connection.recv(9999), b"") if b"detail" in part)
    unannounced = client.put("/upload", params={"name": "a.zip"}, content=(bytes(10**6) for _ in range(3)))
    assert "larger than" in unannounced.text
    assert "is empty" in client.put("/upload", params={"name": "a.zip"}).text
    elsewhere = {"Origin": "http://other.example"}
    assert client.put("/upload", params={"name": "a.csv"}, content=TABLE, headers=elsewhere).status_code == 403
    assert not job.project.folder.exists()


@pytest.mark.slow
def test_an_upload_that_is_cancelled_after_its_last_byte_leaves_nothing(job, client, monkeypatch):
    finish, finished = uploads.Upload.finish, []

    def on_a_slow_disk(upload):
        connection.close()
        client.get("/session")  # by this answer, the server has seen the other connection end
        finished.append(finish(upload))
        return finished[0]

    monkeypatch.setattr(uploads.Upload, "finish", on_a_slow_disk)
    connection = begun(client, 10)
    connection.sendall(bytes(10))
    eventually(lambda: finished and not kept(job) and not job.project.folder.exists())


@pytest.mark.slow
def test_an_upload_is_on_disk_as_it_arrives_holds_up_no_save_and_leaves_nothing_when_cut_off(job, client):
    job.usual()
    with begun(client, 10**8) as connection:
        connection.sendall(bytes(5 << 20))
        eventually(lambda: any(file.stat().st_size >= 3 << 20 for file in job.project.folder.glob(".uploads/*/*")))
        skip = client.post(f"/{job.dump()['project'][0].uid}/skip", json={"key": "k", "photo": 1}, timeout=5)
        assert skip.status_code == 200
    eventually(lambda: not (job.project.folder / uploads.FOLDER).exists())


@pytest.mark.slow
def test_a_zip_makes_the_project_and_a_table_then_finds_its_photos(job, client):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(job.photo("a.jpg"), "Tomato___Late_blight/a.jpg")
    for name, content in (("field.zip", archive.getvalue()), ("survey.csv", TABLE + b"lost.jpg,tomato,rust\n")):
        form = client.put("/upload", params={"name": name}, content=content).json()
        page, stamp = previewed(client, **form)
        assert uploads.FOLDER not in re.sub('data-sent=".*?"', "", page)
        assert client.post("/import/start", params={"stamp": stamp}, json=form).status_code == 204
        eventually(lambda: kept(job) == [])
    assert job.project.status()["photos"] == 1
    assert [job.project.labels(name).disease.tolist() for name in ("field", "survey")] == [["late blight"], ["rust"]]


@pytest.mark.slow
def test_only_what_was_previewed_is_imported_and_only_once(job, client):
    job.photo("a.jpg")
    form = {"path": str(job.table("survey.csv", "image,disease\na.jpg,rust")), "crop": "teff"}

    def start(stamp, **changes):
        return client.post("/import/start", params={"stamp": stamp}, json=form | changes).status_code

    _, before_the_edit = previewed(client, **form)
    job.table("survey.csv", "image,disease\na.jpg,smudge")
    _, stamp = previewed(client, **form)
    assert (start(before_the_edit), start(stamp, crop="")) == (412, 412)
    assert not job.project.folder.exists()
    assert start(stamp) == 204
    assert start(stamp) != 204
    eventually(lambda: JobLog(job.project.folder).get(1).state == "finished")
    assert start(stamp) == 412
    assert list(job.project.status()["sources"]) == ["survey"]
