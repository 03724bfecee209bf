"""Multiple-choice questions for LeafBench's nine tasks, from a settled label and what the vocabulary knows of it."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewer.export.rows import Item
from reviewer.export.text import lesions
from reviewer.export.text.base import Composer, Setting
from reviewer.export.text.distractors import Rivals, wrong_crop, wrong_problem
from reviewer.labels.diagnosis import diagnosis, examined_diagnosis, in_words, is_definite, is_named
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY, overlap
from reviewer.plurals import counted, listed, some
from reviewer_db.records import Diagnosis, Term

_NEEDS = {
    "HDC": "a diagnosis",
    "CSI": "a crop",
    "DI": "a named problem",
    "PC": "a single problem with one pathogen type in the vocabulary",
    "SNC": "a single problem with a scientific name in the vocabulary",
    "SI": "a single problem with a description in the vocabulary",
    "LI": "a single problem whose description names a kind of lesion",
    "LSD": "a single problem whose description names a kind of lesion",
    "DSC": "a severity, and another in use",
}
_FACTS = {
    "SNC": ("scientific_name", "What is the scientific name of the cause of these symptoms?"),
    "SI": ("description", "Which description fits the symptoms on this plant?"),
}
# Each type of pathogen by the stem of its spellings, and the types that vocabularies do not keep apart from it.
_PATHOGENS = {
    "fung": ("fungus", "oomyc"),
    "oomyc": ("oomycete", "fung"),
    "bacteri": ("bacterium", "phytoplasm"),
    "phytoplasm": ("phytoplasma", "bacteri"),
    "vir": ("virus", ""),
    "insect": ("insect", "mite"),
    "mite": ("mite", "insect"),
    "nematod": ("nematode", ""),
}
_OF_HEALTHY = ("HDC", "CSI", "LSD")


class Question(NamedTuple):
    task: str
    text: str
    right: str
    wrong: Iterable[str | None]
    """The most plausible first."""


class Choices(Composer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._rivals = Rivals(setting.confusions, setting.labels, setting.vocabulary.classes)
        self._severities = sorted(
            {its.severity for its in setting.labels if its.severity and is_definite(its.severity)}
        )
        self._decks: dict[tuple[object, ...], list[int]] = {}
        self._asked: Counter[str] = Counter()
        self._lacking: dict[str, Counter[Diagnosis]] = {task: Counter() for task in _NEEDS}

    def compose(self, item: Item) -> Item | str:
        if item.status != "settled":
            return "not settled: a benchmark takes only experts' labels"
        chance, rows = self.chance(item), []
        for task, text, right, wrong in self._questions(item, chance):
            if options := _distractors(right, wrong, str.__eq__ if task == "DSC" else overlap):
                chance.shuffle(options)
                place = self._deal((item.split, task), len(options) + 1, chance)
                options.insert(place, right)
                rows.append((task, text, [its[:1].upper() + its[1:] for its in options], place))
        said, asked = diagnosis(item.label), [row[0] for row in rows]
        self._asked.update(asked)
        for task in _OF_HEALTHY if said.problem == HEALTHY else _NEEDS:
            if task not in asked:
                self._lacking[task][said] += 1
        return item._replace(conversations=(), rows=rows) if rows else "nothing to ask: no task fits its label"

    def detail(self, item: Item) -> object:
        return item.status == "settled" and [item.examined]

    def notes(self) -> Sequence[str]:
        notes = [f"Questions: {listed({task: self._asked[task] for task in _NEEDS if self._asked[task]})}."]
        for task, lacking in self._lacking.items():
            if not self._asked[task]:
                notes.append(f"Task {task} is left out: it needs {_NEEDS[task]}.")
            elif lacking:
                classes = some([in_words(said) for said, _ in lacking.most_common()])
                notes.append(
                    f"Task {task} needs {_NEEDS[task]}, and so omits {counted(lacking.total(), 'photo')}: {classes}."
                )
        return notes if self._asked else []

    def _deal(self, key: tuple[object, ...], size: int, chance: random.Random) -> int:
        """From a shuffled deck of 0 to `size`, so that none is ever more than one ahead."""
        if not self._decks.get((*key, size)):
            self._decks[*key, size] = chance.sample(range(size), size)
        return self._decks[*key, size].pop()

    def _questions(self, item: Item, chance: random.Random) -> Iterator[Question]:
        """Only of what an expert examined."""
        label, examined = item.label, item.examined.split()
        said, (crop, problem) = diagnosis(label), examined_diagnosis(label, examined)

        def rivals(is_wrong: Callable[[str | None], bool], part: int) -> Iterator[Diagnosis]:
            return (its for its in self._rivals.in_turn(said, item.was, chance) if is_wrong(its[part]))

        if problem and problem != CANNOT_TELL:
            right, wrong = ("Yes", "No") if problem == HEALTHY else ("No", "Yes")
            yield Question("HDC", "Is this plant healthy?", right, [wrong])
        if crop and is_definite(crop):
            yield Question("CSI", "Which crop is this?", crop, (its.crop for its in rivals(wrong_crop(label), 0)))
        if problem and is_definite(problem):
            if is_named(problem):
                others = (its.problem for its in rivals(wrong_problem(label), 1) if its.problem != HEALTHY)
                yield Question("DI", "Which disease, pest or disorder does this plant show?", problem, others)
            # With several problems on it, no one pathogen or description is the right one.
            if not label.further and not (is_named(label.disease) and is_named(label.pest)):
                about = self._about(said) if is_named(problem) else Term()
                yield from _of_pathogen((about.pathogen or "").lower(), chance)
                for task, (fact, text) in _FACTS.items():
                    if right := getattr(about, fact):
                        facts = (getattr(self._about(its), fact) for its in rivals(wrong_problem(label), 1))
                        yield Question(task, text, right, facts)
                yield from self._of_lesions(item, said, chance)
        if label.severity in self._severities and label.severity and "severity" in examined:
            yield Question(
                "DSC", "How severe is it?", label.severity, chance.sample(self._severities, len(self._severities))
            )

    def _of_lesions(self, item: Item, said: Diagnosis, chance: random.Random) -> Iterator[Question]:
        """LSD asks after its own kind on every other diseased photo, and otherwise after one that is absent."""
        own, absent = lesions.of("" if said.problem == HEALTHY else self._about(said).description or "")
        if own:
            yield Question("LI", "Which kind of lesion does this plant show?", own, chance.sample(absent, len(absent)))
        if absent and (own or said.problem == HEALTHY):
            present = own if own and self._deal((item.split, "present"), 2, chance) else None
            text = f"Does this plant show {(present or chance.choice(absent)).lower()}?"
            yield Question("LSD", text, "Yes" if present else "No", ["No" if present else "Yes"])

    def _about(self, said: Diagnosis) -> Term:
        about = self.setting.vocabulary.about(said)
        return about[1] if about else Term()


def _of_pathogen(said: str, chance: random.Random) -> Iterator[Question]:
    """Only where the vocabulary gives one type."""
    stems = [stem for stem in _PATHOGENS if re.search(rf"\b{stem}", said)]
    if len(stems) == 1:
        right, near = _PATHOGENS[stems[0]]
        others = [name for stem, (name, _) in _PATHOGENS.items() if stem != near]
        common = sorted(
            chance.sample(others, len(others)), key=lambda name: name not in ("fungus", "bacterium", "virus")
        )
        yield Question("PC", "What type of organism causes the symptoms on this plant?", right, common)


def _distractors(right: str, offered: Iterable[str | None], alike: Callable[[str, str], bool]) -> list[str]:
    chosen: list[str] = []
    for option in offered:
        if option and not any(alike(option, its) for its in (right, *chosen)):
            chosen.append(option)
            if len(chosen) == 3:
                break
    return chosen
