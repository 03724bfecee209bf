"""From a reader's cells to a row with a meaning."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.importing.columns.aliases import ROLES, by_name, plain
from reviewer.importing.columns.label_parser import YES, LabelReader, confidence
from reviewer.importing.columns.mapping import FILE_NAMES, Layout
from reviewer.importing.datasets import conversations
from reviewer.importing.records import Record, Records, is_valid_text, left_out, printable, text
from reviewer.labels import normalize
from reviewer.labels.diagnosis import diagnosis, given, main_problem
from reviewer.results import LeftOut
from reviewer_db.records import Alternative, Conversation, Label

_KEPT_BY_ROLE = ("reviewer", "verdict", "reason", "note")
_STRUCTURED = {"alternatives", "probabilities", "conversation", "options"}
_ARRIVING_LATE = (*normalize.FIELDS, "confidence", "alternatives", "split", "fallback", *_KEPT_BY_ROLE)


class Row(NamedTuple):
    file: Path
    number: int | None
    raw: Mapping[str, str]
    """Label cells as they arrived, where that is not how they are stored."""
    image: str
    label: Label
    confidence: float | None
    alternatives: tuple[Alternative, ...]
    split: str | None
    extra: Mapping[str, str]
    """Every other cell that holds something."""
    fallback: bool = False
    votes: tuple[tuple[str, Label], ...] = ()
    conversation: Conversation | None = None

    def content(self) -> str:
        """What the row says of its photo, whatever its place, spelling and order of columns."""
        if self.conversation:  # a photo has many such rows, which need agree on its diagnosis alone
            return repr(diagnosis(self.label))
        rest: object = ""
        if self.alternatives or self.extra or self.votes or self.fallback:
            others = [(_spelled(label), share) for label, share in self.alternatives]
            rest = (
                others,
                sorted(self.extra.items()),
                [(who, _spelled(its)) for who, its in self.votes],
                self.fallback,
            )
        return f"\0{_spelled(self.label)}\0{self.confidence}\0{self.split}\0{rest}"


class _Places(NamedTuple):
    """A layout, by the headings as one row spells them."""

    roles: list[tuple[str, str]]
    extra: list[tuple[str, str]]
    spelled: Mapping[str, str]


@dataclass
class RowReader:
    layout: Layout
    labels: LabelReader
    keep_photo: Callable[[str, bytes, str | None], str] | None = None
    """Unpacks an embedded photo of this name and split, and returns its path."""
    folders_label: bool = False
    """The class folder in a row's path gives its label."""

    def __post_init__(self) -> None:
        self._places = lru_cache(maxsize=256)(self._place)
        self._folder_label = lru_cache(maxsize=4096)(self._label_of_folder)
        self.unpacked: set[str] = set()

    def read(self, records: Records) -> Iterator[Row | LeftOut]:
        for record in records:
            if isinstance(record, LeftOut):
                yield record
                continue
            places = self._places(tuple(record.cells))
            cells = {role: record.cells[heading] for role, heading in places.roles}
            try:
                yield self._row(record, cells, places)
            except ValueError as error:
                yield left_out(
                    record.file, record.row, "" if self.layout.embedded else text(cells.get("image")), str(error)
                )

    def _row(self, record: Record, cells: dict[str, Any], places: _Places) -> Row:
        layout, labels = self.layout, self.labels
        if not isinstance(cells.get("image"), str):
            cells["image"] = self._photo(record, cells, places)
        texts, extra = _texts(cells), {}
        if places.extra:
            extra = {name: said for name, heading in places.extra if (said := text(record.cells[heading]).strip())}
            extra |= {role: labels.decoded(role, extra[role]) or "" for role in ("verdict", "reason") if role in extra}
        _require_text(texts, extra)
        image = texts["image"].strip()
        if not image:
            raise ValueError("it names no photo: fill in 'image'")
        # In a folder's own listing, a backslash is part of the name.
        if record.row is not None and image not in self.unpacked:
            image = image.strip('"').replace("\\", "/")
        label, raw = labels.label(texts)
        if extra and not main_problem(label) and normalize.name(extra.get("category")) == normalize.HEALTHY:
            label = label._replace(disease=normalize.HEALTHY)
        split = normalize.name(labels.decoded("split", texts.get("split"))) or record.split
        sure, others = confidence(texts.get("confidence")), cells.get("alternatives")
        alternatives = labels.alternatives(others) if others else ()
        row = Row(record.file, record.row, raw, posixpath.normpath(image), label, sure, alternatives, split, extra)
        return self._completed(row, record, cells, places) if layout.is_rich else row

    def _completed(self, row: Row, record: Record, cells: Mapping[str, Any], places: _Places) -> Row:
        """With what only some tables give."""
        layout, labels = self.layout, self.labels

        def at(heading: str) -> str:
            return printable(text(record.cells.get(places.spelled.get(heading, ""))))

        if layout.further:
            row = row._replace(label=labels.with_flags(row.label, {its: at(its) for its in layout.further}))
        shares = {said: at(heading) for heading, said in layout.probabilities.items()}
        if ranked := labels.ranked(shares or labels.shares(cells.get("probabilities"))):
            row = _with_probabilities(row, ranked)
        if said := normalize.words(text(cells.get("fallback"))):
            row = row._replace(fallback=said in YES or bool(re.search("vendor|fall ?back", said)))
        if layout.makers:
            voted = {name: {role: at(its) for role, its in roles.items()} for name, roles in layout.makers.items()}
            votes = ((name, _vote(labels, its)) for name, its in voted.items())
            row = row._replace(votes=tuple((labels.decoded("member", name) or name, vote) for name, vote in votes))
        elif "member" in layout.columns:
            member = " ".join((labels.decoded("member", text(cells.get("member"))) or "").split())
            if not 0 < len(member) <= 100:
                raise ValueError("it names no council member, in up to 100 characters: fill in 'member'")
            row = row._replace(label=Label(), raw={}, confidence=None, alternatives=(), votes=((member, row.label),))
        written_for = diagnosis(row.label)
        lacks_label = (layout.asks or layout.embedded) and not written_for.problem
        if lacks_label and (folder := self._folder_label(row.image.rpartition("/")[0])):
            written_for = diagnosis(folder)
            if self.folders_label:
                row = row._replace(label=row.label._replace(crop=folder.crop, disease=folder.disease))
        return row._replace(conversation=conversations.read(cells, written_for)) if layout.asks else row

    def _label_of_folder(self, path: str) -> Label | None:
        said = self.labels.class_of(posixpath.basename(path))
        return (
            self.labels.label({"crop": said.crop or "", "disease": said.problem})[0] if said and said.problem else None
        )

    def _photo(self, record: Record, cells: Mapping[str, Any], places: _Places) -> str:
        """The path of a photo that is not given as one text."""
        found = cells.get("image")
        if found is None and "conversation" in cells:
            found = conversations.photos_in(cells["conversation"])
        if isinstance(found, list):
            if len(found) > 1:
                raise ValueError("it holds several photos, and a label or a question belongs to one")
            found = next(iter(found), None)
        data, path = (found.get("bytes"), found.get("path")) if isinstance(found, dict) else (found, found)
        if not (isinstance(data, bytes) and self.keep_photo):
            return text(path)
        called = (record.cells.get(places.spelled.get(heading, "")) for heading in FILE_NAMES)
        offered = [its[0] if isinstance(its, list) and its else its for its in (*called, path)]
        name = next((its for its in offered if isinstance(its, str) and its), "")
        kept = self.keep_photo(name, data, normalize.name(text(cells.get("split"))) or record.split)
        self.unpacked.add(kept)
        return kept

    def _place(self, headings: tuple[str, ...]) -> _Places:
        layout, spelled = self.layout, {plain(heading): heading for heading in headings}
        of_makers = (heading for its in layout.makers.values() for heading in its.values())
        unused = {"", *layout.passed_over, *layout.further, *layout.probabilities, *of_makers}
        # In JSON, a field can first appear after the rows that the layout was worked out from.
        free = spelled.keys() - unused - layout.kept - set(layout.columns.values())
        columns = by_name(free, {role: ROLES[role][:1] for role in _ARRIVING_LATE}) | dict(layout.columns)
        roles = {role: spelled[its] for role, its in columns.items() if its in spelled}
        rest = {printable(its): heading for its, heading in spelled.items() if its not in {*unused, *columns.values()}}
        kept = {role: roles.pop(role) for role in _KEPT_BY_ROLE if role in roles}
        return _Places(list(roles.items()), list((rest | kept).items()), spelled)


def _with_probabilities(row: Row, ranked: Sequence[Alternative]) -> Row:
    """The likeliest class is the label where the row gives none. The others are its alternatives."""
    label, top = row.label, ranked[0].label
    if not main_problem(label):
        label = label._replace(crop=label.crop or top.crop, disease=top.disease)
    same = (its for its in ranked if its.label.disease == label.disease and its.label.crop in (None, label.crop))
    own = next(same, None)
    sure = own.confidence if own and row.confidence is None else row.confidence
    return row._replace(label=label, confidence=sure, alternatives=tuple(its for its in ranked if its is not own))


def _vote(labels: LabelReader, cells: Mapping[str, str]) -> Label:
    return labels.label(cells)[0] if any(cell.strip() for cell in cells.values()) else Label()


def _texts(cells: dict[str, Any]) -> dict[str, str]:
    if all(type(cell) is str for cell in cells.values()):
        return cells
    for field in ("crop", "disease", "pest", "class"):
        value = cells.get(field)
        if isinstance(value, bool | dict) or (isinstance(value, list) and len(value) > 1):
            raise ValueError(f"{field} is {text(value)[:60]!r}, not one name: put further problems in 'further'")
    return {role: text(cell) for role, cell in cells.items() if role not in _STRUCTURED}


def _require_text(texts: Mapping[str, str], extra: Mapping[str, str]) -> None:
    whole = "".join(texts.values()) + "".join(extra.values())
    if not is_valid_text(whole):
        raise ValueError("it holds characters that are not valid text: rename or retype it")
    if len(whole) > normalize.MAX_TEXT and any(
        len(said) > normalize.MAX_TEXT for said in (texts["image"], *extra.values())
    ):
        raise ValueError(f"a cell is longer than {normalize.MAX_TEXT:,} characters")


@lru_cache(maxsize=4096)
def _spelled(label: Label) -> str:
    return json.dumps(given(label), sort_keys=True)
