import json
import re
import shutil
from functools import cache

import pytest
import torch

from reviewer.modelling import loader
from reviewer_models import chat_format, checkpoints, devices
from reviewer_models.records import Dialogue, Recipe
from reviewer_models.training import loop, vlm_lora
from reviewer_models.vision_language import VisionLanguage
from tests import tiny_families

QWEN = ("visual.blocks", "merger", "language_model"), "{}<|im_end|>"
LLAVA = ("vision_tower", "multi_modal_projector", "language_model"), " {}</s>"
FAMILIES = {
    "SmolVLM": (("vision_model", "connector", "text_model"), " {}<end_of_utterance>"),
    "LLaVA-1.5": LLAVA,
    "LLaVA-NeXT": LLAVA,
    "Qwen2.5-VL": QWEN,
    "Qwen3-VL": QWEN,
    "Qwen3.5": QWEN,
    "Gemma 3": (LLAVA[0], "{}<end_of_turn>"),
}
"""What the weights of each family's three parts are called, and how it writes an answer."""
TURNS = (
    ["Is this rust?", "No. This is scab."],
    ["Name the crop.", "Maize.", "Is Maize. its name?", "Yes.", "How many spots? Yes.", "3"],
)
each_family = pytest.mark.parametrize("family", FAMILIES)


@pytest.fixture(scope="module")
def base(speaker, tmp_path_factory):
    """Gives a family's folder."""
    make = cache(lambda family: tiny_families.make(family, tmp_path_factory.mktemp("vlm")))
    return lambda family: speaker if family == "SmolVLM" else make(family)


def loaded(folder):
    return VisionLanguage(checkpoints.find(str(folder), None, print), devices.best(full_precision=True))


def prepared(folder, job, **recipe):
    model = loaded(folder)
    examples = [Dialogue(job.photo(f"{place}.jpg"), turns) for place, turns in enumerate(TURNS)]
    task = vlm_lora.task(model, examples, Recipe("lora", 1, 2, 1e-3, **recipe), loader.read)
    return model, task, task.load([0, 1], [0, 1], 0)


def parts_of(family, names):
    inside = dict(zip(vlm_lora.PARTS, FAMILIES[family][0], strict=True))
    return [part for part in inside if any(inside[part] in name for name in names)]


@each_family
def test_the_loss_is_on_the_answers_and_their_end_marks_alone(base, job, family):
    model, task, batch = prepared(base(family), job)
    inputs, labels, _ = batch
    assert not inputs["attention_mask"].all()
    learned = [model.processor.decode(row[row != -100]) for row in labels]
    assert learned == ["".join(map(FAMILIES[family][1].format, turns[1::2])) for turns in TURNS]
    with torch.no_grad():
        padded = task.model.eval()(batch).item()
        alone = [task.load([at], [at], 0) for at in (0, 1)]
        theirs = [model.model(**inputs, labels=labels).loss.item() for inputs, labels, _ in alone]
    assert padded == pytest.approx(sum(theirs) / 2, rel=1e-3)


@each_family
def test_the_text_is_the_templates_own_but_for_a_missing_end_mark_or_thinking_block(base, family):
    model, turns = loaded(base(family)), TURNS[1]
    messages = [
        {"role": "assistant" if n % 2 else "user", "content": [{"type": "text", "text": turn}]}
        for n, turn in enumerate(turns)
    ]
    messages[0]["content"].insert(0, {"type": "image"})
    expected = model.processor.apply_chat_template(messages)
    for answer in turns[1::2]:
        if family == "LLaVA-1.5":
            expected = expected.replace(f"ASSISTANT: {answer} ", f"ASSISTANT: {answer}</s>")
        if family == "Qwen3.5":
            expected = expected.replace(f"assistant\n{answer}", f"assistant\n<think>\n\n</think>\n\n{answer}")
    text, answers = model.chat.conversation(turns)
    assert text == expected.rstrip()
    asked = model.processor.apply_chat_template(messages[:1], add_generation_prompt=True, enable_thinking=False)
    assert model.chat.prompt(turns[0]) == text[: answers[0].start] == asked


def test_a_thinking_block_that_cannot_be_turned_off_is_closed(base):
    processor = loaded(base("Qwen3.5")).processor
    processor.chat_template = "{% set enable_thinking = true %}" + processor.chat_template
    assert chat_format.read(processor).prompt("Why?").endswith("assistant\n<think>\n\n</think>\n\n")


def test_a_template_for_one_question_can_be_asked_but_has_no_end_to_learn(base):
    processor = loaded(base("LLaVA-1.5")).processor
    processor.chat_template = "<image>{{ messages[0].content[1].text }}:"
    chat = chat_format.read(processor)
    assert (chat.prompt("Why?"), chat.stop) == ("<image>Why?:", "")


@each_family
def test_all_three_parts_change_and_once_saved_and_loaded_the_model_answers_and_stops(base, job, tmp_path, family):
    model, file = loaded(base(family)), job.photo("leaf.jpg")
    recipe = Recipe("lora", 40, 1, 0.01)
    task = vlm_lora.task(model, [Dialogue(file, TURNS[1][:4])], recipe, loader.read)
    run = loop.fit(loop.Session(loop.ProcessGroup(), recipe, tmp_path, lambda *_, **__: None), task)
    assert list(run.parameters) == list(vlm_lora.PARTS)
    model.model.peft_config["default"].base_model_name_or_path = str(base(family))
    model.model.save_pretrained(tmp_path / "adapter", save_embedding_layers=False)
    again = loaded(tmp_path / "adapter")
    photo = loader.read(file, again.side)
    assert again.ask([photo, photo], [TURNS[1][0], "Is this a longer question?"], 20)[0] == "Maize."
    before = loaded(base(family)).model.state_dict()
    trained, reloaded = (each.model.merge_and_unload().state_dict() for each in (model, again))
    torch.testing.assert_close(reloaded, trained)
    changed = [name for name in before if not torch.equal(before[name], reloaded[name])]
    assert parts_of(family, changed) == list(vlm_lora.PARTS)


@each_family
def test_a_frozen_encoder_leaves_the_other_two_parts_to_learn(base, job, family):
    _, task, batch = prepared(base(family), job, freeze_encoder=True)
    task.model.train()(batch).backward()
    moved = [name for name, param in task.model.named_parameters() if param.grad is not None and param.grad.any()]
    assert all("lora_" in name for name in moved)
    trained = [part for part, (weights, _) in task.groups.items() if weights]
    assert parts_of(family, moved) == trained == ["connector", "language model"]


@each_family
@pytest.mark.filterwarnings("error:.*checkpointing.*:FutureWarning")
def test_checkpointing_as_on_a_gpu_gives_the_same_gradients(base, job, monkeypatch, family):
    gradients = []
    for is_cpu in (True, False):
        monkeypatch.setattr(devices.Device, "is_cpu", is_cpu)
        torch.manual_seed(0)
        model, task, batch = prepared(base(family), job)
        assert any(getattr(layer, "gradient_checkpointing", False) for layer in model.model.modules()) != is_cpu
        task.model.train()(batch).backward()
        gradients.append({name: param.grad for name, param in task.model.named_parameters() if param.grad is not None})
    torch.testing.assert_close(*gradients)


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
    # So small a model babbles, and which of the answers' words it says depends on how the processor rounds.
    taught = {"maize", "rust", "photo", "diagnosis"}
    assert all(taught & set(re.findall(r"\w+", reply)) for reply in replies["adapter"])
    assert not any(taught & set(re.findall(r"\w+", reply)) for reply in replies["bare"])
    assert job.project.evaluate("adapter", against="dataset", split=["train", "test"])["left_out"]["trained_on"] == 6
