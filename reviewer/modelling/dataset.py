"""An export, read back to be trained on."""

import csv
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.export import manifest as manifests
from reviewer.export.file_writer import CHECKSUMS
from reviewer.photos.scan import content_hash
from reviewer_models.records import HEADS, Dialogue, Labelled

CLASSIFIER, CONVERSATIONS = "four-head", "llava"
_TABLES = {CLASSIFIER: "train/metadata.jsonl", CONVERSATIONS: "train.json"}
_AGAIN = "Write it again with `reviewer remake`."


@dataclass(frozen=True)
class TrainingSet:
    """Its training split. No other is ever read."""

    folder: Path
    manifest: Mapping[str, Any]
    checksums: Mapping[str, str]

    @property
    def format(self) -> str:
        return str(self.manifest["options"]["format"])

    def labelled(self) -> tuple[list[Labelled], list[str]]:
        """With the hash of each photo as it was imported."""
        with (self.folder / _TABLES[CLASSIFIER]).open(encoding="utf-8") as stream:
            rows = (
                (row["file_name"], [row[f"{head}_id"] for head in HEADS], row["sha256"])
                for row in map(json.loads, stream)
            )
            found = [(Labelled(self.folder / "train" / name, indices), sha256) for name, indices, sha256 in rows]
        return [its for its, _ in found], [its for _, its in found]

    def dialogues(self) -> tuple[list[Dialogue], list[str]]:
        found = []
        with (self.folder / _TABLES[CONVERSATIONS]).open(encoding="utf-8") as stream:
            for row in (json.loads(line.rstrip(",\n")) for line in stream if line.startswith("{")):
                first, *rest = (turn["value"] for turn in row["conversations"])
                found.append(Dialogue(self.folder / row["image"], [first.removeprefix("<image>\n"), *rest]))
        files = {its.file for its in found}
        with (self.folder / "labels.csv").open(encoding="utf-8", newline="") as stream:
            return found, [row["sha256"] for row in csv.DictReader(stream) if self.folder / row["image"] in files]

    def hash_of(self, file: Path) -> str:
        return self.checksums[file.relative_to(self.folder).as_posix()]


def read(folder: Path) -> TrainingSet:
    """Its tables must be as they were exported, or the model's record would name an export that it never saw."""
    with _as_export(folder):
        manifest = json.loads((folder / manifests.FILE).read_bytes())
        lines = (folder / CHECKSUMS).read_text(encoding="utf-8").splitlines()
        found = TrainingSet(folder.resolve(), manifest, {line[66:]: line[:64] for line in lines})
        if found.format not in _TABLES:
            raise ReviewerError(
                f"{folder} is an export as {found.format}. Export with --format {CLASSIFIER} to train a classifier, "
                f"or --format {CONVERSATIONS} for a vision-language model."
            )
        if manifest["options"]["include"] == "changed":
            raise ReviewerError(
                f"{folder} holds only what changed since export {manifest['options']['since']}, and a model trained "
                "on it would learn nothing of the other photos. Train on an export of the settled photos, or of all."
            )
    if _TABLES[found.format] not in found.checksums:
        raise ReviewerError(f"{folder} has no training split. Export again, with photos in train.")
    for name, sha256 in found.checksums.items():
        if not os.path.isfile(folder / name):
            if name.startswith(("train", "images/")) or "/" not in name:
                raise ReviewerError(f"The export lacks {folder / name}. {_AGAIN}")
        elif name.endswith((".json", ".jsonl", ".npy", ".csv")) and content_hash(folder / name) != sha256:
            raise ReviewerError(f"{folder / name} has changed since it was exported. {_AGAIN}")
    return found


@contextmanager
def _as_export(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ReviewerError(
            f"{folder} is no export's folder. Make one with: reviewer export FOLDER --format {CLASSIFIER} --include all"
        ) from error
