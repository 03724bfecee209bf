"""The vocabulary that every project starts with: the classes of CDDM, PlantVillage and PlantDoc, and common crops.

It is model-written. A project stores its own copy, so a later edit here cannot change that project's rates.
"""

import csv
from functools import cache
from importlib import resources

from reviewer_db.records import Term

TITLE = "starter (model-written)"


@cache
def terms() -> tuple[Term, ...]:
    table = resources.files(__package__).joinpath("default_vocabulary.csv").read_text(encoding="utf-8")
    _, *rows = csv.reader(table.splitlines())
    return tuple(
        Term(crop or None, problem or None, _several(synonyms), _several(classes), *(fact or None for fact in facts))
        for crop, problem, synonyms, classes, *facts in rows
    )


def _several(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(";")) if cell else ()
