"""Working out what each column of a table holds, from the user's options, its heading and its first rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from reviewer.importing.columns import aliases
from reviewer.importing.columns.aliases import ROLE_OF_HEADING, ROLES, match_roles, plain_heading
from reviewer.importing.datasets import leafnet
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import text
from reviewer.labels import normalize
from reviewer.labels.class_names import ClassNameParser
from reviewer.photos.image_io import is_photo_name
from reviewer_db.records import Diagnosis

LABEL_ROLES = (*aliases.NAME_FIELDS, "caption", "class", "confidence")
FILE_NAME_HEADINGS = ("file names", *ROLES["image"])
_DIAGNOSIS_ROLES = {"crop", "disease", "pest", "class"}
_FIELD = "(?P<field>crop|disease|pest|caption|confidence|class|label|diagnosis|severity|stage)"
_LABELLER_FIRST, _FIELD_FIRST = rf"(?P<labeller>.+?)[ :/]+{_FIELD}", rf"{_FIELD}[ :/]+(?P<labeller>.+)"
_NOT_A_LABELLER = re.compile(
    r"\b(id|idx|index|name|code|type|category|confidence|conf|score|probs?|probability|source|status|state|reason"
    r"|started|votes?|agreement|share|count|has|is|growth|secondary|crop|disease|pest|label|class|image)\b"
)
_PROSE = re.compile(r"symptom|descri|detail|remark|observ|explan|reason|text|question|answer|prompt|title|file|folder")
_POSSIBLE_MEMBER_HEADINGS = ("model", "model name", "judge", "llm")
_PREDICTION_HEADINGS = ("prediction", "predictions", "predicted", "pred")
_MAX_HASH_BYTES = 64


@dataclass(frozen=True)
class ColumnMapping:
    """What a table's columns hold, by plain heading. Any column that is not named here is metadata."""

    columns: Mapping[str, str]
    """The heading for each role."""
    further: Sequence[str] = ()
    """Columns that each name a further problem, or say yes or no to the one in their heading."""
    probabilities: Mapping[str, Diagnosis] = field(default_factory=dict)
    labellers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The heading for each role of each labeller, as in {"gpt": {"crop": "gpt crop", "disease": "gpt disease"}}."""
    ignored: frozenset[str] = frozenset()
    metadata: frozenset[str] = frozenset()
    """Columns that are metadata, whatever their headings suggest."""
    label_from_caption: bool = False
    embeds_photos: bool = False

    @property
    def has_questions(self) -> bool:
        return "question" in self.columns or "conversation" in self.columns

    @property
    def has_diagnosis(self) -> bool:
        return bool(self.columns.keys() & {*_DIAGNOSIS_ROLES, "probabilities"} or self.probabilities)

    @cached_property
    def has_extras(self) -> bool:
        """Whether a row gives more than one cell for each field of a label."""
        roles = self.columns.keys() & {"probabilities", "fallback", "member"}
        return any((roles, self.further, self.probabilities, self.labellers, self.has_questions, self.embeds_photos))

    def without_label(self) -> "ColumnMapping":
        """Return the mapping with the columns of the table's own label ignored."""
        own = {role: heading for role, heading in self.columns.items() if role in (*LABEL_ROLES, "fallback")}
        rest = {role: heading for role, heading in self.columns.items() if role not in own}
        ignored = self.ignored.union(own.values(), self.further, self.probabilities)
        return replace(self, columns=rest, further=(), probabilities={}, ignored=ignored, label_from_caption=False)

    def with_labellers(self, names: Sequence[str]) -> "ColumnMapping":
        """Return the mapping with the columns of all other labellers ignored."""
        others = (headings.values() for name, headings in self.labellers.items() if name not in names)
        kept = {name: self.labellers[name] for name in names}
        return replace(self, labellers=kept, ignored=self.ignored.union(*others))

    def labelled_by(self, name: str) -> "ColumnMapping":
        """Return the mapping with one labeller's columns as the label."""
        rest = self.without_label()
        return replace(rest.with_labellers([]), columns={**rest.columns, **self.labellers[name]})


class Sample:
    """A table's first rows, keyed by plain heading. `headings` gives each one's original spelling."""

    def __init__(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self.headings = {plain_heading(heading): heading for row in rows for heading in row}
        self.rows = [{plain_heading(heading): cell for heading, cell in row.items()} for row in rows]

    def texts(self, heading: str) -> list[str]:
        return [] if self.holds_photos(heading) else [text(cell).strip() for cell in self._cells(heading)]

    def holds_photos(self, heading: str) -> bool:
        cells = (cell[0] if isinstance(cell, list) and cell else cell for cell in self._cells(heading))
        contents = (cell.get("bytes") if isinstance(cell, dict) else cell for cell in cells)
        return any(isinstance(content, bytes) and len(content) > _MAX_HASH_BYTES for content in contents)

    def _cells(self, heading: str) -> list[Any]:
        return [row[heading] for row in self.rows if row.get(heading) not in (None, "")]


def photo_column(sample: Sample, chosen: Mapping[str, Sequence[str]]) -> str | None:
    """Return the column that holds the photos or their paths. `chosen` gives the user's headings by role."""
    named = match_roles(sample.headings, ROLES).get("image")
    embedded = sorted(filter(sample.holds_photos, sample.headings), key=lambda heading: heading != named)  # masks last
    paths = [heading for heading in sample.headings if _mostly(map(is_photo_name, sample.texts(heading)))]
    return (*chosen.get("image", ()), *embedded, named or (paths[0] if len(paths) == 1 else None))[0]


def infer_mapping(sample: Sample, options: ImportOptions, classes: ClassNameParser) -> ColumnMapping:
    """Return a table's mapping. Its `columns` lack "image" where the photo is in the conversation, or nowhere."""
    chosen = {role: headings for role, headings in options.columns.items() if set(headings) <= sample.headings.keys()}
    free = [heading for heading in sample.headings if heading not in chain(*chosen.values())]
    members = chosen.pop("member") if len(chosen.get("member", ())) > 1 else ()
    further, metadata = chosen.pop("further", ()), frozenset(chosen.pop("metadata", ()))
    columns = match_roles(free, ROLES) | {role: headings[0] for role, headings in chosen.items()}
    if "question" in columns or "conversation" in columns:
        columns = match_roles(free, aliases.QUESTION_ROLES) | columns
    ids = (heading for heading in aliases.PHOTO_IDS if heading in free and "conversation" not in columns)
    if photo := photo_column(sample, chosen) or next(ids, None):
        columns = {role: heading for role, heading in columns.items() if heading != photo} | {"image": photo}
    metadata |= {columns.pop(role) for role in _misleading_roles(sample, columns, classes) - chosen.keys()}
    if "crop" not in columns and "disease" not in chosen and _has_classes(sample, columns.get("disease", ""), classes):
        columns["class"] = columns.pop("disease")
    for heading in _POSSIBLE_MEMBER_HEADINGS:
        if heading in free and _names_members(sample, columns, heading):
            columns["member"] = heading
    free = [heading for heading in free if heading not in columns.values()]
    probabilities = _probabilities(sample, free, classes)
    labellers = {heading: {"class": heading} for heading in members}
    if "question" not in columns and not members:
        free = [heading for heading in free if heading not in probabilities]
        labellers = _labellers(sample, free, classes, has_label=bool(columns.keys() & {"disease", "class"}))
    cropless = [name for name, headings in labellers.items() if not _gives_crops(sample, headings, classes)]
    if cropless and columns.keys() & _DIAGNOSIS_ROLES == {"crop"} and not probabilities:
        crop = columns.pop("crop")  # it serves the labellers that name only problems
        labellers |= {name: {**labellers[name], "crop": crop} for name in cropless}
    embeds = sample.holds_photos(columns.get("image", ""))
    ignored = {head for head in free if sample.holds_photos(head) or (embeds and head in FILE_NAME_HEADINGS)}
    if "answer" in columns and "answer" in free:  # a benchmark's right answer, beside a model's
        ignored.add("answer")
    mapping = ColumnMapping(columns, further, probabilities, labellers, frozenset(ignored), metadata, False, embeds)
    is_leafnet = any(map(leafnet.read, sample.texts(columns.get("caption", ""))))
    return replace(mapping, label_from_caption=is_leafnet and not mapping.has_diagnosis)


def _gives_crops(sample: Sample, columns: Mapping[str, str], classes: ClassNameParser) -> bool:
    diagnoses = map(classes.read, sample.texts(columns.get("class", "")))
    return "crop" in columns or _mostly(diagnosis and diagnosis.crop for diagnosis in diagnoses)


def _has_classes(sample: Sample, heading: str, classes: ClassNameParser) -> bool:
    """Return whether cells join a crop and a problem. That takes a separator: "cucumber mosaic virus" names no crop."""
    is_separated = any(re.search(r"__|\||\w,\w", cell) for cell in sample.texts(heading))
    return is_separated and _gives_crops(sample, {"class": heading}, classes)


def _names_members(sample: Sample, columns: Mapping[str, str], heading: str) -> bool:
    """Return whether this column is what tells a photo's several labels apart."""
    if columns.keys() & {"member", "question", "conversation"} or "image" not in columns:
        return False
    pairs = {(text(row.get(columns["image"])), text(row.get(heading))) for row in sample.rows}
    return len(pairs) >= 2 * len({photo for photo, _ in pairs})


def _misleading_roles(sample: Sample, columns: Mapping[str, str], classes: ClassNameParser) -> set[str]:
    """Return the roles whose heading has other uses, and whose cells show one of those."""
    roles = {"class"} if "disease" in columns else set()
    crops = map(normalize.normalized_text, sample.texts(columns.get("crop", "")))
    if columns.get("crop") in ("plant", "species") and not any(map(classes.known_crop, crops)):
        roles.add("crop")
    scores = list(filter(normalize.name, sample.texts(columns.get("confidence", ""))))
    numbers = set(map(_number, scores))
    is_in_words = scores and not re.search(r"\d", "".join(scores))  # "high" and "low"
    is_grade = numbers <= {0, 1} or not all(0 <= number <= 1 for number in numbers)
    if is_in_words or (is_grade and columns.get("confidence") in ("score", "probability", "prob")):
        roles.add("confidence")
    if not all(cell.startswith("{") for cell in sample.texts(columns.get("probabilities", ""))):
        roles.add("probabilities")
    return roles & columns.keys()


def _probabilities(sample: Sample, free: Sequence[str], classes: ClassNameParser) -> dict[str, Diagnosis]:
    """Return the class of each column, if there are columns of numbers from 0 to 1 that add up to 1."""
    numeric = [heading for heading in free if _mostly(0 <= _number(cell) <= 1 for cell in sample.texts(heading))]
    names = {head: re.sub(r"(?i)^(p|probs?|probability|score)[ _:.-]+", "", sample.headings[head]) for head in numeric}
    classes.learn_crops(names.values())
    recognised = [heading for heading in numeric if _names_problem(names[heading], classes)]

    def add_up(headings: Sequence[str]) -> list[bool]:
        sums = (sum(_number(text(row.get(heading)) or "0") for heading in headings) for row in sample.rows)
        return [abs(total - 1) < 0.002 * len(headings) + 0.01 for total in sums]

    best = max(numeric, recognised, key=lambda headings: sum(add_up(headings)))
    if not (recognised and len(best) > 1 and _mostly(add_up(best))):
        return {}
    return {heading: classes.read(names[heading]) or Diagnosis(None, names[heading]) for heading in best}


def _labellers(
    sample: Sample, free: Sequence[str], classes: ClassNameParser, *, has_label: bool
) -> dict[str, dict[str, str]]:
    """Return the sets of columns that share a name, such as "gpt crop" and "gpt disease", and lone class columns."""
    named: dict[str, dict[str, str]] = defaultdict(dict)
    lone = []
    for heading in free:
        match = re.fullmatch(_LABELLER_FIRST, heading) or re.fullmatch(_FIELD_FIRST, heading)
        if match and not _NOT_A_LABELLER.search(match["labeller"]):
            named[match["labeller"]][ROLE_OF_HEADING[match["field"]]] = heading
        elif heading in _PREDICTION_HEADINGS:
            named["predicted"]["class"] = heading
        elif heading in ("category", *ROLE_OF_HEADING) or _PROSE.search(heading):
            continue
        elif _mostly(_names_problem(cell, classes) for cell in sample.texts(heading)):
            lone.append(heading)
    labellers = {name: headings for name, headings in named.items() if headings.keys() & _DIAGNOSIS_ROLES - {"crop"}}
    return labellers | {heading: {"class": heading} for heading in lone if not has_label or len(lone) > 2}


def _names_problem(class_name: str, classes: ClassNameParser) -> bool:
    return bool((diagnosis := classes.read(class_name)) and diagnosis.problem)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return -1


def _mostly(values: Iterable[object]) -> bool:
    truths = list(map(bool, values))
    return bool(truths) and sum(truths) >= 0.8 * len(truths)
