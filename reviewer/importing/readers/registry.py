"""Which reader a table gets."""

from collections.abc import Callable
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.options import ImportOptions
from reviewer.importing.readers import delimited, excel, json_rows, parquet
from reviewer.importing.records import Records

TABLES: dict[str, Callable[[Path, ImportOptions], Records]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), excel.read),
    ".json": json_rows.read,
    **dict.fromkeys((".jsonl", ".ndjson"), json_rows.read_lines),
    ".parquet": parquet.read,
}


def read(file: Path, options: ImportOptions) -> Records:
    return TABLES[file.suffix.lower()](file, options)


def is_table(file: Path) -> bool:
    """By its name."""
    return file.suffix.lower() in TABLES


def read_named(file: Path) -> Records:
    """A table that a user named, and can say no more about."""
    if not (is_table(file) and file.is_file()):
        raise ReviewerError(f"There is no table at {file}. Give a CSV, JSON, JSON Lines, Excel or Parquet file.")
    return read(file, ImportOptions())


def is_text(file: Path) -> bool:
    return TABLES[file.suffix.lower()] not in (excel.read, parquet.read)
