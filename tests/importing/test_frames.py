import hashlib
import io
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from subprocess import PIPE

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import reviewer
from reviewer import ReviewerError
from reviewer.export import dataset
from reviewer.export.formats import FORMATS
from reviewer.importing.originals import Originals
from tests.support import dump, run, save_turned

TRUTH = {"a.jpg": "rust", "b.jpg": "smut", "c.jpg": "rust", "turned.jpg": "smut"}


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def diseases(job, source):
    return dict(job.project.labels(source).dropna(subset="disease")[["image", "disease"]].values)


@pytest.fixture
def settled(job, tmp_path, monkeypatch):
    """Two photos to train on and two to test. The exported copy of the last has other bytes."""
    (tmp_path / "notebook").mkdir()
    monkeypatch.chdir(tmp_path / "notebook")
    save_turned(job.folder / "turned.jpg", 6)
    rows = zip(TRUTH, ("train", "train", "test", "test"), TRUTH.values(), strict=True)
    job.source(
        "council", "image,split,crop,disease,caption\n" + "".join(f"{i},{s},maize,{d},Spots.\n" for i, s, d in rows)
    )
    for image in TRUTH:
        job.decide(image)
    return job


def test_a_data_frame_says_what_its_file_says_and_can_be_undone(settled):
    project = settled.project
    frame = pd.DataFrame(
        {
            "crop": pd.Categorical(["maize", "maize", None]),
            "disease": pd.array(["smut", "rust", pd.NA], "string"),
            "confidence": np.array([0.9, np.nan, np.nan], np.float32),
            "plot": [1.5, np.nan, 3.5],
        },
        index=pd.Index(["a.jpg", "b.jpg", "c.jpg"], name="image"),
    )
    first = project.import_labels(frame, source="mine")
    assert (first.photos, first.labels, first.left_out) == (0, 2, ())
    assert diseases(settled, "mine") == {"a.jpg": "smut", "b.jpg": "rust"}
    frame.to_csv("mine.csv")
    assert project.import_labels("mine.csv").number is None
    assert project.import_labels(frame.rename_axis(None), source="mine").number is None
    project.undo_import(first.number)
    with pytest.raises(ReviewerError):
        project.labels("mine")


def test_a_frame_with_no_name_is_refused_and_writes_nothing(settled):
    frame, before = pd.DataFrame({"image": ["a.jpg"], "disease": ["blight"]}), dump(settled.project)
    with pytest.raises(ReviewerError, match="source="):
        settled.project.import_labels(frame)
    with pytest.raises(ReviewerError, match="reviewer="):
        settled.project.import_decisions(frame)
    with pytest.raises(ReviewerError, match="A list cannot be imported"):
        settled.project.import_labels([])
    assert dump(settled.project) == before
    assert settled.project.import_decisions(frame, reviewer="Ann").decisions == 1
    assert settled.project.import_decisions(frame.assign(reviewer="Ann")).decisions == 0


def test_embeddings_come_from_array_cells(settled):
    frame = pd.DataFrame(
        {"image": [settled.folder / name for name in TRUTH], "embedding": list(np.eye(4, 16, dtype="f"))}
    )
    assert "4 photos" in str(settled.project.import_labels(frame))


@pytest.mark.parametrize("format", [name for name in FORMATS if name not in ("csv", "trl-dpo", "leafbench")])
def test_an_exports_own_names_find_the_originals(settled, format):
    project = settled.project
    out = project.export("out", format=format).folder
    if shards := sorted(out.glob("data/*.parquet")):
        table = pd.concat(map(pd.read_parquet, shards))
        cells = {c["path"]: c for c in (table["image"] if "image" in table else table["images"].str[0])}
    else:
        cells = {file.name: str(file.relative_to(out.parent)) for file in out.rglob("0*.jpg")}
    expected = {settled.paths()[int(name[:7])]: f"spot {name[6]}" for name in cells}
    frame = pd.DataFrame({"image": list(cells.values()), "crop": "maize", "disease": list(expected.values())})
    imported = project.import_labels(frame, source="v1", as_read=True)
    assert (imported.photos, imported.labels) == (0, 4)
    assert diseases(settled, "v1") == expected


def test_hashes_and_names_from_another_machine_find_the_originals(settled):
    project, out = settled.project, settled.project.export("out", format="imagefolder").folder
    copy = out / "test" / "0000004.jpg"
    assert sha256(copy) != sha256(settled.folder / "turned.jpg")
    shutil.copy(copy, "0000004.jpg")
    ways = [
        {"sha256": sha256(settled.folder / "turned.jpg")},
        {"sha256": sha256(copy)},
        {"image": "/gpu/renamed.png", "sha256": sha256(settled.folder / "turned.jpg"), "split": "train"},
        {"image": "/gpu/out/test/0000004.jpg"},
        {"image": "0000004.jpg"},
    ]
    for number, way in enumerate(ways):
        assert project.import_labels(pd.DataFrame([{**way, "disease": "rust"}]), source=f"v{number}").photos == 0
        assert diseases(settled, f"v{number}") == {"turned.jpg": "rust"}
    assert list(project.labels().split) == ["train", "train", "test", "test"]
    with pytest.raises(ReviewerError, match="has this SHA-256"):
        project.import_labels(pd.DataFrame([{"sha256": "0" * 64, "disease": "rust"}]), source="none")
    assert project.import_labels(out, source="back").photos == 0


def test_a_hash_finds_a_photo_that_was_never_checked_and_its_twin(settled):
    shutil.copy(settled.folder / "a.jpg", settled.folder / "twin.jpg")
    settled.source("more", "image\ntwin.jpg")
    frame = pd.DataFrame([{"sha256": sha256(settled.folder / "a.jpg"), "disease": "smut"}])
    settled.project.import_labels(frame, source="v1")
    assert diseases(settled, "v1") == {"a.jpg": "smut", "twin.jpg": "smut"}


def test_another_datasets_numbered_photo_is_not_taken_for_an_exported_one(settled):
    settled.project.export("out", format="imagefolder")
    assert settled.source("other", "image,disease\nfarm/0000001.jpg,blight").photos == 1
    with pytest.raises(ReviewerError, match="fits both"):
        settled.project.import_labels(pd.DataFrame([{"image": "0000001.jpg", "disease": "rust"}]), source="v1")


@pytest.mark.slow
def test_numbered_photos_that_no_export_copied_are_imported_without_holding_every_photo_in_memory(job, monkeypatch):
    job.source("first", "image,crop,disease\n0000001.jpg,maize,rust")
    monkeypatch.setattr(Originals, "_photos", property(lambda _: pytest.fail("Every photo was read.")))
    job.source("second", "image,crop,disease\n0000001.jpg,maize,smut")
    assert diseases(job, "second") == {"0000001.jpg": "smut"}


def test_a_dataset_goes_out_and_comes_back_and_is_not_scored_on_what_it_learned(settled, tmp_path):
    import datasets

    project, data = settled.project, settled.project.to_dataset()
    assert {split: list(rows["source_path"]) for split, rows in data.items()} == {
        "train": ["a.jpg", "b.jpg"],
        "test": ["c.jpg", "turned.jpg"],
    }
    assert data["test"][1]["image"].size == (120, 80)
    assert list(project.to_dataset()) == list(data)
    assert len(project.exports()) == 1

    rows = datasets.concatenate_datasets(list(data.values())).select_columns(["image", "split"])
    predicted = rows.add_column("disease", [0, 1, 0, 0], feature=datasets.ClassLabel(names=["rust", "smut"]))
    imported = project.import_labels(predicted.shuffle(0), source="v1", values={"crop": "maize"}, trained_on=data)
    assert (imported.photos, imported.labels) == (0, 4)
    assert diseases(settled, "v1") == TRUTH | {"turned.jpg": "rust"}
    scores = project.evaluate("v1", split=["train", "test"])
    assert (scores["photos"], scores["left_out"]["trained_on"]) == (2, 2)
    assert "4 photos of export 1 (test, train)" in str(
        project.import_labels(data, source="all", trained_on=rows, as_read=True)
    )

    with pytest.raises(ReviewerError, match="right answers could be taken for a model's"):
        project.import_labels(data["test"].add_column("prediction", ["rust", "rust"]), source="v2")

    photo = io.BytesIO()
    Image.new("RGB", (64, 48), "green").save(photo, "JPEG")
    new = datasets.Dataset.from_dict(
        {"image": [{"bytes": photo.getvalue(), "path": "0000001.jpg"}], "disease": ["rust"]}
    )
    assert project.import_labels(new.cast_column("image", datasets.Image()), source="new").photos == 1
    with reviewer.open(tmp_path / "other") as other:
        assert other.import_labels(data, source="theirs").photos == 4
        assert other.import_labels(data, source="theirs").number is None


@pytest.mark.slow
def test_a_dataset_that_was_split_again_or_resized_does_not_flatter_its_model(settled):
    import datasets

    project, data = settled.project, settled.project.to_dataset()
    rows = datasets.concatenate_datasets(list(data.values()))
    frame = pd.DataFrame({"sha256": list(rows["sha256"]), "crop": "maize", "disease": "rust"})
    again = datasets.DatasetDict(train=rows.select([0, 1, 2]).with_format("numpy"), test=rows.select([3]))
    assert "4 photos of export 1 (test, train)" in str(project.import_labels(frame, source="v1", trained_on=again))

    def shrunk(row):
        return {"image": row["image"].resize((40, 40)), "prediction": "maize,rust"}

    small = data["test"].select_columns(["image", "sha256"]).map(shrunk, keep_in_memory=True)
    with pytest.raises(ReviewerError, match="resized or saved again"):
        project.import_labels(small.remove_columns("sha256"), source="v2", trained_on=data)
    assert project.import_labels(small, source="v2", trained_on=data).photos == 0

    settled.decide("a.jpg", disease="smut")
    later = project.to_dataset()
    assert list(later["train"]["disease"]) == ["smut", "smut"]
    assert list(data["train"]["disease"]) == ["rust", "smut"]
    assert later["test"].cache_files == data["test"].cache_files  # a split that is the same is kept once
    assert "of export 2" in str(project.import_labels(frame, source="v3", trained_on=later["test"]))


def test_a_trainers_usual_slips_are_named_and_write_nothing(settled):
    project, out = settled.project, settled.project.export("out", format="class-folders")
    Image.open(next(out.folder.rglob("0000003.jpg"))).resize((40, 40)).save("0000003.jpg")
    known, before = {"sha256": sha256(settled.folder / "c.jpg")}, dump(project)
    slips = {
        "predictions beside label": {**known, "label": "maize,rust", "prediction": "maize,smut"},
        "predictions beside crop": {**known, "crop": "maize", "disease": "rust", "prediction": "maize,smut"},
        "codes where names should be": {**known, "prediction": 1},
        "resized or saved again": {"image": "0000003.jpg", "prediction": "maize,smut"},
    }
    for words, row in slips.items():
        with pytest.raises(ReviewerError, match=words):
            project.import_labels(pd.DataFrame([row]), source="v1", trained_on=out)
    assert dump(project) == before


def test_saying_later_what_a_source_was_trained_on_makes_a_version_that_can_be_undone(settled):
    project, exported = settled.project, settled.project.export("out", format="csv")
    frame = pd.DataFrame({"image": list(TRUTH), "crop": "maize", "disease": "rust"})

    def scored():
        return project.evaluate("model", split=["train", "test"])["photos"]

    project.import_labels(frame, source="model")
    assert scored() == 4
    said = project.import_labels(frame, source="model", trained_on=exported)
    assert scored() == 2
    assert project.import_labels(frame, source="model", trained_on="out").number is None
    project.undo_import(said.number)
    assert scored() == 4
    with pytest.raises(ReviewerError, match="no split 'validation'"):
        project.import_labels(frame, source="model", trained_on="1:train,val")


@pytest.mark.slow
def test_the_command_and_the_form_say_what_was_trained_on(settled):
    from reviewer.ui.components import import_preview
    from reviewer.ui.components.import_form import ImportForm
    from reviewer.ui.workspace import Workspace

    settled.project.export("out", format="imagefolder")
    file = settled.table("v1.csv", "image,disease\ntest/0000003.jpg,rust")
    form = ImportForm(path=str(file), trained_on="1")
    page = import_preview.html(Workspace(settled.project._handle), form, lambda *_: None)
    assert '<option value="1" selected>export 1, out<' in page
    assert "trained on 2 photos of export 1" in page
    assert "trained on 2 photos of export 1" in run(settled.project.folder, "import", file, "--trained-on", "1").stderr


def test_a_frame_does_not_take_the_licence_of_the_working_folder(settled, tmp_path):
    (tmp_path / "notebook" / "LICENSE").write_text("The licence of some code")
    frame = pd.DataFrame({"image": ["a.jpg"], "crop": "maize", "disease": "rust"})
    settled.project.import_labels(frame, source="v1")
    assert pd.isna(settled.project.licences().set_index("name").licence["v1"])


def test_an_export_is_remade_by_its_result_or_its_folder_but_a_number_is_never_a_folder(settled):
    project = settled.project
    first = project.export("2", format="csv")
    project.export("second", format="csv", seed=1)
    named = [first, first.folder, "second", "2"]
    assert [project.remake(export, f"again-{at}").number for at, export in enumerate(named)] == [1, 1, 2, 2]


@pytest.mark.slow
def test_a_dataset_is_kept_until_the_process_that_asked_for_it_has_ended(settled):
    project, cache = settled.project, settled.store.cache / "datasets"
    script = "import reviewer, sys; d = reviewer.open(sys.argv[1]).to_dataset(); print(flush=True); input()"
    own = project.export(cache / "mine", format="csv").folder
    with subprocess.Popen([sys.executable, "-c", script, project.folder], stdin=PIPE, stdout=PIPE) as training:
        training.stdout.readline()
        [theirs] = cache.glob("*/train.arrow")
        settled.decide("a.jpg", disease="smut")
        earlier = project.to_dataset()
        assert theirs.exists()
        training.communicate(b"\n")
    settled.decide("b.jpg", disease="rust")
    project.to_dataset()
    assert not theirs.parent.exists()
    assert len(list(cache.glob("*/train.arrow"))) == 2
    assert list(pickle.loads(pickle.dumps(earlier))["train"]["disease"]) == ["smut", "smut"]  # as a worker opens it
    assert (own / "labels.csv").exists()


@pytest.mark.slow
def test_two_calls_for_a_dataset_take_turns(settled, monkeypatch):
    as_arrow, others = dataset._as_arrow, []

    def while_another_starts(*arguments):
        monkeypatch.setattr(dataset, "_as_arrow", as_arrow)
        others.append(pool.submit(settled.project.to_dataset))
        wait(others, timeout=1)  # long enough for it to clear the folder, if it did not wait
        as_arrow(*arguments)

    monkeypatch.setattr(dataset, "_as_arrow", while_another_starts)
    with ThreadPoolExecutor() as pool:
        assert settled.project.to_dataset().num_rows == others[0].result().num_rows == {"train": 2, "test": 2}
