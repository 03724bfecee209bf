import json
import os
import shutil
import subprocess

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reviewer import ReviewerError
from tests.support import COMMAND

CLASSES = datasets.ClassLabel(names=["angular_leaf_spot", "bean_rust", "healthy"])


def shard(file, photos, labels):
    images = [{"bytes": photo.read_bytes(), "path": photo.name} for photo in photos]
    features = datasets.Features({"image": datasets.Image(), "labels": CLASSES})
    file.parent.mkdir(parents=True, exist_ok=True)
    datasets.Dataset.from_dict({"image": images, "labels": labels}, features).to_parquet(file)
    return file


def beans(job, folder):
    shard(folder / "data/train-00000-of-00002.parquet", [job.photo("one/a.jpg")], [0])
    shard(folder / "data/train-00001-of-00002.parquet", [job.photo("two/a.jpg")], [1])
    shard(folder / "data/test-00000-of-00001.parquet", [job.photo("b.jpg"), job.photo("c.jpg")], [2, -1])
    return folder


BEANS = [["test", "bean", "healthy"], ["train", "bean", "angular leaf spot"], ["train", "bean", "rust"]]


def rows(project, source):
    return sorted(project.labels(source).astype(object).fillna("")[["split", "crop", "disease"]].to_numpy().tolist())


def test_parquet_shards_give_one_source_with_class_names_and_the_photos_own_bytes(job, tmp_path):
    folder = beans(job, tmp_path / "beans")
    assert job.project.import_labels(folder, values={"crop": "bean"}, dry_run=True).photos == 4
    assert not job.project.folder.exists()
    job.project.import_labels(folder, values={"crop": "bean"})
    assert [row for row in rows(job.project, "beans") if row[2]] == BEANS
    unpacked, originals = (
        {file.read_bytes() for file in folder.rglob("*.jpg")} for folder in (job.project.folder, job.folder)
    )
    assert unpacked == originals
    before = job.dump()
    job.project.import_labels(folder, values={"crop": "bean"})
    assert job.dump() == before


def test_a_parquet_row_cannot_name_a_place_outside_the_project(job, tmp_path):
    leaf = job.photo("a.jpg").read_bytes()
    paths = ["../../../up.jpg", f"{tmp_path}/full.jpg", "..\\..\\review.db", None]
    pq.write_table(pa.table({"image": [{"bytes": leaf, "path": path} for path in paths]}), job.folder / "t.parquet")
    assert job.project.import_labels(job.folder / "t.parquet").photos == 4
    assert len(list(tmp_path.rglob("*.jpg"))) - 1 == len(list(tmp_path.glob("project/photos/t/**/*.jpg"))) == 4


def test_a_parquet_file_cut_short_is_refused(job):
    file = shard(job.folder / "t.parquet", [job.photo("a.jpg")], [0])
    file.write_bytes(file.read_bytes()[:-50])
    with pytest.raises(ReviewerError, match="cannot be read as Parquet"):
        job.project.import_labels(file)
    assert not job.project.folder.exists()


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_an_imagefolder_reads_as_datasets_reads_it(job, load_imagefolder, ending):
    for split, disease in (("train", "blast"), ("test", "tungro")):
        job.photo(f"{split}/1.jpg")
        table = datasets.Dataset.from_list([{"file_name": "1.jpg", "crop": "rice", "disease": disease}])
        getattr(table, f"to_{ending.removesuffix('l')}")(job.folder / split / f"metadata.{ending}")
    job.project.import_labels(job.folder)
    loaded = load_imagefolder(job.folder)
    assert rows(job.project, "photos") == sorted([split, "rice", loaded[split][0]["disease"]] for split in loaded)
    assert list(job.project.status()["sources"]) == ["photos"]


def test_cddms_parquet_gives_labels_and_conversations_with_each_photo_once(job):
    leaf = {"bytes": job.photo("a.jpg").read_bytes(), "path": None}
    about = {"file_names": ["images/Corn,Leaf Rust/p_1.jpg"], "crop_category": "Corn", "disease_category": "Leaf Rust"}
    table = [
        {
            "id": f"conv_{number}",
            "images": [leaf],
            "messages": [
                {"role": "user", "content": [{"type": "image", "text": None}, {"type": "text", "text": question}]},
                {"role": "assistant", "content": [{"type": "text", "text": "Corn rust."}]},
            ],
            "origin_dataset": "CDDM",
            "raw_metadata": json.dumps(about),
        }
        for number, question in enumerate(["What is this?", "Which disease?"])
    ]
    pq.write_table(pa.Table.from_pylist(table), file := job.folder / "cddm.parquet")
    assert job.project.import_labels(file).left_out == ()
    assert job.project.labels("cddm")[["image", "crop", "disease"]].to_numpy().tolist() == [
        ["Corn,Leaf Rust/p_1.jpg", "corn", "leaf rust"]
    ]
    assert job.project.labels(questions=True).question.tolist() == ["What is this?", "Which disease?"]


@pytest.mark.parametrize("name", ["hf:lab/beans", "lab/beans"])
@pytest.mark.slow
def test_a_hub_dataset_is_read_by_name_from_the_cache(job, tmp_path, name):
    repository, commit = tmp_path / "hub/datasets--lab--beans", "a" * 40
    snapshot = beans(job, repository / "snapshots" / commit)
    for folder in ("refs", "blobs"):
        (repository / folder).mkdir()
    (repository / "refs/main").write_text(commit)
    for number, file in enumerate(list(snapshot.rglob("*.parquet"))):
        file.symlink_to(shutil.move(file, repository / "blobs" / str(number)))
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    command = [*COMMAND, "-p", job.project.folder, "import", name, "--value", "crop=bean"]
    subprocess.run(command, env=offline, check=True)
    assert [row for row in rows(job.project, "beans") if row[2]] == BEANS


def test_a_photo_in_two_splits_comes_in_as_two_copies(job, tmp_path):
    for split in ("train", "test"):
        shard(tmp_path / f"beans/{split}.parquet", [job.photo("a.jpg")], [1])
    assert job.project.import_labels(tmp_path / "beans").left_out == ()
    assert rows(job.project, "beans") == [["test", "bean", "rust"], ["train", "bean", "rust"]]


def test_masks_and_hashes_are_not_taken_for_the_photo(job):
    leaf, mask = (job.photo(name).read_bytes() for name in ("a.jpg", "mask.jpg"))
    pq.write_table(pa.table({"sha": [bytes(32)], "image": ["a.jpg"]}), job.folder / "paths.parquet")
    pq.write_table(pa.table({"mask": [mask], "image": [leaf]}), job.folder / "inside.parquet")
    for name in ("paths", "inside"):
        job.project.import_labels(job.folder / f"{name}.parquet")
    assert [file.read_bytes() for file in job.project.folder.rglob("*.jpg")] == [leaf]
