import json
import os
import shutil

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torchvision import transforms

import reviewer
from reviewer_models.checkpoints import PUBLISHED, PUBLISHED_DATA
from reviewer_models.four_head import Classes, decide
from reviewer_models.records import CATEGORIES, HEADS, MASK
from tests.support import read_csv, run

CLASSES = Classes(
    {
        "crop": ["apple", "maize", "teff"],
        "category": CATEGORIES,
        "disease": ["healthy", "scab", "smut"],
        "pest": ["mite"],
    },
    np.array([[1, 1, 0], [1, 0, 1], [1, 0, 0]], bool),
)


def decided(crop, category):
    return decide(CLASSES, *map(np.array, (crop, category, (0.1, 0.2, 0.7), (1.0,))))


def test_the_predicted_crop_masks_diseases():
    prediction = decided((0.6, 0.4, 0), (0.2, 0.7, 0.1))
    assert prediction.guesses[0] == ("apple", "scab", None, pytest.approx(0.6 * 0.7))
    assert prediction.guesses[1] == ("maize", "smut", None, pytest.approx(0.4 * 0.7))
    assert sum(guess.probability for guess in prediction.guesses) == pytest.approx(1)
    assert prediction.heads == {"category": "disease", "disease": "scab", "pest": "mite"}


def test_no_crop_masks_a_pest_and_one_with_no_disease_gets_none():
    assert [decided(crop, (0.1, 0.2, 0.7)).guesses[0].pest for crop in np.eye(3)] == ["mite"] * 3
    assert decided((0, 0, 1), (0.2, 0.7, 0.1)).guesses[0] == ("teff", "healthy", None, pytest.approx(2 / 3))


class Published(torch.nn.Module):
    """The published architecture, with random weights."""

    def __init__(self):
        super().__init__()
        self.backbone = timm.create_model("davit_base.msft_in1k", num_classes=0)
        for head, size in zip(HEADS, (110, 3, 285, 92), strict=True):
            self.add_module(f"{head}_head", torch.nn.Linear(1024, size))


@pytest.fixture(scope="module")
def published(tmp_path_factory, data):
    torch.manual_seed(0)
    folder, model = tmp_path_factory.mktemp("published"), Published().eval()
    for head in HEADS:
        getattr(model, f"{head}_head").weight.data *= 20
        shutil.copy(data / "digigreen" / f"{head}_vocab.json", folder)
    save_file(model.state_dict(), folder / "model.safetensors")
    np.save(folder / MASK, np.random.default_rng(0).random((110, 285)) < 0.05)
    return folder, model


@pytest.fixture
def photos(job, data):
    for number, row in enumerate(read_csv(data / "plantdoc" / "published.csv")[::600]):
        Image.open(data / "plantdoc" / row["image"]).crop((0, 0, 416, 300)).save(job.folder / f"{number}.png")
    job.project.import_labels(job.folder)
    return sorted(job.folder.iterdir())


def test_a_checkpoint_of_the_published_architecture_predicts_as_plain_timm_does(project, published, photos):
    folder, model = published
    tensors = load_file(folder / "model.safetensors")
    assert (len(tensors), round(sum(tensor.numel() for tensor in tensors.values()) / 1e6, 1)) == (410, 87.4)
    project.predict(model=folder, source="davit", full_precision=True)
    prepare = transforms.Compose(
        [
            transforms.Resize(235, transforms.InterpolationMode.BICUBIC),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ]
    )
    names = {head: json.loads((folder / f"{head}_vocab.json").read_text()) for head in HEADS}
    for file, row in zip(photos, project.labels("davit").itertuples(), strict=True):
        with torch.no_grad():
            features = model.backbone(prepare(Image.open(file))[None])[0]
            crop, category, disease, pest = (getattr(model, f"{head}_head")(features) for head in HEADS)
        allowed = torch.tensor(np.load(folder / MASK)[crop.argmax()])
        allowed[names["disease"]["healthy"]] = False
        problem = (torch.zeros(1), disease[allowed], pest)[category.argmax()]
        expected = crop.softmax(0).max() * category.softmax(0).max() * problem.softmax(0).max()
        assert row.confidence == pytest.approx(float(expected), abs=0.01)
        assert row.crop == list(names["crop"])[crop.argmax()]


def test_by_its_hub_id_it_takes_its_mask_from_the_published_dataset(project, published, photos, tmp_path, monkeypatch):
    for kind, name in (("models", PUBLISHED), ("datasets", PUBLISHED_DATA)):
        cached = tmp_path / "hub" / f"{kind}--{name.replace('/', '--')}"
        (snapshot := cached / "snapshots" / ("0" * 40)).mkdir(parents=True)
        (cached / "refs").mkdir()
        (cached / "refs" / "main").write_text("0" * 40)
        for file in published[0].iterdir():
            if (file.name == MASK) == (kind == "datasets"):
                (snapshot / file.name).symlink_to(file)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "has labels for 3 photos" in run(project.folder, "predict", "--model", PUBLISHED).stderr


def test_a_folder_without_the_mask_says_where_it_is(project, published, photos, tmp_path):
    folder = shutil.copytree(published[0], tmp_path / "bare", ignore=lambda *_: [MASK], copy_function=os.link)
    with pytest.raises(reviewer.ReviewerError, match=f"lacks {MASK}.*{PUBLISHED_DATA}"):
        project.predict(model=folder)
