"""Each person's work, for the lead: how much, how fast, how well, and whether to look into it."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from reviewer.agreement import throughput
from reviewer.agreement.inter_rater import InterRater
from reviewer.labels import vocabulary
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.messages import Message
from reviewer.review.known_answers import scores, unchecked
from reviewer_db import Connection
from reviewer_db.queries import people, report_rows, users


class Person(NamedTuple):
    """Each count follows its denominator. Only `known` and `known_right` include the known photos."""

    name: str
    last_visit: datetime | None
    decisions: int
    timed: int
    seconds_each: float | None
    known: int
    known_right: int
    compared: int
    """Pairs of their answer and another's on one photo."""
    agreed: int
    proposed: int
    """Answers to a photo alone on the screen whose form started with a diagnosis."""
    followed: int
    flag: Message | None
    unchecked: Message | None
    """Why they are getting no known photos."""


def read(conn: Connection, experts: InterRater) -> list[Person]:
    """Return those who have a decision or an account, or with no accounts a visit: the flagged first, then by name."""
    activity, canonical = report_rows.activity(conn, throughput.MAX_SECONDS), vocabulary.load(conn).canonical_label
    work, visits, known = throughput.by_reviewer(activity), people.last_visits(conn), scores.by_reviewer(conn)
    timed, compared, agreed, proposed, followed = (Counter[str]() for _ in range(5))
    for hour in activity:
        timed[hour.reviewer] += hour.timed * (hour.role == "answer" and hour.served in ("queue", "blind"))
    for pair in experts.pairs:
        compared.update(dict.fromkeys((pair.reviewer, pair.other), pair.n))
        agreed.update(dict.fromkeys((pair.reviewer, pair.other), pair.agreed))
    for row in people.answers_on_screen(conn):
        started, saved = diagnosis_of(canonical(row.started)), diagnosis_of(canonical(row.saved))
        if started.problem:
            proposed[row.reviewer] += row.answers
            followed[row.reviewer] += row.answers * (started == saved and not row.rejected)
    accounts = users.list_all(conn)
    # Once there are accounts, a bare visit is only the login name under which the lead first opened the app.
    names = {*work, *known, *([user.name for user in accounts] or visits)}
    reasons = unchecked.find(conn, names - {user.name for user in accounts if user.disabled}, known)

    def person(name: str) -> Person:
        done, scored = work.get(name) or throughput.total(()), known.get(name, [])
        return Person(
            name=name,
            last_visit=visits[name].astimezone().replace(microsecond=0) if name in visits else None,
            decisions=done.decisions,
            timed=timed[name],
            seconds_each=done.seconds_each and round(done.seconds_each, 2),
            known=len(scored),
            known_right=sum(each.is_right for each in scored),
            compared=compared[name],
            agreed=agreed[name],
            proposed=proposed[name],
            followed=followed[name],
            flag=_flag(name, scores.flagged_run(conn, name, scored)),
            unchecked=reasons.get(name),
        )

    return sorted(map(person, names), key=lambda row: (row.flag is None, row.name.casefold()))


def _flag(name: str, run: list[scores.Scored]) -> Message | None:
    if not run:
        return None
    wrong, accepted = sum(not each.is_right for each in run), sum(each.accepts_wrong_label for each in run)
    since = f"{min(each.at for each in run).astimezone():%Y-%m-%d %H:%M}"
    if accepted == wrong:
        return Message("people.flag.accepts", name=name, wrong=wrong, total=len(run), since=since)
    return Message("people.flag.wrong", name=name, wrong=wrong, total=len(run), since=since)
