"""The formats that an export can take."""

from reviewer.errors import ReviewerError
from reviewer.export.formats import cddm, chat, four_head, imagefolder, labels_csv, leafbench, parquet, trl
from reviewer.export.formats.base import Format

FORMATS = {
    "csv": labels_csv.FORMAT,
    "imagefolder": imagefolder.FORMAT,
    "parquet": parquet.FORMAT,
    "four-head": four_head.FORMAT,
    "cddm": cddm.FORMAT,
    "llava": chat.LLAVA,
    "qwen-vl": chat.QWEN_VL,
    "llama-factory": chat.LLAMA_FACTORY,
    "trl-sft": trl.SFT,
    "trl-dpo": trl.DPO,
    "leafbench": leafbench.FORMAT,
}


def named(name: str) -> Format:
    if name not in FORMATS:
        raise ReviewerError(f"{name!r} is not an export format. Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name]
