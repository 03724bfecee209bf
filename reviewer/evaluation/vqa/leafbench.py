"""LeafBench: the share of multiple-choice questions answered rightly, for each task."""

import re
from collections import Counter
from collections.abc import Sequence

from reviewer.evaluation.scores import LeafBenchScore, share
from reviewer.evaluation.vqa.dataset import Question
from reviewer.labels.normalize import normalized_text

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
    """Return what a generative model is asked: the question, with its options if it has any."""
    options = [f"{letter}. {option}" for letter, option in zip(LETTERS, question.options, strict=False)]
    return "\n".join((question.text, *options, "Answer with the letter only.")) if options else question.text


def clip_prompts(question: Question) -> list[str]:
    """Return what a CLIP-like model weighs against the photo for each option. It cannot read a bare "yes" or "no"."""
    if set(map(normalized_text, question.options)) != {"yes", "no"}:
        return [f"a photo of a leaf: {option}" for option in question.options]
    if state := re.search(r"(?i)\b(?:(healthy)|unhealthy|diseased)\b", question.text):
        yes, no = ("a photo of a healthy leaf", "a photo of a diseased leaf")[:: 1 if state[1] else -1]
    else:
        symptom = re.sub(r"(?i)^.*?\b(?:show|have|exhibit|display|is|are)\b(?: th\w+ \w+)?", "", question.text)
        yes, no = f"a photo of a leaf with {symptom.strip(' ?')}", "a photo of a leaf"
    return [yes if normalized_text(option) == "yes" else no for option in question.options]


def picked_option(question: Question) -> str | None:
    """Return the option that the reply picks, by letter or in words, or None if it picks none or several."""
    reply, options = question.reply or "", {option: normalized_text(option) for option in question.options}
    plain = normalized_text(reply).strip(" .*")
    if same := [option for option, text in options.items() if text.strip(" .") == plain]:
        return same[0]
    if _TWO_LETTERS.search(reply):
        return None
    if opening := [
        option for option, text in options.items() if text in ("yes", "no") and plain.startswith(f"{text},")
    ]:
        return opening[0]
    is_binomial = re.match(r"[A-H]\. [a-z]{3}", reply) and not any(text in plain for text in options.values())
    if not is_binomial and (letter := _LETTER.search(reply)):  # "A. solani" is not option A
        index = LETTERS.index(next(filter(None, letter.groups())).upper())
        return question.options[index] if index < len(question.options) else None
    plain = re.sub(r"(?:\bnot|n't) [^,.;]*?(?=\bbut\b|[,.;]|$)", "", plain)
    named = [o for o in question.options if re.search(rf"(?<!\w){re.escape(options[o].strip(' .'))}(?!\w)", plain)]
    fullest = [one for one in named if not any(one != other and options[one] in options[other] for other in named)]
    return fullest[0] if len(fullest) == 1 else None


def score(questions: Sequence[Question]) -> LeafBenchScore:
    """A reply that picks no option is wrong. `mean` counts each task alike, and `all` each question."""
    picks = [(question.task or "other", picked_option(question), question.answer) for question in questions]
    totals, right = Counter(task for task, _, _ in picks), Counter(task for task, pick, gold in picks if pick == gold)
    tasks = {task: share(right[task], totals[task]) for task in dict.fromkeys((*TASKS, *totals)) if totals[task]}
    mean = sum(right[task] / totals[task] for task in tasks) / len(tasks)
    return LeafBenchScore(tasks, share(right.total(), len(picks)), mean, sum(pick is None for _, pick, _ in picks))
