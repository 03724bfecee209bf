"""The vocabulary that every project starts with: the classes of CDDM, PlantVillage and PlantDoc, and common crops.

It is model-written. A project stores its own copy, so a later edit here cannot change that project's rates.
"""

import csv
from functools import cache
from importlib import resources
from typing import Any

from reviewer_db.records import Term

TITLE = "starter (model-written)"


@cache
def terms() -> tuple[Term, ...]:
    table = resources.files(__package__).joinpath("default_vocabulary.csv").read_text(encoding="utf-8")
    return tuple(map(_term, csv.DictReader(table.splitlines())))


def _term(row: dict[str, str]) -> Term:
    cells: dict[str, Any] = {field: cell for field, cell in row.items() if cell}
    cells |= {field: tuple(row[field].split(";")) for field in ("synonyms", "class_names") if row[field]}
    return Term(**cells)
