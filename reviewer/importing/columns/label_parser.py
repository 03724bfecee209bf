"""The label, confidence and alternatives that a row's cells give."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from reviewer.importing.columns.aliases import ROLES, by_name, plain
from reviewer.importing.datasets import leafnet
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import bare_name, text, whole_number
from reviewer.labels import normalize
from reviewer.labels.class_names import ClassNames
from reviewer_db.records import Alternative, Diagnosis, Label

YES = {"1", "true", "yes", "y", "x"}
_NO = {"", "0", "false", "no", "n"}
_FORMULA_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"}
_QUOTED = r"""'[^'\\]*'|"[^"\\]*\""""
_LIST = re.compile(rf"\[(?:(?:{_QUOTED}),?\s*)*\]")
_CELLS = (*normalize.FIELDS, "class")
_MOST_ALTERNATIVES, _LEAST_LIKELY = 30, 0.0001


class LabelReader:
    """Methods raise ValueError, with the reason, where a cell cannot be used."""

    def __init__(self, options: ImportOptions, classes: ClassNames, *, captions_label: bool = False) -> None:
        self._options, self._classes, self._captions_label = options, classes, captions_label
        self._label = lru_cache(maxsize=4096)(self._read)  # most rows repeat a few labels
        self.decoded = lru_cache(maxsize=4096)(self._decoded)
        self.unmapped: dict[str, set[str]] = defaultdict(set)
        """By role, the codes and folders that say nothing until they are mapped."""

    def label(self, cells: Mapping[str, str]) -> tuple[Label, Mapping[str, str]]:
        """The label in texts by role, and those texts that it does not keep to the letter."""
        return self._label(*map(cells.get, _CELLS))

    def _decoded(self, role: str, cell: str | None) -> str | None:
        if cell:
            coded, whole = self._options.codes.get(role, {}), whole_number(bare_name(cell))
            cell = coded.get(normalize.words(cell), coded.get(whole, whole)) if coded else whole
        return cell if cell and cell.strip() else self._options.defaults.get(role, cell)

    def class_of(self, said: str) -> Diagnosis | None:
        """What a class's name says, or what the user mapped it to."""
        mapped = self._options.codes.get("class", {}).get(normalize.words(said))
        if mapped is None:
            return self._classes.read(bare_name(said))
        crop, comma, problem = mapped.replace("|", ",").partition(",")
        return Diagnosis(crop, problem) if comma else self._classes.read(mapped) or Diagnosis(None, mapped)

    def with_flags(self, label: Label, cells: Mapping[str, str]) -> Label:
        """Add further problems: `cells` are by heading, and say yes or no to it or name a problem themselves."""
        said = [
            its if normalize.words(cell) in YES else cell
            for its, cell in cells.items()
            if normalize.words(cell) not in _NO
        ]
        found = (self.decoded("further", name) or name for name in normalize.names(said))
        known = [self._classes.problem(name, label.crop) or name for name in found]
        main = {self._classes.problem(its, label.crop) or its for its in (label.disease, label.pest) if its}
        return normalize.tidy(label._replace(further=(*label.further, *(name for name in known if name not in main))))

    def ranked(self, shares: Mapping[Diagnosis, str]) -> list[Alternative]:
        """Classes by their probabilities, the likeliest first."""
        found = [(confidence(cell) or 0, said) for said, cell in shares.items()]
        likely = sorted((its for its in found if its[0] >= _LEAST_LIKELY), key=lambda its: -its[0])
        return [
            Alternative(self._label(crop, problem, *[None] * 6)[0], share)
            for share, (crop, problem) in likely[: _MOST_ALTERNATIVES + 1]
        ]

    def shares(self, cell: object) -> dict[Diagnosis, str]:
        found = _json(cell)
        if not isinstance(found, dict | None):
            raise ValueError('probabilities must be an object like {"rice|blast": 0.8, "rice|healthy": 0.2}')
        return {self.class_of(name) or Diagnosis(None, name): text(share) for name, share in (found or {}).items()}

    def alternatives(self, cell: object) -> tuple[Alternative, ...]:
        found = _json(cell)
        if found is None:
            return ()
        if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
            raise ValueError(
                'alternatives must be a list like [{"crop": "rice", "disease": "blast", "confidence": 0.2}]'
            )
        entries = [{role: text(item[heading]) for role, heading in _roles(tuple(item))} for item in found]
        return tuple(
            Alternative(self.label(its)[0]._replace(caption=None), confidence(its.get("confidence"))) for its in entries
        )

    def _read(self, *cells: str | None) -> tuple[Label, Mapping[str, str]]:
        crop, disease, pest, further, stage, severity, caption, named = map(_unlisted, _CELLS, cells)
        if failed := _FORMULA_ERRORS.intersection(cells):
            raise ValueError(f"a cell holds the spreadsheet error {min(failed)}: correct its formula")
        if named and normalize.name(named) and not (disease or "").strip():
            said = self.class_of(named := whole_number(named))
            if said is None and named.strip().lstrip("-").isdigit():
                self.unmapped["class"].add(named.strip())
            else:
                crop, disease = (crop or said.crop, said.problem) if said else (crop, named)
        elif self._captions_label and caption and (captioned := leafnet.read(caption)):
            crop, disease, _ = captioned
        spelled = {"crop": crop, "disease": disease, "pest": pest, "stage": stage, "severity": severity}
        values: dict[str, Any] = {field: self.decoded(field, cell) for field, cell in spelled.items()}
        others = tuple(self.decoded("further", name) or name for name in normalize.names([further or ""]))
        label = normalize.tidy(Label(**values, further=others, caption=caption))
        for field in ("crop", "disease", "pest"):
            if (getattr(label, field) or "").isdigit():
                self.unmapped[field].add(getattr(label, field))
        kept = zip(_CELLS, cells, (*label, None), strict=True)
        return label, {field: cell for field, cell, stored in kept if cell and cell != stored}


def _unlisted(role: str, cell: str | None) -> str | None:
    """The names in a list that was written to a cell as text, as pandas writes one."""
    if role == "caption" or not (cell and _LIST.fullmatch(cell)):
        return cell
    found = [its[1:-1] for its in re.findall(_QUOTED, cell)]
    if len(found) > 1 and role != "further":
        raise ValueError(f"{role} is {cell[:60]!r}, not one name: put further problems in 'further'")
    return "; ".join(found)


def confidence(cell: str | None) -> float | None:
    if not cell or not (said := unicodedata.normalize("NFKC", cell).strip()):
        return None
    try:
        value = float(said.removesuffix("%").replace(",", ".")) / (100 if said.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if 0 <= value <= 1:
        return round(value, 7)  # what a float32 holds
    if normalize.name(said) is None:
        return None
    raise ValueError(f"the confidence {said[:40]!r} is not between 0 and 1: write it as 0.85 or 85%")


@lru_cache(maxsize=64)
def _roles(headings: tuple[str, ...]) -> list[tuple[str, str]]:
    spelled = {plain(heading): heading for heading in headings}
    return [(role, spelled[heading]) for role, heading in by_name(spelled, ROLES).items()]


def _json(cell: object) -> object:
    if not isinstance(cell, str):
        return None if text(cell) == "" else cell
    try:
        return json.loads(cell) if cell.strip() else None
    except (ValueError, RecursionError):
        return False
