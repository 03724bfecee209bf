"""Conversations as a JSON array per split, beside a folder of photos: for LLaVA, Qwen-VL and LLaMA-Factory."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, cycle

from reviewer.export.file_writer import FileWriter
from reviewer.export.formats.base import Format, in_class_folders, per_split, split_name
from reviewer.export.formats.labels_csv import add_label
from reviewer.export.rows import Item
from reviewer.export.text.conversations import Conversations

RowMaker = Callable[[str, str, Sequence[str]], dict[str, object]]
"""Makes a row of an id, the photo's path, and questions and answers in turn."""

_FILES = per_split("{}.json")


def _write(make_row: RowMaker, writer: FileWriter, items: Iterable[Item]) -> None:
    """Write ASCII, because these trainers open the file with no encoding."""
    begun = set()
    for item, path in in_class_folders(writer, items):
        add_label(writer, item, path)
        name = f"{split_name(item.split)}.json"
        for number, (_, exchanges) in enumerate(item.composed):
            text = json.dumps(make_row(f"{item.photo:07d}-{number}", path, list(chain(*exchanges))))
            writer.text(name).write((",\n" if name in begun else "[\n") + text)
            begun.add(name)
    for name in begun:
        writer.text(name).write("\n]\n")


def _turns(keys: Sequence[str], roles: Sequence[str], marker: str, texts: Sequence[str]) -> list[dict[str, str]]:
    return [dict(zip(keys, turn, strict=True)) for turn in zip(cycle(roles), (marker + texts[0], *texts[1:]))]


def _llava(id: str, path: str, texts: Sequence[str]) -> dict[str, object]:
    return {"id": id, "image": path, "conversations": _turns(("from", "value"), ("human", "gpt"), "<image>\n", texts)}


def _qwen_vl(id: str, path: str, texts: Sequence[str]) -> dict[str, object]:
    marker = f"Picture 1: <img>{path}</img>\n"
    return {"id": id, "conversations": _turns(("from", "value"), ("user", "assistant"), marker, texts)}


def _llama_factory(id: str, path: str, texts: Sequence[str]) -> dict[str, object]:
    return {"messages": _turns(("role", "content"), ("user", "assistant"), "<image>", texts), "images": [path]}


def _write_llama_factory(writer: FileWriter, items: Iterable[Item]) -> None:
    _write(_llama_factory, writer, items)
    tags = {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"}
    shape = {"formatting": "sharegpt", "columns": {"messages": "messages", "images": "images"}, "tags": tags}
    info = {name: {"file_name": file, **shape} for name, file in _FILES(writer.manifest.splits).items()}
    writer.json("dataset_info.json", info)


_TRAIN_LLAVA = "deepspeed path/to/llava/train/train_mem.py --data_path train.json --image_folder . YOUR_FLAGS"
_TRAIN_QWEN_VL = "python path/to/finetune.py --data_path train.json YOUR_FLAGS"
_TRAIN_LLAMA_FACTORY = "llamafactory-cli train --dataset_dir . --dataset train YOUR_FLAGS"

LLAVA = Format("llava", _TRAIN_LLAVA, partial(_write, _llava), _FILES, Conversations)
QWEN_VL = Format("qwen-vl", _TRAIN_QWEN_VL, partial(_write, _qwen_vl), _FILES, Conversations)
LLAMA_FACTORY = Format("llama-factory", _TRAIN_LLAMA_FACTORY, _write_llama_factory, _FILES, Conversations)
