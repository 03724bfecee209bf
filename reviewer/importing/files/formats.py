"""Which reader a table gets."""

from collections.abc import Callable
from pathlib import Path

from reviewer.importing.files import delimited, excel, json_rows, parquet
from reviewer.importing.options import Options
from reviewer.importing.records import Records

TABLES: dict[str, Callable[[Path, Options], Records]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), excel.read),
    ".json": json_rows.read,
    **dict.fromkeys((".jsonl", ".ndjson"), json_rows.read_lines),
    ".parquet": parquet.read,
}


def read(file: Path, options: Options) -> Records:
    return TABLES[file.suffix.lower()](file, options)


def is_text(file: Path) -> bool:
    return TABLES[file.suffix.lower()] not in (excel.read, parquet.read)
