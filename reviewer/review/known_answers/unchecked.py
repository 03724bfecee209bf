"""Who is working without being checked, although known photos are in use."""

from collections.abc import Iterable, Mapping, Sequence

from reviewer.messages import Message
from reviewer.review import settings
from reviewer.review.known_answers.scores import Scored
from reviewer_db import Connection
from reviewer_db.queries import instructions, known_answers, people

_USUAL_GAPS = 3  # the schedule's longest gap is two usual ones, and some photos are loaded ahead


def find(conn: Connection, names: Iterable[str], scored: Mapping[str, Sequence[Scored]]) -> dict[str, Message]:
    """Return the reason for each such person. Those whose answers are the known ones are not expected to be checked."""
    share, deciders = settings.load(conn).known_share, set(known_answers.marked(conn).values())
    if not (share and deciders):
        return {}
    examples, reasons = {each.photo for each in instructions.current(conn).examples}, {}
    for name in set(names) - deciders:
        last = max((each.decision.seq for each in scored.get(name, ())), default=0)
        since = people.answers_since(conn, name, last)
        in_grid, alone = since.get("grid", 0), since.get("queue", 0) + since.get("blind", 0)
        has_worked = name in scored or in_grid or alone
        if has_worked and not (known_answers.unseen(conn, name).keys() - examples or known_answers.owed(conn, name)):
            reasons[name] = Message("people.unchecked.used_up", name=name)
        elif in_grid + alone >= _USUAL_GAPS / share and in_grid > alone:
            reasons[name] = Message("people.unchecked.grid", name=name, count=in_grid)
        elif alone >= _USUAL_GAPS / share:
            reasons[name] = Message("people.unchecked.none_came", name=name, count=alone)
    return reasons
