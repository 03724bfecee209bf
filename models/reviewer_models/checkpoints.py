"""Finding a model's files, in a folder or on the Hugging Face Hub, and telling what kind of model they are."""

import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from reviewer_models import ModelError
from reviewer_models.records import Progress

PUBLISHED = "DigiGreen/crop-disease-pest-detection-dg"
PUBLISHED_DATA = "DigiGreen/Crop-Disease-Image-Eval-Synthetic"
WEIGHTS = "model.safetensors"

Kind = Literal["four-head", "zero-shot", "vision-language", "backbone"]

_FILES = ("*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.npy")
_OLDER_WEIGHTS = ("pytorch_model*.bin", "adapter_model.bin")
_DECIDING = ("*config.json", "*vocab.*", "tokenizer.*", "chat_template.*", "*.safetensors", "*.npy", *_OLDER_WEIGHTS)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    """Its id on the Hub, or its folder's full path."""
    folder: Path
    adapter: "Checkpoint | None" = None

    @property
    def title(self) -> str:
        return Path((self.adapter or self).name).name

    @cached_property
    def fingerprint(self) -> str:
        """Changes with its weights and settings, and not with where they are, or with notes kept beside them."""
        found = hashlib.sha256((self.adapter.fingerprint if self.adapter else "").encode())
        for file in sorted(its for pattern in _DECIDING for its in self.folder.glob(pattern)):
            with file.open("rb") as stream:
                found.update(hashlib.file_digest(stream, "sha256").digest())
        return found.hexdigest()[:32]

    @cached_property
    def kind(self) -> Kind:
        from safetensors import safe_open
        from transformers.models.auto import modeling_auto as known

        with explained(self):
            if (self.folder / WEIGHTS).exists():
                with safe_open(self.folder / WEIGHTS, "numpy") as tensors:
                    if "crop_head.weight" in tensors.keys():  # noqa: SIM118 (it is no mapping)
                        return "four-head"
            kind = self.settings("config.json").get("model_type")
        if kind in known.MODEL_FOR_ZERO_SHOT_IMAGE_CLASSIFICATION_MAPPING_NAMES:
            return "zero-shot"
        return "vision-language" if kind in known.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES else "backbone"

    def settings(self, name: str) -> dict[str, Any]:
        """One of its JSON files, or nothing if it lacks that."""
        with explained(self):
            file = self.folder / name
            return dict(json.loads(file.read_bytes())) if file.exists() else {}


def find(name: str, adapter: str | None, progress: Progress) -> Checkpoint:
    """An adapter that is named alone brings the model that it was trained on."""
    found = _located(name, progress)
    if adapter:
        found = Checkpoint(found.name, found.folder, _located(adapter, progress))
    elif base := found.settings("adapter_config.json").get("base_model_name_or_path"):
        try:
            return find(base, name, progress)
        except ModelError as error:
            raise ModelError(f"{name} is an adapter. {error} Name its model, and give it as --adapter.") from error
    if found.adapter and not found.adapter.settings("adapter_config.json"):
        raise ModelError(f"{found.adapter.name} has no adapter_config.json, so it is no PEFT adapter.")
    if found.adapter and found.kind != "vision-language":
        raise ModelError(f"An adapter goes with a vision-language model, and {name} is none.")
    return found


def download(repository: str, patterns: Sequence[str], progress: Progress, kind: str = "model") -> Path:
    """Offline, the copy in the Hub's cache serves."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *given: Any, **named: Any) -> None:
            super().__init__(*given, **named | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: object, **__: object) -> None:
            if self.unit == "B" and self.total:
                progress(f"Downloading {repository}, in MB", int(self.n) // 10**6, int(self.total) // 10**6)

    options: dict[str, Any] = {"allow_patterns": list(patterns), "ignore_patterns": "*/*", "tqdm_class": Bar}
    try:
        return Path(snapshot_download(repository, repo_type=kind, **options))
    except Exception as error:  # each of its HTTP libraries has errors of its own
        raise ModelError(
            f"{repository} is no folder here, and could not be fetched from the Hugging Face Hub ({_gist(error)}). "
            "Check the name and the connection. A private or gated model needs HF_TOKEN."
        ) from error


@contextmanager
def explained(checkpoint: Checkpoint) -> Iterator[None]:
    """For loading, in which the libraries raise all sorts."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"{checkpoint.name} cannot be loaded: {_gist(error)}. Check that it is whole.") from error


def _located(name: str, progress: Progress) -> Checkpoint:
    path = Path(os.path.expanduser(name))
    if os.path.isfile(path) and path.suffix == ".safetensors":
        path = path.parent
    if os.path.isdir(path):
        found = Checkpoint(str(path.resolve()), path.resolve())
    elif re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not os.path.isdir(path.parent):
        found = Checkpoint(name, download(name, _FILES, progress))
        if not any(found.folder.glob("*.safetensors")):
            download(name, _OLDER_WEIGHTS, progress)
    else:
        raise ModelError(f"There is no model at {name}. Give its folder, or its id on the Hub, as in OWNER/NAME.")
    if not any(any(found.folder.glob(its)) for its in ("*.safetensors", *_OLDER_WEIGHTS)):
        raise ModelError(f"{name} holds no weights, such as {WEIGHTS}. If it is being trained, let that finish.")
    return found


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:300].rstrip(". ") or type(error).__name__
