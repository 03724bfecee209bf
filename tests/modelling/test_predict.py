import json
import shutil
import subprocess
import sys
import threading

import pytest
from PIL import Image

import reviewer
from reviewer.messages import Message
from reviewer.modelling import loader, model_metadata, zero_shot_classes
from reviewer_db.records import Label
from reviewer_models import checkpoints
from tests import tiny
from tests.support import UPRIGHT, corners, read_csv, run, save_turned
from tests.tiny import Interrupting


def diagnoses(project, source):
    rows = project.labels(source).fillna("")
    return {row.image: (row.crop, row.pest or row.disease) for row in rows.itertuples()}


def test_predictions_become_a_source_that_experts_see(job, classifier):
    made = job.project.predict(model=classifier, source="model")
    assert (made.source, made.photos, made.left_out) == ("model@1", 32, ())
    assert diagnoses(job.project, "model") == diagnoses(job.project, "dataset")
    assert job.project.status()["sources"]["model"]["fields"] == ["crop", "disease", "pest"]
    dataset, model = job.card("2-0.jpg").columns
    assert dataset.label == Label(crop="tomato", disease="aphids")
    assert model.label == Label(crop="tomato", disease="none", pest="aphids")
    assert model.confidence > max(alternative.confidence for alternative in model.alternatives)


def test_an_interrupted_run_is_hidden_and_then_finishes_the_same_version(job, classifier):
    with pytest.raises(KeyboardInterrupt):
        job.project.predict(model=classifier, batch_size=2, progress=Interrupting("Predicting", 1))
    assert list(job.project.status()["sources"]) == ["dataset"]
    job.decide("0-0.jpg")
    made = job.project.predict(model=classifier)
    assert made.source == "classifier@1"
    assert 0 < made.photos < 32
    assert diagnoses(job.project, "classifier") == diagnoses(job.project, "dataset")


def test_a_repeat_changes_nothing_and_another_model_labels_every_photo_again(job, classifier, export, backbone):
    job.project.predict(model=classifier, source="model")
    before, annotated = job.dump(), shutil.copytree(classifier, job.folder.with_name("annotated"))
    (annotated / "scores.json").write_text("{}")
    assert "Nothing new" in str(job.project.predict(model=annotated, source="Model"))
    assert job.dump() == before
    other = job.project.train(export, classifier.with_name("other"), base=backbone, epochs=3).folder
    made = job.project.predict(model=other, source="model")
    assert (made.source, made.photos) == ("model@2", 32)
    assert len(job.project.labels("model@1")) == 32
    back = job.project.predict(model=classifier, source="model")
    assert (back.source, back.photos) == ("model@3", 32)


def test_a_model_does_not_replace_imported_labels(job, classifier):
    before = job.dump()
    with pytest.raises(reviewer.ReviewerError, match="dataset holds imported labels"):
        job.project.predict(model=classifier, source="Dataset")
    assert job.dump() == before


def test_training_is_unknown_without_its_list_of_photos(project, classifier, export, tmp_path):
    copy = shutil.copytree(classifier, tmp_path / "copy")
    assert model_metadata.export_of(checkpoints.find(str(copy), None, lambda *_: None))
    (copy / model_metadata.PHOTOS).unlink()
    assert model_metadata.export_of(checkpoints.find(str(copy), None, lambda *_: None)) is None
    tuned = project.train(export, tmp_path / "tuned", base=copy, tune="lora", max_steps=1).folder
    assert model_metadata.export_of(checkpoints.find(str(tuned), None, lambda *_: None)) is None


def test_a_moved_folder_is_an_error_that_says_what_to_do(job, classifier):
    job.folder.rename(job.folder.with_name("moved"))
    with pytest.raises(reviewer.ReviewerError, match=r"No photo could be read\. .*call `relocate`"):
        job.project.predict(model=classifier)


def test_photos_that_cannot_be_read_are_listed_and_done_once_they_are_mended(job, classifier, tmp_path):
    kept = {name: (job.folder / name).read_bytes() for name in ("0-0.jpg", "1-0.jpg")}
    (job.folder / "0-0.jpg").write_bytes(kept["0-0.jpg"][:700])
    (job.folder / "1-0.jpg").unlink()
    made = job.project.predict(model=classifier)
    assert made.photos == 30
    assert [(problem.value, problem.reason[:19]) for problem in made.left_out] == [
        ("0-0.jpg", "the file is damaged"),
        ("1-0.jpg", "the file cannot be "),
    ]
    assert len(job.project.problems()) == 2
    for name, content in kept.items():
        (job.folder / name).write_bytes(content)
    again = job.project.predict(model=classifier)
    assert (again.source, again.photos, len(job.project.labels("classifier"))) == ("classifier@1", 2, 32)
    assert "further batch" in str(again)
    assert job.project.evaluate("classifier", against="dataset")["photos"] == 8
    with pytest.raises(reviewer.ReviewerError, match="the same model's labels"):
        job.project.evaluate("classifier@1", "classifier", against="dataset")


def test_a_changed_file_is_left_out_until_it_is_accepted_and_then_not_given_its_old_embedding(job, classifier):
    shutil.copy(job.folder / "3-0.jpg", job.folder / "0-5.jpg")
    job.project.predict(model=classifier)
    assert "0-5.jpg" not in diagnoses(job.project, "classifier")
    job.project.check(accept_changed=True)
    job.project.predict(model=classifier)
    assert diagnoses(job.project, "classifier")["0-5.jpg"] == ("maize", "rust")


def test_experts_go_on_saving_while_another_process_predicts(job, classifier):
    job.project.import_labels(job.many(1500, "more"))
    result, saved = [], 0
    command = threading.Thread(target=lambda: result.append(run(job.project.folder, "predict", "--model", classifier)))
    command.start()
    while command.is_alive():
        job.decide(f"more/{saved % 1500}.jpg", f"expert {saved // 1500}", crop="teff", disease="rust")
        saved += 1
        command.join(0.05)
    assert (result[0].returncode, result[0].stdout) == (0, "")
    assert "has labels for 1,532 photos" in result[0].stderr
    assert job.project.status()["decisions"] == saved


def test_one_split_can_be_predicted_alone(project, classifier):
    assert project.predict(model=classifier, split="Testing").photos == 8
    with pytest.raises(reviewer.ReviewerError, match=r"No photo is in the split 'valid'\. Choose from: test, train"):
        project.predict(model=classifier, split="valid")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_model_sees_a_large_photo_upright_and_reduced(tmp_path, orientation):
    save_turned(tmp_path / "a.jpg", orientation, (2400, 1600))
    photo = loader.read(tmp_path / "a.jpg", 224)
    assert (corners(photo), photo.size) == (UPRIGHT, (600, 400))


def test_one_command_labels_a_bare_folder_with_siglip(data, tmp_path):
    published = read_csv(data / "plantdoc" / "published.csv")
    rows = [row for row in published if row["crop"] in ("maize", "strawberry")][::30]
    (tmp_path / "photos").mkdir()
    for number, row in enumerate(rows):
        shutil.copy(data / "plantdoc" / row["image"], tmp_path / "photos" / f"{number}.jpg")
    (tmp_path / "photos" / "broken.jpg").write_text("no photo")
    result = run(tmp_path / "project", "predict", tmp_path / "photos")
    assert result.returncode == 0
    assert "broken.jpg" in result.stderr
    with reviewer.open(tmp_path / "project") as project:
        assert project.status()["reference"] == "zero-shot"
        crops = diagnoses(project, "zero-shot")
        assert sum(crops[f"{number}.jpg"][0] == row["crop"] for number, row in enumerate(rows)) >= 0.8 * len(rows)


def test_zero_shot_chooses_among_the_projects_diagnoses_and_keeps_them_through_a_resume(job, data):
    rows = read_csv(data / "plantdoc" / "published.csv")
    for crop in ("maize", "grape"):
        for number, row in enumerate(
            [other for other in rows if other["crop"] == crop and other["disease"] != "healthy"][:2]
        ):
            shutil.copy(data / "plantdoc" / row["image"], job.folder / f"{crop}{number}.jpg")
    job.project.import_labels(job.folder)
    job.project.import_labels(job.table("classes.csv", "crop,disease\ncorn,streak virus\ngrape,anthracnose"))
    with pytest.raises(KeyboardInterrupt):
        job.project.predict(batch_size=1, progress=Interrupting("Predicting", 2))
    job.decide("maize0.jpg", crop="teff", disease="smudge")
    made = job.project.predict()
    assert (made.source, made.photos) == ("zero-shot@1", 2)
    assert "among 2 diagnoses" in str(made)
    expected = {"maize": ("maize", "streak virus"), "grape": ("grape", "anthracnose")}
    assert diagnoses(job.project, "zero-shot") == {
        f"{crop}{n}.jpg": diagnosis for crop, diagnosis in expected.items() for n in (0, 1)
    }
    assert job.project.report()["sources"]["zero-shot"]["trained_on"] is None


def test_smolvlm_captions_a_photo(job, data):
    Image.open(next((data / "plantvillage" / "Tomato_healthy").iterdir())).save(job.folder / "leaf.png")
    job.project.predict(job.folder, model=tiny.SMOLVLM, source="smol")
    [row] = job.project.labels("smol").itertuples()
    assert "green" in row.caption.lower()
    assert row.reply


def test_a_reply_that_names_a_diagnosis_is_stored_as_that_label(job, speaker, monkeypatch):
    reply = "This maize leaf has rust."  # the tiny model's own words depend on how the processor rounds
    monkeypatch.setattr("reviewer_models.vision_language.VisionLanguage.ask", lambda _, shown, *a: [reply] * len(shown))
    job.rusty(2).project.predict(model=speaker, captions=False)
    rows = job.project.labels("tiny-vlm")
    assert rows[["crop", "disease", "reply"]].values.tolist() == [["maize", "rust", reply]] * 2


def test_a_reply_that_cannot_be_read_is_kept_and_is_no_label(job, speaker):
    made = job.usual().project.predict(model=speaker, captions=False)
    assert "No single diagnosis could be read in 4 of the replies" in str(made)
    rows = job.project.labels("tiny-vlm").set_index("image")
    assert rows.loc["a.jpg", ["crop", "disease", "pest", "caption"]].isna().all()
    assert job.card("a.jpg").details[Message("review.details.reply", source="tiny-vlm")] == rows.reply["a.jpg"] != ""
    job.decide("a.jpg")
    assert job.project.report()["sources"]["tiny-vlm"]["diagnosis"]["n"] == 0


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (None, "There is no model at"),
        ({"config.json": "{}"}, "holds no weights"),
        ({"model.safetensors": "cut short"}, "cannot be loaded"),
        ({"adapter_model.safetensors": "", "adapter_config.json": '{"base_model_name_or_path": "/gone"}'}, "`adapter`"),
    ],
)
def test_a_folder_that_is_no_model_is_explained_and_nothing_is_written(job, tmp_path, files, message):
    for name, text in (files or {}).items():
        (tmp_path / "model").mkdir(exist_ok=True)
        (tmp_path / "model" / name).write_text(text)
    before = job.usual().dump()
    with pytest.raises(reviewer.ReviewerError, match=message):
        job.project.predict(model=tmp_path / "model")
    assert job.dump() == before


def test_code_in_a_models_folder_is_never_run(job, backbone, tmp_path):
    folder = shutil.copytree(backbone, tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    auto = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": auto}))
    command = [sys.executable, "-m", "reviewer", "-p", job.usual().project.folder, "predict", "--model", folder]
    result = subprocess.run(command, input="y\ny\ny\n", capture_output=True, text=True)
    assert "cannot be loaded" in result.stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", [["predict"], ["train", "export", "out"], ["evaluate", "--model", "a/b"]])
def test_without_the_extra_a_command_says_how_to_install_it(job, command):
    script = "import sys; sys.modules['torch'] = None; from reviewer.cli import main; main()"
    arguments = [sys.executable, "-c", script, "-p", job.usual().project.folder, *command]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert result.returncode == 1
    assert "lacks torch. Install it with:" in result.stderr
    assert result.stderr.splitlines()[-1].startswith(f'"{sys.executable}" -m pip install ')
    assert "[models]" in result.stderr


def test_a_prediction_does_not_add_to_the_diagnoses_that_the_next_chooses_among(job, classifier, tmp_path):
    with reviewer.open(tmp_path / "other") as project:
        project.import_labels(job.many(3, "bare"))
        with project._handle.store.read() as conn:
            before = zero_shot_classes.of_project(conn)
        project.predict(model=classifier)
        with project._handle.store.read() as conn:
            assert zero_shot_classes.of_project(conn) == before


def test_a_model_given_in_the_wrong_place_is_refused_with_the_right_one(job, classifier):
    before = job.dump()
    with pytest.raises(reviewer.ReviewerError, match="holds a model, and not photos"):
        job.project.predict(classifier)
    with pytest.raises(reviewer.ReviewerError, match="To score the model in that folder, give it as `model`"):
        job.project.evaluate(str(classifier), against="dataset")
    assert job.dump() == before
