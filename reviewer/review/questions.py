"""A photo's questions and answers, and where each stands."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from reviewer.labels.diagnosis import contradicts
from reviewer.labels.lineup import Lineup
from reviewer_db import Connection
from reviewer_db.queries import questions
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


def _asked(conn: Connection, lineup: Lineup, photos: Collection[int]) -> dict[int, dict[int, int]]:
    """By photo, the source of each exchange. A source's newest version that covers the photo stands for the others."""
    names = {source.id: source.name for source in lineup.sources if "questions" in source.fields}
    found: dict[int, dict[int, int]] = {}
    for photo, by_source in (questions.asked(conn, photos, names) if names else {}).items():
        found[photo] = {}
        for source in {names[source]: source for source in by_source}.values():
            found[photo] |= {id: source for id in by_source[source] if id not in found[photo]}
    return found


def every_version(conn: Connection, lineup: Lineup, photo: int) -> dict[str, Exchange]:
    """All that a screen may have shown of this photo, by the ids that it knows them by."""
    ids = [id for its in questions.asked(conn, [photo], lineup.ids)[photo].values() for id in its]
    return {str(id): exchange for id, exchange in questions.get(conn, ids).items()}


def for_photos(
    conn: Connection, lineup: Lineup, photos: Collection[int], standing: Mapping[int, Sequence[Decision]]
) -> dict[int, list[Question]]:
    """Each photo's questions, those about the photo first, with the checks of the `standing` decisions."""
    by_photo = _asked(conn, lineup, photos)
    if not by_photo:
        return {}
    said = questions.get(conn, {id for its in by_photo.values() for id in its})
    general = questions.latest_checks(conn, [id for id, exchange in said.items() if exchange.general])
    read = lineup.vocabulary.diagnosis
    found = {}
    for photo, its in by_photo.items():
        own = {check.exchange: check for decision in standing.get(photo, ()) for check in decision.checks}
        checks = ((general if said[id].general else own).get(id) for id in its)
        listed = [
            Question(
                id,
                source,
                said[id]._replace(written_for=read(said[id].written_for)),
                check and check._replace(written_for=read(check.written_for)),
            )
            for (id, source), check in zip(its.items(), checks, strict=True)
        ]
        found[photo] = sorted(listed, key=lambda question: question.exchange.general)
    return found
