"""CDDM's Parquet on the Hub, which keeps each row's file name and label in a JSON text."""

import json
from contextlib import suppress

from reviewer.importing.records import Record, Records


def expanded(records: Records) -> Records:
    """With the fields of `raw_metadata` as columns."""
    for record in records:
        if isinstance(record, Record) and isinstance(raw := record.cells.get("raw_metadata"), str):
            with suppress(ValueError, TypeError, RecursionError):  # then it stays as it is, as metadata
                rest = {heading: cell for heading, cell in record.cells.items() if heading != "raw_metadata"}
                record = record._replace(cells=json.loads(raw) | rest)
        yield record
