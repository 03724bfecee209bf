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


class Caption(NamedTuple):
    crop: str
    problem: str
    symptoms: str | None


@lru_cache(maxsize=4096)
def read(caption: str) -> Caption | None:
    for wording in _WORDINGS:
        if match := wording.fullmatch(" ".join(caption.split())):
            healthy = (name(match["problem"]) or "").startswith(HEALTHY)  # as in "diseased by Healthy Leaves"
            return Caption(match["crop"], HEALTHY if healthy else match["problem"], match["symptoms"])
    return None
