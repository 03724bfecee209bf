"""What an export holds, in figures. It has no clock time and no path, so that the same export has the same manifest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reviewer.labels.diagnosis import in_words
from reviewer.plurals import counted, listed, some
from reviewer_db.records import Diagnosis

FILE = "manifest.json"
MAKER = "Crop Reviewer"
THIN = 20
"""A class with fewer training photos than this is too thin to train on."""
SIMULATED = "These photos were drawn by a program and their sources are simulated. Do not train a real model on them."


@dataclass(frozen=True)
class Manifest:
    id: str
    made_with: str
    project: str
    as_of: Mapping[str, Any]
    """The last event of the project's history that it reflects."""
    options: Mapping[str, Any]
    simulated: bool
    photos: int
    splits: Mapping[str, int]
    classes: Sequence[Mapping[str, Any]]
    """Each has `crop`, `problem`, `photos` by split, and whether it is `thin`."""
    settled: int
    corrected: int
    """Photos on which experts changed the machine's diagnosis."""
    left_out: Mapping[str, int]
    licences: Sequence[Mapping[str, str | None]]
    notes: Sequence[str]
    facts: Mapping[str, Any]
    """What the format needs beside the photos' rows."""

    @property
    def thin(self) -> list[str]:
        return [in_words(Diagnosis(its["crop"], its["problem"])) for its in self.classes if its["thin"]]

    @property
    def unlicensed(self) -> list[str]:
        return [str(its["name"]) for its in self.licences if not its["licence"]]

    def lines(self) -> Iterator[str]:
        """What a user is told, beside where the export is."""
        if self.left_out:
            yield f"Left out, and listed in left_out.csv: {listed(self.left_out)}."
        yield from self.notes
        if thin := self.thin:
            yield f"Too thin to train on, with under {THIN} training photos: {some(thin)}."
        if self.unlicensed:
            yield f"No licence is known for {some(self.unlicensed)}. State it with `reviewer licences NAME TEXT`."
        if self.simulated:
            yield SIMULATED

    def in_brief(self) -> str:
        return counted(self.photos, "photo") + (f": {listed(self.splits)}" if self.photos else "")
