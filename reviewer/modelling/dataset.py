"""An export, read back to be trained on."""

import csv
import json
import os
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from reviewer.errors import ReviewerError
from reviewer.export.file_writer import read_checksums
from reviewer.export.manifest import FILE as MANIFEST
from reviewer.photos.scan import content_hash
from reviewer_models.records import HEADS, Dialogue, LabelledFile

CLASSIFIER, CONVERSATIONS = "four-head", "llava"
_TABLES = {CLASSIFIER: "{}/metadata.jsonl", CONVERSATIONS: "{}.json"}
_TRAIN, _VALIDATION = "train", "validation"
_MOST_VALIDATED = 1000

T = TypeVar("T")


@dataclass(frozen=True)
class TrainingSet:
    """An export's training split, and a sample of its validation split. No other split is ever read."""

    folder: Path
    format: str
    manifest: Mapping[str, Any]
    checksums: Mapping[str, str]

    def labelled_files(self) -> tuple[list[LabelledFile], list[str]]:
        """Return the examples, and the hash that each photo had when it was imported."""
        rows = list(self._labelled_files(_TRAIN))
        return [example for example, _ in rows], [sha256 for _, sha256 in rows]

    def validation_files(self) -> tuple[list[LabelledFile], list[str]]:
        rows = _sample([row for row in self._labelled_files(_VALIDATION) if row[0].file.is_file()])
        return [example for example, _ in rows], [sha256 for _, sha256 in rows]

    def validation_dialogues(self) -> list[Dialogue]:
        return _sample(list(self._dialogues(_VALIDATION)))

    def dialogues(self) -> tuple[list[Dialogue], list[str]]:
        examples = list(self._dialogues(_TRAIN))
        files = {example.file for example in examples}
        with (self.folder / "labels.csv").open(encoding="utf-8", newline="") as stream:
            return examples, [row["sha256"] for row in csv.DictReader(stream) if self.folder / row["image"] in files]

    def hash_of(self, file: Path) -> str:
        return self.checksums[file.relative_to(self.folder).as_posix()]

    def _labelled_files(self, split: str) -> Iterator[tuple[LabelledFile, str]]:
        for row in self._rows(split):
            indices = [row[f"{head}_id"] for head in HEADS]
            yield LabelledFile(self.folder / split / row["file_name"], indices), row["sha256"]

    def _dialogues(self, split: str) -> Iterator[Dialogue]:
        for row in self._rows(split):
            first, *rest = (turn["value"] for turn in row["conversations"])
            yield Dialogue(self.folder / row["image"], [first.removeprefix("<image>\n"), *rest])

    def _rows(self, split: str) -> Iterator[Any]:
        """Both formats have a row on each line. A copy of the export may lack its validation split."""
        name = _TABLES[self.format].format(split)
        if name in self.checksums and (self.folder / name).is_file():
            with (self.folder / name).open(encoding="utf-8") as stream:
                yield from (json.loads(line.rstrip(",\n")) for line in stream if line.startswith("{"))


def read(folder: Path) -> TrainingSet:
    """The tables must be as they were exported, or the model's record would name an export that it never saw."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        checksums = read_checksums(folder)
        if (format := manifest["options"]["format"]) not in _TABLES:
            raise ReviewerError("models.wrong_export_format", folder=folder, format=format)
        if manifest["options"]["include"] == "changed":
            raise ReviewerError("models.export_of_changes", folder=folder, since=manifest["options"]["since"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ReviewerError("models.not_an_export", folder=folder) from error
    if _TABLES[format].format(_TRAIN) not in checksums:
        raise ReviewerError("models.no_training_split", folder=folder)
    for name, sha256 in checksums.items():
        if not os.path.isfile(folder / name):
            if name.startswith(("train", "images/")) or "/" not in name:
                raise ReviewerError("models.export_lacks_file", file=folder / name)
        elif name.endswith((".json", ".jsonl", ".npy", ".csv")) and content_hash(folder / name) != sha256:
            raise ReviewerError("models.export_changed", file=folder / name)
    return TrainingSet(folder.resolve(), format, manifest, checksums)


def _sample(examples: list[T]) -> list[T]:
    """Return validation examples in a random order that is the same in every run."""
    return random.Random(0).sample(examples, min(len(examples), _MOST_VALIDATED))
