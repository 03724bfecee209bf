"""TRL's rows, which keep the two sides of a conversation in separate columns."""

from reviewer.importing.records import Record, Records

_SIDES = ("prompt", "completion", "chosen", "rejected")


def joined(records: Records) -> Records:
    """With the prompt and its completion, or its chosen answer, as one conversation."""
    for record in records:
        if isinstance(record, Record) and isinstance(prompt := record.cells.get("prompt"), list):
            answer = record.cells.get("completion") or record.cells.get("chosen")
            if isinstance(answer, list):
                rest = {heading: cell for heading, cell in record.cells.items() if heading not in _SIDES}
                record = record._replace(cells={**rest, "messages": prompt + answer})
        yield record
