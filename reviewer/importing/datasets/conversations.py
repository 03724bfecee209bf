"""Questions and answers in a row: a LLaVA, Qwen-VL or chat conversation, a CDDM question, or a LeafBench choice."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

from reviewer.importing.records import is_valid_text, printable, text
from reviewer.labels.diagnosis import is_named
from reviewer.labels.normalize import MAX_TEXT, words
from reviewer_db.records import Conversation, Diagnosis, Exchange

_ASKING, _ANSWERING = {"human", "user"}, {"gpt", "assistant", "model"}
_MARKER = re.compile(r"<image>|(?:Picture \d+: ?)?<img>([^<]*)</img>")
_TASKS = {"DC": "DI"}  # LeafBench 1.0's name for disease identification

_OF_THE_CLASS = re.compile(
    r"\b(control|prevent|treat|manag|cure|measures|pathogen|transmi|spread|overwinter|life cycle|favou?r)"
)
_DESCRIBING = re.compile(r"\b(symptom|descri|introduc|expla|overview|feature|characteri|caus|manifest)")
_OF_THE_PICTURE = re.compile(r"\b(picture|image|photo|shown|visible|here|see)\b")


def photos_in(cell: object) -> list[str]:
    """The paths between Qwen-VL's <img> tags."""
    return list(dict.fromkeys(path for _, said in _turns(cell) for path in _MARKER.findall(said) if path))


def read(cells: Mapping[str, Any], written_for: Diagnosis) -> Conversation:
    """`cells` are by role. Raises ValueError, with the reason, where they hold no question with its answer."""
    name = text(cells.get("question id")).strip()
    knowledge = "knowledge" in name.lower()
    if cells.get("conversation") is None:
        exchanges = [_single(cells, written_for, knowledge)]
    else:
        exchanges = [
            _exchange(question, answer, written_for, knowledge)
            for (asker, question), (answerer, answer) in pairwise(_turns(cells["conversation"]))
            if asker in _ASKING and answerer in _ANSWERING
        ]
    if not exchanges:
        raise ValueError("its conversation has no question from human or user that gpt or assistant answers")
    return Conversation(printable(name[:200]), tuple(exchanges))


def _parsed(cell: object) -> object:
    """A spreadsheet holds a list as JSON text."""
    try:
        return json.loads(cell) if isinstance(cell, str) and cell.lstrip().startswith("[") else cell
    except (ValueError, RecursionError) as error:
        raise ValueError("its turns or options are not a JSON list: save the table as JSON Lines") from error


def _turns(cell: object) -> Iterator[tuple[str, str]]:
    cell = _parsed(cell)
    if not isinstance(cell, list) or not all(isinstance(turn, dict) for turn in cell):
        raise ValueError("its conversation is not a list of turns")
    for turn in cell:
        said = turn.get("value", turn.get("content"))
        if isinstance(said, list):
            said = "\n".join(text(part.get("text") if isinstance(part, dict) else part) for part in said)
        yield text(turn.get("from", turn.get("role"))).lower(), text(said)


def _single(cells: Mapping[str, Any], written_for: Diagnosis, knowledge: bool) -> Exchange:
    listed = _parsed(cells.get("options"))
    given = listed if isinstance(listed, list) else [cells.get(letter) for letter in "abcde"]
    options = dict(zip("abcdefgh", (_checked(text(option)) for option in given), strict=False))
    answer, task = text(cells.get("answer")).strip(), _checked(text(cells.get("task")))
    if any(options.values()):
        fitting = [option for option in options.values() if option and words(option) == words(answer)]
        answer = options.get(answer.lower().strip("(). ")) or next(iter(fitting), "")
        if not answer:
            raise ValueError(f"its answer {text(cells.get('answer'))[:40]!r} is none of its options")
    found = _exchange(text(cells.get("question")), answer, written_for, knowledge)
    offered = tuple(filter(None, options.values()))
    return found._replace(options=offered, task=_TASKS.get(task, task) or None, general=found.general and not offered)


@lru_cache(maxsize=8192)  # a million conversations repeat a few thousand
def _exchange(question: str, answer: str, written_for: Diagnosis, knowledge: bool) -> Exchange:
    question, answer = _checked(_MARKER.sub("", question)), _checked(answer)
    if not (question and answer):
        raise ValueError("a question or its answer is empty")
    general = is_named(written_for.problem) and (knowledge or _is_about_class(question, written_for.problem or ""))
    return Exchange(question, answer, written_for=written_for, general=general)


@lru_cache(maxsize=16384)
def _is_about_class(question: str, problem: str) -> bool:
    """In doubt it is not: a question wrongly taken for one would be confirmed on photos that nobody saw."""
    question = words(question)
    describing = (
        _DESCRIBING.search(question) and problem in question and not re.search(r"\b(this|these|it)\b", question)
    )
    asks_yes_or_no = re.match(r"(is|are|does|do|has|have|was)\b", question)
    return bool(_OF_THE_CLASS.search(question) or describing) and not (
        asks_yes_or_no or _OF_THE_PICTURE.search(question)
    )


def _checked(said: str) -> str:
    if len(said) > MAX_TEXT:
        raise ValueError(f"a question or answer is longer than {MAX_TEXT:,} characters")
    if not is_valid_text(said):
        raise ValueError("it holds characters that are not valid text: retype it")
    return said.strip()
