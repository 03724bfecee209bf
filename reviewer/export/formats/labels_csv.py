"""One table of labels, with a split column, and one of questions. Other formats write these beside their own files."""

import json
from collections.abc import Iterable, Iterator, Sequence

from reviewer.export.file_writer import Output
from reviewer.export.formats.base import Format
from reviewer.export.rows import COLUMNS, KEYS, Item
from reviewer.export.tables.question_rows import COLUMNS as QUESTION_COLUMNS


def add_questions(out: Output, item: Item) -> None:
    for asked in item.questions():
        options = json.dumps(asked.options, ensure_ascii=False) if asked.options else None
        row = (item.image, asked.question, asked.answer, options, asked.task, asked.general, asked.state, asked.source)
        out.rows("questions.csv", QUESTION_COLUMNS, [(*row, item.root)])


def add_label(out: Output, item: Item, path: str) -> None:
    """For a photo that the export holds at `path`, in a format whose own rows have no place for its label."""
    original, *cells = item.cells()
    out.rows("labels.csv", (*COLUMNS, KEYS[0]), [(path, *cells, original)])


def _write(out: Output, items: Iterable[Item]) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for item in items:
            add_questions(out, item)
            yield item.cells()

    out.rows("labels.csv", COLUMNS, rows())


FORMAT = Format(
    "CSV",
    "One table of labels, with a split column. It holds no photos.",
    'pandas.read_csv("labels.csv")',
    _write,
    lambda names: {"labels": "labels.csv"},
    holds_photos=False,
    columns=COLUMNS,
)
