"""An export as a `DatasetDict` of Hugging Face `datasets`, which reads its rows from the project's cache."""

import hashlib
import os
import re
import shutil
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from reviewer.errors import ReviewerError
from reviewer.export import pipeline
from reviewer.export.file_writer import CHECKSUMS
from reviewer.export.formats.base import split_name
from reviewer.export.options import ExportOptions
from reviewer.export.output_folder import Target, export_in
from reviewer.export.plan import Measure
from reviewer.jobs.progress import Progress
from reviewer.storage.store import Store

FORMATS = ("parquet", "cddm", "trl-sft", "trl-dpo")
_DESCRIPTION = "Crop Reviewer export {}."
"""A dataset keeps its description through `map`, `filter`, `concatenate_datasets` and `save_to_disk`."""
_DESCRIBED = re.compile(r"Crop Reviewer export (\w+)\.")
_ROWS_HELD = 100
_FOLDER, _NAME_LENGTH = "datasets", 16
_IN_USE: dict[tuple[int, Path], BaseFileLock] = {}
"""A lock by process and folder. It is never released, since there is no telling when derived datasets are gone."""


def make(store: Store, options: ExportOptions, measure: Measure, progress: Progress) -> Any:
    """Make and record an export, and return it loaded. Only the form that `datasets` maps into memory is kept."""
    if options.format not in FORMATS:
        raise ReviewerError("frames.no_dataset_format", name=options.format, choices=FORMATS)
    if not find_spec("datasets"):
        raise ReviewerError("frames.needs_datasets")
    import datasets

    with _scratch_folder(store) as written:
        exported = pipeline.export(store, Target.at(written), options, measure, progress, redraw=False, dry_run=False)
        id, shards = export_in(written), defaultdict[str, list[Path]](list)
        for shard in sorted(written.glob("data/*.parquet")):
            shards[shard.name.partition("-")[0]].append(shard)
        files = {name: _place(store, written, name) for name in map(split_name, exported.splits)}
        for file in files.values():
            _keep(file.parent)
        _remove_unused(store)
        for name, file in files.items():
            if not file.exists():
                _as_arrow(shards[name], file)
    info = datasets.DatasetInfo(description=_DESCRIPTION.format(id))
    splits = {name: datasets.Dataset.from_file(str(file), info.copy()) for name, file in files.items()}
    return datasets.DatasetDict(splits)


def name_of(dataset: Any) -> str:
    """Return the export that `make` gave this from, with the splits of its rows.

    Of a DatasetDict only "train" counts, which can have been given rows of the export's other splits.
    """
    parts = dataset.values() if isinstance(dataset, Mapping) else [dataset]
    ids = {id for part in parts for id in _DESCRIBED.findall(getattr(getattr(part, "info", None), "description", ""))}
    if len(ids) != 1:
        raise ReviewerError("frames.not_from_export")
    if isinstance(dataset, Mapping):
        dataset = dataset.get("train")
        if dataset is None or "split" not in dataset.column_names:
            return str(ids.pop())
    if "split" not in dataset.column_names:
        raise ReviewerError("frames.no_split_column")
    return f"{ids.pop()}:{','.join(dataset.with_format(None).unique('split'))}"


@contextmanager
def _scratch_folder(store: Store) -> Iterator[Path]:
    """Calls take turns, as when each process of a training on several devices asks for the dataset."""
    folder = store.cache / "to_dataset"
    store.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        shutil.rmtree(folder, ignore_errors=True)  # what a killed attempt left
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _place(store: Store, export: Path, split: str) -> Path:
    """A split is kept by its content, so that exports which differ only in their cards share one copy of the photos."""
    listed = (export / CHECKSUMS).read_text(encoding="utf-8").splitlines()
    of_split = "".join(line for line in listed if f" data/{split}-" in line)
    return store.cache / _FOLDER / hashlib.sha256(of_split.encode()).hexdigest()[:_NAME_LENGTH] / f"{split}.arrow"


def _keep(folder: Path) -> None:
    """Mark a split as in use until this process ends, however it ends. Each process has its own lock."""
    folder.mkdir(parents=True, exist_ok=True)
    key = os.getpid(), folder
    if key not in _IN_USE or not os.path.exists(_IN_USE[key].lock_file):  # the cache may have been deleted
        _IN_USE[key] = FileLock(folder / f"{uuid.uuid4().hex}.lock", thread_local=False)
        _IN_USE[key].acquire()


def _remove_unused(store: Store) -> None:
    """Delete the splits that no process keeps, with what `datasets` cached beside them. The caller has the turn."""
    for folder in (store.cache / _FOLDER).glob("[0-9a-f]" * _NAME_LENGTH):
        if export_in(folder):  # a user's own
            continue
        with suppress(OSError):  # which a lock that is held raises too
            for lock in list(folder.glob("*.lock")):
                with FileLock(lock, timeout=0):
                    pass
            shutil.rmtree(folder)


def _as_arrow(shards: list[Path], file: Path) -> None:
    """The file appears whole or not at all."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        unfinished = Path(scratch, file.name)
        with pa.OSFile(str(unfinished), "wb") as sink, pa.ipc.new_stream(sink, pq.read_schema(shards[0])) as stream:
            for shard in shards:
                with pq.ParquetFile(shard) as table:
                    for batch in table.iter_batches(_ROWS_HELD):
                        stream.write_batch(batch)
        unfinished.replace(file)
