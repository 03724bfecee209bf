import json
import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy

import reviewer
from reviewer_models import backbones, checkpoints, devices
from reviewer_models.four_head import Classes, FourHead
from reviewer_models.records import Recipe
from reviewer_models.training.classifier import Objective
from tests import tiny
from tests.support import free_port
from tests.tiny import Interrupting


def weights(folder):
    return load_file(next(folder.glob("*.safetensors")))


def record(folder):
    return json.loads((folder / "training.json").read_text())


def right(project, model):
    return project.evaluate(model=model, against="dataset")["models"][0]["heads"]["diagnosis"]["right"]


@pytest.mark.parametrize("library", [tiny.transformer, tiny.timm_model])
@pytest.mark.parametrize("tune", ["heads", "lora", "full"])
def test_each_way_of_tuning_learns_on_either_library(project, export, tmp_path, library, tune):
    base = library(tmp_path / "base")
    pace = {} if tune == "heads" else {"epochs": 40, "learning_rate": 0.005}
    out = project.train(export, tmp_path / "out", base=base, tune=tune, **pace).folder
    assert right(project, out) == 8
    assert not any("lora" in name for name in weights(out))
    before = [tensor for tensor in weights(base).values() if tensor.dim() > 1]
    after = [tensor for name, tensor in weights(out).items() if name.startswith("backbone.") and tensor.dim() > 1]
    kept = sum(any(torch.equal(own, tensor) for tensor in before) for own in after)
    assert kept == len(after) if tune == "heads" else kept < len(after)
    assert kept == 0 or tune != "full"


def test_a_model_records_its_export_its_recipe_and_only_its_training_photos(project, classifier):
    training = record(classifier)
    assert training["export"]["id"] == project.exports().id[0]
    assert (training["recipe"]["loss_weights"], training["recipe"]["smoothing"]) == ([1.5, 0.5, 1.0, 1.2], 0.1)
    assert training["run"]["device"] == ("cuda" if torch.cuda.is_available() else "cpu")
    assert len((classifier / "trained_on.txt").read_text().split()) == training["photos"] == 24
    assert not (classifier / "unfinished").exists()


def test_the_loss_is_the_published_sum_over_the_fields_that_are_known(export, backbone):
    encoder = backbones.pretrained(
        checkpoints.find(str(backbone), None, print), devices.best(place=torch.device("cpu"))
    )
    model, features = FourHead(encoder, Classes.read(export)), torch.randn(3, 32)
    targets = torch.tensor([[0, 1, 2, -100], [1, 0, -100, -100], [-100, 2, -100, -100]])
    loss = Objective(model, Recipe("heads", 1, 3, 1), targets)((features, [0, 1, 2], [0, 1, 2]))
    expected = (
        1.5 * cross_entropy(model.crop_head(features[:2]), targets[:2, 0], label_smoothing=0.1)
        + 0.5 * cross_entropy(model.category_head(features), targets[:, 1], label_smoothing=0.1)
        + cross_entropy(model.disease_head(features[:1]), targets[:1, 2], label_smoothing=0.1)
    )
    assert loss.item() == pytest.approx(expected.item())


def test_a_dataset_with_no_crops_and_no_pests_trains(job, backbone, tmp_path):
    tiny.coloured(job)
    with reviewer.open(tmp_path / "other") as project:
        rows = "".join(f"{n}-{m}.jpg,train,{name}\n" for n, name in enumerate(("rust", "healthy")) for m in range(8))
        project.import_labels(job.table("plain.csv", f"image,split,disease\n{rows}"))
        project.export(tmp_path / "plain", format="four-head", include="all")
        project.predict(model=project.train(tmp_path / "plain", tmp_path / "out", base=backbone).folder)
        assert project.labels("out").disease.tolist() == ["rust"] * 8 + ["healthy"] * 8
        assert project.status()["sources"]["out"]["fields"] == ["disease"]


def test_a_trained_model_is_a_base_that_passes_on_its_heads_and_its_photos(job, classifier, tmp_path):
    job.sheet("image,crop,disease\n0-2.jpg,apple,scab\n3-2.jpg,maize,rust")
    export = job.project.export(tmp_path / "few", format="four-head").folder
    out = job.project.train(export, tmp_path / "next", base=classifier, tune="lora", learning_rate=1e-6).folder
    assert right(job.project, out) == 8
    assert (record(out)["photos"], len((out / "trained_on.txt").read_text().split())) == (2, 24)


@pytest.mark.parametrize("tune", ["heads", "lora"])
def test_a_resumed_run_ends_where_an_unbroken_one_does(project, export, backbone, tmp_path, tune):
    asked = {"base": backbone, "tune": tune, "epochs": 3, "batch_size": 5}
    whole = project.train(export, tmp_path / "whole", **asked).folder
    with pytest.raises(KeyboardInterrupt):
        project.train(export, tmp_path / "out", **asked, progress=Interrupting("Training", 7))
    with pytest.raises(reviewer.ReviewerError, match="unfinished run with seed 0"):
        project.train(export, tmp_path / "out", **asked, seed=1)
    with pytest.raises(reviewer.ReviewerError, match="If it is being trained, let that finish"):
        project.predict(model=tmp_path / "out")
    assert "resumed after 7" in str(project.train(export, tmp_path / "out", **asked))
    torch.testing.assert_close(weights(tmp_path / "out"), weights(whole))


@pytest.mark.parametrize("tune", ["heads", "lora"])
def test_two_processes_train_the_model_that_one_does(project, export, backbone, tmp_path, tune):
    flags = ["--base", backbone, "--tune", tune, "--epochs", "3", "--batch-size", "5"]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    launch += ["--main_process_port", str(free_port()), "-m", "reviewer", "-p", project.folder]
    on_cpu = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(
        [*launch, "train", export, tmp_path / "two", *flags], capture_output=True, text=True, env=on_cpu
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("on CPU, in 2 processes") == 1
    if torch.cuda.is_available():
        subprocess.run([sys.executable, "-m", "reviewer", "train", export, tmp_path / "one", *flags], env=on_cpu)
    else:
        project.train(export, tmp_path / "one", base=backbone, tune=tune, epochs=3, batch_size=5)
    assert record(tmp_path / "two")["run"]["losses"] == pytest.approx(
        record(tmp_path / "one")["run"]["losses"], abs=0.01
    )
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=0.01, rtol=0.05)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"tune": "all"}, "Choose from: heads, lora, full"),
        ({"epochs": 0}, "epochs must be 1 or more"),
        ({"learning_rate": float("nan")}, "learning_rate must be above 0"),
        ({"loss_weights": (1, 1)}, "each of crop, category, disease, pest"),
        ({"freeze_encoder": True}, "freeze_encoder is for training on a llava export"),
    ],
)
def test_a_wrong_recipe_is_refused_before_anything_is_made(project, export, backbone, tmp_path, asked, message):
    with pytest.raises(reviewer.ReviewerError, match=message):
        project.train(export, tmp_path / "out", base=backbone, **asked)
    assert not (tmp_path / "out").exists()


def test_an_export_is_found_by_its_number_while_it_is_in_its_folder(job, export, backbone, tmp_path, monkeypatch):
    project, quick = job.project, {"base": backbone, "max_steps": 1}
    monkeypatch.chdir(tmp_path)
    assert project.train("1", "by-number", **quick).export == project.exports().id[0]
    project.export("1", format="four-head", include="all", seed=1)
    assert project.train("1", "by-folder", **quick).export == project.exports().id[1]
    assert project.train(1, "by-integer", **quick).export == project.exports().id[0]
    project.export(export, format="four-head", include="all", seed=2, overwrite=True)
    with pytest.raises(reviewer.ReviewerError, match="Export 1 is no longer in"):
        project.train(1, "replaced", **quick)
    with pytest.raises(reviewer.ReviewerError, match="has no export 9"):
        project.train(9, "unknown", **quick)


def test_what_cannot_be_trained_on_or_into_is_named(job, export, backbone, classifier, tmp_path):
    def refusal(folder, out=tmp_path / "out"):
        with pytest.raises(reviewer.ReviewerError) as error:
            job.project.train(folder, out, base=backbone)
        return str(error.value)

    assert "is no export's folder" in refusal(job.folder)
    assert "Export with the format four-head" in refusal(
        job.project.export(tmp_path / "csv", format="csv", include="all").folder
    )
    assert "never overwritten" in refusal(export, classifier)
    (export / "train" / "metadata.jsonl").write_text("")
    assert "metadata.jsonl has changed since it was exported" in refusal(export)


def test_scores_say_that_a_classifiers_heads_are_scored_alone(project, export, tmp_path):
    trained = project.train(export, tmp_path / "heads", base=tiny.transformer(tmp_path / "base"), max_steps=1)
    scores = project.evaluate(model=trained, against="dataset")
    assert scores["models"][0]["each_head_alone"]
    assert "the disease and pest rows score each head alone" in scores.summary
