"""What the Data page offers for embeddings, and installing the models extra. The installer is a scripted one."""

import sys

import pytest
from playwright.sync_api import expect

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import silent
from reviewer.modelling import install, optional_deps
from reviewer.services import embeddings
from reviewer_db.queries import embeddings as stored
from reviewer_db.queries import photos


def test_the_offer_names_its_downloads_and_ends_with_an_imported_table(job, monkeypatch):
    handle = job.project._handle
    assert embeddings.offer(handle) is None
    job.usual()
    monkeypatch.setattr(optional_deps, "_PACKAGES", ("numpy",))
    assert not embeddings.offer(handle).job.install
    monkeypatch.setattr(optional_deps, "_PACKAGES", ("no_such_package",))
    offer = embeddings.offer(handle)
    assert offer.job.install
    assert "1.5 GB) and the programs" in str(offer.downloads)
    rows = "".join(f"{name}.jpg,1 2 3\n" for name in "abc")
    job.project.import_labels(job.table("embeddings.csv", f"image,embedding\n{rows}"))
    assert embeddings.offer(handle) is None


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("ERROR: [Errno 28] No space left on device", "disk is full"),
        ("ERROR: Could not find a version that satisfies torch (from versions: none)", "internet connection"),
        ("Something else", "whoever set up"),
    ],
)
def test_a_failed_install_says_what_to_do(monkeypatch, said, advice):
    monkeypatch.setattr(install, "_PIP", (sys.executable, "-c", f"raise SystemExit({said!r})"))
    with pytest.raises(ReviewerError, match=advice) as raised:
        install.install_extra(silent)
    assert said in str(raised.value)


def test_stopping_ends_the_installer(monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    started, start = [], install.subprocess.Popen
    monkeypatch.setattr(install, "_PIP", (sys.executable, "-c", "import time; time.sleep(60)"))
    monkeypatch.setattr(install.subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[0])
    with pytest.raises(KeyboardInterrupt):
        install.install_extra(stop)
    assert started[0].returncode


def test_choosing_the_aim_for_captions_offers_to_compare_those_that_lack_an_embedding(job, app):
    job.usual().project.check()
    with job.store.write() as conn:
        hashes = [photo.sha256 for batch in photos.batches(conn) for photo in batch.values()]
        stored.add(conn, "key", dict.fromkeys(hashes, b"\x00\x3c" * 4))
        stored.choose(conn, "key", optional_deps.DEFAULT_MODEL)
    assert embeddings.offer(job.project._handle) is None
    screen = app().ready()
    screen.go("Settings")
    expect(screen.page.get_by_label("Experts on each photo")).to_have_value("1")
    screen.page.get_by_role("radio", name="wrong captions").check()
    screen.button("Save settings").click()
    expect(screen.page.locator("#configured")).to_contain_text("The captions most likely to be wrong come first")
    screen.go("Data")
    expect(screen.button("Compare the captions")).to_be_visible()
