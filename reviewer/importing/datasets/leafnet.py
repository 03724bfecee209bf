"""LeafNet's captions, which are the only place where it says a photo's crop and disease."""

import re
from functools import lru_cache
from typing import NamedTuple

from reviewer.labels.normalize import HEALTHY, name

_START = r"\W*an? (?:image|photo|picture) of (?:an? )?"
_LEAVES = r"(?:leaves|leaf)"
_REST = r"(?:,? (?:with symptoms of|with|showing of|showing) (?P<symptoms>.*)|\.?\s*)"
_WORDINGS = [
    re.compile(_START + wording + _REST, re.IGNORECASE | re.DOTALL)
    for wording in (
        rf"(?P<crop>.{{1,60}}?) {_LEAVES} diseased by (?P<problem>.{{1,120}}?)",
        rf"(?P<problem>healthy) (?P<crop>.{{1,60}}?) {_LEAVES}",
        rf"(?P<crop>.{{1,60}}?) (?P<problem>healthy) {_LEAVES}",
    )
]


class Said(NamedTuple):
    crop: str
    problem: str
    symptoms: str | None


@lru_cache(maxsize=4096)
def read(caption: str) -> Said | None:
    for wording in _WORDINGS:
        if found := wording.fullmatch(" ".join(caption.split())):
            healthy = (name(found["problem"]) or "").startswith(HEALTHY)  # as in "diseased by Healthy Leaves"
            return Said(found["crop"], HEALTHY if healthy else found["problem"], found["symptoms"])
    return None
