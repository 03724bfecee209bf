"""One file is one photo, on disks that ignore case or the coding of accents."""

import os
import subprocess
import unicodedata

import pytest

from tests.support import Job

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.fixture
def exfat(tmp_path):
    """A real exFAT file system, as on a memory card."""
    (disk := tmp_path / "disk").mkdir()
    mount = 'truncate -s 8M "$0.img" && mkfs.exfat "$0.img" && mount -o loop -t exfat-fuse "$0.img" "$0"'
    if subprocess.run(["sh", "-c", mount, disk], capture_output=True).returncode:
        pytest.skip("mounting exFAT needs root, exfat-fuse and exfatprogs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def simulated_mac(tmp_path, monkeypatch):
    """A folder in which looking a file up ignores case and the coding of accents. An import opens no photo."""
    (disk := tmp_path / "disk").mkdir()
    listdir = os.listdir

    def key(name):
        return unicodedata.normalize("NFD", name).lower()

    def stored(path):
        if isinstance(path, int) or not os.fspath(path).startswith(f"{disk}/"):
            return path
        folder, _, name = os.fspath(path).rstrip("/").rpartition("/")
        folder = stored(folder)
        return f"{folder}/{next((entry for entry in listdir(folder) if key(entry) == key(name)), name)}"

    for name in ("stat", "lstat", "listdir", "scandir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path=".", real=real, **options: real(stored(path), **options))
    return disk


@pytest.fixture(params=["exfat", "simulated_mac"])
def loose(request, project):
    return Job(project, request.getfixturevalue(request.param) / "Photos")


def bring(job, name, *images, **options):
    table = job.table(f"{name}.csv", "image,crop,disease\n" + "".join(f"{image},maize,rust\n" for image in images))
    return job.project.import_labels(table, **options)


def test_every_spelling_of_a_file_and_its_folders_is_one_photo(loose):
    loose.photo("Field/É/IMG_1.JPG")
    bring(loose, "council", "Field/É/IMG_1.jpg", "field/é/img_1.JPG")
    bring(loose, "model", "FIELD/É/IMG_1.JPG")
    bring(loose, "llm", "IMG_1.jpg")
    loose.project.import_labels(loose.folder / "Field")
    bring(loose, "other model", "Field/É/IMG_1.JPG", images=loose.folder.with_name("PHOTOS"))
    loose.sheet("image,disease\nfield/é/img_1.jpg,rust")
    assert list(loose.paths().values()) == ["Field/É/IMG_1.JPG"]
    assert [source["photos"] for source in loose.project.status()["sources"].values()] == [1, 1, 1, 1]
    assert len(loose.project.decisions()) == 1


def test_a_photo_stored_under_another_spelling_is_recognised(loose):
    file = loose.photo("img_1.jpg")
    bring(loose, "council", "img_1.jpg")
    file.rename(file.with_name("between")).rename(file.with_name("IMG_1.JPG"))
    assert bring(loose, "model", "IMG_1.JPG").photos == bring(loose, "llm", "Img_1.jpg").photos == 0
    assert [source["photos"] for source in loose.project.status()["sources"].values()] == [1, 1, 1]


def test_both_codings_of_an_accent_are_one_photo_where_the_disk_says_so(project, simulated_mac):
    job = Job(project, simulated_mac / "photos")
    job.photo(f"{DECOMPOSED}/{COMPOSED}.jpg")
    bring(job, "council", *(f"{one}/{other}.jpg" for one in (COMPOSED, DECOMPOSED) for other in (COMPOSED, DECOMPOSED)))
    assert list(job.paths().values()) == [f"{DECOMPOSED}/{COMPOSED}.jpg"]


@pytest.mark.parametrize(
    "names", [("IMG_1.JPG", "img_1.jpg"), ("a/1.jpg", "A/1.jpg"), (f"{COMPOSED}.jpg", f"{DECOMPOSED}.jpg")]
)
def test_two_files_stay_two_photos_on_a_disk_that_tells_them_apart(job, names):
    one, other = map(job.photo, names)
    if one.samefile(other):
        pytest.skip("this disk does not tell them apart")
    for source, name in zip(("council", "model"), names, strict=True):
        bring(job, source, name)
    assert tuple(job.paths().values()) == names
