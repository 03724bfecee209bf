"""Labels that speak against themselves: a disease that the crop does not get, or a caption about something else."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from reviewer.labels import starter
from reviewer.labels.diagnosis import is_definite, is_named
from reviewer.labels.names import HEALTHY
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis, Label

_WORD = re.compile(r"\w+|[.;]")
_PLANT = {"leaf", "leaves", "plant", "plants", "tree", "fruit", "crop", "foliage", "vine", "seedling"}
_DENIAL = {"no", "not", "without", "free", "than", "unlike", "nor"}
_SHADE = {"colored", "coloured", "color", "colour", "like", "brown", "red", "orange"}
_LOOKS = {"is", "are", "appears", "appear", "looks", "look"}
_SICK = ("diseased", "infected", "infested")
_NEW_CLAUSE = re.compile(r"[.;]|\b(?:but|it|this)\b")
_LIKENESS = {"size", "shape", "like"}
_SPACED = bytes(code if chr(code).isalnum() else 32 for code in range(256))


def _rough_words(text: str) -> list[bytes]:
    return text.lower().encode("ascii", "replace").translate(_SPACED).split()


class Oddities:
    def __init__(self, vocabulary: Vocabulary, in_use: Iterable[Diagnosis]) -> None:
        self._vocabulary = vocabulary
        self._known: dict[str | None, set[str]] = defaultdict(set)
        self._tabled: set[str | None] = set()
        spellings = {(kind, name) for said in in_use for kind, name in zip(Diagnosis._fields, said, strict=True)}
        spellings |= {("problem", word) for word in _SICK}
        for title, term in vocabulary.terms():
            kind, own = ("problem", term.problem) if term.problem else ("crop", term.crop)
            spellings |= {(kind, name) for name in (own, *term.synonyms)}
            crop, problem = vocabulary.diagnosis(Diagnosis(term.crop, term.problem))
            if problem:
                self._known[None if term.category == "pest" else crop].add(problem)
                if title != starter.TITLE:
                    self._tabled.add(crop)
        self._anywhere = set().union(*self._known.values())
        self._phrases: dict[str, list[tuple[list[str], str, str]]] = defaultdict(list)
        for kind, name in sorted(((kind, name) for kind, name in spellings if name), key=lambda its: -len(its[1])):
            if is_definite(name) and len(name) > 2 and (words := _WORD.findall(name)):
                self._phrases[words[0]].append((words, kind, name))
        self.contradicts = lru_cache(maxsize=4096)(self._contradicts)
        self._foreign = lru_cache(maxsize=1024)(self._foreign_to)

    def pair(self, label: Label) -> float:
        """1 where the project's own table rules the pair out. Half where only the starter's short lists lack it."""
        crop, disease = label.crop, label.disease
        listed = crop is not None and crop in self._known and is_named(disease) and disease in self._anywhere
        if not listed or disease in self._known[crop] or disease in self._known.get(None, ()):
            return 0
        return 1 if crop in self._tabled else 0.5

    def _contradicts(self, caption: str, said: Diagnosis) -> bool:
        """Whether it names crops and not this one, or problems and not this one."""
        words, foreign = _rough_words(caption), self._foreign(said)
        text = b" ".join(words)
        if not any(phrase in text for word in foreign.keys() & {b"", *words} for phrase in foreign[word]):
            return False  # most captions, in a third of the time that reading them takes
        fitting: dict[str, bool] = {}
        for kind, name in self._mentions(caption):
            if name not in _SICK or said.problem == HEALTHY:
                fitting[kind] = fitting.get(kind, False) or self._fits(kind, name, said)
        return not all(fitting.values())

    def _fits(self, kind: str, name: str, said: Diagnosis) -> bool:
        """A shorter or longer form does: "blight" is no other problem than "early blight"."""
        own = getattr(said, kind)
        if not is_definite(own) or (own != HEALTHY and name in _SICK):
            return True
        spellings = (name, self._vocabulary.name("crop" if kind == "crop" else "problem", name, said.crop))
        return any(set(own.split()) <= set(its.split()) or set(own.split()) >= set(its.split()) for its in spellings)

    def _foreign_to(self, said: Diagnosis) -> dict[bytes, list[bytes]]:
        """The rough words of each name that would contradict it, by their last."""
        found = defaultdict(list)
        for _, kind, name in chain(*self._phrases.values()):
            if not self._fits(kind, name, said):
                words = _rough_words(name) or [b""]
                found[words[-1]].append(b" ".join(words))
        return found

    def _mentions(self, caption: str) -> Iterator[tuple[str, str]]:
        """Many names are everyday words too: an orange spot, a rust-coloured edge, the healthy tissue around it."""
        words, resume = _WORD.findall(caption.lower()), 0
        for at in [at for at, word in enumerate(words) if word in self._phrases]:
            if at < resume:
                continue
            for phrase, kind, name in self._phrases[words[at]]:
                end = at + len(phrase)
                if words[at:end] != phrase:
                    continue
                before = _NEW_CLAUSE.split(" ".join(words[max(0, at - 6) : at]))[-1].split()
                after = words[end : end + 2]
                if kind == "crop":
                    alone = before[-1:] in (["a"], ["an"]) and after[:1] in ([], ["."], ["with"])
                    meant = bool(_PLANT.intersection(after[:1])) or (alone and not _LIKENESS.intersection(before))
                elif name == HEALTHY:
                    meant = bool(
                        _PLANT.intersection(after) or (_LOOKS if after else _LOOKS | _PLANT).intersection(before[-1:])
                    )
                else:
                    meant = not _SHADE.intersection(after[:1])
                if meant and not _DENIAL.intersection(before):
                    resume = end
                    yield kind, name
                    break
