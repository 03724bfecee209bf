"""Detecting the inputs that a file or a folder holds."""

import os
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing import folder as photo_folders
from reviewer.importing.columns.label_parser import LabelParser
from reviewer.importing.columns.mapping import ColumnMapping
from reviewer.importing.columns.row_parser import RowParser
from reviewer.importing.datasets.vocabularies import FOUR_HEAD, from_four_heads
from reviewer.importing.infer_from_name import hinted_kind, split_of_shard, without_split
from reviewer.importing.inputs import Context, Input, PhotoInput, Table, VocabularyInput
from reviewer.importing.readers.registry import TABLES, is_table
from reviewer.importing.records import printable
from reviewer.importing.summary import Interpretation
from reviewer.labels.source_list import KINDS
from reviewer.messages import Message, lines
from reviewer.photos import symlinks
from reviewer.photos.image_io import is_photo_name

Detected = tuple[list[Input], list[Message]]
"""The inputs, in the order in which to import them, and notes for the user."""

_MAX_TABLES = 20
_GENERIC_NAMES = ("metadata", "labels", "dataset", "data", "annotations", "_classes", "default")
_NOT_A_TABLE = re.compile(
    r"(?i)~\$.*|.*\.txt|(dataset_infos?|dataset_dict|state|config|left_out|missing|removed|manifest)\.\w+"
)


def table(file: Path, name: str | None, kind: str | None, context: Context) -> Table:
    if not os.path.isfile(file):
        raise ReviewerError("importing.no_path", path=file)
    if not is_table(file):
        raise ReviewerError("importing.unknown_extension", file=file, extensions=list(TABLES))
    return Table([file], name or re.sub(r"-\d+-of-\d+.*", "", file.stem), printable(file.name), context, kind)


def in_file(file: Path, name: str | None, kind: str | None, context: Context) -> Detected:
    if file.name in FOUR_HEAD and file.is_file():
        return [_four_heads(file.parent)], []
    inputs = table(file, name, kind, context).inputs()
    return inputs, [Message("importing.verdicts_kept")] if any(entry.has_unread_verdicts for entry in inputs) else []


def in_folder(folder: Path, name: str, kind: str | None, context: Context) -> Detected:
    """Return the folder's photos, and each table near its top. `name` and `kind` are for the dataset's own labels."""
    inputs, groups, zips, has_photos = list[Input](), defaultdict(list), list[Path](), False
    for parts, names in photo_folders.walk(folder, []):
        place, is_near_top = folder.joinpath(*parts), len(parts) < 2
        has_photos = has_photos or any(map(is_photo_name, names))
        context.classes.learn_crops(parts[-1:])
        zips += (place / entry for entry in names if is_near_top and entry.lower().endswith(".zip"))
        if set(names) & set(FOUR_HEAD):
            inputs.append(_four_heads(place))
        for file in (place / entry for entry in names if os.path.splitext(entry)[1].lower() in TABLES):
            is_wanted = is_near_top or file.stem == "metadata" or file.suffix == ".parquet"
            if is_wanted and file.name not in FOUR_HEAD and not _NOT_A_TABLE.fullmatch(file.name):
                groups[_table_name(file, parts), file.suffix.lower()].append(file)
    notes = [Message("importing.zip_passed_over", file=printable(file)) for file in zips[:_MAX_TABLES]]
    if len(groups) > _MAX_TABLES:
        notes.append(Message("importing.too_many_tables", count=len(groups)))
        groups.clear()
    stems_taken: set[str] = set()
    for (stem, suffix), files in groups.items():
        source = f"{stem or name} {suffix[1:]}" if stem in stems_taken else stem or name
        stems_taken.add(stem)
        first = printable(files[0].relative_to(folder).as_posix())
        inputs += _inputs_in(Table(files, source, first, context, None if stem else kind, False), folder, notes)
    if has_photos:
        is_taken = any(isinstance(other, PhotoInput) and other.name == name for other in inputs)
        inputs.append(_photos(folder, f"{name} folders" if is_taken else name, None if is_taken else kind, context))
    if not inputs:
        raise ReviewerError(lines(Message("importing.empty_folder", folder=folder), *notes))
    return sorted(inputs, key=_import_order), notes


def _table_name(file: Path, folders_above: tuple[str, ...]) -> str:
    """Return the name that the files of one table share. A Hub dataset has a folder of shards per configuration."""
    stem = "" if split_of_shard(file) else without_split(re.sub(r"(^|[-_])\d{4,}(-of-\d+.*)?$", "", file.stem))
    if file.suffix == ".parquet" and not stem:
        stem = " ".join(filter(None, map(without_split, folders_above)))
    return "" if stem.lower() in _GENERIC_NAMES else stem


def _inputs_in(table: Table, folder: Path, notes: list[Message]) -> list[Input]:
    """Return the inputs in one of a folder's tables, or add to `notes` why it is passed over."""
    if targets := [printable(target) for file in table.files if (target := symlinks.target_outside(file, folder))]:
        notes.append(Message("importing.table_linked_outside", title=table.title, targets=targets))
    try:
        inputs = table.inputs()
        if not any(entry.has_unread_verdicts for entry in inputs):
            return inputs
        notes.append(Message("importing.verdicts_passed_over", title=table.title))
    except ReviewerError as error:
        values = {key: table.title if value == table.files[0] else value for key, value in error.message.values.items()}
        notes.append(Message("importing.table_passed_over", cause=Message(error.message.key, **values)))
    return []


def _photos(folder: Path, name: str, kind: str | None, context: Context) -> PhotoInput:
    labels = LabelParser(context.options, context.classes)
    parser = RowParser(ColumnMapping({role: role for role in ("image", "crop", "disease")}), labels)
    interpretation = Interpretation(printable(folder.name), Message("importing.format.folder"), (), labels.unmapped)
    records = partial(photo_folders.read, folder, context.root, labels)
    return PhotoInput(name, [folder], interpretation, parser, records, context.root, kind)


def _four_heads(folder: Path) -> VocabularyInput:
    files = [folder / name for name in FOUR_HEAD if (folder / name).exists()]
    interpretation = Interpretation(", ".join(file.name for file in files), Message("importing.format.four_heads"))
    name = f"of the four-head model in {printable(folder.name)}"
    return VocabularyInput(name, files, interpretation, partial(from_four_heads, folder))


def _import_order(entry: Input) -> int:
    """Put vocabularies first, then the source that will be under review, and last decisions, which pin that source."""
    if isinstance(entry, VocabularyInput):
        return -1
    order = (*KINDS, "decisions")
    kind = "decisions" if entry.interpretation.as_decisions else entry.kind or hinted_kind(entry.name) or "dataset"
    return order.index(kind) if kind in order else 0
