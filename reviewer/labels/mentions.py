"""Finding the names of crops and problems in English text: captions, answers and models' replies.

The review screen runs the same steps in ui/static/state/mentions.js, with what `MentionFinder.browser_rules` gives it.
Both pass the cases in tests/labels/mention_cases.json.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from reviewer.labels import normalize
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.diagnosis import is_definite, is_named, main_problem
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db import Connection
from reviewer_db.cache import cached
from reviewer_db.queries import label_values
from reviewer_db.records import Diagnosis, Label, NameKind

_PLANT = "leaf|leaves|plants?|trees?|fruits?|crops?|foliage|vines?|seedlings?|orchards?"
CUES = {
    "answer word": r"^\W*(?:yes|no)\s*[,.;:!–—-]",
    "clause": r"[.;:!?\n–—]|\b(?:but|however|although|though|whereas|while|because|since|instead(?! of))\b"
    r"|(?:,|\b(?:and|as)\b)\s*(?=(?:it|its|this|they|there|is|has|shows|appears|looks|rather(?! than))\b|the \w+ is\b)",
    # The rest are matched against a clause's words, in lower case with single spaces. The name stands in brackets.
    "figure of speech": r"\] (?:colou?r(?:ed)?|like|sized|shaped|pattern)\b|\b(?:size|shape|colou?r) of an? \["
    r"|\[(?:rust|coffee|cherry|peach|plum|mustard|chestnut)\] (?:brown|red|orange|yellow)\b"
    r"|(?:ish|\b(?:to|yellow|red|bright)) \[orange\]"
    r"|\[(?:leaf|brown|black|white|yellow|gr[ae]y) spots\]"
    r"|\b(?:an?|one|small|large|dark|light) \[(?:brown|black) spot\]"
    r"|\[healthy(?: leaf)?\] (?:green |looking |leaf )?(?:tissue|area|part|portion|ones|half|margin|side)"
    r"|\b(?:rest|remainder|remaining|otherwise|other|others|surrounding|adjacent|elsewhere|some|half)\b.*\[healthy"
    r"|\[healthy[^\]]*\] (?:otherwise|elsewhere|apart|except)\b",
    "colour": r"\[(?:orange|olive|lemon|lime)\]",
    "colour as crop": rf"\] (?:{_PLANT})\b|(?:^|\b(?:an?|of|on|in|crop|shows|(?:crop|plant|this|it) is) )\[\w+\]"
    r"(?:$| (?:with|and (?:it|the)|that|which|is|has|shows|affected|infected|suffering)\b)",
    "crop taken as given": r"\b(?:this|these|the|healthy) \[",
    "denial": r"\b(?:no|not(?! only)|\w+n t|cannot|never|neither|nor|without|rather than|instead of|unlike|lacks?"
    r"|absence|free (?:of|from)|unlikely|rule[sd]? out|excludes?)\b.*\["
    r"|\] (?:free\b(?! (?:of|from))|(?:\w+ )?(?:(?:is|are|was|were|can be|has been) )?(?:absent|unlikely|ruled out"
    r"|excluded|not (?:present|visible|seen|evident|observed|detected|found))\b)",
}
"""Patterns that mean the same to Python and to JavaScript."""

_PATTERNS = {name: re.compile(pattern, re.ASCII | re.IGNORECASE) for name, pattern in CUES.items()}
_WORD = re.compile(r"[^\W_]+")
_YES_OR_NO = re.compile(r"(?i)\W*(yes|no)\b(?! \w+ (?:is|are)\b)")
_SICK = ("diseased", "infected", "infested")
_CONTEXT_WORDS = 80  # words on either side of a name in which a cue is looked for


class KnownName(NamedTuple):
    """A name to look for. The browser's script reads these fields by position."""

    kind: str  # crop, problem, or "sickness" for a word such as "diseased"
    spelling: str
    meanings: tuple[str, ...]  # the spelling, and the project's names that it stands for


class Mention(NamedTuple):
    name: KnownName
    words: str  # as the text has them
    denied: bool


class MentionedNames(NamedTuple):
    """The spellings of the names that a text asserts or denies, in its order."""

    crops: list[str]
    problems: list[str]


class MentionFinder:
    """Finds a vocabulary's names and synonyms, and those of `others`. More names do not make it slower."""

    def __init__(self, vocabulary: Vocabulary, others: Iterable[Diagnosis] = ()) -> None:
        self.vocabulary = vocabulary
        self._names: dict[str, KnownName] = {word: KnownName("sickness", word, ()) for word in _SICK}
        for kind, spelling, meaning in sorted(_known_spellings(vocabulary, others), key=lambda row: (len(row[1]), row)):
            if stems := " ".join(map(_stem, _WORD.findall(spelling))):
                known = self._names.setdefault(stems, KnownName(kind, spelling, (spelling,)))
                if known.kind == kind and meaning not in known.meanings:
                    self._names[stems] = known._replace(meanings=(*known.meanings, meaning))
        self._longest: dict[str, int] = defaultdict(int)
        self._second_words: dict[str, set[str]] = defaultdict(set)
        for first, *rest in map(str.split, self._names):
            self._longest[first] = max(self._longest[first], 1 + len(rest))
            self._second_words[first].update(rest[:1])
        self._contradicting = lru_cache(maxsize=4096)(self._find_contradicting)

    @property
    def browser_rules(self) -> Mapping[str, object]:
        return {"cues": CUES, "names": self._names, "longest": self._longest, "context": _CONTEXT_WORDS}

    def find(self, text: str) -> Iterator[Mention]:
        """Yield each name that is meant as one, which it is not in "an orange spot" or "the rest is healthy"."""
        for clause in _PATTERNS["clause"].split(_PATTERNS["answer word"].sub("", text)):
            tokens = list(_WORD.finditer(clause))
            words = [word[0].lower() for word in tokens]
            for first, end, name in self._matches(words):
                before, after = words[max(0, first - _CONTEXT_WORDS) : first], words[end : end + _CONTEXT_WORDS]
                context = " ".join((*before, f"[{' '.join(words[first:end])}]", *after))
                is_colour = _PATTERNS["colour"].search(context) and not _PATTERNS["colour as crop"].search(context)
                if not (is_colour or _PATTERNS["figure of speech"].search(context)):
                    is_given = name.kind == "crop" and _PATTERNS["crop taken as given"].search(context)
                    written = clause[tokens[first].start() : tokens[end - 1].end()]
                    yield Mention(name, written, denied=not is_given and bool(_PATTERNS["denial"].search(context)))

    def names_in(self, text: str, *, denied: bool = False) -> MentionedNames:
        """Return the names that the text asserts or, with `denied`, those that it denies."""
        named = [mention.name for mention in self.find(text) if mention.denied == denied]
        return MentionedNames(*([name.spelling for name in named if name.kind == kind] for kind in ("crop", "problem")))

    def sole_diagnosis(self, text: str, crop: str | None = None) -> Diagnosis:
        """Return the one crop and the one problem that the text asserts, in the project's names. Several count as none.

        Problems are read as on `crop`, by default the text's own. "Leaf spot" and "septoria leaf spot" count as one.
        """
        claim = self.names_in(text)
        own = _most_specific({self.vocabulary.canonical_name("crop", name) for name in claim.crops})
        return Diagnosis(
            own,
            _most_specific({self.vocabulary.canonical_name("problem", name, crop or own) for name in claim.problems}),
        )

    def contradicting(self, text: str, label: Label) -> Mention | None:
        """Return the first crop or problem that the text asserts, if none of that kind is the label's."""
        problems = (main_problem(label), *filter(is_named, (label.pest, *label.further)))
        return self._contradicting(text, label.crop, tuple(filter(None, problems)))

    def answer_contradicts(self, question: str, answer: str, label: Label) -> bool:
        """Whether an answer contradicts the label. A yes asserts the question, and a no denies a name that ends it."""
        if yes_or_no(answer) == "no" and (asked := list(self.find(question))):
            is_last = question.rstrip("? ").endswith(asked[-1].words)
            if is_last and not asked[-1].denied and main_problem(label) in asked[-1].name.meanings:
                return not self.contradicting(question, label)
        asserted = (answer, question) if yes_or_no(answer) == "yes" else (answer,)
        return any(self.contradicting(text, label) for text in asserted)

    def _find_contradicting(self, text: str, crop: str | None, problems: tuple[str, ...]) -> Mention | None:
        if all(_fits(name, crop, problems) for *_, name in self._matches(_WORD.findall(text.lower()))):
            return None  # most captions, which are spared the search for cues
        asserted = [mention for mention in self.find(text) if not mention.denied]
        for kind in ("crop", "problem", "sickness"):
            named = [mention for mention in asserted if mention.name.kind == kind]
            if named and not any(_fits(mention.name, crop, problems) for mention in named):
                return named[0]
        return None

    def _matches(self, words: Sequence[str]) -> Iterator[tuple[int, int, KnownName]]:
        """Yield the longest name at each place, with the start and end of its slice of `words`."""
        stems, resume = list(map(_stem, words)), 0
        following = [*stems[1:], ""]
        for first in [place for place, stem in enumerate(stems) if stem in self._longest]:
            stem = stems[first]
            # Captions are full of words such as "brown", which begin a name only before a few others.
            if first >= resume and (stem in self._names or following[first] in self._second_words[stem]):
                for end in range(min(len(stems), first + self._longest[stem]), first, -1):
                    if name := self._names.get(" ".join(stems[first:end])):
                        resume = end
                        yield first, end, name
                        break


def load(conn: Connection) -> MentionFinder:
    """Return the finder for a project's vocabularies, and for every name that its labels have held."""
    vocabulary = vocabularies.load(conn)

    def build() -> MentionFinder:
        labels = [label for _, label in label_values.list_by_batch(conn)]
        used = (Diagnosis(label.crop, name) for label in labels for name in (label.disease, label.pest, *label.further))
        return MentionFinder(vocabulary, used)

    return cached(conn, "mentions", vocabulary, build)


def yes_or_no(answer: str) -> str | None:
    """Return the yes or no that an answer starts with. "No spots are visible" starts with neither."""
    word = _YES_OR_NO.match(answer)
    return word[1].lower() if word else None


def _known_spellings(vocabulary: Vocabulary, others: Iterable[Diagnosis]) -> set[tuple[NameKind, str, str]]:
    """Return the kind, the spelling and the project's name of everything to look for."""
    spelled: set[tuple[NameKind, str | None, str | None]] = set()
    for crop, problem in others:
        spelled |= {("crop", crop, None), ("problem", problem, crop)}
    for _, term in vocabulary.terms():
        for name in (term.problem or term.crop, *term.synonyms):
            spelled.add(("problem", name, term.crop) if term.problem else ("crop", name, None))
    return {
        (kind, name, vocabulary.canonical_name(kind, name, crop))
        for kind, name, crop in spelled
        if name and is_definite(name) and len(name) > 2 and name != "normal"
    }


def _fits(name: KnownName, crop: str | None, problems: Sequence[str]) -> bool:
    """Whether a name agrees with a label. A shorter or longer form does, as "blight" with "early blight"."""
    if name.kind == "sickness":
        return list(problems) != [HEALTHY]
    if name.kind == "problem" and list(problems) == [CANNOT_TELL]:
        return False
    own: list[str | None] = [crop] if name.kind == "crop" else [*problems] or [None]
    return any(
        not (labelled and is_definite(labelled)) or normalize.names_overlap(labelled, meant)
        for labelled in own
        for meant in name.meanings
    )


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    """Return a word without its plural ending."""
    return re.sub(r"(?<=o)es$|(?<=[^su])s$", "", normalize.normalized_text(word))


def _most_specific(names: set[str]) -> str | None:
    fullest = [name for name in names if not any(set(name.split()) < set(other.split()) for other in names)]
    return fullest[0] if len(fullest) == 1 else None
