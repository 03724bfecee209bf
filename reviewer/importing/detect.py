"""What a file or a folder holds, without being told."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing import folder as folders
from reviewer.importing.columns.label_parser import LabelReader
from reviewer.importing.columns.mapping import Layout
from reviewer.importing.columns.row_parser import RowReader
from reviewer.importing.datasets.vocabularies import FOUR_HEAD, from_four_heads
from reviewer.importing.infer_from_name import hinted_kind, split_of_shard, without_split
from reviewer.importing.inputs import Context, Glossary, Part, Understanding
from reviewer.importing.readers.registry import TABLES, is_table
from reviewer.importing.records import printable
from reviewer.importing.table_inputs import Table
from reviewer.labels.source_list import KINDS
from reviewer.photos import symlinks
from reviewer.photos.image_io import is_photo_name
from reviewer.plurals import some

_MOST_TABLES = 20
_UNNAMED = ("", "metadata", "labels", "dataset", "data", "annotations", "_classes")
_NO_TABLE = re.compile(
    r"(?i)~\$.*|.*\.txt|(dataset_infos?|dataset_dict|state|config|left_out|missing|removed|manifest)\.\w+"
)


@dataclass
class Found:
    parts: list[Part | Glossary] = field(default_factory=list)
    """In the order in which to import them."""
    notes: list[str] = field(default_factory=list)


def table(file: Path, name: str | None, kind: str | None, context: Context) -> Table:
    if not os.path.isfile(file):
        raise ReviewerError(f"There is no file or folder at {file}. Check the path.")
    if not is_table(file):
        raise ReviewerError(f"{file} is not a folder, a zip, or a table ending in {', '.join(TABLES)}. Save it as CSV.")
    return Table([file], name or re.sub(r"-\d+-of-\d+.*", "", file.stem), printable(file.name), context, kind)


def in_file(file: Path, name: str | None, kind: str | None, context: Context) -> Found:
    if file.name in FOUR_HEAD and file.is_file():
        return Found([_four_heads(file.parent)])
    parts = table(file, name, kind, context).parts()
    hint = "It has verdicts, which were kept as metadata. To count them as reviews, use import-decisions."
    return Found(parts, [hint] if _hold_verdicts(parts) else [])


def _hold_verdicts(parts: list[Part | Glossary]) -> bool:
    return any(
        isinstance(its, Part) and its.role == "labels" and "verdict" in its.reader.layout.columns for its in parts
    )


def in_folder(folder: Path, name: str, kind: str | None, context: Context) -> Found:
    """Its photos, and each table near its top. `name` and `kind` are for the dataset's own labels."""
    found, groups, zips, has_photos = Found(), defaultdict(list), list[Path](), False
    for parts, files in folders.walk(folder, []):
        has_photos = has_photos or any(map(is_photo_name, files))
        context.classes.learn(parts[-1:])
        zips += (folder.joinpath(*parts, its) for its in files if its.lower().endswith(".zip") and len(parts) < 2)
        if set(files) & set(FOUR_HEAD):
            found.parts.append(_four_heads(folder.joinpath(*parts)))
        for file in (folder.joinpath(*parts, its) for its in files if os.path.splitext(its)[1].lower() in TABLES):
            is_near = len(parts) < 2 or file.stem == "metadata" or file.suffix == ".parquet"
            if is_near and file.name not in FOUR_HEAD and not _NO_TABLE.fullmatch(file.name):
                groups[_group(file, parts), file.suffix.lower()].append(file)
    found.notes += (f"Passed over: {printable(str(its))} is a zip. Import it by itself." for its in zips[:_MOST_TABLES])
    if len(groups) > _MOST_TABLES:
        found.notes.append(
            f"Passed over {len(groups):,} tables, which is too many to be sources. Import those that are."
        )
        groups.clear()
    tables = list(_tables(folder, name, kind, context, groups, found.notes))
    if has_photos:
        taken = any(isinstance(part, Part) and part.name == name for part in tables)
        tables.append(_photos(folder, f"{name} folders" if taken else name, None if taken else kind, context))
    found.parts += sorted(tables, key=_turn)
    if not found.parts:
        raise ReviewerError(
            "\n".join([f"{folder} holds no photos, and no table that can be read. Check the path.", *found.notes])
        )
    return found


def _group(file: Path, folders_above: tuple[str, ...]) -> str:
    """The name that the files of one table share. A Hub dataset has a folder of shards per configuration."""
    stem = "" if split_of_shard(file) else without_split(re.sub(r"(^|[-_])\d{4,}(-of-\d+.*)?$", "", file.stem))
    if file.suffix == ".parquet" and not stem:
        stem = " ".join(filter(None, map(without_split, folders_above)))
    return "" if stem.lower() in (*_UNNAMED, "default") else stem


def _tables(
    folder: Path,
    name: str,
    kind: str | None,
    context: Context,
    groups: dict[tuple[str, str], list[Path]],
    notes: list[str],
) -> Iterator[Part | Glossary]:
    named: set[str] = set()
    for (stem, suffix), files in groups.items():
        first = printable(files[0].relative_to(folder).as_posix())
        title = first if len(files) == 1 else f"{first} and {len(files) - 1:,} more"
        called = f"{stem or name} {suffix[1:]}" if stem in named else stem or name
        named.add(stem)
        if outside := [printable(str(target)) for file in files if (target := symlinks.target_outside(file, folder))]:
            notes.append(f"Links lead out of the folder. {title} is read from: {some(outside)}")
        try:
            parts = Table(files, called, title, context, None if stem else kind, alone=False).parts()
        except ReviewerError as error:
            notes.append(f"Passed over: {str(error).replace(str(files[0]), title)}")
            continue
        if _hold_verdicts(parts):
            notes.append(f"Passed over: {title} holds experts' verdicts. Import it as decisions (import-decisions).")
        else:
            yield from parts


def _photos(folder: Path, name: str, kind: str | None, context: Context) -> Part:
    labels = LabelReader(context.options, context.classes)
    reader = RowReader(Layout({role: role for role in ("image", "crop", "disease")}), labels)
    understanding = Understanding(printable(folder.name), "a folder of photos", (), labels.unmapped)
    records = partial(folders.read, folder, context.root, labels)
    return Part("labels", name, [folder], understanding, reader, records, context.root, kind)


def _four_heads(folder: Path) -> Glossary:
    files = [folder / name for name in FOUR_HEAD if (folder / name).exists()]
    understanding = Understanding(", ".join(file.name for file in files), "the four-head model's vocabularies")
    return Glossary(
        f"of the four-head model in {printable(folder.name)}", files, understanding, partial(from_four_heads, folder)
    )


def _turn(part: Part | Glossary) -> int:
    """Names first; then the source that will be under review, so that no decision can pin another; decisions last."""
    if isinstance(part, Glossary):
        return -1
    kind = part.kind or hinted_kind(part.name) or "dataset"
    return 99 if part.role == "decisions" else next((n for n, its in enumerate(KINDS) if its == kind), 0)
