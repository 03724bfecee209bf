"""The names that a project uses, and those that may be two spellings of one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from reviewer.labels import default_vocabulary
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.normalize import RESERVED, comparison_key
from reviewer.labels.vocabulary import Vocabulary, names_in
from reviewer_db import Connection
from reviewer_db.queries import label_values
from reviewer_db.records import Diagnosis, NameKind, Term

_MIN_RATIO = 85
"""RapidFuzz's ratio: about one letter in seven may differ."""
_FILLER_WORDS = {"leaf", "leaves", "disease", "of", "on", "the", "damage", "plant"}


class NameEntry(NamedTuple):
    """A name, and for a problem the crop that it is on. The fields are the columns of `reviewer names`."""

    kind: NameKind
    crop: str | None
    name: str
    labels: int  # how many proposals and final labels hold it
    spellings: str  # its other spellings, in the project or in a vocabulary
    category: str | None
    pathogen: str | None
    scientific_name: str | None
    description: str | None
    described_by: str | None


class Suggestion(NamedTuple):
    kind: NameKind
    name: str
    into: str
    name_labels: int
    into_labels: int


def list_names(conn: Connection) -> list[NameEntry]:
    """Return the names that are in use and those of the vocabularies."""
    vocabulary = vocabularies.load(conn)
    counts: Counter[tuple[NameKind, str | None, str]] = Counter()
    spellings = defaultdict(set)
    uncounted = (*label_values.in_use(conn), *label_values.in_disputes(conn))
    for label, count in [*label_values.count_uses(conn), *((label, 0) for label in uncounted)]:
        crop = vocabulary.canonical_label(label).crop
        for kind, name in names_in(label):
            shown = (kind, crop if kind == "problem" else None, vocabulary.canonical_name(kind, name, crop))
            counts[shown] += count
            spellings[shown].add(name)
    for _, term in vocabulary.terms():
        crop, problem = vocabulary.canonical_diagnosis(Diagnosis(term.crop, term.problem))
        kind = "problem" if problem else "crop"
        shown = (kind, crop if problem else None, problem or crop or "")
        counts[shown] += 0
        spellings[shown].update(
            name for name in _spellings(term) if vocabulary.canonical_name(kind, name, crop) == shown[2]
        )
    entries = []
    for (kind, crop, name), count in sorted(counts.items(), key=lambda item: tuple(part or "" for part in item[0])):
        diagnosis = {"crop": Diagnosis(name), "problem": Diagnosis(crop, name)}.get(kind)
        author, term = (diagnosis and vocabulary.class_facts(diagnosis)) or (None, Term())
        others = "; ".join(sorted(spellings[kind, crop, name] - {name}))
        facts = (term.category, term.pathogen, term.scientific_name, term.description)
        entries.append(NameEntry(kind, crop, name, count, others, *facts, author if any(facts) else None))
    return entries


def suggestions(conn: Connection, listed: list[NameEntry]) -> list[Suggestion]:
    """Return the pairs that are spelled nearly alike, those that touch most labels first. Nothing is merged."""
    vocabulary = vocabularies.load(conn)
    separations = (change for change in vocabulary.changes if change.action == "separate")
    kept_apart = {frozenset((comparison_key(change.name), comparison_key(change.other))) for change in separations}
    built_in = {comparison_key(name) for term in default_vocabulary.terms() for name in _spellings(term)}
    crops, pairs = {entry.name for entry in listed if entry.kind == "crop"}, []
    for kind in vocabularies.NAME_KINDS:
        counts: Counter[str] = Counter()
        for entry in listed:
            if entry.kind == kind and entry.name not in RESERVED:
                counts[entry.name] += entry.labels
        # Vocabularies hold many rewordings that are different diseases, so only those in use are worth a question.
        for pair in {*_misspelled(list(counts)), *_reworded(list(+counts), crops if kind == "problem" else set())}:
            keys = frozenset(map(comparison_key, pair))
            same_numbers = re.findall(r"\d+", pair[0]) == re.findall(r"\d+", pair[1])
            is_open = same_numbers and keys not in kept_apart and not keys <= built_in
            if is_open and _differ_on_a_crop(vocabulary, listed, kind, pair):
                name, into = sorted(
                    pair, key=lambda name: (comparison_key(name) in built_in, counts[name], -len(name), name)
                )
                pairs.append(Suggestion(kind, name, into, counts[name], counts[into]))
    return sorted(pairs, key=lambda pair: (*sorted((-pair.name_labels, -pair.into_labels), reverse=True), pair))


def _spellings(term: Term) -> tuple[str, ...]:
    return term.problem or term.crop or "", *term.synonyms


def _misspelled(spellings: list[str]) -> Iterator[tuple[str, str]]:
    from rapidfuzz import fuzz, process

    for name in spellings:
        alike = process.extract(name, spellings, scorer=fuzz.ratio, score_cutoff=_MIN_RATIO, limit=None)
        for other in (other for other, _, _ in alike if name < other):
            # In a long name, one whole word can differ and leave the ratio high: papaya and potato mosaic virus.
            own, theirs = set(name.split()), set(other.split())
            if fuzz.ratio(*("".join(sorted(words)) for words in (own - theirs, theirs - own))) >= 70:
                yield name, other


def _reworded(spellings: list[str], crops: set[str]) -> Iterator[tuple[str, str]]:
    """Yield pairs that have the same words in another order, or but for a crop or a word such as "disease"."""
    by_words = defaultdict(list)
    for name in sorted(spellings):
        by_words[frozenset(re.findall(r"\w+", name)) - _FILLER_WORDS - crops].append(name)
    for words, alike in by_words.items():
        pairs = combinations(alike, 2) if words else ()
        yield from (pair for pair in pairs if len(crops.intersection(" ".join(pair).split())) <= 1)


def _differ_on_a_crop(vocabulary: Vocabulary, listed: list[NameEntry], kind: NameKind, pair: tuple[str, str]) -> bool:
    """Whether there is a crop that one of the two is on, and on which they still read differently."""
    crops = {entry.crop for entry in listed if entry.kind == kind and entry.name in pair}
    return any(
        vocabulary.canonical_name(kind, pair[0], crop) != vocabulary.canonical_name(kind, pair[1], crop)
        for crop in crops
    )
