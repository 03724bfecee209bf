"""A timm or transformers network that turns a photo into one vector."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModel

from reviewer_models.checkpoints import Checkpoint, loading
from reviewer_models.devices import Device

Inputs = Mapping[str, torch.Tensor]


class Backbone:
    """`key` is the same for backbones that give the same vectors, and None for one that has been tuned."""

    network: Any
    side: int
    """The pixels that it scales a photo's shorter side to."""

    def __init__(self, device: Device, key: str | None) -> None:
        self.device, self.key = device, key
        self.batch_size = 4 if device.is_cpu else 64  # more than four no longer fit a processor's cache
        self.network.to(device.place).eval()

    def prepare(self, photo: Image.Image) -> Inputs:
        """Return a batch of one. Any thread may call it."""
        raise NotImplementedError

    def save_settings(self, folder: Path) -> None:
        """Save what `from_folder` needs, less the weights."""
        raise NotImplementedError

    def features(self, prepared: Sequence[Inputs]) -> torch.Tensor:
        batch = {name: torch.cat([inputs[name] for inputs in prepared]).to(self.device.place) for name in prepared[0]}
        with self.device.autocast():
            return self._pooled(batch).flatten(1).float()

    @torch.no_grad()
    def embed(self, prepared: Sequence[Inputs]) -> NDArray[np.float16]:
        """Return vectors in the precision that they are stored in, so that stored and fresh ones agree."""
        return self.features(prepared).half().cpu().numpy()

    def width(self) -> int:
        return int(self.embed([self.prepare(Image.new("RGB", (self.side, self.side)))]).shape[1])

    def _pooled(self, batch: Inputs) -> torch.Tensor:
        raise NotImplementedError


class Timm(Backbone):
    def __init__(self, name: str, device: Device, key: str | None, *, pretrained: bool) -> None:
        import timm  # seconds that other backbones need not pay

        self.network = timm.create_model(name, pretrained=pretrained, num_classes=0)
        self._settings = {"architecture": name, "pretrained_cfg": self.network.pretrained_cfg}
        if name.startswith("local-dir:"):
            self._settings = json.loads(Path(name.partition(":")[2], "config.json").read_bytes())
        data = timm.data.resolve_model_data_config(self.network)
        self._transform = timm.data.create_transform(**data)
        self.side = int(data["input_size"][-1] / data["crop_pct"])
        super().__init__(device, key)

    def prepare(self, photo: Image.Image) -> Inputs:
        return {"pixels": self._transform(photo)[None]}

    def save_settings(self, folder: Path) -> None:
        (folder / "config.json").write_text(json.dumps(self._settings, indent=2), encoding="utf-8")

    def _pooled(self, batch: Inputs) -> torch.Tensor:
        pooled: torch.Tensor = self.network(batch["pixels"])
        return pooled


class Transformer(Backbone):
    def __init__(self, model: Any, folder: Path, device: Device, key: str | None) -> None:
        self.network = getattr(model, "vision_model", model)
        self._processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
        if hasattr(getattr(self.network, "pooler", None), "dense"):
            self.network.pooler = None  # ViT's, which most checkpoints leave at random
        size = dict(self._processor.size or {})
        self.side = size.get("shortest_edge") or size.get("height") or 384
        super().__init__(device, key)

    def prepare(self, photo: Image.Image) -> Inputs:
        return dict(self._processor(images=photo, return_tensors="pt"))

    def save_settings(self, folder: Path) -> None:
        self.network.config.save_pretrained(folder)
        self._processor.save_pretrained(folder)

    def _pooled(self, batch: Inputs) -> torch.Tensor:
        output = self.network(**batch)
        pooled: torch.Tensor = output["pooler_output"] if "pooler_output" in output else output[0][:, 0]
        return pooled


def from_folder(checkpoint: Checkpoint, folder: Path, device: Device, key: str | None, *, pretrained: bool) -> Backbone:
    with loading(checkpoint):
        if "architecture" in json.loads((folder / "config.json").read_bytes()):
            return Timm(f"local-dir:{folder}", device, key, pretrained=pretrained)
        if pretrained:
            model = AutoModel.from_pretrained(folder, trust_remote_code=False, dtype=torch.float32)
        else:
            model = AutoModel.from_config(AutoConfig.from_pretrained(folder, trust_remote_code=False))
        return Transformer(model, folder, device, key)


def pretrained(checkpoint: Checkpoint, device: Device) -> Backbone:
    return from_folder(checkpoint, checkpoint.folder, device, checkpoint.fingerprint, pretrained=True)
