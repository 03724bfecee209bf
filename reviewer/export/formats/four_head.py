"""An image folder for a classifier with heads for crop, category, disease and pest: indices, vocabularies and mask."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from reviewer.export.file_writer import Output
from reviewer.export.formats import imagefolder
from reviewer.export.formats.base import WITH_DATASETS, Format
from reviewer.export.rows import Item
from reviewer.export.text.base import Composer, Setting
from reviewer.labels.diagnosis import diagnosis, is_definite
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis, Label, NameKind
from reviewer_models.records import CATEGORIES, HEADS, MASK, UNKNOWN

_PUBLISHED = "of the four-head model"  # how the importer titles such a vocabulary


class Head:
    """Names by index. An index stays its name's for good, so that a model's weights keep their meaning."""

    def __init__(self, vocabulary: Vocabulary, kind: NameKind, names: Sequence[str]) -> None:
        self._vocabulary, self._kind, self._names = vocabulary, kind, list(names)
        self._places = cache(self._places_on)

    def find(self, name: str | None, crop: str | None = None) -> int | None:
        return self._places(crop).get(name or "")

    def index(self, name: str | None, crop: str | None = None) -> int:
        """A name that it lacks goes on the end."""
        if name is None or not is_definite(name):
            return UNKNOWN
        if self.find(name, crop) is None:
            self._names.append(name)
            self._places.cache_clear()
        return self._places(crop)[name]

    def names(self) -> list[str]:
        """A lead's renaming shows, where it keeps them apart."""
        shown = list(self._names)
        renamed = {its.other for its in self._vocabulary.changes if its.action == "rename"}
        for place, name in enumerate(self._names):
            if (today := self._vocabulary.name(self._kind, name)) in renamed and today not in shown:
                shown[place] = today
        return shown

    def _places_on(self, crop: str | None) -> dict[str, int]:
        placed = list(enumerate(self._names))[::-1]
        return {self._vocabulary.name(self._kind, name, crop): at for at, name in placed} | {
            name: at for at, name in placed
        }


class Indices(Composer):
    """Gives each item its four indices. The vocabularies continue the last such export's, or else a loaded model's."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._vocabulary = vocabulary = setting.vocabulary
        loads = [its.name for its in vocabulary.changes if its.action == "load" and its.name.startswith(_PUBLISHED)]
        terms = [term for title, term in vocabulary.terms() if loads and title == loads[-1]]
        published = {
            "crop": [its.crop for its in terms if not its.problem],
            "disease": [its.problem for its in terms if not its.crop and its.category != "pest"],
            "pest": [its.problem for its in terms if not its.crop and its.category == "pest"],
        }
        known = {head: list(dict.fromkeys(setting.facts.get(head, names))) for head, names in published.items()}
        self._crops = Head(vocabulary, "crop", known["crop"])
        self._diseases, self._pests = (Head(vocabulary, "problem", known[head]) for head in ("disease", "pest"))
        self._pairs = {tuple(pair) for pair in setting.facts.get("pairs", ())}
        self._indices = cache(self._indices_of)
        for label in sorted(setting.labels, key=lambda its: [name or "" for name in its[:3]]):
            self._indices(Label(*label[:3]))
        for crop, problem in vocabulary.classes:
            self._pairs.add((self._crops.find(crop), self._diseases.find(problem, crop)))

    def compose(self, item: Item) -> Item | str:
        return item._replace(rows=self._indices(Label(*item.label[:3])))

    def facts(self) -> Mapping[str, Any]:
        pairs = sorted(list(pair) for pair in self._pairs if None not in pair and UNKNOWN not in pair)
        return {
            "crop": self._crops.names(),
            "disease": self._diseases.names(),
            "pest": self._pests.names(),
            "pairs": pairs,
        }

    def _indices_of(self, label: Label) -> tuple[int, int, int, int]:
        """A pest goes to the pest head from whichever column it came in. A disorder counts as a disease."""
        crop, problem = diagnosis(label)
        disease, pest = label.disease, label.pest
        if self._is_pest(crop, disease):
            disease, pest = None, disease
        if problem == HEALTHY:
            category, disease, pest = 0, HEALTHY, None
        elif problem in (None, CANNOT_TELL):
            category = UNKNOWN
        else:
            category = 2 if problem == pest else 1
        crop_id = self._crops.index(crop)
        disease_id = self._diseases.index(None if disease == HEALTHY and category else disease, crop)
        self._pairs.add((crop_id, disease_id))
        return crop_id, category, disease_id, self._pests.index(None if pest == HEALTHY else pest, crop)

    def _is_pest(self, crop: str | None, problem: str | None) -> bool:
        return self._vocabulary.is_pest(Diagnosis(crop, problem)) or self._pests.find(problem, crop) is not None


def _write(out: Output, items: Iterable[Item]) -> None:
    for item in items:
        imagefolder.add(out, item, {f"{head}_id": index for head, index in zip(HEADS, item.rows, strict=True)})
    facts = {**out.manifest.facts, "category": CATEGORIES}
    for head in HEADS:
        out.json(f"{head}_vocab.json", {name: index for index, name in enumerate(facts[head])})
    mask = np.zeros((len(facts["crop"]), len(facts["disease"])), bool)
    for crop, disease in facts["pairs"]:
        mask[crop, disease] = True
    np.save(out.file(MASK), mask)


FORMAT = Format(
    "Four-head classifier",
    "An image folder with crop_id, category_id, disease_id and pest_id, their vocabularies, and the mask of diseases "
    f"by crop. An index of {UNKNOWN} is unknown, and PyTorch's cross-entropy ignores it.",
    WITH_DATASETS,
    _write,
    imagefolder.data_files,
    Indices,
)
