"""The headings that are recognised without being told."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from reviewer.labels.normalize import words

ROLES = {
    "image": (
        *("image", "images", "image path", "image file", "image name", "image filename", "image url", "photo"),
        *("photo path", "photo name", "file name", "filename", "file path", "filepath", "file", "path", "img"),
        *("img path", "picture"),
    ),
    "crop": (
        "crop",
        "crop name",
        "crop category",
        "crop type",
        "host",
        "host plant",
        "plant species",
        "plant",
        "species",
    ),
    "disease": ("disease", "disease name", "diseased name", "disease category", "disease type"),
    "pest": ("pest", "pest name"),
    "further": ("further", "further problems"),
    "stage": ("stage", "disease stage"),
    "severity": ("severity", "disease severity"),
    "caption": ("caption", "image caption"),
    "class": ("class name", "label name", "class", "label", "labels", "diagnosis"),
    "confidence": ("confidence", "score", "probability", "prob"),
    "alternatives": ("alternatives",),
    "probabilities": ("probabilities", "probs", "scores"),
    "split": ("split", "subset"),
    "member": ("member", "council member", "voter"),
    "fallback": ("fallback", "is fallback", "vendor fallback", "fell back", "label source"),
    "conversation": ("conversations", "messages", "conversation"),
    "question": ("question",),
    "reviewer": ("reviewer", "expert", "annotator", "pathologist"),
    "verdict": ("verdict",),
    "reason": ("reason",),
    "note": ("note", "notes", "comment", "comments"),
}
"""What a column can be read as, and its usual headings. Where a table has two, the earlier is used."""

BESIDE_QUESTIONS = {
    "answer": ("generation answer", "answer", "ground truth"),
    "task": ("task", "question type"),
    "options": ("options", "choices"),
    **{letter: (f"choice {letter}", f"option {letter}", letter) for letter in "abcde"},
    "question id": ("question id", "id"),
}
"""Roles that only a table of questions has."""

PHOTO_IDS = ("image id", "photo id", "img id", "id")
"""Where nothing else names the photo, these hold its file's name less the ending."""

NAME_FIELDS = ("crop", "disease", "pest", "further", "stage", "severity")
OF_VOCABULARIES = ("synonyms", "description", "pathogen", "pathogens", "scientific name")
SPELLINGS = {spelling: role for role, spellings in ROLES.items() for spelling in spellings}


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """Its words, without the mark that a form puts after them, as in "Crop:" and "Crop *"."""
    return words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[-.]", " ", heading)).rstrip(" :*")


def by_name(headings: Collection[str], roles: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """The heading for each role that one of these plain headings spells."""
    found = {role: next((its for its in spellings if its in headings), "") for role, spellings in roles.items()}
    return {role: heading for role, heading in found.items() if heading}


def by_role(cells: Mapping[str, Any], roles: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    """The cell for each role that one of a row's headings spells."""
    plainly = {plain(heading): cell for heading, cell in cells.items()}
    return {role: plainly[heading] for role, heading in by_name(plainly, roles).items()}
