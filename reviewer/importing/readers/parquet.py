"""Parquet, a few rows at a time, since its rows may hold photos."""

import json
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import Record, Records

_BATCH_BYTES = 4 * 10**6


def read(file: Path, options: ImportOptions) -> Records:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Without a buffer, or with reading ahead, a whole row group is held in memory.
        with pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False) as table:
            classes, number = _class_names(table.schema_arrow.metadata or {}), 0
            size = max(1, min(2000, _BATCH_BYTES * table.metadata.num_rows // file.stat().st_size))
            for batch in table.iter_batches(size, use_threads=False):
                for cells in batch.to_pylist(maps_as_pydicts="lossy"):
                    if isinstance(index := cells.pop("__index_level_0__", None), str):
                        cells = {"index": index} | cells
                    named = {column: names.get(cells[column]) for column, names in classes.items() if column in cells}
                    yield Record(file, number := number + 1, cells | named)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ReviewerError("importing.bad_parquet", file=file, cause=error) from error


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[Any, str]]:
    """Return the names behind the numbers in each `ClassLabel` column of Hugging Face `datasets`."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        heading: dict(enumerate(feature["names"]))
        for heading, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }
