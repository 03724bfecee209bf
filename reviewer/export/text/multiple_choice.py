"""Multiple-choice questions for LeafBench's nine tasks, from a settled label and what the vocabulary knows of it."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from reviewer.export.manifest import counted
from reviewer.export.rows import Item
from reviewer.export.text.base import Composer, Context
from reviewer.export.text.distractors import wrong_crop, wrong_problem
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text, examined_diagnosis, is_definite, is_named
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY, names_overlap
from reviewer.messages import Message
from reviewer_db.records import Diagnosis, Term

_TASKS = ("HDC", "CSI", "DI", "PC", "SNC", "SI", "LI", "LSD", "DSC")
_TASKS_IF_HEALTHY = ("HDC", "CSI", "LSD")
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
# Each kind of lesion as an option, the words that show it, and the kinds that it can pass for. Model-written.
_LESIONS = {
    "pustule": ("Raised pustules", r"pustules?|blisters?|orange powder", "gall coat spot streak"),
    "gall": ("Galls or swellings", r"galls?|swellings?", "pustule spot curl"),
    "coat": (
        "A powdery or mouldy coating",
        r"powdery (patches|coating|growth)|mou?ld|coating|velvety?|fuzzy|(white|grey|gray) growth",
        "web pustule spot blotch mottle",
    ),
    "web": ("Webbing", r"webs?|webbing", "coat spot mottle"),
    "spot": ("Spots", r"spots?|flecks?|specks?|dots|stippl\w+|speckl\w+", "pustule blotch hole"),
    "blotch": (
        "Large blotches",
        r"blotch(es)?|scorch\w*|(brown|dead|necrotic) (patches|areas)",
        "spot streak wilt mine",
    ),
    "streak": (
        "Streaks or long lesions",
        r"streaks?|stripes?|(long|elongated|narrow) [\w -]{0,24}lesions",
        "spot blotch mottle mine",
    ),
    "mine": ("Mines or tunnels", r"mines?|tunnels?|trails?", "blotch streak hole spot"),
    "hole": ("Holes or chewed edges", r"holes?|chewed", "mine spot"),
    "mottle": ("Mottling or mosaic", r"mottl\w+|mosaic", "spot streak curl blotch"),
    "curl": ("Curling or distortion", r"curl\w*|distort\w+|twisted|cupped|pucker\w+", "wilt mottle gall"),
    "wilt": ("Wilting", r"wilt\w*|droop\w*", "curl blotch"),
}
_DENIED = re.compile(r"(?i)\b(no|not|without|free of)\b[^.;]*")


class Question(NamedTuple):
    task: str
    text: str
    right: str
    wrong: Iterable[str | None]
    """The most plausible first."""


class MultipleChoice(Composer):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._decks: dict[tuple[object, ...], list[int]] = {}
        self._asked: Counter[str] = Counter()
        self._lacking: dict[str, Counter[Diagnosis]] = {task: Counter() for task in _TASKS}

    def compose(self, item: Item) -> Item | str:
        if item.status != "settled":
            return "not settled: a benchmark takes only experts' labels"
        rng, rows = self.rng(item), []
        for task, text, right, wrong in self._questions(item, rng):
            if options := _distractors(right, wrong, str.__eq__ if task == "DSC" else names_overlap):
                rng.shuffle(options)
                place = self._deal((item.split, task), len(options) + 1, rng)
                options.insert(place, right)
                rows.append((task, text, [option[:1].upper() + option[1:] for option in options], place))
        class_, asked = diagnosis_of(item.label), [row[0] for row in rows]
        self._asked.update(asked)
        for task in _TASKS_IF_HEALTHY if class_.problem == HEALTHY else _TASKS:
            if task not in asked:
                self._lacking[task][class_] += 1
        return item.with_rows(rows) if rows else "nothing to ask: no task fits its label"

    def detail(self, item: Item) -> object:
        return item.status == "settled" and [item.examined]

    def notes(self) -> Sequence[Message]:
        asked = {task: self._asked[task] for task in _TASKS if self._asked[task]}
        notes = [Message("export.note.tasks", tasks=counted(asked))]
        for task, lacking in self._lacking.items():
            needs, count = Message(f"export.task_needs.{task}"), lacking.total()
            if task not in asked:
                notes.append(Message("export.note.task_left_out", task=task, needs=needs))
            elif count:
                classes = [diagnosis_text(class_) for class_, _ in lacking.most_common()]
                notes.append(Message("export.note.task_omits", task=task, needs=needs, count=count, classes=classes))
        return notes if asked else []

    def _deal(self, key: tuple[object, ...], size: int, rng: random.Random) -> int:
        """Return a number below `size` from a shuffled deck, so that none is ever more than one ahead of another."""
        if not self._decks.get((*key, size)):
            self._decks[*key, size] = rng.sample(range(size), size)
        return self._decks[*key, size].pop()

    def _questions(self, item: Item, rng: random.Random) -> Iterator[Question]:
        """Yield questions only about what an expert examined."""
        label, examined = item.label, item.examined.split()
        class_, (crop, problem) = diagnosis_of(label), examined_diagnosis(label, examined)

        def rivals(is_wrong: Callable[[str | None], bool], part: str) -> Iterator[Diagnosis]:
            classes = self.context.of(item).rivals.by_plausibility(class_, item.replaced_diagnosis, rng)
            return (rival for rival in classes if is_wrong(getattr(rival, part)))

        if problem and problem != CANNOT_TELL:
            right, wrong = ("Yes", "No") if problem == HEALTHY else ("No", "Yes")
            yield Question("HDC", "Is this plant healthy?", right, [wrong])
        if crop and is_definite(crop):
            crops = (rival.crop for rival in rivals(wrong_crop(label), "crop"))
            yield Question("CSI", "Which crop is this?", crop, crops)
        if problem and is_definite(problem):
            is_wrong = wrong_problem(label)
            if is_named(problem):
                others = (rival.problem for rival in rivals(is_wrong, "problem") if rival.problem != HEALTHY)
                yield Question("DI", "Which disease, pest or disorder does this plant show?", problem, others)
            # With several problems on it, no one pathogen or description is the right one.
            if not label.further and not (is_named(label.disease) and is_named(label.pest)):
                about = self._about(class_) if is_named(problem) else Term()
                yield from _of_pathogen((about.pathogen or "").lower(), rng)
                for task, (fact, text) in _FACTS.items():
                    if right := getattr(about, fact):
                        facts = (getattr(self._about(rival), fact) for rival in rivals(is_wrong, "problem"))
                        yield Question(task, text, right, facts)
                yield from self._of_lesions(item, class_, rng)
        severities = self.context.of(item).severities
        if label.severity in severities and label.severity and "severity" in examined:
            yield Question("DSC", "How severe is it?", label.severity, rng.sample(severities, len(severities)))

    def _of_lesions(self, item: Item, class_: Diagnosis, rng: random.Random) -> Iterator[Question]:
        """LSD asks after its own kind on every other diseased photo, and otherwise after one that is absent."""
        own, absent = _lesions_in("" if class_.problem == HEALTHY else self._about(class_).description or "")
        if own:
            yield Question("LI", "Which kind of lesion does this plant show?", own, rng.sample(absent, len(absent)))
        if absent and (own or class_.problem == HEALTHY):
            present = own if own and self._deal((item.split, "present"), 2, rng) else None
            text = f"Does this plant show {(present or rng.choice(absent)).lower()}?"
            yield Question("LSD", text, "Yes" if present else "No", ["No" if present else "Yes"])

    def _about(self, class_: Diagnosis) -> Term:
        about = self.context.vocabulary.class_facts(class_)
        return about[1] if about else Term()


def _of_pathogen(pathogen: str, rng: random.Random) -> Iterator[Question]:
    """Yield a question only where the vocabulary gives one type."""
    stems = [stem for stem in _PATHOGENS if re.search(rf"\b{stem}", pathogen)]
    if len(stems) == 1:
        right, near = _PATHOGENS[stems[0]]
        others = [name for stem, (name, _) in _PATHOGENS.items() if stem != near]
        common = sorted(rng.sample(others, len(others)), key=lambda name: name not in ("fungus", "bacterium", "virus"))
        yield Question("PC", "What type of organism causes the symptoms on this plant?", right, common)


def _distractors(right: str, offered: Iterable[str | None], alike: Callable[[str, str], bool]) -> list[str]:
    chosen: list[str] = []
    for option in offered:
        if option and not any(alike(option, other) for other in (right, *chosen)):
            chosen.append(option)
            if len(chosen) == 3:
                break
    return chosen


@lru_cache(maxsize=4096)
def _lesions_in(description: str) -> tuple[str | None, tuple[str, ...]]:
    """Return the kind of lesion that a description names first, and the kinds that none it names can pass for."""
    text = _DENIED.sub("", description)
    matches = ((re.search(rf"(?i)\b({words})\b", text), name) for name, (_, words, _) in _LESIONS.items())
    named = [name for _, name in sorted((match.start(), name) for match, name in matches if match)]
    near = {other for name in named for other in (name, *_LESIONS[name][2].split())}
    return _LESIONS[named[0]][0] if named else None, tuple(_LESIONS[name][0] for name in _LESIONS if name not in near)
