"""What a model's folder records of its training."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reviewer.modelling.optional_deps import DEFAULT_MODEL
from reviewer_models.checkpoints import Checkpoint

RECORD, PHOTOS = "training.json", "trained_on.txt"
UNKNOWN = "training_unknown"


def write(folder: Path, record: Mapping[str, Any], hashes: Iterable[str]) -> None:
    (folder / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    (folder / PHOTOS).write_text("".join(f"{its}\n" for its in sorted(hashes)), encoding="utf-8")


def hashes(checkpoint: Checkpoint) -> set[str]:
    """The SHA-256 of each photo that it is known to be trained on, as imported and as exported."""
    files = [its.folder / PHOTOS for its in (checkpoint, checkpoint.adapter) if its]
    return {its for file in files if file.exists() for its in file.read_text(encoding="utf-8").split()}


def is_from_export(checkpoint: Checkpoint) -> bool:
    return bool((checkpoint.adapter or checkpoint).settings(RECORD).get("export"))


def export_of(checkpoint: Checkpoint) -> str | None:
    """The id of the export that it was trained on. Empty for a model that has seen none, and None if nobody knows."""
    trained = checkpoint.adapter or checkpoint
    if is_from_export(checkpoint) and (trained.folder / PHOTOS).exists():
        record = trained.settings(RECORD)
        return None if record.get("base", {}).get(UNKNOWN) else str(record["export"]["id"])
    return "" if checkpoint.name == DEFAULT_MODEL else None


def is_unknown(base: Checkpoint) -> bool:
    """Whether it learnt to diagnose from photos that nobody listed. General pre-training is not counted."""
    return base.kind == "four-head" and export_of(base) is None
