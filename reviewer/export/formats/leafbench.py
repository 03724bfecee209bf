"""LeafBench 2.0's table of multiple-choice questions, one per split."""

from collections.abc import Iterable

from reviewer.export.file_writer import Output
from reviewer.export.formats.base import WITH_DATASETS, Format, in_class_folders, per_split, split_name
from reviewer.export.formats.labels_csv import add_label
from reviewer.export.rows import Item
from reviewer.export.text.multiple_choice import Choices

_COLUMNS = ("image_path", "task", "question", "choice_a", "choice_b", "choice_c", "choice_d", "ground_truth")


def _write(out: Output, items: Iterable[Item]) -> None:
    for item, path in in_class_folders(out, items):
        add_label(out, item, path)
        rows = (
            (path, task, question, *options, *[None] * (4 - len(options)), "ABCD"[right])
            for task, question, options, right in item.rows
        )
        out.rows(f"leafbench_{split_name(item.split)}.csv", _COLUMNS, rows)


FORMAT = Format(
    "LeafBench",
    "Multiple-choice questions for LeafBench's nine tasks, built from settled labels, in a table per split.",
    WITH_DATASETS,
    _write,
    per_split("leafbench_{}.csv"),
    Choices,
    trains=False,
    columns=_COLUMNS,
    needs="Its questions are built from photos that experts settled.",
)
