"""A photo's questions and answers, and where each stands."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

from reviewer.labels import canonical
from reviewer.labels.diagnosis import contradicts
from reviewer.labels.source_list import SourceList
from reviewer.review.final_label import agrees
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, questions
from reviewer_db.records import Check, CheckAction, Decision, Diagnosis, Exchange

State = CheckAction | Literal["stale", "unconfirmed"]


class Question(NamedTuple):
    id: int
    source: int
    exchange: Exchange
    """As it arrived."""
    check: Check | None
    """The latest that stands: on this photo or, for a question about the class, on any."""

    def current(self) -> Exchange:
        check, exchange = self.check, self.exchange
        if check is None:
            return exchange
        return exchange._replace(
            question=check.question or exchange.question,
            answer=check.answer or exchange.answer,
            written_for=exchange.written_for if exchange.general else check.written_for,
        )

    def state(self, diagnosis: Diagnosis) -> State:
        """On a photo with this diagnosis."""
        action: State = self.check.action if self.check else "unconfirmed"
        return "stale" if action != "dropped" and contradicts(self.current().written_for, diagnosis) else action


def _asked(conn: Connection, lineup: SourceList, photos: Collection[int]) -> dict[int, list[tuple[int, list[int]]]]:
    """By photo, each conversation after its source. A source's newest version that covers the photo stands for it."""
    names = {source.id: source.name for source in lineup.sources if "questions" in source.fields}
    return {
        photo: [
            (source, ids) for source in {names[its]: its for its in by_source}.values() for ids in by_source[source]
        ]
        for photo, by_source in (questions.asked(conn, photos, names) if names else {}).items()
    }


def every_version(conn: Connection, lineup: SourceList, photo: int) -> dict[str, Exchange]:
    """All that a screen may have shown of this photo, by the ids that it knows them by."""
    ids = [id for its in questions.asked(conn, [photo], lineup.ids)[photo].values() for id in chain(*its)]
    return {str(id): exchange for id, exchange in questions.get(conn, ids).items()}


def counted_decisions(conn: Connection, lineup: SourceList, photos: Collection[int]) -> dict[int, list[Decision]]:
    """The standing decisions whose checks count: on a settled photo, those of the experts who gave its diagnosis."""
    standing, vocabulary = decisions.standing_on(conn, photos), lineup.vocabulary
    for photo, final in final_labels.get(conn, [photo for photo, made in standing.items() if len(made) > 1]).items():
        if final.status == "settled":
            settled = replace(final, label=vocabulary.read(final.label))
            standing[photo] = [
                made for made in standing[photo] if agrees(canonical.decision(vocabulary, made), settled)
            ]
    return standing


def for_photos(
    conn: Connection, lineup: SourceList, photos: Collection[int], standing: Mapping[int, Sequence[Decision]]
) -> dict[int, list[Question]]:
    """Each photo's questions, those about the photo first, with the checks of the `standing` decisions."""
    found = {}
    for photo, conversations in in_conversations(conn, lineup, photos, standing).items():
        distinct: dict[int, Question] = {}
        for question in chain(*conversations):
            distinct.setdefault(question.id, question)
        found[photo] = sorted(distinct.values(), key=lambda question: question.exchange.general)
    return found


def in_conversations(
    conn: Connection, lineup: SourceList, photos: Collection[int], standing: Mapping[int, Sequence[Decision]]
) -> dict[int, list[list[Question]]]:
    """As `for_photos`, in the conversations that they came in."""
    by_photo = _asked(conn, lineup, photos)
    if not by_photo:
        return {}
    read = lineup.vocabulary.diagnosis
    stored = questions.get(conn, {id for its in by_photo.values() for _, ids in its for id in ids})
    said = {id: its._replace(written_for=read(its.written_for)) for id, its in stored.items()}
    general = questions.latest_checks(conn, [id for id, exchange in said.items() if exchange.general])

    def question(id: int, source: int, own: Mapping[int, Check]) -> Question:
        check = (general if said[id].general else own).get(id)
        return Question(id, source, said[id], check and check._replace(written_for=read(check.written_for)))

    found = {}
    for photo, conversations in by_photo.items():
        own = {check.exchange: check for decision in standing.get(photo, ()) for check in decision.checks}
        found[photo] = [[question(id, source, own) for id in ids] for source, ids in conversations]
    return found
