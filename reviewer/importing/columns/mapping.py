"""Working out what each column of a table holds: from what the user said, its heading, and its first rows."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from reviewer.importing.columns.aliases import (
    BESIDE_QUESTIONS,
    NAME_FIELDS,
    PHOTO_IDS,
    ROLES,
    SPELLINGS,
    by_name,
    plain,
)
from reviewer.importing.datasets import leafnet
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import text
from reviewer.labels.class_names import ClassNames
from reviewer.labels.normalize import name, words
from reviewer.photos.image_io import is_photo_name
from reviewer_db.records import Diagnosis

SAMPLE = 200
"""Rows looked at."""

LABEL_ROLES = (*NAME_FIELDS, "caption", "class", "confidence")
_DIAGNOSING = {"crop", "disease", "pest", "class"}
_FIELD = "(crop|disease|pest|caption|confidence|class|label|diagnosis|severity|stage)"
_NO_MAKER = re.compile(
    r"\b(id|idx|index|name|code|type|category|confidence|conf|score|probs?|probability|source|status|state|reason"
    r"|started|votes?|agreement|share|count|has|is|growth|secondary|crop|disease|pest|label|class|image)\b"
)
_PROSE = re.compile(r"symptom|descri|detail|remark|observ|explan|reason|text|question|answer|prompt|title|file|folder")
FILE_NAMES = ("file names", *ROLES["image"])
_MAY_VOTE = ("model", "model name", "judge", "llm")
_LONGEST_HASH = 64
_PREDICTED = ("prediction", "predictions", "predicted", "pred")


@dataclass(frozen=True)
class Layout:
    """Headings are plain. Those not named here are metadata."""

    columns: Mapping[str, str]
    """The heading for each role."""
    further: Sequence[str] = ()
    """Columns that each name a further problem, or say yes or no to the one in their heading."""
    probabilities: Mapping[str, Diagnosis] = field(default_factory=dict)
    makers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Sets of label columns that share a name, such as "gpt crop" and "gpt disease": roles and headings by name."""
    passed_over: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    """Metadata, whatever their headings suggest."""
    captions_label: bool = False
    embedded: bool = False

    @property
    def asks(self) -> bool:
        return "question" in self.columns or "conversation" in self.columns

    @property
    def diagnoses(self) -> bool:
        return bool(self.columns.keys() & {*_DIAGNOSING, "probabilities"} or self.probabilities)

    @cached_property
    def is_rich(self) -> bool:
        """Whether a row gives more than a cell for each field."""
        more = self.columns.keys() & {"probabilities", "fallback", "member"}
        return any((more, self.further, self.probabilities, self.makers, self.asks, self.embedded))

    def without_label(self) -> "Layout":
        own = {role: heading for role, heading in self.columns.items() if role in (*LABEL_ROLES, "fallback")}
        rest = {role: heading for role, heading in self.columns.items() if role not in own}
        unused = self.passed_over.union(own.values(), self.further, self.probabilities)
        return Layout(rest, makers=self.makers, passed_over=unused, kept=self.kept, embedded=self.embedded)

    def of_makers(self, names: Sequence[str]) -> "Layout":
        others = (heading for name, its in self.makers.items() if name not in names for heading in its.values())
        return replace(
            self, makers={name: self.makers[name] for name in names}, passed_over=self.passed_over.union(others)
        )

    def of_maker(self, name: str) -> "Layout":
        """With that maker's columns as the label."""
        rest = self.without_label()
        return replace(rest.of_makers([]), columns={**rest.columns, **self.makers[name]})


class Sample:
    """A table's first rows, by plain heading."""

    def __init__(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self.headings = {plain(heading): heading for row in rows for heading in row}
        self.rows = [{plain(heading): cell for heading, cell in row.items()} for row in rows]

    def cells(self, heading: str) -> list[Any]:
        return [row[heading] for row in self.rows if row.get(heading) not in (None, "")]

    def texts(self, heading: str) -> list[str]:
        return [] if self.holds_photos(heading) else [text(cell).strip() for cell in self.cells(heading)]

    def holds_photos(self, heading: str) -> bool:
        cells = (cell[0] if isinstance(cell, list) and cell else cell for cell in self.cells(heading))
        held = (cell.get("bytes") if isinstance(cell, dict) else cell for cell in cells)
        return any(isinstance(its, bytes) and len(its) > _LONGEST_HASH for its in held)


def photo_column(sample: Sample, options: ImportOptions) -> str | None:
    """The column that holds the photos or their paths."""
    embedded = [heading for heading in sample.headings if sample.holds_photos(heading)]
    named = by_name(sample.headings, ROLES).get("image")
    embedded.sort(key=lambda heading: heading != named)  # before a column of masks
    paths = [its for its in sample.headings if _mostly([is_photo_name(cell) for cell in sample.texts(its)])]
    return (*options.columns.get("image", ()), *embedded, named or (paths[0] if len(paths) == 1 else None))[0]


def work_out(sample: Sample, options: ImportOptions, classes: ClassNames) -> Layout:
    """Its `columns` lack "image" where the photo is in the conversation, or nowhere."""
    said = {role: its for role, its in options.columns.items() if set(its) <= sample.headings.keys()}
    free = [heading for heading in sample.headings if not any(heading in its for its in said.values())]
    members = said.pop("member") if len(said.get("member", ())) > 1 else ()
    further = said.pop("further", ())
    kept = frozenset(said.pop("metadata", ()))
    columns = by_name(free, ROLES) | {role: its[0] for role, its in said.items()}
    if "question" in columns or "conversation" in columns:
        columns = by_name(free, BESIDE_QUESTIONS) | columns
    photo = photo_column(sample, replace(options, columns=said))
    ids = [its for its in PHOTO_IDS if its in free and "conversation" not in columns]
    if photo := photo or next(iter(ids), None):
        columns = {role: heading for role, heading in columns.items() if heading != photo} | {"image": photo}
    kept |= {columns.pop(role) for role in _doubtful(sample, columns, classes) - said.keys()}
    if "crop" not in columns and "disease" not in said and _hold_classes(sample, columns.get("disease", ""), classes):
        columns["class"] = columns.pop("disease")
    if voter := next((its for its in _MAY_VOTE if its in free and _votes(sample, columns, its)), None):
        columns["member"] = voter
    free = [heading for heading in free if heading not in columns.values()]
    probabilities = _probabilities(sample, free, classes)
    makers = {heading: {"class": heading} for heading in members}
    if "question" not in columns and not members:
        free = [heading for heading in free if heading not in probabilities]
        makers = _makers(sample, free, classes, has_label=bool(columns.keys() & {"disease", "class"}))
    cropless = [maker for maker, its in makers.items() if not _gives_crops(sample, its, classes)]
    if cropless and columns.keys() & _DIAGNOSING == {"crop"} and not probabilities:
        crop = columns.pop("crop")  # it serves the makers that name only problems
        makers |= {maker: {**makers[maker], "crop": crop} for maker in cropless}
    embedded = sample.holds_photos(columns.get("image", ""))
    unused = {heading for heading in free if sample.holds_photos(heading) or (embedded and heading in FILE_NAMES)}
    if "answer" in columns and "answer" in free:  # the test's own, beside a model's
        unused.add("answer")
    layout = Layout(columns, further, probabilities, makers, frozenset(unused), kept, embedded=embedded)
    captioned = any(map(leafnet.read, sample.texts(columns.get("caption", ""))))
    return replace(layout, captions_label=captioned and not layout.diagnoses)


def _gives_crops(sample: Sample, columns: Mapping[str, str], classes: ClassNames) -> bool:
    said = map(classes.read, sample.texts(columns.get("class", "")))
    return "crop" in columns or _mostly([bool(its and its.crop) for its in said])


def _hold_classes(sample: Sample, heading: str, classes: ClassNames) -> bool:
    """Only a separator shows it: "cucumber mosaic virus" does not say that the crop is cucumber."""
    is_separated = any(re.search(r"__|\||\w,\w", cell) for cell in sample.texts(heading))
    return is_separated and _gives_crops(sample, {"class": heading}, classes)


def _votes(sample: Sample, columns: Mapping[str, str], heading: str) -> bool:
    """Whether this column is what tells a photo's several labels apart."""
    if columns.keys() & {"member", "question", "conversation"} or "image" not in columns:
        return False
    pairs = {(text(row.get(columns["image"])), text(row.get(heading))) for row in sample.rows}
    return len(pairs) >= 2 * len({photo for photo, _ in pairs})


def _doubtful(sample: Sample, columns: Mapping[str, str], classes: ClassNames) -> set[str]:
    """Roles whose heading has other uses, and whose cells show one of those."""
    found = set()
    if columns.get("crop") in ("plant", "species") and not any(
        map(classes.crop, map(words, sample.texts(columns["crop"])))
    ):
        found.add("crop")
    sure = [cell for cell in sample.texts(columns.get("confidence", "")) if name(cell)]
    if "confidence" in columns and sure and not re.search(r"\d", "".join(sure)):  # "high" and "low"
        found.add("confidence")
    elif columns.get("confidence") in ("score", "probability", "prob"):
        numbers = list(map(_number, sure))
        # A column of whole numbers is a grade.
        if not all(0 <= number <= 1 for number in numbers) or set(numbers) <= {0, 1}:
            found.add("confidence")
    if "probabilities" in columns and not all(cell.startswith("{") for cell in sample.texts(columns["probabilities"])):
        found.add("probabilities")
    return found | (columns.keys() & {"class"} if "disease" in columns else set())


def _probabilities(sample: Sample, free: Sequence[str], classes: ClassNames) -> dict[str, Diagnosis]:
    """Columns of numbers from 0 to 1 that add up to 1, each headed by its class."""
    numbers = {heading: [_number(cell) for cell in sample.texts(heading)] for heading in free}
    shares = [its for its in free if _mostly([0 <= number <= 1 for number in numbers[its]])]
    names = {its: re.sub(r"(?i)^(p|probs?|probability|score)[ _:.-]+", "", sample.headings[its]) for its in shares}
    classes.learn(names.values())
    named = [its for its in shares if (found := classes.read(names[its])) and found.problem]

    def add_up(headings: Sequence[str]) -> list[bool]:
        sums = (sum(_number(text(row.get(its)) or "0") for its in headings) for row in sample.rows)
        return [abs(total - 1) < 0.002 * len(headings) + 0.01 for total in sums]

    best = max(shares, named, key=lambda headings: sum(add_up(headings)))
    if not (named and len(best) > 1 and _mostly(add_up(best))):
        return {}
    return {its: classes.read(names[its]) or Diagnosis(None, names[its]) for its in best}


def _makers(sample: Sample, free: Sequence[str], classes: ClassNames, *, has_label: bool) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    alone = []
    for heading in free:
        before = re.fullmatch(rf"(.+?)[ :/]+{_FIELD}", heading)
        after = re.fullmatch(rf"{_FIELD}[ :/]+(.+)", heading)
        maker = role = ""
        if before:
            maker, role = before.groups()
        elif after:
            role, maker = after.groups()
        if maker and not _NO_MAKER.search(maker):
            found[maker][SPELLINGS[role]] = heading
        elif heading in _PREDICTED:
            found["predicted"]["class"] = heading
        elif _PROSE.search(heading):
            continue
        elif _mostly([bool((said := classes.read(cell)) and said.problem) for cell in sample.texts(heading)]):
            alone.append(heading)
    makers = {maker: its for maker, its in found.items() if its.keys() & _DIAGNOSING - {"crop"}}
    unclaimed = [its for its in alone if its not in ("category", *SPELLINGS)]
    return makers | {its: {"class": its} for its in unclaimed if not has_label or len(unclaimed) > 2}


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return -1


def _mostly(holds: Sequence[bool]) -> bool:
    return bool(holds) and sum(holds) >= 0.8 * len(holds)
