"""The schema that CDDM has on the Hugging Face Hub: a row per conversation, with its photo inside."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from reviewer.export.file_writer import Output
from reviewer.export.formats import shards
from reviewer.export.formats.base import WITH_DATASETS, Format, class_folder
from reviewer.export.rows import Item
from reviewer.export.text.conversations import Conversations
from reviewer.labels.diagnosis import diagnosis

_COLUMNS = {
    "images": [shards.IMAGE],
    "id": str,
    "messages": shards.MESSAGES,
    "origin_dataset": str,
    "raw_metadata": str,
}


def _rows(out: Output, items: Iterable[Item]) -> Iterator[tuple[str, dict[str, Any]]]:
    for item in items:
        image, (crop, problem) = shards.image(out, item), diagnosis(item.label)
        named = {
            "file_names": [f"{class_folder(item)}/{image['path']}"],
            "crop_category": crop,
            "disease_category": problem,
        }
        for number, (source, exchanges) in enumerate(item.rows):
            messages = [
                shards.message(role, text, shows_photo=not place and role == "user")
                for place, exchange in enumerate(exchanges)
                for role, text in zip(("user", "assistant"), exchange, strict=True)
            ]
            about = json.dumps(named | item.record() | {"text_source": source})
            row = ([image], f"{item.photo:07d}-{number}", messages, item.root, about)
            yield item.split, dict(zip(_COLUMNS, row, strict=True))


FORMAT = Format(
    "CDDM on the Hub",
    "Parquet with a row per conversation and its photo inside. raw_metadata holds the label as JSON.",
    WITH_DATASETS,
    lambda out, items: shards.write(out, _COLUMNS, _rows(out, items)),
    shards.DATA_FILES,
    Conversations,
)
