"""What a model's folder records of its training."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reviewer.modelling.optional_deps import DEFAULT_MODEL
from reviewer_models.checkpoints import Checkpoint

RECORD, PHOTOS = "training.json", "trained_on.txt"


def write(folder: Path, record: Mapping[str, Any], hashes: Iterable[str]) -> None:
    (folder / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    (folder / PHOTOS).write_text("".join(f"{sha256}\n" for sha256 in sorted(hashes)), encoding="utf-8")


def training_hashes(checkpoint: Checkpoint) -> set[str]:
    """Return the SHA-256 of each photo that a model is known to be trained on, as imported and as exported."""
    files = [part.folder / PHOTOS for part in (checkpoint, checkpoint.adapter) if part]
    return {sha256 for file in files if file.exists() for sha256 in file.read_text(encoding="utf-8").split()}


def is_from_export(checkpoint: Checkpoint) -> bool:
    return bool((checkpoint.adapter or checkpoint).settings(RECORD).get("export"))


def export_of(checkpoint: Checkpoint) -> str | None:
    """Return the id of the export that a model was trained on: empty if it has seen none, and None if nobody knows."""
    trained = checkpoint.adapter or checkpoint
    if is_from_export(checkpoint) and (trained.folder / PHOTOS).exists():
        record = trained.settings(RECORD)
        return None if record.get("base", {}).get("training_unknown") else str(record["export"]["id"])
    return "" if checkpoint.name == DEFAULT_MODEL else None


def of_base(base: Checkpoint) -> dict[str, object]:
    """Return what a trained model records of its base.

    The base's training is unknown if it learnt to diagnose from unlisted photos. General pre-training does not count.
    """
    is_unknown = base.kind == "four-head" and export_of(base) is None
    return {"name": base.name, "fingerprint": base.fingerprint, "training_unknown": is_unknown}
