"""CDDM's questions, written from text alone: a conversation on each photo's diagnosis, and knowledge of its class."""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from reviewer.council import reply_cache, request, run, save_source
from reviewer.council.photo_selection import Known, PhotoSelection
from reviewer.council.reply_cache import Answered
from reviewer.council.request import MALFORMED, TEXT, Ask, Form, UnusableError, Work
from reviewer.council.run import CouncilRun, RunSettings, Stored
from reviewer.council.save_source import Draft, Edition
from reviewer.council.tasks.conversation_check import Checker, is_negative
from reviewer.export.text.distractors import Confusions, Rivals, wrong_crop, wrong_problem
from reviewer.labels import descriptions, provenance
from reviewer.labels.descriptions import Descriptions, is_class
from reviewer.labels.diagnosis import diagnosis, is_named
from reviewer.labels.mentions import Mentions
from reviewer.labels.normalize import HEALTHY
from reviewer.plurals import counted
from reviewer_db.bulk import hash_id
from reviewer_db.queries import questions
from reviewer_db.records import Conversation, Diagnosis, Exchange, Label

_MOST_TURNS = 8
_TURNS = {"type": "array", "items": request.fields(question=TEXT, answer=TEXT), "minItems": 3, "maxItems": _MOST_TURNS}
_SHAPE = 'Reply with one JSON object and nothing else, whose "turns" is a list of objects with "question" and "answer".'
_DIAGNOSIS = f"""\
Write a conversation of four to six turns in which a farmer asks about a photo of a plant, and an expert answers as if \
looking at it. The farmer asks what the crop is and what is wrong with it, if anything, and the answers name both. The \
farmer also asks whether it is the wrong_crop, and whether it has the wrong_problem: those answers begin with "No," \
and give the right name. Every answer to a yes-or-no question begins with "Yes," or "No,". Keep answers short, and \
use only the facts given. {_SHAPE} {request.DATA}"""
_KNOWLEDGE = f"""\
Write three to six questions that a farmer might ask about this problem, on its symptoms, cause, spread and control, \
as far as the reference covers them. Each question names the problem and makes sense alone, with no photo. Answer \
each in full, from the reference only. {_SHAPE} {request.DATA}"""
_FORMS = {"diagnosis": Form(request.fields(turns=_TURNS), 220), "knowledge": Form(request.fields(turns=_TURNS), 600)}
_VARIANTS = 5
"""Photos with no caption of their own share so many conversations for each class."""


def write(terms: RunSettings, scope: PhotoSelection, name: str | None) -> CouncilRun:
    store = terms.store
    name = save_source.name_for(store, "questions", "llm", name, "questions")
    with store.read() as conn:
        described = Descriptions(conn)
        writer = _Writer(described, described.classes(conn), described.uses(conn))
    made = [
        ask._replace(photo=known.photo.id, wanted=wanted)
        for page in scope.photos(store, terms.progress, lambda known: is_class(known.said))
        for known, wanted in page
        if is_class(known.said)
        for ask in writer.asks(known)
    ]
    notes = [] if made else ["No photo has a diagnosis to write from."]
    if undescribed := len(writer.undescribed):
        notes.append(f"{undescribed:,} of the classes have no reference text, and so get no knowledge questions.")
    work = Work("questions", made, notes)
    edition = Edition(name, "llm", ["questions"], {provenance.PROMPT: f"{_DIAGNOSIS}\n\n{_KNOWLEDGE}"})
    return run.run(terms, work, lambda: _published(terms, work, edition))


class _Writer:
    def __init__(self, described: Descriptions, named: Iterable[Diagnosis], in_use: Iterable[Diagnosis]) -> None:
        """Answers are checked for all that are `named`, by outvoted members too. Only those in use are asked about."""
        self._described, self._checker = described, Checker(Mentions(described.vocabulary, named))
        self._rivals = Rivals(Confusions(), [Label(*its) for its in in_use], described.vocabulary.classes)
        self._of_class, self._shared = cache(self._knowledge), cache(self._conversation)
        self._reader = cache(lambda said: partial(self._diagnosis_turns, said))
        self.undescribed: set[Diagnosis] = set()

    def asks(self, known: Known) -> Iterator[Ask]:
        label = known.label._replace(caption=None, severity=None)
        if known.label.caption and not known.caption_is_stale:
            yield self._conversation(label, known.label.caption, 0)
        else:
            yield self._shared(label, None, known.photo.id % _VARIANTS)
        yield from self._of_class(known.said)

    def _conversation(self, label: Label, caption: str | None, variant: int) -> Ask:
        said = diagnosis(label)
        identity = hash_id(("conversation", label, caption, variant))
        wrong: dict[str, str | None] = {}
        for part, is_wrong in (("crop", wrong_crop(label)), ("problem", wrong_problem(label))):
            rivals = (getattr(its, part) for its in self._rivals.in_turn(said, None, random.Random(identity)))
            wrong[f"wrong_{part}"] = next((its for its in rivals if its != HEALTHY and is_wrong(its)), None)
        looks = caption or descriptions.words(self._described.looks(said, label.stage))
        parts = (_DIAGNOSIS, request.data(**said._asdict(), appearance=looks, **wrong))
        return Ask(identity, parts, _FORMS["diagnosis"], self._reader(said), None)

    def _knowledge(self, said: Diagnosis) -> list[Ask]:
        if not is_named(said.problem):
            return []
        if not self._described.of(said):
            self.undescribed.add(said)
            return []
        reference = self._described.knowledge(said)
        parts = (_KNOWLEDGE, request.data(**said._asdict(), reference=reference))
        read = cache(partial(self._knowledge_turns, said, reference))
        return [Ask(hash_id(("knowledge", said)), parts, _FORMS["knowledge"], read, None)]

    def _diagnosis_turns(self, said: Diagnosis, reply: str) -> Conversation:
        """Turns that do not fit are dropped. The rest must still give the diagnosis, and say no once."""
        turns = [its for its in _turns(reply) if self._checker.fits(said, *its)]
        answers = [answer for _, answer in turns]
        if not (any(self._checker.states(said, its) for its in answers) and any(map(is_negative, answers))):
            raise UnusableError("not true to the label")
        return Conversation("diagnosis", tuple(Exchange(*its, written_for=said) for its in turns))

    def _knowledge_turns(self, said: Diagnosis, reference: str, reply: str) -> Conversation:
        if not (turns := [its for its in _turns(reply) if self._checker.is_about(said, *its, reference)]):
            raise UnusableError("not true to the label")
        return Conversation("knowledge", tuple(Exchange(*its, written_for=said, general=True) for its in turns))


def _turns(reply: str) -> list[tuple[str, str]]:
    given = request.parsed(reply).get("turns")
    if not isinstance(given, list) or not all(isinstance(its, dict) for its in given):
        raise UnusableError(MALFORMED)
    pairs = ((request.text(its.get("question")), request.text(its.get("answer"))) for its in given[:_MOST_TURNS])
    turns = {question: answer for question, answer in pairs if question and answer and not request.declines(answer)}
    return list(turns.items())


def _published(terms: RunSettings, work: Work, edition: Edition) -> Stored:
    covered: set[int] = set()

    def store(draft: Draft, page: Sequence[Answered]) -> None:
        read = ((ask.photo, reply_cache.read(ask, reply)[0]) for ask, (reply,) in page)
        if new := [(photo, None, its) for photo, its in read if photo and its]:
            with terms.store.write(durable=False) as conn:
                questions.add(conn, draft.source(conn), new)
            covered.update(photo for photo, *_ in new)

    source, is_new = save_source.publish(terms, work, edition, store)
    if source is None:
        return Stored(None, [save_source.NOTHING, *work.notes])
    holds = f"questions on {counted(len(covered), 'photo')}" if is_new else "all these questions"
    return Stored(source.versioned, [save_source.headline(source, is_new, holds)])
