"""Vocabularies: a table of classes such as LeafNet's, its list of class captions, or the four-head model's files."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import ROLES, by_name, by_role
from reviewer.importing.datasets import leafnet
from reviewer.importing.readers.text import MAX_ROW, open_text
from reviewer.importing.records import Record, Records, left_out, printable, text
from reviewer.labels import normalize
from reviewer.labels.class_names import ClassNames
from reviewer.results import LeftOut
from reviewer_db.records import Label, Term

MAX_TERMS = 50_000
FOUR_HEAD = ("crop_vocab.json", "disease_vocab.json", "pest_vocab.json", "category_vocab.json", "crop_disease_mask.npy")

_FACTS = {
    "synonyms": ("synonyms", "synonym", "aliases", "other names", "also known as"),
    "description": ("description", "symptoms", "symptom description"),
    "pathogen": ("pathogen type", "pathogen", "pathogens"),
    "scientific name": ("scientific name", "latin name", "tên khoa học"),
}
_COLUMNS = {
    **{role: ROLES[role] for role in ("crop", "pest", "class", "caption")},
    "disease": (*ROLES["disease"], "problem"),
    "category": ("category",),
    **_FACTS,
}
_PATHOGENS = {
    "fungal": "fungus",
    "fungi": "fungus",
    "bacterial": "bacterium",
    "bacteria": "bacterium",
    "viral": "virus",
}
_CATEGORIES = ("healthy", "disease", "pest", "disorder")


def fits(sample: Sequence[Mapping[str, object]]) -> bool:
    """Whether a table that names no photos lists classes. Its rows are by plain heading."""
    headings = {heading for row in sample for heading in row}
    columns = by_name(headings, _COLUMNS)
    if columns.keys() == {"caption"} and len(headings) == 1:
        return all(leafnet.read(text(row.get(columns["caption"]))) for row in sample)
    naming = [columns[role] for role in ("crop", "disease", "pest", "class") if role in columns]
    different = {tuple(text(row.get(heading)) for heading in naming) for row in sample}
    only_classes = bool(columns.keys() & _FACTS) or len(columns) == len(headings)
    return bool(naming) and only_classes and len(different) * 2 > len(sample)


def from_table(records: Records, classes: ClassNames) -> Iterator[Term | LeftOut]:
    for record in records:
        if isinstance(record, LeftOut):
            yield record
            continue
        try:
            yield _term(record, classes)
        except ValueError as error:
            yield left_out(record.file, record.row, text(next(iter(record.cells.values()), "")), str(error))


def _term(record: Record, classes: ClassNames) -> Term:
    cells = {role: printable(text(cell)) for role, cell in by_role(record.cells, _COLUMNS).items()}
    crop = cells.get("crop")
    problem = cells.get("disease") or cells.get("pest")
    description = cells.get("description")
    if not (crop or problem) and (said := leafnet.read(cells.get("caption", ""))):
        crop, problem, description = said
    elif not problem and (found := classes.read(cells.get("class", ""))):
        crop, problem = crop or found.crop, found.problem
    synonyms = normalize.names(re.split(r",(?![^(]*\))", cells.get("synonyms", "")))
    label = normalize.tidy(Label(crop, problem or cells.get("class"), further=synonyms, caption=description))
    if not (label.crop or label.disease):
        raise ValueError("it names no crop, disease or pest")
    if reserved := normalize.RESERVED.intersection(synonyms):
        raise ValueError(f"{min(reserved)!r} has a fixed meaning, and cannot be a synonym")
    pathogen, scientific = (_fact(cells.get(role)) for role in ("pathogen", "scientific name"))
    pathogen = pathogen and _PATHOGENS.get(pathogen.lower(), pathogen.lower())
    stated = next((its for its in _CATEGORIES if normalize.words(cells.get("category", "")).startswith(its)), None)
    is_pest = (cells.get("pest") and not cells.get("disease")) or re.search("insect|mite|spider", pathogen or "")
    category = "healthy" if label.disease == normalize.HEALTHY else stated or ("pest" if is_pest else None)
    return Term(label.crop, label.disease, synonyms, (), category, pathogen, scientific, label.caption)


def _fact(cell: str | None) -> str | None:
    found = normalize.caption((cell or "").strip().replace("\n", "; ")[: normalize.MAX_TEXT])
    return None if normalize.name(found) == normalize.NONE else found


def from_four_heads(folder: Path) -> Iterator[Term | LeftOut]:
    """The names of each `{name: index}` file that is there, and the pairs that the mask allows."""
    crops, diseases, pests = (_indexed(folder / name) for name in FOUR_HEAD[:3])
    yield from (Term(crop) for crop in crops.values())
    yield from (Term(None, disease) for disease in diseases.values())
    yield from (Term(None, pest, category="pest") for pest in pests.values())
    if (file := folder / FOUR_HEAD[-1]).exists():
        import numpy as np

        try:
            mask = np.load(file, mmap_mode="r", allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise ReviewerError(f"{file} is not a NumPy array ({error}). Download it again.") from error
        if mask.shape != (len(crops), len(diseases)) or mask.dtype.kind not in "biuf":
            raise ReviewerError(
                f"{file} has the shape {mask.shape}, and the {FOUR_HEAD[0]} and {FOUR_HEAD[1]} beside it give "
                f"({len(crops)}, {len(diseases)}). Put the files of one model together."
            )
        yield from (Term(crops[crop], diseases[disease]) for crop, disease in np.argwhere(mask).tolist())


def _indexed(file: Path) -> dict[int, str]:
    if not file.exists():
        return {}
    with open_text(file, None) as stream:
        try:
            found = {
                index: normalize.tidy(Label(name)).crop or name
                for name, index in json.loads(stream.read(MAX_ROW)).items()
            }
            if sorted(found) == list(range(len(found))):
                return dict(sorted(found.items()))
        except (ValueError, AttributeError, TypeError, RecursionError):
            pass
    raise ReviewerError(f'{file} is not a vocabulary of the form {{"name": 0, "other name": 1}}. Correct it.')
