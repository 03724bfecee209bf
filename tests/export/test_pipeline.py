import hashlib

import pytest
from PIL import Image

from tests.support import UPRIGHT, corners, read_csv, save_turned


def test_csv_holds_settled_photos_corrected_and_no_stale_caption(reviewed, tmp_path):
    exported = reviewed.project.export(tmp_path / "out", format="csv")
    columns = ("image", "split", "disease", "caption", "caption_state", "probable")
    assert [[row[column] for column in columns] for row in read_csv(tmp_path / "out" / "labels.csv")] == [
        ["a.jpg", "train", "leaf mold", "", "stale", "False"],
        ["c.jpg", "test", "scab", "Apple leaf with olive patches.", "confirmed", "True"],
    ]
    assert read_csv(tmp_path / "out" / "left_out.csv") == [
        {"image": "b.jpg", "root": "photos", "reason": "rejected: symptoms unclear"}
    ]
    assert read_csv(tmp_path / "out" / "labels.csv")[0]["examined"] == "crop disease caption"
    assert (exported.photos, exported.splits, exported.photos_left_out) == (2, {"train": 1, "test": 1}, 1)


def test_all_applies_corrections_over_the_reference_without_disputed_photos(reviewed, tmp_path):
    reviewed.decide("c.jpg", "other", disease="rust")
    reviewed.project.export(tmp_path / "out", format="csv", include="all")
    assert [(row["image"], row["disease"], row["status"]) for row in read_csv(tmp_path / "out" / "labels.csv")] == [
        ("a.jpg", "leaf mold", "settled"),
        ("d.jpg", "healthy", "awaiting review"),
    ]


@pytest.mark.slow
def test_imagefolder_loads_though_a_column_is_empty_in_one_split_and_names_mention_another(
    job, tmp_path, load_imagefolder
):
    job.source(
        "council",
        """
        image,split,crop,disease,pest,caption
        test_leaf.jpg,train,maize,rust,,
        train/x.jpg,valid,maize,none,aphids,Ünïcode “caption”.
        none.jpg,,rice,blast,,
        """,
    )
    job.project.export(tmp_path / "out", format="imagefolder", include="all")
    loaded = load_imagefolder(tmp_path / "out")
    assert {split: list(rows["source_path"]) for split, rows in loaded.items()} == {
        "train": ["test_leaf.jpg", "none.jpg"],
        "validation": ["train/x.jpg"],
    }
    row = loaded["validation"][0]
    assert (row["pest"], row["caption"], row["image"].size) == ("aphids", "Ünïcode “caption”.", (64, 48))


def test_all_eight_orientations_are_exported_upright(job, tmp_path):
    for orientation in range(1, 9):
        save_turned(job.folder / f"{orientation}.jpg", orientation)
    job.source("council", "image,crop,disease\n" + "".join(f"{n}.jpg,maize,rust\n" for n in range(1, 9)))
    job.project.export(tmp_path / "out", format="imagefolder", include="all")
    images = [Image.open(file) for file in (tmp_path / "out" / "train").glob("*.jpg")]
    assert [(corners(image), image.getexif().get(0x0112, 1)) for image in images] == [(UPRIGHT, 1)] * 8


@pytest.mark.slow
def test_equal_names_stay_apart_and_keep_their_path_and_hash(job, tmp_path, load_imagefolder):
    expected = {}
    for farm, root in (("north/leaves", "leaves"), ("south/leaves", "leaves (2)")):
        file = job.photo(f"{farm}/Maize,Rust/1.jpg")
        job.project.import_labels(job.folder / farm)
        expected[root, "Maize,Rust/1.jpg"] = hashlib.sha256(file.read_bytes()).hexdigest()
    for format in ("csv", "imagefolder"):
        job.project.export(tmp_path / format, format=format, include="all")
    assert {(r["root"], r["image"]): r["sha256"] for r in read_csv(tmp_path / "csv" / "labels.csv")} == expected
    rows = load_imagefolder(tmp_path / "imagefolder")["train"]
    assert {(r["root"], r["source_path"]): r["sha256"] for r in rows} == expected
    assert len({row["image"].getpixel((0, 0)) for row in rows}) == 2


def test_no_text_runs_as_a_formula_and_all_of_it_comes_back(job, tmp_path):
    job.source("council", "image,crop,disease,caption\n=1+1.jpg,@maize,+rust,=HYPERLINK(1)")
    job.project.export(tmp_path / "out", format="csv", include="all")
    [row] = read_csv(tmp_path / "out" / "labels.csv")
    assert [cell for cell in row.values() if cell.startswith(("=", "+", "-", "@"))] == []
    job.project.import_labels(tmp_path / "out" / "labels.csv", images=job.folder)
    assert job.project.labels("labels").equals(job.project.labels("council"))


def test_a_photo_that_has_gone_is_named_and_the_rest_is_exported(reviewed, tmp_path):
    reviewed.project.check()
    (reviewed.folder / "a.jpg").unlink()
    assert reviewed.project.export(tmp_path / "out", format="imagefolder").splits == {"test": 1}
    assert (
        "cannot be read"
        in {row["image"]: row["reason"] for row in read_csv(tmp_path / "out" / "left_out.csv")}["a.jpg"]
    )
    assert not (tmp_path / "out" / "train").exists()


@pytest.mark.slow
def test_splits_with_other_names_leak_into_none(job, tmp_path, load, load_imagefolder):
    splits = ["train", "test", "test-ood", "train_excluded"]
    job.source("council", "image,split,disease\n" + "".join(f"{n}.jpg,{s},rust\n" for n, s in enumerate(splits)))
    job.project.export(tmp_path / "out", format="imagefolder", include="all")
    assert {name: list(rows["split"]) for name, rows in load(tmp_path / "out").items()}["test_ood"] == ["test-ood"]
    assert {name: list(rows["split"]) for name, rows in load_imagefolder(tmp_path / "out").items()} == {
        "train": ["train"],
        "test": ["test"],
    }
    [rows] = load_imagefolder(tmp_path / "out" / "__test-ood").values()
    assert list(rows["split"]) == ["test-ood"]


def test_csv_needs_no_photo_to_be_reachable(reviewed, tmp_path):
    reviewed.folder.rename(tmp_path / "away")
    assert reviewed.project.export(tmp_path / "out", format="csv").photos == 2
    assert [row["image"] for row in read_csv(tmp_path / "out" / "missing.csv")] == ["a.jpg", "c.jpg"]
