"""LeafBench: the share of multiple-choice questions answered rightly, for each task."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from reviewer.evaluation.vqa.dataset import Question, share
from reviewer.labels.normalize import words

TASKS = {
    "HDC": "healthy or diseased",
    "CSI": "crop species",
    "DI": "disease",
    "PC": "pathogen type",
    "SNC": "scientific name",
    "SI": "symptoms",
    "LI": "lesion type",
    "LSD": "symptom detection",
    "DSC": "severity",
}
LETTERS = "ABCDEFGH"
_LETTER = re.compile(
    r"^\W*([A-Ha-h])\s*(?:$|[.,):\]*\n])|^\W*([B-H]) |\bis\W+([A-H])\W*$"
    # "A" may be the article.
    r"|(?i:answer|option|choice)(?: is)?\W+([B-Hb-h]\b|[Aa]\b(?! (?!is\b|because\b)[a-z]))"
)
_TWO_LETTERS = re.compile(r"\b[A-H]\W*(?:or|and|/)\W*[B-H]\b(?!\. [a-z])")


def prompt(question: Question) -> str:
    options = (f"{letter}. {option}" for letter, option in zip(LETTERS, question.options, strict=False))
    return "\n".join((question.text, *options, "Answer with the letter only."))


def descriptions(question: Question) -> list[str]:
    """What a CLIP-like model weighs against the photo for each option. It cannot read "yes" or "no" by themselves."""
    if {words(its) for its in question.options} != {"yes", "no"}:
        return [f"a photo of a leaf: {option}" for option in question.options]
    if state := re.search(r"(?i)\b(?:(healthy)|unhealthy|diseased)\b", question.text):
        yes, no = ("a photo of a healthy leaf", "a photo of a diseased leaf")[:: 1 if state[1] else -1]
    else:
        asked = re.sub(r"(?i)^.*?\b(?:show|have|exhibit|display|is|are)\b(?: th\w+ \w+)?", "", question.text).strip(
            " ?"
        )
        yes, no = f"a photo of a leaf with {asked}", "a photo of a leaf"
    return [yes if words(option) == "yes" else no for option in question.options]


def chosen(question: Question) -> str | None:
    """The option that its reply picks, by letter or in words. None if it picks none, or several."""
    reply, options = question.reply or "", question.options
    plain = words(reply).strip(" .*")
    if same := [its for its in options if words(its).strip(" .") == plain]:
        return same[0]
    if _TWO_LETTERS.search(reply):
        return None
    if opening := [its for its in options if plain.startswith(f"{words(its)},") and words(its) in ("yes", "no")]:
        return opening[0]
    abbreviated = re.match(r"[A-H]\. [a-z]{3}", reply) and not any(words(its) in plain for its in options)  # A. solani
    if not abbreviated and (letter := _LETTER.search(reply)):
        place = LETTERS.index(next(filter(None, letter.groups())).upper())
        return options[place] if place < len(options) else None
    plain = re.sub(r"(?:\bnot|n't) [^,.;]*?(?=\bbut\b|[,.;]|$)", "", plain)
    named = [its for its in options if re.search(rf"(?<!\w){re.escape(words(its).strip(' .'))}(?!\w)", plain)]
    fullest = [its for its in named if not any(its != other and words(its) in words(other) for other in named)]
    return fullest[0] if len(fullest) == 1 else None


def score(asked: Sequence[Question]) -> dict[str, Any]:
    """A reply that picks no option is wrong. `mean` counts each task alike, and `all` each question."""
    picks = [(its.task or "other", chosen(its), its.answer) for its in asked]
    totals, right = Counter(task for task, _, _ in picks), Counter(task for task, said, own in picks if said == own)
    tasks = {task: share(right[task], totals[task]) for task in dict.fromkeys((*TASKS, *totals)) if totals[task]}
    return {
        "tasks": tasks,
        "all": share(right.total(), len(picks)),
        "mean": sum(its["accuracy"] for its in tasks.values()) / len(tasks),
        "unreadable": sum(said is None for _, said, _ in picks),
    }
