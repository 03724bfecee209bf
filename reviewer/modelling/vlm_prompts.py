"""Asking a vision-language model for a diagnosis and a caption, and reading what it replies."""

import json
import re
from contextlib import suppress

from reviewer.labels import normalize
from reviewer.labels.mentions import MentionFinder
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


def parse_label(reply: str, mentions: MentionFinder) -> Label:
    """Read JSON, lines such as "Crop: maize", or sentences. Only the first two can bring a new name."""
    fields, mentioned = _fields(reply), mentions.sole_diagnosis(reply)
    crop = _name(fields.get("crop"), mentions, "crop") if fields else mentioned.crop
    stated = fields.get("disease") or fields.get("diagnosis")
    disease = _name(stated, mentions, "problem", crop) if fields.keys() - {"crop"} else mentioned.problem
    return Label(crop=crop, disease=disease, pest=_name(fields.get("pest"), mentions, "problem", crop))


def parse_caption(reply: str) -> str | None:
    """Return the reply without a last sentence that was cut off."""
    return normalize.caption(re.sub(r"(?<=[.!?])\s+[^.!?]*$", "", reply))


def _fields(reply: str) -> dict[str, str]:
    with suppress(ValueError, AttributeError, RecursionError):
        fields = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        return {key.lower(): value for key, value in fields.items() if isinstance(value, str)}
    _, *parts = _HEADING.split(reply)
    values = [re.split(r"[\n.;]", part.lstrip("\r\n\t *"))[0].strip("\r ,*#-") for part in parts[1::2]]
    return {field.lower(): value for field, value in reversed(list(zip(parts[::2], values, strict=True)))}


def _name(value: str | None, mentions: MentionFinder, kind: str, crop: str | None = None) -> str | None:
    name = normalize.name(re.sub(r"\(.*?\)|\*", "", value or ""))
    if not name or name == normalize.NONE:
        return name
    is_plain = not _EVASIVE.search(name) and len(name.split()) <= _MOST_WORDS and len(name) <= normalize.MAX_NAME
    known: str | None = getattr(mentions.sole_diagnosis(name, crop), kind)
    # "Tomato plant" is tomato, but "zonate leaf spot" is not "leaf spot".
    return name if is_plain and not (known and kind == "crop") else known
