"""Parquet files by split, with the photos inside, laid out as on the Hugging Face Hub."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from reviewer.export.file_writer import Output
from reviewer.export.formats.base import per_split, split_name
from reviewer.export.rows import Item

IMAGE = {"bytes": bytes, "path": str}
MESSAGES = [{"role": str, "content": [{"type": str, "text": str}]}]
DATA_FILES = per_split("data/{}-*.parquet")

_HELD_BYTES, _HELD_ROWS = 24 * 2**20, 2000
_SHARD_BYTES = 500 * 10**6


def image(out: Output, item: Item) -> dict[str, Any]:
    shared = out.shared(item)
    return {"bytes": shared.data, "path": f"{item.photo:07d}{shared.suffix}"}


def message(role: str, text: str, *, shows_photo: bool = False) -> dict[str, Any]:
    """A part has no `image` key: TRL takes even a null there for a photo."""
    said = {"type": "text", "text": text}
    return {"role": role, "content": [{"type": "image"}, said] if shows_photo else [said]}


def write(out: Output, columns: Mapping[str, object], rows: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
    """`columns` gives each one's shape in Python's types, and each row comes after its split."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def typed(shape: Any) -> Any:
        if isinstance(shape, dict):
            return pa.struct({name: typed(its) for name, its in shape.items()})
        plain = {str: pa.string(), bytes: pa.binary(), bool: pa.bool_()}
        return pa.list_(typed(shape[0])) if isinstance(shape, list) else plain[shape]

    features = {"image": {"_type": "Image"}} if "image" in columns else {"images": [{"_type": "Image"}]}
    schema = pa.schema(typed(columns), {"huggingface": json.dumps({"info": {"features": features}})})
    (out.folder / "data").mkdir()
    shards: dict[str, list[Path]] = defaultdict(list)
    held: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    writers: dict[str, Any] = {}

    def flush() -> None:
        for split, its in held.items():
            if split not in writers:
                shards[split].append(file := out.folder / "data" / f"{split} {len(shards[split])}")
                # With room in the dictionary, a photo that several rows show is stored once.
                writer = pq.ParquetWriter(
                    file, schema, write_statistics=False, dictionary_pagesize_limit=2 * _HELD_BYTES
                )
                writers[split] = opened.enter_context(writer)
            writers[split].write_table(pa.Table.from_pylist(its, schema))
            if shards[split][-1].stat().st_size > _SHARD_BYTES:
                writers.pop(split).close()
        held.clear()

    with ExitStack() as opened:
        size = 0
        for split, row in rows:
            held[split_name(split)].append(row)
            size += max(_HELD_BYTES // _HELD_ROWS, len((row.get("image") or row["images"][0])["bytes"]))
            if size > _HELD_BYTES:
                flush()
                size = 0
        flush()
    for split, files in shards.items():
        for number, file in enumerate(files):
            file.rename(out.file(f"data/{split}-{number:05d}-of-{len(files):05d}.parquet"))
