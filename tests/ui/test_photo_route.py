import fcntl
import io
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from reviewer.jobs.progress import silent
from reviewer.photos import scan
from reviewer.services.scan_scheduler import ScanScheduler
from reviewer.ui.routes import photos as photo_route
from tests.support import Job, free_port


@pytest.fixture
def client(job, monkeypatch):
    """The background check is off, so that what is noticed is noticed by the route."""
    monkeypatch.setattr(ScanScheduler, "_run", lambda self: None)
    url = job.rusty(2).project.launch(port=free_port())
    base = f"{url}reviewer/{job.dump()['project'][0].uid}/"
    with httpx.Client(base_url=base, trust_env=False, timeout=20) as opened:
        yield opened


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize("size", ["thumb", "full"])
def test_only_the_picture_first_seen_is_served(job, client, size, checked):
    file, path = job.photo("0.jpg", (400, 200)), f"photos/1/{size}"
    original = file.read_bytes()
    if checked:
        job.project.check()
    first = client.get(path).raise_for_status().content
    job.photo("0.jpg", (200, 400))
    refused = client.get(f"{path}?blind=true")
    assert (refused.status_code, "has changed" in refused.text, "0.jpg" in refused.text) == (409, True, False)
    assert job.queue() == ["1.jpg"]
    file.write_bytes(original)
    assert client.get(path).content == first
    assert sorted(job.queue()) == ["0.jpg", "1.jpg"]


def test_a_damaged_photo_that_was_asked_for_can_still_be_mended(job, client):
    (job.folder / "0.jpg").write_text("<html>Not found</html>")
    assert "not a JPEG" in client.get("photos/1/screen").text
    assert job.queue() == ["1.jpg"]
    job.photo("0.jpg")
    assert client.get("photos/1/screen").status_code == 200


def test_a_photo_shown_before_it_is_checked_is_still_searched_for_copies(job, client):
    job.project.check()
    shutil.copy(job.folder / "0.jpg", job.folder / "copy.jpg")
    job.source("more", "image,disease\ncopy.jpg,rust")
    client.get("photos/3/screen").raise_for_status()
    job.project.check()
    assert sorted(job.project.copies().image) == ["0.jpg", "copy.jpg"]


def test_an_accepted_change_is_served_though_its_size_and_time_are_the_same(job, client):
    file = job.folder / "0.jpg"
    for colour in (0, 255):
        Image.new("L", (400, 200), colour).save(file, "BMP")
        os.utime(file, (0, 0))
        job.project.check(accept_changed=True)
        assert Image.open(io.BytesIO(client.get("photos/1/thumb").content)).getpixel((0, 0))[0] == colour


def test_a_photo_that_changed_unnoticed_cannot_be_decided(job, app, mine):
    job.rusty(1).project.check()
    job.photo("0.jpg", (20, 30))
    screen = app().ready()
    expect(screen.part("fault")).to_contain_text("0.jpg cannot be shown: the file has changed")
    screen.press("Enter")
    screen.settled()
    assert mine("verdict") == []


def test_the_running_app_notices_that_an_original_is_back(job, tmp_path):
    job.rusty(1).project.check()
    shutil.move(job.folder / "0.jpg", tmp_path / "0.jpg")
    job.photo("0.jpg", (20, 30))
    job.project.check()
    seen = scan.look_for_originals(job.store, {}, silent)
    assert (list(seen), job.queue()) == ([1], [])
    shutil.move(tmp_path / "0.jpg", job.folder / "0.jpg")
    job.project.launch(port=free_port())
    pause = threading.Event()
    assert any(pause.wait(0.2) or job.queue() == ["0.jpg"] for _ in range(300))


def test_a_pipe_in_a_photos_place_is_refused_at_once(job, client):
    (job.folder / "0.jpg").unlink()
    os.mkfifo(job.folder / "0.jpg")
    assert "not an ordinary file" in client.get("photos/1/screen").text


@pytest.mark.skipif(not hasattr(fcntl, "F_SETLEASE"), reason="only Linux has leases, which make opening a file hang")
def test_a_folder_that_hangs_holds_up_nothing_else(job, client, tmp_path, monkeypatch):
    Job(job.project, tmp_path / "other").source("other", "image,disease\nother.jpg,rust")
    job.project.check()
    handler = signal.signal(signal.SIGIO, signal.SIG_IGN)  # how the lease's holder hears of a waiting reader
    sent = threading.Semaphore(0)

    def read_hung_photo():
        trace = {"trace": lambda step, _: step == "http11.send_request_body.complete" and sent.release()}
        return client.get("photos/1/screen", timeout=60, extensions=trace)

    with ThreadPoolExecutor(45) as pool, open(job.folder / "0.jpg", "r+b") as leased:
        fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        waiting = [pool.submit(read_hung_photo) for _ in range(45)]
        assert all(sent.acquire(timeout=20) for _ in waiting)
        for path in ("photos/3/screen", "pulse", "../static/main.js"):
            assert client.get(path, timeout=8).status_code == 200
        assert client.post("next", json={"limit": 1}, timeout=8).json()["cards"]
        monkeypatch.setattr(photo_route, "_PATIENCE_S", 0.2)
        assert "does not answer" in client.get("photos/1/screen").text
    signal.signal(signal.SIGIO, handler)
    monkeypatch.setattr(photo_route, "_PATIENCE_S", 10)
    assert client.get("photos/1/screen").status_code == 200
