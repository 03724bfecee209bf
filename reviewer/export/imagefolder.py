"""The `imagefolder` format of Hugging Face `datasets`: a folder per split, with upright photos and their labels."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from reviewer.errors import ReviewerError
from reviewer.export.items import COLUMNS, Item
from reviewer.photos import pixels

_FOLDERS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# The loader makes its own `image` column, from `file_name`.
_KEYS = tuple("source_path" if column == "image" else column for column in COLUMNS)


def write(folder: Path, items: Iterable[Item], omit: Callable[[Item, str], None]) -> list[str]:
    tables: dict[str, TextIO] = {}
    splits = set()
    with ExitStack() as files:
        for item in items:
            try:
                photo = pixels.render(item.file)
            except ReviewerError as error:
                omit(item, f"unreadable: {error}")
                continue
            split = _FOLDERS.get(item.split or "train") or _set_aside(str(item.split))
            if split not in tables:
                (folder / split).mkdir()
                tables[split] = files.enter_context((folder / split / "metadata.jsonl").open("w", encoding="ascii"))
            # Named by number: the loader would take "test" or "train" in an original name for a split.
            name = f"{item.photo:07d}.{photo.format.replace('jpeg', 'jpg')}"
            if photo.data is None:
                shutil.copyfile(item.file, folder / split / name)
            else:
                (folder / split / name).write_bytes(photo.data)
            # Empty text and not null: a column that is all null in one split stops the load.
            cells = ("" if cell is None else cell for cell in item.cells())
            tables[split].write(json.dumps({"file_name": name, **dict(zip(_KEYS, cells, strict=True))}) + "\n")
            splits.add(item.split)
    notes = ["Photos with no split are in train."] if None in splits else []
    if others := sorted(tables.keys() - _FOLDERS.values()):
        notes.append(
            f"The loader finds only train, validation and test. Give it these as data_dir: {', '.join(others)}."
        )
    return notes


def _set_aside(split: str) -> str:
    """The loader passes over a folder that starts with "__". It would merge a plain "test-ood" into test."""
    return "__" + re.sub(r"[^\w-]", "_", split)[:60]
