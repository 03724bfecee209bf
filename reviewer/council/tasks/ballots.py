"""A member's reply, read as its vote."""

import re

from reviewer.council import request
from reviewer.council.request import MALFORMED, TEXT, Form, UnusableError
from reviewer.importing.records import bare_name
from reviewer.labels import normalize
from reviewer.labels.diagnosis import is_named
from reviewer.labels.normalize import CANNOT_TELL, HEALTHY, NONE
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Label, NameKind

CATEGORIES = (HEALTHY, "disease", "pest", "disorder", CANNOT_TELL)
FORM = Form(
    request.fields(crop=TEXT, category={**TEXT, "enum": list(CATEGORIES)}, disease=TEXT, pest=TEXT, caption=TEXT), 90
)
_IN_OTHER_WORDS = {
    NONE: re.compile(r"(?:none|no)\b(?!-)|not (?:applicable|present|visible|detected|observed)"),
    CANNOT_TELL: re.compile(r"(?:cannot|can.t|unable to|not sure)\b|(?:un(?:clear|certain|determined|identified))$"),
}
_BRACKETED = re.compile(r"([^()]+?) ?\(([^()]+)\)")
_ASIDE = re.compile(r"[A-Z][A-Za-z]?[A-Z]+|(?:caused by )?[A-Z](?:[a-z]+|\.) [a-z]{3,}.*")
"""An abbreviation, or a scientific name."""


def vote(vocabulary: Vocabulary, reply: str) -> Label:
    """The category says which of its disease and its pest is the main problem."""
    given = request.parsed(reply)
    crop = _name(vocabulary, "crop", given.get("crop"))
    category = normalize.name(_text(given.get("category")))
    if not crop or crop == HEALTHY or category not in CATEGORIES:
        raise UnusableError(MALFORMED)
    disease, pest = (_name(vocabulary, "problem", given.get(its), crop) for its in ("disease", "pest"))
    if crop == NONE:
        crop = CANNOT_TELL
    if pest in (None, HEALTHY):
        pest = NONE
    further: tuple[str, ...] = ()
    if category == HEALTHY and (is_named(disease) or is_named(pest)):
        raise UnusableError("contradicting itself")
    if category == HEALTHY:
        disease, pest = HEALTHY, NONE
    elif category == "pest" and is_named(pest):
        if disease and is_named(disease) and disease != pest:
            further = (disease,)
        disease = NONE
    elif not (is_named(disease) or is_named(pest)):
        disease, pest = (NONE, "a pest") if category == "pest" else (CANNOT_TELL, NONE)
    elif disease in (None, HEALTHY):
        disease = NONE
    caption = request.text(given.get("caption"))
    return Label(crop, disease, pest, further, caption=None if request.declines(caption) else caption)


def _text(value: object) -> str:
    return bare_name(request.text(value) or "")


def _name(vocabulary: Vocabulary, kind: NameKind, value: object, crop: str | None = None) -> str | None:
    """Brackets that only say the name again are dropped. Any others may narrow it, as in "rust (southern)"."""

    def known(text: str) -> str | None:
        return vocabulary.known(kind, normalize.words(text), crop)

    whole = normalize.name(typed := _text(value))
    if len(whole or "") > normalize.MAX_NAME:
        raise UnusableError(MALFORMED)
    if not whole or known(whole):
        return whole
    for meaning, wording in _IN_OTHER_WORDS.items():
        if wording.match(whole):
            return meaning
    if not (parts := _BRACKETED.fullmatch(typed)):
        return whole
    name, aside = parts.groups()
    if known(joined := f"{aside} {name}"):
        return normalize.name(joined)
    is_repeated = known(aside) == known(name) if known(aside) else _ASIDE.fullmatch(aside)
    return normalize.name(name) if is_repeated else whole
