"""A panel's scores: LeafNet's clarity and relevance for captions and descriptions, and CDDM's 1 to 10 for answers.

A judge is shown what the machine wrote, and nothing that an expert made of it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import get_args

from reviewer.council import reply_cache, request, run, save_source
from reviewer.council.photo_selection import Known, PhotoSelection
from reviewer.council.reply_cache import Answered
from reviewer.council.request import MALFORMED, TEXT, Ask, Form, UnusableError, Work
from reviewer.council.run import CouncilRun, RunSettings, Stored
from reviewer.council.save_source import Draft, Edition
from reviewer.errors import ReviewerError
from reviewer.labels import descriptions, provenance, source_list
from reviewer.labels.descriptions import Descriptions
from reviewer.plurals import counted
from reviewer.ranking.judge_scores import LOW
from reviewer.review import questions
from reviewer_db.bulk import digest, hash_id
from reviewer_db.queries import scores
from reviewer_db.records import Diagnosis, Score, Subject

Fits = Callable[[Known], bool]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
_MARK = {"type": "integer", "minimum": 1, "maximum": 10}
_TWO = Form(request.fields(reason=TEXT, clarity=_MARK, relevance=_MARK), 60)
_ONE = Form(request.fields(reason=TEXT, score=_MARK), 60)
_SCALE = "from 1 (useless or wrong) to 10 (a plant pathologist would keep it as it is)"
_REPLY = 'Reply with one JSON object and nothing else: a "reason" of one sentence, then'
_PROMPTS: dict[Subject, str] = {
    "captions": f"Judge the caption of this photo of a plant, {_SCALE}. Clarity: it is specific and easy to read. "
    "Relevance: it describes what this photo shows, and that fits the diagnosis. "
    f'{_REPLY} "clarity" and "relevance" as whole numbers. {request.DATA}',
    "answers": f"Judge the answer to a farmer's question, {_SCALE}, for its helpfulness, relevance, accuracy and "
    f'detail. Use the reference, if there is one. {_REPLY} "score" as a whole number. {request.DATA}',
    "descriptions": f"Judge this reference description of a plant problem, {_SCALE}. Clarity: it is specific and "
    "easy to read. Relevance: it is true of this problem at this stage, and tells it apart from others. "
    f'{_REPLY} "clarity" and "relevance" as whole numbers. {request.DATA}',
}


def judge(
    terms: RunSettings, scope: PhotoSelection, name: str | None, what: Sequence[str], *, reviewed: bool
) -> CouncilRun:
    if unknown := set(what) - set(SUBJECTS):
        raise ReviewerError(f"Judges cannot score {min(unknown)!r}. Choose from: {', '.join(SUBJECTS)}.")
    name = save_source.name_for(terms.store, "judge", "llm", name, "judges")
    wanted = what or SUBJECTS
    with terms.store.read() as conn:
        described = Descriptions(conn)
    in_run: set[Diagnosis] = set()

    def fits(known: Known) -> bool:
        return not reviewed or bool(known.final and known.final.status == "settled")

    made = [*_answers(terms, scope, described, fits, in_run, is_wanted="answers" in wanted)]
    made += _descriptions(terms, described, in_run if "descriptions" in wanted else set())
    made += _captions(terms, scope, described, lambda its: "captions" in wanted and fits(its))
    has_work = any(its.wanted for its in made)
    notes = [] if has_work else ["There is no caption, knowledge answer or description to score."]
    work = Work("judge", made, notes, scope.unread)
    edition = Edition(name, "llm", ["scores"], {provenance.PROMPT: "\n\n".join(_PROMPTS.values())})
    return run.run(terms, work, lambda: _published(terms, work, edition))


def _captions(terms: RunSettings, scope: PhotoSelection, described: Descriptions, fits: Fits) -> Iterator[Ask]:
    looks = cache(lambda said, stage: descriptions.words(described.looks(said, stage)))
    for known, wanted, picture in scope.pictures(
        terms.store, terms.progress, lambda its: bool(its.start.label.caption) and fits(its)
    ):
        label, said, id = known.start.label, known.start.caption_for, known.photo.id
        if label.caption:
            given = request.data(
                caption=label.caption, **said._asdict(), reference_description=looks(said, label.stage)
            )
            read = partial(_score, "captions", id, id, label.caption)
            identity = hash_id(("judge caption", picture.sha256, label.caption, said))
            yield Ask(identity, (_PROMPTS["captions"], given, picture), _TWO, read, id, wanted)


def _answers(
    terms: RunSettings,
    scope: PhotoSelection,
    described: Descriptions,
    fits: Fits,
    in_run: set[Diagnosis],
    *,
    is_wanted: bool,
) -> Iterator[Ask]:
    """One check settles an answer for its whole class, so a low score raises one photo that awaits review.

    `in_run` gains the classes of the run's photos.
    """
    found: dict[int, questions.Question] = {}
    chosen: set[int] = set()
    carriers: dict[int, int] = {}
    for page in scope.photos(terms.store, terms.progress, fits):
        with terms.store.read() as conn:
            asked = questions.for_photos(conn, source_list.load(conn), [its.photo.id for its, _ in page], {})
        for known, wanted in page:
            if wanted:
                in_run.add(known.said)
            for its in filter(lambda question: question.exchange.general, asked.get(known.photo.id, ())):
                found.setdefault(its.id, its)
                if wanted and is_wanted:
                    chosen.add(its.id)
                if not its.check and (not known.final or known.final.status == "awaiting review"):
                    carriers.setdefault(its.id, known.photo.id)
    for id, (_, _, exchange, _) in sorted(found.items()):
        said = exchange.written_for
        given = request.data(
            **said._asdict(), question=exchange.question, answer=exchange.answer, reference=described.knowledge(said)
        )
        read = partial(_score, "answers", id, carriers.get(id), f"{exchange.question} {exchange.answer}")
        yield Ask(hash_id(("judge answer", id)), (_PROMPTS["answers"], given), _ONE, read, None, id in chosen)


def _descriptions(terms: RunSettings, described: Descriptions, wanted: set[Diagnosis]) -> Iterator[Ask]:
    with terms.store.read() as conn:
        listed = described.classes(conn)
    for said in listed:
        for part, (words, _) in described.looks(said).items():
            parts = (_PROMPTS["descriptions"], request.data(**said._asdict(), stage=part, description=words))
            read = partial(_score, "descriptions", descriptions.target(said, part), None, words)
            yield Ask(hash_id(("judge description", said, part, words)), parts, _TWO, read, None, said in wanted)


def _score(subject: Subject, target: int, photo: int | None, text: str, reply: str) -> Score:
    """A text is as good as the lower of its two marks: a clear caption of something else is no use."""
    given = request.parsed(reply)
    marks = [_mark(given.get(name)) for name in (("score",) if subject == "answers" else ("clarity", "relevance"))]
    clarity, relevance = marks if len(marks) == 2 else (None, None)
    reason = request.text(given.get("reason")) or ""
    return Score(subject, target, digest(text), "", photo, min(marks), clarity, relevance, reason, text)


def _mark(given: object) -> int:
    """A half goes to the even mark, so that halves raise no mean."""
    with suppress(ValueError):
        if 1 <= (mark := float(str(given))) <= 10:
            return round(mark)
    raise UnusableError(MALFORMED)


def _published(terms: RunSettings, work: Work, edition: Edition) -> Stored:
    scored, low = Counter[str](), Counter[str]()

    def write(draft: Draft, page: Sequence[Answered]) -> None:
        new: list[Score] = []
        for ask, stored in page:
            read = (
                (member.name, reply_cache.read(ask, its)[0]) for member, its in zip(terms.members, stored, strict=True)
            )
            if own := [score._replace(member=name) for name, score in read if score]:
                new += own
                scored[own[0].subject] += 1
                low[own[0].subject] += sum(its.score for its in own) < LOW * len(own)
        if new:
            with terms.store.write(durable=False) as conn:
                scores.add(conn, draft.source(conn), new)

    source, is_new = save_source.publish(terms, work, edition, write)
    if source is None:
        return Stored(None, [save_source.NOTHING, *work.notes])
    holds = f"scores for {counted(scored.total(), 'text')}" if is_new else "these scores"
    lines = [save_source.headline(source, is_new, holds)]
    lines += (f"  {subject}: {low[subject]:,} of {count:,} are low" for subject, count in scored.items())
    return Stored(source.versioned, lines)
