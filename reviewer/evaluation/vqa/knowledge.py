"""CDDM's knowledge score (Liu et al. 2024): a judge marks each of a model's answers from 1 to 10, given the reference.

The paper names what is weighed. Its repository has no prompt, so the wording here is this project's.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

from reviewer.council import prompts, reply_cache, run
from reviewer.council.prompts import ReplyFormat, Request, UnusableError, Workload
from reviewer.errors import ReviewerError
from reviewer.evaluation.scores import as_json
from reviewer.evaluation.vqa.dataset import Question, QuestionTable
from reviewer.messages import Message, lines
from reviewer_db.hashes import hash_id

_LOWEST, _HIGHEST = 1, 10
_MARK = {"type": "integer", "minimum": _LOWEST, "maximum": _HIGHEST}
_FORMAT = ReplyFormat(prompts.schema(reason=prompts.STRING, score=_MARK), 60)
_PROMPT = (
    "A model was asked a question about a crop disease. Take the reference as correct, and mark the model's answer "
    "against it from 1 (useless or wrong) to 10 (as good as the reference). Weigh how helpful, relevant, accurate and "
    "detailed it is. Other wording costs nothing, and length alone earns nothing. Reply with one JSON object and "
    f'nothing else: a "reason" of one sentence, then "score" as a whole number. {prompts.DATA_NOTICE}'
)


class Mark(NamedTuple):
    mark: float
    reason: str


class MarkedAnswer(NamedTuple):
    row: int | None
    question: str
    judges: Mapping[str, Mark]


class KnowledgeScore(NamedTuple):
    """Its fields are the keys of the JSON that docs/evaluating.md describes."""

    questions: int
    empty_replies: int
    score: float
    """The mean mark, as a percentage of the highest."""
    judges: Mapping[str, float]
    answers: Sequence[MarkedAnswer]


@dataclass(frozen=True, repr=False)
class KnowledgeRun(run.CouncilRun):
    knowledge: KnowledgeScore | None = None
    """None after a dry run."""

    @property
    def scores(self) -> Any:
        """The dict that the manual gives to programs."""
        return as_json(self.knowledge, "python")


def judge(settings: run.RunSettings, table: QuestionTable) -> KnowledgeRun:
    """An empty reply gets the lowest mark unasked. An answer counts once every judge has marked it."""
    table.require_replies()
    # The order is random and fixed, so that a limit or a budget leaves a fair sample.
    shuffled = sorted(table.questions, key=lambda question: hash_id((question.image, question.text)))
    if not (questions := [question for question in shuffled if not question.options][: settings.options.limit]):
        raise ReviewerError("evaluation.knowledge.no_open_questions", file=table.file)
    requests = {_identity(question): _request(question) for question in questions if (question.reply or "").strip()}
    notes = [Message("evaluation.unusable_rows", count=len(table.left_out))] if table.left_out else []
    workload = Workload("judge answers", list(requests.values()), notes)
    result = KnowledgeRun(**vars(run.run(settings, workload, lambda: run.Saved(None, ()))))
    if settings.options.dry_run:
        return replace(result, left_out=tuple(table.left_out))
    pages, names = (
        reply_cache.pages(settings.store, settings.members, workload.requests),
        [m.name for m in settings.members],
    )
    panels = {
        asked.identity: [reply_cache.answer(asked, reply) for reply in replies]
        for page in pages
        for asked, replies in page
    }
    answers, empty = list[MarkedAnswer](), Mark(_LOWEST, str(Message("evaluation.knowledge.empty")))
    for question in sorted(questions, key=lambda question: question.row or 0):
        if all(panel := panels.get(_identity(question), [empty] * len(names))):
            answers.append(MarkedAnswer(question.row, question.text, dict(zip(names, panel, strict=True))))
        else:
            table.leave_out(question, Message("evaluation.knowledge.unmarked"))
    if requests and not any(map(all, panels.values())):
        raise ReviewerError("evaluation.knowledge.none_marked", file=table.file, summary=result.message)
    judges = {name: 100 * fmean(answer.judges[name].mark for answer in answers) / _HIGHEST for name in names}
    empty_replies = sum(_identity(question) not in requests for question in questions)
    score = KnowledgeScore(len(answers), empty_replies, fmean(judges.values()), judges, answers)
    message = lines(_describe(score, len(questions)), result.message if result.summary else None)
    return replace(result, left_out=tuple(table.left_out), message=message, knowledge=score)


def _identity(question: Question) -> int:
    return hash_id(("judge against reference", question.text, question.answer, question.reply or ""))


def _request(question: Question) -> Request:
    data = prompts.data(question=question.text, reference=question.answer, answer=question.reply)
    return Request(_identity(question), (_PROMPT, data), _FORMAT, _parse, None)


def _parse(reply: str) -> Mark:
    fields = prompts.parse_object(reply)
    with suppress(ValueError):
        if _LOWEST <= (mark := float(str(fields.get("score")))) <= _HIGHEST:
            return Mark(mark, prompts.parse_text(fields.get("reason")) or "")
    raise UnusableError(prompts.MALFORMED)


def _describe(score: KnowledgeScore, asked: int) -> Message:
    each = [Message("evaluation.knowledge.by_judge", name=name, score=own) for name, own in score.judges.items()]
    return lines(
        Message("evaluation.knowledge.score", score=score.score, count=score.questions, judges=list(score.judges)),
        Message("common.indented", items=each) if len(each) > 1 else None,
        Message("evaluation.knowledge.empties", count=score.empty_replies) if score.empty_replies else None,
        Message("evaluation.knowledge.partial", count=asked - score.questions) if asked > score.questions else None,
    )
