import shutil

import pytest

from reviewer import ReviewerError
from tests.support import run


@pytest.mark.parametrize("named", ["disk", "disk/photos"])
def test_moved_photos_keep_their_decisions_and_are_not_imported_twice(job, tmp_path, named):
    job.usual().decide("a.jpg", disease="rust")
    job.project.check()
    (tmp_path / "disk").mkdir()
    job.folder.rename(tmp_path / "disk" / "photos")
    assert "are now read from" in run(job.project.folder, "relocate", tmp_path / named).stderr
    assert job.project.export(tmp_path / "out", format="imagefolder").photos == 1
    assert "Nothing changed" in str(job.project.import_labels(tmp_path / "disk" / "photos" / "council.csv"))


@pytest.mark.parametrize("checked", [True, False])
def test_other_photos_with_the_same_names_are_refused(job, tmp_path, checked):
    job.usual()
    (tmp_path / "other").mkdir()
    for name in "abcd":
        shutil.copy(job.photo("unrelated.jpg"), tmp_path / "other" / f"{name}.jpg")
    if checked:
        job.project.check()
        shutil.rmtree(job.folder)
    before = job.dump()
    with pytest.raises(ReviewerError, match=r"such as .\.jpg, are not in"):
        job.project.relocate(tmp_path / "other")
    assert job.dump() == before


def test_a_folder_that_fits_two_roots_is_never_guessed(job, tmp_path):
    for farm in ("north", "south"):
        job.photo(f"{farm}/1.jpg")
        job.project.import_labels(job.folder / farm)
    job.folder.rename(tmp_path / "moved")
    job.project.check()
    (tmp_path / "moved" / "north").rename(tmp_path / "moved" / "renamed")
    with pytest.raises(ReviewerError, match="fits several"):
        job.project.relocate(tmp_path / "moved" / "renamed")
    (tmp_path / "moved" / "renamed").rename(tmp_path / "moved" / "north")
    job.project.relocate(tmp_path / "moved")
    assert job.project.problems().empty
