"""Asking a vision-language model for a diagnosis and a caption, and reading what it replies."""

import json
import re
from contextlib import suppress

from reviewer.labels import normalize
from reviewer.labels.mentions import Mentions
from reviewer_db.records import Label

AS_TRAINED = "What crop is this, and what is wrong with it, if anything?"
"""One of the questions in an export, and so all that a model trained on one needs."""
DIAGNOSE = f'{AS_TRAINED} Answer briefly, in two lines that start with "Crop:" and "Diagnosis:".'
DESCRIBE = "Describe what you see on this plant, in two sentences."
_HEADING = re.compile(r"(?i)\b(crop|disease|diagnosis|pest)[\s*]*:")
_EVASIVE = re.compile(
    r"\b(?:or|and|not?|none|yes|unknown|unclear|name|possibly|likely|i|it|is|are|has|looks?|healthy)\b"
    r"|^(?:the|this)\b|^.$|[<>\[\]?,]"
)
_MOST_WORDS = 5


def read(reply: str, mentions: Mentions) -> Label:
    """From JSON, from lines such as "Crop: maize", or from sentences. Only the first two can bring a new name."""
    fields = _fields(reply)
    said, stated = mentions.only(reply), fields.get("disease") or fields.get("diagnosis")
    crop = _named(fields.get("crop"), mentions, 0) if fields else said.crop
    disease = _named(stated, mentions, 1, crop) if fields.keys() - {"crop"} else said.problem
    return Label(crop, disease, _named(fields.get("pest"), mentions, 1, crop))


def caption(reply: str) -> str | None:
    """Without a last sentence that was cut off."""
    return normalize.caption(re.sub(r"(?<=[.!?])\s+[^.!?]*$", "", reply))


def _fields(reply: str) -> dict[str, str]:
    with suppress(ValueError, AttributeError, RecursionError):
        given = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        return {key.lower(): value for key, value in given.items() if isinstance(value, str)}
    _, *parts = _HEADING.split(reply)
    values = [re.split(r"[\n.;]", its.lstrip("\r\n\t *"))[0].strip("\r ,*#-") for its in parts[1::2]]
    return {field.lower(): value for field, value in reversed(list(zip(parts[::2], values, strict=True)))}


def _named(value: str | None, mentions: Mentions, part: int, crop: str | None = None) -> str | None:
    name = normalize.name(re.sub(r"\(.*?\)|\*", "", value or ""))
    if not name or name == normalize.NONE:
        return name
    is_plain = not _EVASIVE.search(name) and len(name.split()) <= _MOST_WORDS and len(name) <= normalize.MAX_NAME
    known = mentions.only(name, crop)[part]
    # "Tomato plant" is tomato, but "zonate leaf spot" is not "leaf spot".
    return name if is_plain and not (known and part == 0) else known
