"""TRL's conversational rows for vision models, in Parquet: prompt and completion, or prompt, chosen and rejected."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from reviewer.export.file_writer import Output
from reviewer.export.formats import shards
from reviewer.export.formats.base import Format
from reviewer.export.formats.parquet import LABEL
from reviewer.export.rows import Item
from reviewer.export.text.conversations import Conversations
from reviewer.export.text.preferences import Preferences

Texts = Callable[[Item], Iterable[Sequence[str]]]
"""For each of a photo's rows: where its text came from, the question, and an answer for each column of answers."""


def _write(answers: Sequence[str], texts: Texts, out: Output, items: Iterable[Item]) -> None:
    def rows() -> Iterator[tuple[str, dict[str, Any]]]:
        for item in items:
            about = {"images": [shards.image(out, item)], **item.record()}
            for source, question, *said in texts(item):
                turns = {name: [shards.message("assistant", text)] for name, text in zip(answers, said, strict=True)}
                prompt = [shards.message("user", question, shows_photo=True)]
                yield item.split, {**about, "prompt": prompt, **turns, "text_source": source}

    spoken = dict.fromkeys(("prompt", *answers), shards.MESSAGES)
    shards.write(out, {"images": [shards.IMAGE], **spoken, **LABEL, "text_source": str}, rows())


def _exchanges(item: Item) -> Iterable[Sequence[str]]:
    return {tuple(its): (source, *its) for source, exchanges in item.rows for its in exchanges}.values()


SFT = Format(
    "TRL SFT",
    "Parquet with a row per question: images, prompt and completion.",
    'trl.SFTTrainer(model, train_dataset=datasets.load_dataset("./")["train"], args=trl.SFTConfig(max_length=None))',
    partial(_write, ["completion"], _exchanges),
    shards.DATA_FILES,
    Conversations,
)
DPO = Format(
    "TRL DPO",
    "Parquet with a row per correction: the expert's answer is chosen, and the machine's that it replaced is rejected.",
    'trl.DPOTrainer(model, train_dataset=datasets.load_dataset("./")["train"], args=trl.DPOConfig(max_length=None))',
    partial(_write, ["chosen", "rejected"], lambda item: item.rows),
    shards.DATA_FILES,
    Preferences,
    trains=False,
    needs="It takes photos on which an expert changed the diagnosis, the caption or an answer.",
)
