"""A table of classes' reference descriptions, with the columns that `reviewer descriptions` prints."""

from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import ROLES, by_role
from reviewer.importing.readers import registry
from reviewer.importing.records import Record, text
from reviewer.importing.skipped_rows import describe
from reviewer.labels import descriptions, normalize
from reviewer.plurals import counted
from reviewer.storage.store import Store
from reviewer_db.records import Diagnosis, Part

_COLUMNS = {
    "crop": ROLES["crop"],
    "problem": ("problem", *ROLES["disease"], *ROLES["pest"]),
    "early": ("early", "early stage"),
    "late": ("late", "late stage"),
    "knowledge": ("knowledge",),
}


def import_table(store: Store, file: Path) -> str:
    """All of it or none. An empty cell leaves its text as it is."""
    edits: dict[Diagnosis, dict[Part, str]] = {}
    for record in registry.read_named(file):
        if not isinstance(record, Record):
            raise ReviewerError(f"{describe(record)}. Nothing was imported.")
        cells = {role: text(cell) for role, cell in by_role(record.cells, _COLUMNS).items()}
        said = Diagnosis(normalize.name(cells.get("crop")), normalize.name(cells.get("problem")))
        for part in descriptions.PARTS:
            if not (words := normalize.caption(cells.get(part))):
                continue
            if not descriptions.is_class(said):
                raise ReviewerError(f"{file}, row {record.row} names no problem. Add one. Nothing was imported.")
            if edits.setdefault(said, {}).setdefault(part, words) != words:
                raise ReviewerError(f"{file}, row {record.row} gives a class a second {part} text. Keep one.")
    if not edits:
        raise ReviewerError(f"{file} has no descriptions. It needs crop, problem, and early, late or knowledge.")
    with store.write() as conn:
        return f"Changed {counted(descriptions.edit(conn, None, edits.items()), 'description')}."
