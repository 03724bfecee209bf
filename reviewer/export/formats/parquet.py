"""A row per photo in Parquet, with the photo inside."""

from collections.abc import Iterable, Iterator
from typing import Any

from reviewer.export.file_writer import Output
from reviewer.export.formats import shards
from reviewer.export.formats.base import WITH_DATASETS, Format
from reviewer.export.formats.labels_csv import add_questions
from reviewer.export.rows import FLAGS, KEYS, Item

LABEL = {key: bool if key in FLAGS else str for key in KEYS}


def _write(out: Output, items: Iterable[Item]) -> None:
    def rows() -> Iterator[tuple[str, dict[str, Any]]]:
        for item in items:
            add_questions(out, item)
            yield item.split, {"image": shards.image(out, item), **item.record()}

    shards.write(out, {"image": shards.IMAGE, **LABEL}, rows())


FORMAT = Format(
    "Parquet",
    "A row per photo with the photo inside, in files by split as the Hugging Face Hub keeps them.",
    WITH_DATASETS,
    _write,
    shards.DATA_FILES,
)
