"""Parsing a label, its confidence and its alternatives from a row's cells."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from reviewer.importing.columns.aliases import NAME_FIELDS, ROLES, match_roles, plain_heading
from reviewer.importing.datasets import leafnet
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import RowError, bare_name, text, whole_number
from reviewer.labels import normalize
from reviewer.labels.class_names import ClassNameParser
from reviewer_db.records import Alternative, Diagnosis, Label

YES = {"1", "true", "yes", "y", "x"}
_NO = {"", "0", "false", "no", "n"}
_FORMULA_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"}
_QUOTED = r"""'[^'\\]*'|"[^"\\]*\""""
_PYTHON_LIST = re.compile(rf"\[(?:(?:{_QUOTED}),?\s*)*\]")
_PARSED_ROLES = (*NAME_FIELDS, "caption", "class")
_MAX_ALTERNATIVES, _MIN_PROBABILITY = 30, 0.0001


class LabelParser:
    """Its methods raise ValueError, with the reason, where a cell cannot be used."""

    def __init__(self, options: ImportOptions, classes: ClassNameParser, *, label_from_caption: bool = False) -> None:
        self._options, self._classes, self._label_from_caption = options, classes, label_from_caption
        self._cached_parse = lru_cache(maxsize=4096)(self._parse)  # most rows repeat a few labels
        self.decode = lru_cache(maxsize=4096)(self._decode)
        self.label_of = lru_cache(maxsize=4096)(self._label_of)
        self.unmapped: dict[str, set[str]] = defaultdict(set)
        """By role, the codes and folder names that mean nothing until the user maps them."""

    def label(self, cells: Mapping[str, str]) -> tuple[Label, Mapping[str, str]]:
        """Return the label in cells that are keyed by role, and the cells that it does not keep to the letter."""
        return self._cached_parse(*map(cells.get, _PARSED_ROLES))

    def class_of(self, name: str) -> Diagnosis | None:
        """Return the diagnosis that the user mapped a class name to, or else the one that it spells."""
        mapped = self._options.codes.get("class", {}).get(normalize.normalized_text(name))
        if mapped is None:
            return self._classes.read(bare_name(name))
        crop, comma, problem = mapped.replace("|", ",").partition(",")
        return Diagnosis(crop, problem) if comma else self._classes.read(mapped) or Diagnosis(None, mapped)

    def with_further(self, label: Label, cells: Mapping[str, str]) -> Label:
        """Add further problems. Each cell says yes or no to the problem in its heading, or names one itself."""
        answers = {heading: normalize.normalized_text(cell) for heading, cell in cells.items()}
        named = [head if answer in YES else cells[head] for head, answer in answers.items() if answer not in _NO]
        decoded = (self.decode("further", name) or name for name in normalize.names(named))
        known = [self._classes.known_problem(name, label.crop) or name for name in decoded]
        main = {self._classes.known_problem(name, label.crop) or name for name in (label.disease, label.pest) if name}
        return normalize.normalized_label(
            label._replace(further=(*label.further, *(name for name in known if name not in main)))
        )

    def ranked(self, probabilities: Mapping[Diagnosis, str]) -> list[Alternative]:
        """Return the likely classes, the likeliest first."""
        numbers = {diagnosis: confidence(cell) or 0 for diagnosis, cell in probabilities.items()}
        likeliest = sorted(numbers.items(), key=lambda entry: -entry[1])[: _MAX_ALTERNATIVES + 1]
        return [Alternative(self.label_of(diagnosis), p) for diagnosis, p in likeliest if p >= _MIN_PROBABILITY]

    def probabilities(self, cell: object) -> dict[Diagnosis, str]:
        """Parse a JSON object that holds a probability for each class name."""
        parsed = _json(cell)
        if not isinstance(parsed, dict | None):
            raise RowError("importing.row.bad_probabilities")
        return {self.class_of(name) or Diagnosis(None, name): text(value) for name, value in (parsed or {}).items()}

    def alternatives(self, cell: object) -> tuple[Alternative, ...]:
        parsed = _json(cell)
        if parsed is None:
            return ()
        if not isinstance(parsed, list) or not all(isinstance(item, dict) for item in parsed):
            raise RowError("importing.row.bad_alternatives")
        entries = [{role: text(item[key]) for role, key in _roles(tuple(item))} for item in parsed]
        return tuple(
            Alternative(self.label(entry)[0]._replace(caption=None), confidence(entry.get("confidence")))
            for entry in entries
        )

    def _decode(self, role: str, cell: str | None) -> str | None:
        """Return the name that a code is mapped to, the role's default for an empty cell, or else the cell."""
        if cell:
            codes, bare = self._options.codes.get(role, {}), whole_number(bare_name(cell))
            cell = codes.get(normalize.normalized_text(cell), codes.get(bare, bare)) if codes else bare
        return cell if cell and cell.strip() else self._options.defaults.get(role, cell)

    def _label_of(self, diagnosis: Diagnosis) -> Label:
        return self.label({"crop": diagnosis.crop or "", "disease": diagnosis.problem or ""})[0]

    def _parse(self, *row: str | None) -> tuple[Label, Mapping[str, str]]:
        raw = dict(zip(_PARSED_ROLES, row, strict=True))
        cells = {role: _from_python_list(role, cell) for role, cell in raw.items()}
        if errors := _FORMULA_ERRORS.intersection(row):
            raise RowError("importing.row.formula_error", error=min(errors))
        class_name, caption = cells.pop("class"), cells.pop("caption")
        if class_name and normalize.name(class_name) and not (cells["disease"] or "").strip():
            if diagnosis := self.class_of(class_name := whole_number(class_name)):
                cells.update(crop=cells["crop"] or diagnosis.crop, disease=diagnosis.problem)
            elif class_name.strip().lstrip("-").isdigit():
                self.unmapped["class"].add(class_name.strip())
            else:
                cells["disease"] = class_name
        elif self._label_from_caption and caption and (captioned := leafnet.read(caption)):
            cells.update(crop=captioned.crop, disease=captioned.problem)
        further = tuple(self.decode("further", name) or name for name in normalize.names([cells.pop("further") or ""]))
        names: dict[str, Any] = {role: self.decode(role, cell) for role, cell in cells.items()}
        label = normalize.normalized_label(Label(**names, further=further, caption=caption))
        for role in ("crop", "disease", "pest"):
            if (getattr(label, role) or "").isdigit():
                self.unmapped[role].add(getattr(label, role))
        return label, {role: cell for role, cell in raw.items() if cell and cell != getattr(label, role, None)}


def confidence(cell: str | None) -> float | None:
    if not cell or not (number := unicodedata.normalize("NFKC", cell).strip()):
        return None
    try:
        value = float(number.removesuffix("%").replace(",", ".")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if 0 <= value <= 1:
        return round(value, 7)  # what a float32 holds
    if normalize.name(number) is None:
        return None
    raise RowError("importing.row.bad_confidence", value=number[:40])


def _from_python_list(role: str, cell: str | None) -> str | None:
    """Return the names in a list that was written to a cell as text, as pandas writes one."""
    if role == "caption" or not (cell and _PYTHON_LIST.fullmatch(cell)):
        return cell
    names = [quoted[1:-1] for quoted in re.findall(_QUOTED, cell)]
    if len(names) > 1 and role != "further":
        raise RowError("importing.row.several_names", role=role, value=cell[:60])
    return "; ".join(names)


@lru_cache(maxsize=64)
def _roles(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    original = {plain_heading(key): key for key in keys}
    return [(role, original[heading]) for role, heading in match_roles(original, ROLES).items()]


def _json(cell: object) -> object:
    """Return a cell's JSON value: None for an empty cell, and False for text that is not JSON."""
    if not isinstance(cell, str):
        return None if text(cell) == "" else cell
    try:
        return json.loads(cell) if cell.strip() else None
    except (ValueError, RecursionError):
        return False
