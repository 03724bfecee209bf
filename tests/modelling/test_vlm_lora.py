import json
import shutil

import pytest
import torch
import transformers

from reviewer.modelling import loader
from reviewer_models import checkpoints, devices
from reviewer_models.records import Dialogue, Recipe
from reviewer_models.training import vlm_lora
from reviewer_models.vision_language import VisionLanguage

INSIDE = {"vision encoder": ".vision_model.", "connector": ".connector.", "language model": ".text_model."}
TURNS = (["Is this rust?", "No. This is scab."], ["Name the crop.", "Maize.", "Is Maize. its name?", "Yes."])


def prepared(speaker, job, **recipe):
    model = VisionLanguage(checkpoints.find(str(speaker), None, print), devices.best())
    examples = [Dialogue(job.photo(f"{place}.jpg"), turns) for place, turns in enumerate(TURNS)]
    task = vlm_lora.task(model, examples, Recipe("lora", 1, 2, 1e-3, **recipe), loader.read)
    return model, task, task.load([0, 1], [0, 1], 0)


@pytest.mark.parametrize(("frozen", "parts"), [(False, list(INSIDE)), (True, ["connector", "language model"])])
def test_all_three_parts_get_gradients_and_two_when_the_encoder_is_frozen(speaker, job, frozen, parts):
    _, task, batch = prepared(speaker, job, freeze_encoder=frozen)
    task.model.train()(batch).backward()
    moved = [name for name, param in task.model.named_parameters() if param.grad is not None and param.grad.any()]
    assert [part for part, inside in INSIDE.items() if any(inside in name for name in moved)] == parts
    assert all("lora_" in name for name in moved)
    assert [part for part, (trained, _) in task.groups.items() if trained] == parts


def test_the_loss_is_on_the_answers_alone(speaker, job):
    model, task, (inputs, labels, _) = prepared(speaker, job)
    end = "<end_of_utterance>\n"
    learned = [model.processor.decode(row[row != -100]) for row in labels]
    assert learned == [f" No. This is scab.{end}", f" Maize.{end} Yes.{end}"]
    inputs, labels, _ = task.load([1], [1], 0)
    with torch.no_grad():
        own, theirs = task.model.eval()((inputs, labels, 1)), model.model(**inputs, labels=labels).loss
    assert own.item() == pytest.approx(theirs.item(), rel=1e-3)


@pytest.mark.parametrize(
    ("family", "inside"),
    [
        ("llava", ("vision_tower", "projector", "language_model")),
        ("qwen3_vl", ("visual.blocks", "merger", "language_model")),
    ],
)
def test_the_parts_of_other_families_are_told_apart(family, inside):
    with torch.device("meta"):
        model = transformers.AutoModelForImageTextToText.from_config(transformers.AutoConfig.for_model(family))
    layers = vlm_lora._linear_layers(model)
    assert set(layers.values()) == set(INSIDE)
    assert all(inside[vlm_lora.PARTS.index(part)] in name for name, part in layers.items())


def test_an_adapter_learns_what_it_is_shown_and_comes_back_for_review(job, speaker, tmp_path):
    rows = "".join(f"{n}.jpg,train,maize,rust\n" for n in range(6))
    job.source("dataset", f"image,split,crop,disease\n{rows}new.jpg,test,maize,rust")
    export = job.project.export(tmp_path / "export", format="llava", include="all").folder
    base = shutil.copytree(speaker, tmp_path / "base")
    out = job.project.train(export, tmp_path / "adapter", base=base, epochs=30, learning_rate=0.02).folder
    first, last = json.loads((out / "training.json").read_text())["run"]["losses"]
    assert last < first / 2
    job.project.predict(model=out, captions=False)
    job.project.predict(model=base.rename(tmp_path / "moved"), adapter=out, source="apart", captions=False)
    job.project.predict(model=tmp_path / "moved", source="bare", captions=False)
    replies = {name: job.project.labels(name).reply.tolist() for name in ("adapter", "apart", "bare")}
    assert replies["adapter"] == replies["apart"] != replies["bare"]
    assert job.project.labels("adapter").crop.tolist() == ["maize"] * 7
    assert job.project.evaluate("adapter", against="dataset", split=["train", "test"])["left_out"]["trained_on"] == 6
