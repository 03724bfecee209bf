"""A project's names at one moment: which spellings mean the same, and what is known of each class.

Labels are stored as they arrived, and pass through `Vocabulary.canonical_label` on their way out. That is why a
merge takes effect at once, and can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, get_args

from reviewer.labels import default_vocabulary
from reviewer.labels.diagnosis import as_label
from reviewer.labels.normalize import HEALTHY, comparison_key
from reviewer_db import Connection
from reviewer_db.cache import cached
from reviewer_db.queries import label_values
from reviewer_db.queries import names as name_queries
from reviewer_db.records import Diagnosis, Label, NameChange, NameKind, Term

NAME_KINDS: tuple[NameKind, ...] = get_args(NameKind)
_LOAD_DEFAULT = NameChange("load", default_vocabulary.TITLE, "")
_KINDS_OF_FIELDS: dict[str, NameKind] = {
    "crop": "crop",
    "disease": "problem",
    "pest": "problem",
    "further": "problem",
    "stage": "stage",
    "severity": "severity",
}
_name_fields = attrgetter(*_KINDS_OF_FIELDS)
_FirstSeen = Mapping[str, tuple[int, str]]
"""By a name's key, when it first appeared in the project and how it was spelled then."""


class DescribedClass(NamedTuple):
    author: str
    term: Term


class Vocabulary:
    def __init__(
        self,
        changes: Sequence[NameChange],
        loaded: Mapping[int, Sequence[Term]],
        used: Iterable[tuple[int, Label]] = (),
    ) -> None:
        self.changes, self._loaded = changes, loaded
        self._synonyms: dict[tuple[NameKind, str | None], _Synonyms] = {}
        self._read_labels: dict[object, Label] = {}
        self._first_seen: dict[NameKind, dict[str, tuple[int, str]]] = {kind: {} for kind in NAME_KINDS}
        self._first_seen_on: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
        for when, label in used:
            for kind, name in names_in(label):
                first = self._first_seen[kind].setdefault(comparison_key(name), (when, name))
                if kind == "problem" and label.crop:
                    self._first_seen_on[comparison_key(label.crop)].setdefault(comparison_key(name), (when, first[1]))

    def canonical_name(self, kind: NameKind, name: str, crop: str | None = None) -> str:
        """Return `name` as this project shows it. What a problem's name means can depend on the crop."""
        return self.known_name(kind, name, crop) or self._first_seen[kind].get(comparison_key(name), (0, name))[1]

    def known_name(self, kind: NameKind, name: str, crop: str | None = None) -> str | None:
        """Return `name` as this project shows it, or None unless a vocabulary or a lead's change has it."""
        return self._synonyms_for(kind, crop).read(name)

    def canonical_label(self, label: Label) -> Label:
        """Return a stored label in the project's names."""
        if (renamed := self._read_labels.get(names := _name_fields(label))) is None:
            crop = label.crop and self.canonical_name("crop", label.crop)
            renamed = self._read_labels[names] = Label(
                crop=crop,
                disease=label.disease and self.canonical_name("problem", label.disease, crop),
                pest=label.pest and self.canonical_name("problem", label.pest, crop),
                further=tuple(sorted({self.canonical_name("problem", name, crop) for name in label.further})),
                stage=label.stage and self.canonical_name("stage", label.stage),
                severity=label.severity and self.canonical_name("severity", label.severity),
            )
        return renamed._replace(caption=label.caption) if label.caption else renamed

    def canonical_diagnosis(self, stored: Diagnosis) -> Diagnosis:
        label = self.canonical_label(as_label(stored))
        return Diagnosis(label.crop, label.disease)

    def in_stored_spelling(self, label: Label, originals: Sequence[Label]) -> Label:
        """Return the label with each name spelled as in the first of `originals` that means the same.

        A name that an expert took from a source then stays that source's name when a merge is undone.
        """
        wanted = self.canonical_label(label)
        if originals and self.canonical_label(first := originals[0]._replace(caption=label.caption)) == wanted:
            return first
        for field, kind in _KINDS_OF_FIELDS.items():
            spellings = [getattr(original, field) for original in originals]
            if isinstance(value := getattr(label, field), str):
                spellings.append(self._synonyms_for(kind, wanted.crop).former_name(value))
            trials = (label._replace(**{field: spelling}) for spelling in spellings)
            label = next((trial for trial in trials if self.canonical_label(trial) == wanted), label)
        return label

    def terms(self) -> Iterator[tuple[str, Term]]:
        """Yield the title of its vocabulary with each term, as it was loaded."""
        for change in self.changes:
            yield from ((change.name, term) for term in self._loaded.get(change.seq, ()))

    @cached_property
    def classes(self) -> Mapping[Diagnosis, DescribedClass]:
        """What is known of each crop and problem. A later vocabulary outranks an earlier one."""
        classes: dict[Diagnosis, DescribedClass] = {}
        for title, term in self.terms():
            diagnosis = self.canonical_diagnosis(Diagnosis(term.crop, term.problem))
            author, earlier = classes.get(diagnosis, (title, term))
            facts = earlier._replace(**{field: value for field, value in term._asdict().items() if value})
            classes[diagnosis] = DescribedClass(title if term.description else author, facts)
        return classes

    def class_facts(self, diagnosis: Diagnosis) -> DescribedClass | None:
        """Return what is known of a class, or else of its problem on any crop."""
        return self.classes.get(diagnosis) or self.classes.get(Diagnosis(None, diagnosis.problem))

    def is_pest(self, diagnosis: Diagnosis) -> bool:
        """Whether the problem is a pest, whichever column it came in."""
        about = self.class_facts(diagnosis) if diagnosis.problem else None
        return diagnosis.problem == "a pest" or bool(about and about.term.category == "pest")

    def _synonyms_for(self, kind: NameKind, crop: str | None) -> "_Synonyms":
        crop = crop and self.canonical_name("crop", crop) if kind == "problem" else None
        if (kind, crop) not in self._synonyms:
            self._synonyms[kind, crop] = self._replayed(kind, crop)
        return self._synonyms[kind, crop]

    def _replayed(self, kind: NameKind, crop: str | None) -> "_Synonyms":
        """Return the synonyms of one kind on one crop, by applying every change in order."""
        crop_keys = set(self._synonyms_for("crop", None).keys_of(crop)) if crop else set()
        synonyms = _Synonyms(crop_keys)
        for change in self.changes:
            for term in self._loaded.get(change.seq, ()):
                chosen = term.problem == HEALTHY or (bool(term.synonyms) and change.name != default_vocabulary.TITLE)
                if kind == "crop" and term.crop:
                    own = () if term.problem else term.synonyms
                    synonyms.define(term.crop, own, chosen=chosen and not term.problem, local=False)
                elif kind == "problem" and term.problem and (not term.crop or comparison_key(term.crop) in crop_keys):
                    synonyms.define(term.problem, term.synonyms, chosen=chosen, local=bool(term.crop))
            if change.kind == kind and (not change.crop or comparison_key(change.crop) in crop_keys):
                _ACTIONS[change.action](synonyms, change.name, change.other)
        on_crop = [self._first_seen_on.get(spelling, {}) for spelling in sorted(crop_keys)]
        earliest = dict(sorted((item for seen in on_crop for item in seen.items()), key=lambda item: -item[1][0]))
        synonyms.prefer_first_seen(earliest, self._first_seen[kind])
        return synonyms


def names_in(label: Label) -> Iterator[tuple[NameKind, str]]:
    for field, kind in _KINDS_OF_FIELDS.items():
        yield from ((kind, name) for name in (label.further if field == "further" else [getattr(label, field)]) if name)


def load(conn: Connection) -> Vocabulary:
    def read() -> Vocabulary:
        return Vocabulary(
            name_queries.standing(conn), name_queries.loaded_terms(conn), label_values.list_by_batch(conn)
        )

    return cached(conn, "vocabulary", name_queries.vocabulary_stamp(conn), read)


def load_without_changes(conn: Connection | None) -> Vocabulary:
    """Return the vocabularies without a lead's changes, so that a merge does not make an imported file look new."""
    loads = [change for change in name_queries.standing(conn) if change.action == "load"] if conn else []
    if conn and loads:
        return Vocabulary(loads, name_queries.loaded_terms(conn))
    return Vocabulary([_LOAD_DEFAULT], {0: default_vocabulary.terms()})


def add_default_if_empty(conn: Connection) -> None:
    if not name_queries.stamp(conn):
        name_queries.add(conn, _LOAD_DEFAULT, default_vocabulary.terms())


@dataclass(eq=False)
class _SynonymSet:
    name: str
    spellings: dict[str, str]  # by key, those that may be shown, which the ones merged away may not
    chosen: bool = False  # somebody chose `name`, so it is shown whichever spelling appeared first
    local: bool = False  # the set holds on this crop alone


class _Synonyms:
    """The sets of spellings that mean the same, for one kind of name and, for problems, on one crop."""

    def __init__(self, crop_keys: Collection[str]) -> None:
        self._crop_keys = crop_keys  # a class may repeat its crop's name, as "apple scab" does
        self._sets: dict[str, _SynonymSet] = {}
        self._former_names: dict[str, str] = {}

    def read(self, name: str) -> str | None:
        """Return the name that is shown for `name`, or None if it is not known."""
        return synonyms.name if (synonyms := self._find(name)) else None

    def keys_of(self, name: str) -> list[str]:
        own = self._find(name)
        return [spelling for spelling, other in self._sets.items() if other is own] or [comparison_key(name)]

    def former_name(self, name: str) -> str:
        """Return the name that was renamed to `name`, which stays right if the renaming is undone."""
        return self._former_names.get(comparison_key(name), name)

    def define(self, name: str, synonyms: Collection[str], *, chosen: bool, local: bool) -> None:
        own = self._find_or_add(name)
        for synonym in synonyms:
            own.spellings |= self._absorb(own, synonym).spellings
        own.local |= local
        if chosen:
            own.name, own.chosen = name, True

    def merge(self, name: str, into: str) -> None:
        self._absorb(self._find_or_add(into), name)

    def rename(self, name: str, to: str) -> None:
        own = self._find_or_add(name)
        if self._find(to) is not own:
            self._former_names[comparison_key(to)] = self.former_name(name)
        self._absorb(own, to)
        own.name, own.chosen = to, True

    def separate(self, name: str, other: str) -> None:
        shared = self._find(name)
        if shared is None or shared is not self._find(other):
            return
        if comparison_key(name) == comparison_key(shared.name):
            name, other = other, name
        shared.spellings.pop(comparison_key(name), None)
        self._sets[comparison_key(name)] = _SynonymSet(name, {comparison_key(name): name})

    def prefer_first_seen(self, on_crop: _FirstSeen, anywhere: _FirstSeen) -> None:
        """Show each set as the project's own data first spelled it, so that exports keep a dataset's words."""
        for own in set(self._sets.values()):
            seen = on_crop if own.local else anywhere
            used = [
                (seen[comparison_key(name)][0], name != own.name, name)
                for name in own.spellings.values()
                if comparison_key(name) in seen
            ]
            if used and not own.chosen:
                own.name = min(used)[2]

    def _find(self, name: str) -> _SynonymSet | None:
        wanted = comparison_key(name)
        if wanted in self._sets:
            return self._sets[wanted]
        shortened = (self._sets.get(wanted[len(crop) :]) for crop in self._crop_keys if wanted.startswith(crop))
        return next((synonyms for synonyms in shortened if synonyms and synonyms.local), None)

    def _find_or_add(self, name: str) -> _SynonymSet:
        return self._sets.setdefault(
            comparison_key(name), self._find(name) or _SynonymSet(name, {comparison_key(name): name})
        )

    def _absorb(self, own: _SynonymSet, name: str) -> _SynonymSet:
        absorbed = self._find_or_add(name)
        own.local |= absorbed.local
        self._sets |= dict.fromkeys(self.keys_of(name), own)
        return absorbed


_ACTIONS = {"merge": _Synonyms.merge, "rename": _Synonyms.rename, "separate": _Synonyms.separate}
