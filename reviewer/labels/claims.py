"""Which crops and problems a model's reply says that a photo shows, as against those that it denies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewer.labels.diagnosis import is_definite
from reviewer.labels.names import HEALTHY, words
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis

_WORD = re.compile(r"[^\W_]+")
_ANSWER_WORD = re.compile(r"^\W*(?:yes|no)\s*[,.;:!–—-]")
_CLAUSE = re.compile(
    r"[.;:!?\n–—]|\b(?:but|however|although|though|whereas|because|since|instead(?! of))\b"
    r"|(?:,|\b(?:and|as)\b) ?(?=(?:it|its|this|they|there|is|has|shows|appears|looks|rather(?! than))\b|the \w+ is\b)"
)
_DENIAL = re.compile(
    r"\b(?:no|not(?! only)|\w+n t|cannot|never|neither|nor|without|rather than|instead of|unlike|lacks?|absence"
    r"|free (?:of|from)|unlikely|rules? out)\b"
)
_DENIED_AFTER = re.compile(
    r"free\b(?! (?:of|from))|(?:\w+ )?(?:is|are|was|can be) (?:absent|unlikely|ruled out"
    r"|not (?:present|visible|seen|evident|observed|detected|found))"
)
# Names that are everyday words too, and where they are only that. The name stands at "@".
_EVERYDAY = {
    "orange": re.compile(
        r"(?:ish|\b(?:to|or|yellow|red|bright)) @|@ (?:colou?r|brown|red|yellow|spot|pustule|spore|lesion|halo|to )"
    ),
    "rust": re.compile(r"@ (?:colou?r|like|brown|red|orange)"),
    HEALTHY: re.compile(r"@ (?:green )?(?:tissue|area|part|portion|ones)"),
}


class Claim(NamedTuple):
    """The names in the reply's order."""

    crops: list[str]
    problems: list[str]


class Claims:
    """It knows the names of the vocabulary, with their synonyms, and those of `others`. It reads English."""

    def __init__(self, vocabulary: Vocabulary, others: Iterable[Diagnosis] = ()) -> None:
        self.vocabulary = vocabulary
        spellings = {its for said in others for its in zip(Diagnosis._fields, said, strict=True)}
        for _, term in vocabulary.terms():
            kind, own = ("problem", term.problem) if term.problem else ("crop", term.crop)
            spellings |= {(kind, name) for name in (own, *term.synonyms) if name != "normal"}
        self._phrases: dict[str, list[tuple[list[str], str, str]]] = defaultdict(list)
        named = [(_stems(name), kind, name) for kind, name in spellings if name and is_definite(name)]
        for phrase in sorted(named, key=lambda its: (-len(its[0]), len(its[2]), its[1:])):
            if phrase[0]:
                self._phrases[phrase[0][0]].append(phrase)

    def read(self, reply: str, *, denied: bool = False) -> Claim:
        """What it asserts, or else what it denies."""
        found = Claim([], [])
        for clause in _CLAUSE.split(_ANSWER_WORD.sub("", "\n".join(map(words, reply.splitlines())))):
            for kind, name in self._mentioned(clause, not denied):
                (found.crops if kind == "crop" else found.problems).append(name)
        return found

    def only(self, reply: str, crop: str | None = None) -> Diagnosis:
        """The one crop and the one problem that it asserts, in the project's names. Several are as good as none.

        Problems are read as on `crop`, by default the reply's own. "Leaf spot" beside "septoria leaf spot" is no other.
        """
        claim = self.read(reply)
        own = _sole({self.vocabulary.name("crop", name) for name in claim.crops})
        return Diagnosis(own, _sole({self.vocabulary.name("problem", name, crop or own) for name in claim.problems}))

    def _mentioned(self, clause: str, asserted: bool) -> Iterator[tuple[str, str]]:
        plain, stems, resume = _WORD.findall(clause), _stems(clause), 0
        for at, stem in enumerate(stems):
            if at < resume:
                continue
            for phrase, kind, name in self._phrases.get(stem, ()):
                if stems[at : at + len(phrase)] == phrase:
                    resume = at + len(phrase)
                    if _is_asserted(kind, name, " ".join(plain[:at]), " ".join(plain[resume:])) is asserted:
                        yield kind, name
                    break


def _is_asserted(kind: str, name: str, before: str, after: str) -> bool | None:
    """None where the word is not meant as a name."""
    if name in _EVERYDAY and _EVERYDAY[name].search(f"{before} @ {after}"):
        return None
    if kind == "crop" and before.rpartition(" ")[2] in ("this", "these", "the", HEALTHY):
        return True  # "no rust on this apple leaf" and "not a healthy apple leaf" take the crop as given
    return not (_DENIAL.search(before) or _DENIED_AFTER.match(after))


def _stems(text: str) -> list[str]:
    """Singular and plural are alike."""
    return [re.sub(r"(?<=o)es$|(?<=[^su])s$", "", word) for word in _WORD.findall(text)]


def _sole(names: set[str]) -> str | None:
    fullest = [name for name in names if not any(set(name.split()) < set(other.split()) for other in names)]
    return fullest[0] if len(fullest) == 1 else None
