"""Which columns of a sheet hold what the experts decided, and whether it is experts' work at all."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from reviewer.importing.columns.aliases import ROLE_OF_HEADING, plain_heading
from reviewer.importing.columns.mapping import LABEL_ROLES, ColumnMapping, Sample
from reviewer.importing.columns.row_parser import DECISION_ROLES
from reviewer.importing.doubts import Choice, Doubt
from reviewer.importing.options import ImportOptions
from reviewer.importing.records import Record, Records, printable, text
from reviewer.importing.summary import Interpretation
from reviewer.labels import normalize
from reviewer.labels.class_names import ClassNameParser
from reviewer.messages import Message

REVISE, REJECT = {"revise", "revised"}, {"reject", "rejected"}
VERDICTS = {"accept", "accepted", *REVISE, *REJECT}
UNCORRECTED = "revise without a correction"
"""The verdict of a row that calls the label shown to the expert wrong, and gives no other."""

_Columns = Mapping[str, str]
"""The plain heading for each role."""

_PROBLEM_ROLES = {"disease", "pest", "class"}
_ROLES = (*LABEL_ROLES, *DECISION_ROLES)
_MACHINE = re.compile(
    r"(?<![a-z])(models?|pred|preds|predict[a-z]*|inference|classifier|council|machine|auto|ai|llm|vlm|(chat)?gpt"
    r"|claude|gemini|qwen|llava|siglip|vit|yolov?|cnn|(res|efficient|mobile|dense)net|submission)(?![a-z])"
)
_SHOWN = re.compile(r"\b(original|orig|old|current|previous|given|proposed|suggested|shown|reference|dataset)\b")
_CORRECTION = re.compile(r"(corrected|correct|corrections?|revised|fixed|amended|changed|updated|new|should be)( to)?")
_EXPERT = re.compile(r"expert|review|rater|annotator|pathologist|agronomist|checked|verified|correct|final|revised")
_PERSON = re.compile(r"expert|reviewer|rater|annotator|pathologist|agronomist")
_JOINT = re.compile(r"\b(final|consensus|majority|agreed|true|truth|gold|actual)\b")
_SCORE = re.compile(r"\b(confidence|conf|probs?|probability|probabilities|softmax|logits?)\b|^scores?$")
_MODEL_HEADING = re.compile(r"model( name| version| id)?|custom id|council member|pred(icted|ictions?)?")
_VERDICT_HEADING = re.compile(r"((review|reviewer|expert) )?(decision|status|action|outcome|result|review)")
_AGREES = re.compile(
    r"(is )?((label|disease|diagnosis) )?(is )?(correct|right|ok|agreed?|agrees|confirmed|approved)\??"
)
_WORD = re.compile(r"[^\s:/()\[\]]+")
_YES, _NO = {"yes", "y", "true", "1", "x", "ok", "✓"}, {"no", "n", "false", "0"}
_NO_CHANGE = {None, "ok", "same", "correct", "no change", "unchanged", "agree", "✓"}


class Sheet:
    """A sheet's layout: a plain label, a label with corrections beside it, or a set of columns for each expert."""

    def __init__(self, sample: Sample, found: ColumnMapping, options: ImportOptions, classes: ClassNameParser) -> None:
        self._sample, self._found, self._classes = sample, found, classes
        self._chosen = {heading for headings in options.columns.values() for heading in headings}
        self._own = {role: heading for role, heading in found.columns.items() if role in ("image", *_ROLES)}
        self._corrections: _Columns = {}
        self._experts: dict[str, _Columns] = {}
        self._agrees: str | None = None
        """A column that says yes or no to the label."""
        self._shows_label = False
        """Whether the label is what the expert was shown, as against their answer."""
        self._rivals: list[_Columns] = []
        """Labels that could be the expert's as well as the one that is read."""
        self._is_signed = any(self._says(self._own[role]) for role in ("reviewer", "verdict") if role in self._own)
        """Whether a person has left a mark on it. A form that nobody has filled in has only the headings."""
        self._is_mapped = bool(options.columns.keys() & _PROBLEM_ROLES)
        self._find_verdict()
        if not self._is_mapped:
            self._find_answers(named=options.columns.get("member", ()))
        if any(float(n) > 1 for n in sample.texts(self._own.get("confidence", "")) if n.isdecimal()):
            del self._own["confidence"]  # an expert's grade, as from 1 to 5
        self._is_plain = not (self._corrections or self._experts or self._agrees or self._shows_label)
        unread = found.metadata | found.ignored | {found.columns[role] for role in LABEL_ROLES if role in found.columns}
        self._ticks = found.probabilities if found.has_ticks and self._is_plain else {}
        self.mapping = ColumnMapping(
            self._own if self._is_plain else {role: role for role in ("image", *_ROLES)},
            found.further,
            self._ticks,
            metadata=unread - set(self._own.values()) if self._is_plain else frozenset(),
            has_ticks=bool(self._ticks),
            has_boxes=found.has_boxes,
        )

    @property
    def is_by_experts(self) -> bool:
        """Whether the columns show experts' work. Without a reviewer, "correct" is as likely to be a model's score."""
        is_judged = bool(self._corrections or self._agrees or "verdict" in self._own)
        return (is_judged and "reviewer" in self._own) or sum(bool(_PERSON.search(name)) for name in self._experts) > 1

    def records(self, read: Callable[[], Records]) -> Records:
        """Return the records that `mapping` reads: one for each expert and photo."""
        return read() if self._is_plain else self._reshaped(read())

    def describe(self, read_as: Interpretation, reviewer: str) -> Interpretation:
        """Add the columns' roles and the doubts. `reviewer` is the name for rows that give none."""
        roles = dict.fromkeys(self._found.further, "further") | dict.fromkeys(self._ticks, "tick")
        roles |= {self._agrees: "verdict"} if self._agrees else {}
        for columns in (self._own, self._corrections, *self._experts.values()):
            roles |= {heading: role for role, heading in columns.items()}
        listed = [c._replace(role=roles.get(plain_heading(c.heading), "metadata")) for c in read_as.columns]
        beside = {heading for columns in (self._corrections, *self._experts.values()) for heading in columns.values()}
        beside.update(filter(_was_shown, self._sample.headings))
        for doubt in self._found.doubts:  # an answer is meant to differ from what was shown, and so is no rival to it
            if not any(plain_heading(heading) in beside for choice in doubt.choices for heading, _ in choice.columns):
                read_as.doubts.append(doubt)
        if own := self._doubt(read_as, reviewer):
            read_as.doubts.append(own)
        return replace(read_as, as_decisions=True, columns=listed)

    def _free(self) -> list[str]:
        taken = self._chosen.union(self._found.columns.values())
        return [heading for heading in self._sample.headings if heading not in taken]

    def _find_verdict(self) -> None:
        """Look for verdicts under another heading, since a rejected or doubted label would pass for an accepted one."""
        for heading in self._free() if "verdict" not in self._own else ():
            says = self._says(heading)
            if _VERDICT_HEADING.fullmatch(heading) and says & VERDICTS:
                self._own["verdict"], self._is_signed = heading, True
                return
            if _AGREES.fullmatch(heading) and says and says <= _YES | _NO:
                self._agrees, self._is_signed = heading, True
                return

    def _find_answers(self, named: tuple[str, ...]) -> None:
        """Decide whose columns are read, where a sheet has more than the plain ones."""
        groups, has_own = self._groups(), bool(self._own.keys() & _PROBLEM_ROLES)
        corrections = [groups.pop(name) for name in list(groups) if _CORRECTION.fullmatch(name) and name not in named]
        labels = {name: columns for name, columns in groups.items() if columns.keys() & _PROBLEM_ROLES}
        shown = [name for name in labels if _was_shown(name) and name not in named]
        others = [name for name in labels if name not in shown]
        experts = [name for name in others if _EXPERT.search(name)]
        people = [name for name in others if name in named or not _JOINT.search(name)]
        if has_own:  # beside a plain label, "second disease" is nobody's name
            people = [name for name in people if name in named or _PERSON.search(name)]
        is_final = len(experts) == 1 and experts[0] not in people and not named
        if len(people) > 1 and not is_final and "reviewer" not in self._own:
            self._experts = {name: labels[name] for name in people}
            self._read_as_label({}, has_own)
        elif len(experts) == 1 or (len(others) == 1 and not (has_own or corrections)):
            self._read_as_label(labels[(*experts, *others)[0]], has_own)
        elif not has_own and len(labels) == 1:
            self._read_as_label(next(iter(labels.values())), has_own)
            self._shows_label = self._is_signed
        elif others and not (corrections or (has_own and self._is_signed and not experts)):
            self._rivals = [*([self._own] if has_own else []), *(labels[name] for name in others)]
        if corrections and not self._experts:
            self._corrections = {role: heading for columns in corrections for role, heading in columns.items()}
            self._shows_label = True
        by_people = [self._corrections, *self._experts.values(), *(labels[name] for name in experts)]
        marked = (heading for columns in by_people for heading in columns.values() if heading != "crop")
        self._is_signed = self._is_signed or any(map(self._says, marked))

    def _groups(self) -> dict[str, dict[str, str]]:
        """Return the columns that share a name, such as "expert 1 disease" and "expert 1 note"."""
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name, columns in self._found.labellers.items():
            if named := {role: heading for role, heading in columns.items() if not self._says_yes_or_no(heading)}:
                groups[" ".join(_WORD.findall(name))] |= named
        for heading in filterfalse(self._says_yes_or_no, self._free()):
            if _CORRECTION.fullmatch(heading) and heading not in ("new", "updated", "changed"):
                groups[heading]["class"] = heading
            words = _WORD.findall(heading)
            for cut in range(1, len(words)):
                start, end = " ".join(words[:cut]), " ".join(words[cut:])
                for name, role in ((start, ROLE_OF_HEADING.get(end)), (end, ROLE_OF_HEADING.get(start))):
                    if (
                        role
                        and role in _ROLES
                        and role != "reviewer"
                        and (name in groups or _CORRECTION.fullmatch(name))
                    ):
                        groups[name][role] = heading
        return groups

    def _says(self, heading: str) -> set[str]:
        return {name for cell in self._sample.texts(heading) if (name := normalize.name(cell.rstrip(".")))}

    def _says_yes_or_no(self, heading: str) -> bool:
        """Digits alone may be the codes of classes, and a column of "ok" may be corrections that were not needed."""
        says = self._says(heading)
        return heading == self._agrees or bool(says <= _YES | _NO and says - {"0", "1", "ok"})

    def _read_as_label(self, columns: _Columns, has_own: bool) -> None:
        """Put these columns in place of the plain label. A plain crop with no problem beside it serves them too."""
        kept = ("image", *DECISION_ROLES, *(() if has_own or not self._experts else ("crop",)))
        self._own = {role: heading for role, heading in self._own.items() if role in kept} | dict(columns)

    def _reshaped(self, records: Records) -> Records:
        for record in records:
            if not isinstance(record, Record):
                yield record
                continue
            cells = {plain_heading(heading): cell for heading, cell in record.cells.items()}
            shared = {heading: cells.get(heading) for heading in self._found.further} | _by_role(cells, self._own)
            if self._agrees and (says := normalize.name(text(cells.get(self._agrees)).rstrip("."))):
                shared["verdict"] = "accept" if says in _YES else "revise" if says in _NO else says
            rows = self._by_expert(shared, cells) if self._experts else [self._corrected(shared, cells)]
            yield from (record._replace(cells=row) for row in rows)

    def _by_expert(self, shared: dict[str, Any], cells: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Return a row for each expert who answered. With none, the row gives no label, and is listed for that."""
        rows = []
        for name, columns in self._experts.items():
            answer = _by_role(cells, columns)
            if any(normalize.name(text(answer[role])) for role in answer if columns[role] not in ROLE_OF_HEADING):
                rows.append(shared | answer | {"reviewer": name})
        return rows or [{role: cell for role, cell in shared.items() if role != "crop"}]

    def _corrected(self, row: dict[str, Any], cells: Mapping[str, Any]) -> dict[str, Any]:
        """Lay the corrections over the label. An empty one confirms its field, if the expert has reached the row."""
        given = _by_role(cells, self._corrections)
        changes = {role: cell for role, cell in given.items() if normalize.name(text(cell)) not in _NO_CHANGE}
        verdict = normalize.name(text(row.get("verdict")).rstrip("."))
        if not changes.keys() - set(DECISION_ROLES):
            if self._shows_label and verdict in REVISE:
                return row | changes | {"verdict": UNCORRECTED}
            marks = [text(row.get(role)) for role in ("reviewer", "verdict")] + list(map(text, given.values()))
            if (self._agrees or "reviewer" in self._own) and not any(map(normalize.name, marks[bool(self._agrees) :])):
                return {"image": row.get("image")}
            if not verdict and any(map(normalize.name, map(text, given.values()))):
                row["verdict"] = "accept"
        if "class" in changes:
            named = self._classes.read(text(changes["class"]))
            row |= {"disease": None, "pest": None} | ({"crop": None} if named and named.crop else {})
        elif normalize.name(text(changes.get("disease"))) == normalize.HEALTHY:
            row["pest"] = None
        return row | changes

    def _doubt(self, read_as: Interpretation, reviewer: str) -> Doubt | None:
        title, headings = read_as.title, self._sample.headings
        if self._rivals:
            rivals = [next((h, r) for r, h in columns.items() if r in _PROBLEM_ROLES) for columns in self._rivals]
            rivals = [(printable(headings[heading]), role) for heading, role in rivals]
            choices = [Choice(Message("importing.sheet.read_column", heading=h), [(h, role)]) for h, role in rivals]
            listed = [heading for heading, _ in rivals]
            return Doubt(Message("importing.sheet.several_answers", title=title, headings=listed), choices)
        names = set(self._sample.texts(self._own.get("reviewer", "")))
        if names and "verdict" not in self._own and all(map(_is_model_version, names)):
            sign = Message("importing.sheet.sign.reviewer", name=printable(min(names)[:100]))
        elif self._is_signed:
            return None
        elif telling := self._machine_headings():
            sign = Message("importing.sheet.sign.columns", headings=[printable(headings[h]) for h in telling])
        elif _MACHINE.search(plain_heading(reviewer)) and not _EXPERT.search(reviewer.lower()):
            sign = Message("importing.sheet.sign.name", name=reviewer)
        else:
            return None
        return Doubt(Message("importing.sheet.from_a_model", title=title, sign=sign))

    def _machine_headings(self) -> list[str]:
        """Return the columns that a model would write, but for those that the user has mapped."""
        found = self._found
        scores = [
            heading
            for heading in self._sample.headings
            if _SCORE.search(heading) and any(re.search(r"\d[.,]\d*[1-9]|%", n) for n in self._sample.texts(heading))
        ]
        named = [heading for heading in self._sample.headings if _MODEL_HEADING.fullmatch(heading)]
        named += (h for name, columns in found.labellers.items() if _MACHINE.search(name) for h in columns.values())
        ranked = [found.columns.get(role, "") for role in ("alternatives", "probabilities", "member", "fallback")]
        telling = [
            *scores,
            *([] if found.has_ticks else found.probabilities),
            *filter(self._sample.texts, ranked),
            *([] if self._is_mapped else named),
        ]
        return [heading for heading in dict.fromkeys(telling) if heading not in self._chosen]


def _by_role(cells: Mapping[str, Any], columns: _Columns) -> dict[str, Any]:
    return {role: cells[heading] for role, heading in columns.items() if heading in cells}


def _was_shown(name: str) -> bool:
    """Return whether a column's name marks a label that the expert was given, and did not write."""
    return bool(_MACHINE.search(name) or _SHOWN.search(name))


def _is_model_version(name: str) -> bool:
    """Claude and Ai are also people's names, so it takes a version or the word "model"."""
    return bool(_MACHINE.search(plain_heading(name)) and re.search(r"\d|model", name.lower()))
