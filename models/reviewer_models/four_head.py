"""One backbone with linear heads for crop, category, disease and pest, saved as the published DaViT-Base model is."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from reviewer_models import ModelError, backbones, checkpoints
from reviewer_models.backbones import Backbone
from reviewer_models.checkpoints import PUBLISHED, PUBLISHED_DATA, WEIGHTS, Checkpoint, loading
from reviewer_models.devices import Device
from reviewer_models.records import CATEGORIES, HEADS, MASK, MAX_ALTERNATIVES, MIN_PROBABILITY, Guess, Prediction

_PUBLISHED_BACKBONE = "davit_base.msft_in1k"
_SETTINGS = "four_head.json"
_VOCABULARIES = {head: f"{head}_vocab.json" for head in HEADS}


@dataclass(frozen=True)
class Classes:
    names: Mapping[str, Sequence[str]]
    """By head, in the order of its outputs."""
    mask: NDArray[np.bool_]
    """By crop, the diseases that occur on it."""

    @classmethod
    def read(cls, *folders: Path) -> "Classes":
        """Read each file from the first of `folders` that has it."""

        def file(name: str) -> Path:
            if path := next((folder / name for folder in folders if (folder / name).exists()), None):
                return path
            raise ModelError("models.file_missing", folder=folders[0], name=name, dataset=PUBLISHED_DATA)

        indices = {head: json.loads(file(name).read_bytes()) for head, name in _VOCABULARIES.items()}
        names = {head: sorted(by_name, key=by_name.get) for head, by_name in indices.items()}
        mask = np.load(file(MASK), allow_pickle=False).astype(bool)
        if mask.shape != (len(names["crop"]), len(names["disease"])) or sorted(names["category"]) != sorted(CATEGORIES):
            raise ModelError("models.mask_mismatch", folder=folders[0])
        return cls(names, mask)


class FourHead(torch.nn.Module):
    def __init__(self, encoder: Backbone, classes: Classes) -> None:
        super().__init__()
        self.encoder, self.classes = encoder, classes
        self.backbone = encoder.network
        width = encoder.width()
        for head in HEADS:
            # A head with no class, as pests have in many datasets, keeps one output that is never read.
            outputs = len(classes.names[head]) or 1
            self.add_module(f"{head}_head", torch.nn.Linear(width, outputs, device=encoder.device.place))

    @property
    def heads(self) -> list[torch.nn.Linear]:
        return [getattr(self, f"{head}_head") for head in HEADS]

    @torch.no_grad()
    def predict(self, embeddings: NDArray[np.float16]) -> list[Prediction]:
        features = torch.tensor(embeddings, dtype=torch.float32, device=self.encoder.device.place)
        scores = [head(features).cpu().double().softmax(1).numpy() for head in self.heads]
        return [decide(self.classes, *row) for row in zip(*scores, strict=True)]

    def save(self, folder: Path) -> None:
        """The weights come last, and whole, since a folder that has them counts as a model."""
        (folder / "backbone").mkdir(exist_ok=True)
        self.encoder.save_settings(folder / "backbone")
        (folder / _SETTINGS).write_text(json.dumps({"embeddings": self.encoder.key}), encoding="utf-8")
        for head, name in _VOCABULARIES.items():
            indices = {label: index for index, label in enumerate(self.classes.names[head])}
            (folder / name).write_text(json.dumps(indices, indent=2), encoding="utf-8")
        np.save(folder / MASK, self.classes.mask)
        save_file({name: tensor.contiguous() for name, tensor in self.state_dict().items()}, folder / WEIGHTS)


def load(checkpoint: Checkpoint, device: Device) -> FourHead:
    folders, files = [checkpoint.folder], (*_VOCABULARIES.values(), MASK)
    if checkpoint.name.lower() == PUBLISHED.lower():
        folders.append(checkpoints.download(PUBLISHED_DATA, files, lambda *_, **__: None, "dataset"))
    with loading(checkpoint):
        classes = Classes.read(*folders)
        if settings := checkpoint.settings(_SETTINGS):
            inner = checkpoint.folder / "backbone"
            backbone = backbones.from_folder(checkpoint, inner, device, settings["embeddings"], pretrained=False)
        else:
            backbone = backbones.Timm(_PUBLISHED_BACKBONE, device, checkpoint.fingerprint, pretrained=False)
        model = FourHead(backbone, classes)
        model.load_state_dict(load_file(checkpoint.folder / WEIGHTS))
    return model.eval()


def decide(classes: Classes, *scores: NDArray[np.float64]) -> Prediction:
    """Return the prediction that follows from each head's probabilities.

    The crop head names the crop. The category head says whether it is healthy or has a disease or a pest, and that
    head names which. A guess's probability is the product of the three.
    """
    crop, category, disease, pest = scores
    names = classes.names
    is_ill = np.array([name.lower() != "healthy" for name in names["disease"]], bool)
    shares = dict(zip(names["category"], category, strict=True))
    guesses: list[Guess] = []
    for place in np.argsort(-crop)[:MAX_ALTERNATIVES].tolist():
        crop_name = names["crop"][place] if names["crop"] else None
        # Nothing is known of a crop whose row is empty, so nothing is ruled out.
        row = classes.mask[place] if crop_name and classes.mask[place].any() else np.ones_like(is_ill)
        ill, pests = _ranked(names["disease"], disease, row & is_ill), _ranked(names["pest"], pest)
        options: dict[str, list[tuple[str | None, str | None, float]]] = {
            "healthy": [("healthy", None, 1.0)],
            "disease": [(name, None, share) for name, share in ill],
            "pest/weed": [(None, name, share) for name, share in pests],
        }
        possible = sorted((kind for kind in options if options[kind]), key=lambda kind: -shares[kind])
        scale = crop[place] / sum(shares[kind] for kind in possible)
        if not guesses:
            rankings = {"disease": _ranked(names["disease"], disease, row), "pest": pests}
            heads = {head: ranking[0][0] for head, ranking in rankings.items() if ranking}
            heads["category"] = names["category"][int(category.argmax())]
        guesses += (
            Guess(crop_name, disease_name, pest_name, min(1.0, float(scale * shares[kind] * share)))
            for kind in possible
            for disease_name, pest_name, share in options[kind]
        )
    others = sorted((g for g in guesses[1:] if g.probability >= MIN_PROBABILITY), key=lambda guess: -guess.probability)
    return Prediction([guesses[0], *others[:MAX_ALTERNATIVES]], heads)


def _ranked(
    names: Sequence[str], scores: NDArray[np.float64], allowed: NDArray[np.bool_] | None = None
) -> list[tuple[str, float]]:
    """Return the likeliest of the names allowed, each with its share among them."""
    places = np.arange(len(names)) if allowed is None else np.flatnonzero(allowed)
    total = scores[places].sum() or 1
    return [(names[index], scores[index] / total) for index in places[np.argsort(-scores[places])[:MAX_ALTERNATIVES]]]
