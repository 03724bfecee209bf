"""The wording of built questions and answers, which is model-written. No phrase assumes that a photo shows a leaf."""

import random
import re
from typing import NamedTuple

from reviewer.labels.diagnosis import diagnosis, is_definite, is_named
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY
from reviewer_db.records import Diagnosis, Label

_ASK = {
    "both": (
        "What crop is this, and what is wrong with it, if anything?",
        "Name the crop and give your diagnosis.",
        "Which plant is in this photo, and is it healthy?",
        "Identify the crop and any disease or pest on it.",
        "A farmer sent this photo. What is the crop, and what is its condition?",
        "Diagnose the plant in this picture, and say which crop it is.",
    ),
    "problem": (
        "What is wrong with this plant, if anything?",
        "Give your diagnosis of this plant.",
        "Identify any disease or pest in this photo.",
    ),
    "crop": ("What crop is this?", "Which plant is in this photo?", "Name the crop in this picture."),
}
DESCRIBE = (
    "Describe this photo.",
    "Describe what you see on this plant.",
    "Write a caption for this photo.",
    "What can be seen in this picture?",
)
_WHETHER = {
    "problem": (
        "Does this plant have {}?",
        "Is this a case of {}?",
        "Is this plant affected by {}?",
        "Does this photo show {}?",
    ),
    "healthy": ("Is this plant healthy?", "Does this plant look healthy?", "Does this photo show a healthy plant?"),
    "crop": ("Is this crop {}?", "Is the plant in this photo {}?", "Does this picture show {}?"),
}
_MARKERS = re.compile(r"<(\|[^<>|]*\||/?[A-Za-z_][\w-]*)>")


class Wording(NamedTuple):
    crop: str
    problem: str
    healthy: str

    def says(self, label: Label) -> str:
        said = diagnosis(label)
        others = [its for its in (label.pest, *label.further) if its and is_named(its) and its != said.problem]
        crop = self.crop.format(said.crop) if is_definite(said.crop) else None
        if said.problem == CANNOT_TELL:
            problem: str | None = "Its condition cannot be told from this photo."
        else:
            problem = said.problem and (self.healthy if said.problem == HEALTHY else self.problem.format(said.problem))
        also = f"It also has {' and '.join(others)}." if others else None
        return " ".join(filter(None, (crop, problem, also)))


WORDINGS = (
    Wording("This is {}.", "The plant is affected by {}.", "The plant is healthy."),
    Wording("The crop is {}.", "The diagnosis is {}.", "It looks healthy."),
    Wording("The photo shows {}.", "It has signs of {}.", "The plant appears healthy."),
)


def ask(said: Diagnosis, chance: random.Random) -> str | None:
    """An open question that `said` answers in full."""
    if not said.problem:
        return chance.choice(_ASK["crop"]) if is_definite(said.crop) else None
    return chance.choice(_ASK["both" if is_definite(said.crop) else "problem"])


def whether(part: str, name: str, chance: random.Random) -> str:
    """Asks whether the "crop" or the "problem" is `name`."""
    return chance.choice(_WHETHER[HEALTHY if name == HEALTHY else part]).format(name)


def inert(text: str) -> str:
    """So that no trainer takes somebody's `<image>` or `<|im_end|>` for a photo or a special token."""
    return _MARKERS.sub(r"(\1)", text) if "<" in text else text
