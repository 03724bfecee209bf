"""A project's names at one moment: which spellings mean the same, and what is known of each class.

Labels are stored as they arrived, and pass through `Vocabulary.read` on their way out. That is why a merge takes
effect at once, and can be undone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, get_args

from reviewer.labels import default_vocabulary
from reviewer.labels.normalize import HEALTHY, key
from reviewer.labels.synonyms import Synonyms
from reviewer_db import Connection
from reviewer_db.idle import cached
from reviewer_db.queries import label_values
from reviewer_db.queries import names as name_queries
from reviewer_db.records import Diagnosis, Label, NameChange, NameKind, Term

NAME_KINDS: tuple[NameKind, ...] = get_args(NameKind)
STARTER = NameChange("load", default_vocabulary.TITLE, "")
_ACTIONS = {"merge": Synonyms.merge, "rename": Synonyms.rename, "separate": Synonyms.separate}
_KINDS_OF_FIELDS: dict[str, NameKind] = {
    "crop": "crop",
    "disease": "problem",
    "pest": "problem",
    "further": "problem",
    "stage": "stage",
    "severity": "severity",
}


class Vocabulary:
    def __init__(
        self,
        changes: Sequence[NameChange],
        loaded: Mapping[int, Sequence[Term]],
        met: Iterable[tuple[int, Label]] = (),
    ) -> None:
        self.changes, self._loaded = changes, loaded
        self._synonyms: dict[tuple[NameKind, str | None], Synonyms] = {}
        self._labels: dict[tuple[Any, ...], Label] = {}
        self._met: dict[NameKind, dict[str, tuple[int, str]]] = {kind: {} for kind in NAME_KINDS}
        self._met_on: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
        for when, label in met:
            for kind, name in names_in(label):
                first = self._met[kind].setdefault(key(name), (when, name))
                if kind == "problem" and label.crop:
                    self._met_on[key(label.crop)].setdefault(key(name), (when, first[1]))

    def name(self, kind: NameKind, name: str, crop: str | None = None) -> str:
        """`name` as this project shows it. What a problem's name means can depend on the crop."""
        return self.known(kind, name, crop) or self._met[kind].get(key(name), (0, name))[1]

    def known(self, kind: NameKind, name: str, crop: str | None = None) -> str | None:
        """As `name`, for those that a vocabulary or a lead has spoken of."""
        return self._of(kind, crop).read(name)

    def read(self, label: Label) -> Label:
        if (found := self._labels.get(label[:-1])) is None:
            crop = label.crop and self.name("crop", label.crop)
            found = self._labels[label[:-1]] = Label(
                crop,
                label.disease and self.name("problem", label.disease, crop),
                label.pest and self.name("problem", label.pest, crop),
                tuple(sorted({self.name("problem", name, crop) for name in label.further})),
                label.stage and self.name("stage", label.stage),
                label.severity and self.name("severity", label.severity),
            )
        return found._replace(caption=label.caption) if label.caption else found

    def diagnosis(self, said: Diagnosis) -> Diagnosis:
        return Diagnosis(*self.read(Label(*said))[:2])

    def spelled_as(self, label: Label, originals: Sequence[Label]) -> Label:
        """A label that was read, in the stored words of the first of `originals` to say the same.

        A name that an expert took from a source stays that source's name when a merge is undone.
        """
        wanted = self.read(label)
        if originals and self.read(first := originals[0]._replace(caption=label.caption)) == wanted:
            return first
        for field, kind in _KINDS_OF_FIELDS.items():
            label = self._respelled(label, wanted, field, kind, originals)
        return label

    def terms(self) -> Iterator[tuple[str, Term]]:
        """Each term as it was loaded, after its vocabulary's title."""
        for change in self.changes:
            yield from ((change.name, term) for term in self._loaded.get(change.seq, ()))

    @cached_property
    def classes(self) -> Mapping[Diagnosis, tuple[str, Term]]:
        """What is known of each crop and problem, a later vocabulary outranking an earlier, and who described it."""
        found: dict[Diagnosis, tuple[str, Term]] = {}
        for title, term in self.terms():
            said = self.diagnosis(Diagnosis(term.crop, term.problem))
            author, earlier = found.get(said, (title, term))
            facts = Term._make(new or old for new, old in zip(term, earlier, strict=True))
            found[said] = (title if term.description else author, facts)
        return found

    def about(self, said: Diagnosis) -> tuple[str, Term] | None:
        return self.classes.get(said) or (self.classes.get(Diagnosis(None, said.problem)) if said.problem else None)

    def is_pest(self, said: Diagnosis) -> bool:
        """Whichever column it came in."""
        about = self.about(said) if said.problem else None
        return said.problem == "a pest" or bool(about and about[1].category == "pest")

    def _respelled(self, label: Label, wanted: Label, field: str, kind: NameKind, originals: Sequence[Label]) -> Label:
        value = getattr(label, field)
        spellings = [getattr(original, field) for original in originals]
        if isinstance(value, str):
            spellings.append(self._of(kind, wanted.crop).unrenamed(value))
        trials = (label._replace(**{field: spelling}) for spelling in spellings)
        return next((trial for trial in trials if self.read(trial) == wanted), label)

    def _of(self, kind: NameKind, crop: str | None) -> Synonyms:
        crop = crop and self.name("crop", crop) if kind == "problem" else None
        if (kind, crop) not in self._synonyms:
            self._synonyms[kind, crop] = self._replayed(kind, crop)
        return self._synonyms[kind, crop]

    def _replayed(self, kind: NameKind, crop: str | None) -> Synonyms:
        crop_keys = set(self._of("crop", None).keys_of(crop)) if crop else set()
        synonyms = Synonyms(crop_keys)
        for change in self.changes:
            for term in self._loaded.get(change.seq, ()):
                chosen = term.problem == HEALTHY or (bool(term.synonyms) and change.name != default_vocabulary.TITLE)
                if kind == "crop" and term.crop:
                    own = () if term.problem else term.synonyms
                    synonyms.define(term.crop, own, chosen=chosen and not term.problem, local=False)
                elif kind == "problem" and term.problem and (not term.crop or key(term.crop) in crop_keys):
                    synonyms.define(term.problem, term.synonyms, chosen=chosen, local=bool(term.crop))
            if change.kind == kind and (not change.crop or key(change.crop) in crop_keys):
                _ACTIONS[change.action](synonyms, change.name, change.other)
        here = [self._met_on.get(spelling, {}) for spelling in sorted(crop_keys)]
        earliest = dict(sorted((item for met in here for item in met.items()), key=lambda item: -item[1][0]))
        synonyms.spell_as_met(earliest, self._met[kind])
        return synonyms


def names_in(label: Label) -> Iterator[tuple[NameKind, str]]:
    by_kind = ([label.crop], [label.disease, label.pest, *label.further], [label.stage], [label.severity])
    return ((kind, name) for kind, its in zip(NAME_KINDS, by_kind, strict=True) for name in its if name)


def load(conn: Connection) -> Vocabulary:
    def read() -> Vocabulary:
        return Vocabulary(name_queries.standing(conn), name_queries.loaded(conn), label_values.met(conn))

    return cached(conn, "vocabulary", (name_queries.stamp(conn), label_values.newest(conn)), read)


def as_loaded(conn: Connection | None) -> Vocabulary:
    """The vocabularies alone. Files are understood by these, so that a merge does not make a file read as new."""
    loads = [change for change in name_queries.standing(conn) if change.action == "load"] if conn else []
    return (
        Vocabulary(loads, name_queries.loaded(conn))
        if conn and loads
        else Vocabulary([STARTER], {0: default_vocabulary.terms()})
    )


def start_if_empty(conn: Connection) -> None:
    if not name_queries.stamp(conn):
        name_queries.add(conn, STARTER, default_vocabulary.terms())
