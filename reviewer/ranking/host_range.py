"""Which diseases each crop is known to get, by the project's vocabularies."""

from collections import defaultdict

from reviewer.labels import default_vocabulary
from reviewer.labels.diagnosis import is_named
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis, Label


class HostRange:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known: dict[str | None, set[str]] = defaultdict(set)
        self._tabled: set[str | None] = set()
        for title, term in vocabulary.terms():
            crop, problem = vocabulary.diagnosis(Diagnosis(term.crop, term.problem))
            if problem:
                self._known[None if term.category == "pest" else crop].add(problem)
                if title != default_vocabulary.TITLE:
                    self._tabled.add(crop)
        self._anywhere = set().union(*self._known.values())

    def mismatch(self, label: Label) -> float:
        """1 where the project's own table rules the pair out. Half where only the starter's short lists lack it."""
        crop, disease = label.crop, label.disease
        listed = crop is not None and crop in self._known and is_named(disease) and disease in self._anywhere
        if not listed or disease in self._known[crop] or disease in self._known.get(None, ()):
            return 0
        return 1 if crop in self._tabled else 0.5
