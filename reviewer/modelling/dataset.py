"""An export, read back to be trained on."""

import csv
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.export.file_writer import CHECKSUMS
from reviewer.export.manifest import FILE as MANIFEST
from reviewer.photos.scan import content_hash
from reviewer_models.records import HEADS, Dialogue, LabelledFile

CLASSIFIER, CONVERSATIONS = "four-head", "llava"
_TABLES = {CLASSIFIER: "train/metadata.jsonl", CONVERSATIONS: "train.json"}


@dataclass(frozen=True)
class TrainingSet:
    """An export's training split. No other split is ever read."""

    folder: Path
    format: str
    manifest: Mapping[str, Any]
    checksums: Mapping[str, str]

    def labelled_files(self) -> tuple[list[LabelledFile], list[str]]:
        """Return the examples, and the hash that each photo had when it was imported."""
        examples, hashes = [], []
        with (self.folder / _TABLES[CLASSIFIER]).open(encoding="utf-8") as stream:
            for row in map(json.loads, stream):
                examples.append(LabelledFile(self.folder / "train" / row["file_name"], [row[f"{h}_id"] for h in HEADS]))
                hashes.append(row["sha256"])
        return examples, hashes

    def dialogues(self) -> tuple[list[Dialogue], list[str]]:
        examples = []
        with (self.folder / _TABLES[CONVERSATIONS]).open(encoding="utf-8") as stream:
            for row in (json.loads(line.rstrip(",\n")) for line in stream if line.startswith("{")):
                first, *rest = (turn["value"] for turn in row["conversations"])
                examples.append(Dialogue(self.folder / row["image"], [first.removeprefix("<image>\n"), *rest]))
        files = {example.file for example in examples}
        with (self.folder / "labels.csv").open(encoding="utf-8", newline="") as stream:
            return examples, [row["sha256"] for row in csv.DictReader(stream) if self.folder / row["image"] in files]

    def hash_of(self, file: Path) -> str:
        return self.checksums[file.relative_to(self.folder).as_posix()]


def read(folder: Path) -> TrainingSet:
    """The tables must be as they were exported, or the model's record would name an export that it never saw."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        checksums = {line[66:]: line[:64] for line in (folder / CHECKSUMS).read_text(encoding="utf-8").splitlines()}
        if (format := manifest["options"]["format"]) not in _TABLES:
            raise ReviewerError("models.wrong_export_format", folder=folder, format=format)
        if manifest["options"]["include"] == "changed":
            raise ReviewerError("models.export_of_changes", folder=folder, since=manifest["options"]["since"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ReviewerError("models.not_an_export", folder=folder) from error
    if _TABLES[format] not in checksums:
        raise ReviewerError("models.no_training_split", folder=folder)
    for name, sha256 in checksums.items():
        if not os.path.isfile(folder / name):
            if name.startswith(("train", "images/")) or "/" not in name:
                raise ReviewerError("models.export_lacks_file", file=folder / name)
        elif name.endswith((".json", ".jsonl", ".npy", ".csv")) and content_hash(folder / name) != sha256:
            raise ReviewerError("models.export_changed", file=folder / name)
    return TrainingSet(folder.resolve(), format, manifest, checksums)
