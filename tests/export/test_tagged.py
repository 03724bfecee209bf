"""Exports leave out tagged photos when asked to."""

import json
import shutil

import pytest

from reviewer import ReviewerError
from reviewer.services import review, tags
from tests.support import read_csv


def tag(job, name, *images):
    handle, ids = job.project._handle, [id for id, path in job.paths().items() if path in images]
    [id] = [each.id for each in tags.in_use(handle) if each.name == name]
    for photo in ids:
        review.tag(handle, review.Reviewer("ann", None), f"{name}{photo}", photo, id, "put on")


def listed(path, column="image"):
    return [row[column] for row in read_csv(path)]


@pytest.fixture
def tagged(job):
    shutil.copy(job.photo("a.jpg"), job.folder / "copy.jpg")
    job.source("model", "image,crop,disease\n" + "".join(f"{n}.jpg,apple,scab\n" for n in ("a", "b", "c", "copy")))
    job.project.add_tag("watermark")
    job.project.add_tag("collage")
    tag(job, "watermark", "a.jpg")
    tag(job, "collage", "a.jpg", "b.jpg")
    return job


def test_a_tagged_photo_and_its_copy_stay_out_with_their_reasons_and_the_export_is_remade(tagged, tmp_path):
    project, out = tagged.project, tmp_path / "out"
    assert project.labels().tags.fillna("").tolist() == ["watermark; collage", "collage", "", ""]
    with pytest.raises(ReviewerError, match="Choose from watermark or collage"):
        project.export(out, format="csv", include="all", without_tags="logo")
    exported = project.export(out, format="csv", include="all", without_tags="Watermark")
    assert listed(out / "labels.csv") == ["b.jpg", "c.jpg"]
    reasons = ["tagged: watermark", "copied from a tagged photo: a.jpg is tagged watermark"]
    assert listed(out / "left_out.csv", "reason") == reasons
    manifest = json.loads((out / "manifest.json").read_text())
    assert manifest["left_out"] == {"tagged": 1, "copied from a tagged photo": 1}
    assert manifest["options"]["without_tags"] == ["watermark"]
    assert "copies included: 2 watermark." in (out / "README.md").read_text()
    assert "Tagged photos that it holds: 1 collage." in str(exported)
    project.retire_tag("watermark")
    assert "byte for byte" in str(project.remake(1, tmp_path / "again"))
    assert (tmp_path / "again" / "checksums.txt").read_bytes() == (out / "checksums.txt").read_bytes()


def test_an_export_of_changes_follows_a_renamed_tag_and_removes_what_was_tagged_since(tagged, tmp_path):
    tagged.project.export(tmp_path / "whole", format="csv", include="all", without_tags=["watermark"])
    tagged.project.rename_tag("watermark", "logo")
    tag(tagged, "logo", "c.jpg")
    assert tagged.project.export(tmp_path / "changes", format="csv", include="changed").photos == 0
    assert [(row["image"], row["reason"]) for row in read_csv(tmp_path / "changes" / "removed.csv")] == [
        ("c.jpg", "tagged: logo")
    ]
