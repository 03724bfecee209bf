"""A table of CDDM's or LeafBench's questions, with a model's replies if it has any."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import BESIDE_QUESTIONS, ROLES, by_role
from reviewer.importing.datasets import conversations
from reviewer.importing.readers import registry
from reviewer.importing.records import Record, left_out, text
from reviewer.importing.skipped_rows import describe
from reviewer.results import LeftOut
from reviewer_db.records import Diagnosis

REPLIES = ("generation answer", "prediction", "pred", "model answer", "response", "reply")
_COLUMNS = {
    **{role: ROLES[role] for role in ("image", "question")},
    **BESIDE_QUESTIONS,
    "answer": ("ground truth", "answer"),
    "reply": REPLIES,
}


class Question(NamedTuple):
    row: int | None
    image: str
    text: str
    answer: str
    options: Sequence[str]
    task: str | None
    reply: str | None
    """None where the table has no column for it."""

    @property
    def folder(self) -> tuple[str, str] | None:
        """The crop and disease in the name of its photo's folder, as CDDM gives them."""
        crop, _, disease = self.image.rpartition("/")[0].rpartition("/")[2].partition(",")
        return (crop.strip(), disease.strip()) if crop.strip() and disease.strip() else None


def is_table(name: str) -> bool:
    return registry.is_table(Path(name))


def read(file: Path) -> tuple[list[Question], list[LeftOut]]:
    """With the rows that cannot be used."""
    rows = list(_rows(file))
    found = [its for its in rows if isinstance(its, Question)]
    unusable = [its for its in rows if isinstance(its, LeftOut)]
    if not found:
        first = f" {describe(unusable[0])}." if unusable else ""
        raise ReviewerError(f"{file} has no question of CDDM or LeafBench that can be scored.{first}")
    return found, unusable


def share(right: int, n: int) -> dict[str, Any]:
    return {"right": right, "n": n, "accuracy": right / n if n else None}


def _rows(file: Path) -> Iterator[Question | LeftOut]:
    for record in registry.read_named(file):
        try:
            yield _question(record) if isinstance(record, Record) else record
        except ValueError as error:
            yield left_out(file, record.row, "", str(error))


def _question(record: Record) -> Question:
    cells = by_role(record.cells, _COLUMNS)
    if lacking := [role for role in ("image", "question", "answer") if role not in cells]:
        raise ValueError(f"it has no {lacking[0]} column. To score a table of labels, import it and name its source")
    if isinstance(cells["image"], dict):  # a Parquet file with the photo inside
        cells["image"] = cells["image"].get("path")
    if "reply" in cells and any(not one and other for one, other in pairwise(text(cells.get(its)) for its in "abcde")):
        raise ValueError("an option between others is empty, so a reply's letter is ambiguous")
    [asked] = conversations.read(cells, Diagnosis()).exchanges
    image, reply = text(cells["image"]).strip().replace("\\", "/"), text(cells["reply"]) if "reply" in cells else None
    found = Question(record.row, image, asked.question, asked.answer, asked.options, asked.task, reply)
    if not (found.options or found.folder):
        raise ValueError("it has no options, and its photo is in no folder named Crop,Disease")
    return found
