"""How much has been done, by whom, when and how fast."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from reviewer_db.queries.report_rows import Activity

LONGEST_S = 300
"""A decision counts for at most this long: past that the expert had walked away."""
_FEWEST_TIMED = 10


@dataclass(frozen=True)
class Work:
    """Experts' own answers that stand."""

    decisions: int
    accept: int
    revise: int
    reject: int
    grid: int
    imported: int
    rulings: int
    """Beside the others, and not among them."""
    seconds_each: float | None
    """For a photo decided alone on the screen, its blind answer included."""


def work(activity: Iterable[Activity]) -> Work:
    counts: Counter[str] = Counter()
    seconds = 0.0
    for its in activity:
        if its.role == "answer":
            counts.update(dict.fromkeys(("decisions", its.verdict, its.served), its.decisions))
        counts["rulings"] += its.decisions * (its.role == "ruling")
        if its.served in ("queue", "blind") and its.role in ("answer", "blind"):
            seconds += its.seconds
            counts["timed"] += its.timed * (its.role == "answer")
    each = seconds / counts["timed"] if counts["timed"] >= _FEWEST_TIMED and seconds else None
    made = {name: counts[name] for name in ("decisions", "accept", "revise", "reject", "grid", "rulings")}
    return Work(**made, imported=counts["import"], seconds_each=each)


def by_reviewer(activity: Sequence[Activity]) -> dict[str, Work]:
    names = sorted({its.reviewer for its in activity}, key=str.casefold)
    return {name: work(its for its in activity if its.reviewer == name) for name in names}


def over_time(activity: Sequence[Activity]) -> dict[str, Work]:
    """By hour while all the work is within two days, and then by day, in this machine's time zone."""
    days = {_local(its.hour).date() for its in activity}
    periods = defaultdict(list)
    for its in activity:
        periods[_local(its.hour).strftime("%Y-%m-%d" if len(days) > 2 else "%Y-%m-%d %H:%M")].append(its)
    return {period: done for period in sorted(periods) if (done := work(periods[period])).decisions}


@cache
def _local(hour: str) -> datetime:
    return datetime.fromisoformat(hour).replace(tzinfo=UTC).astimezone()
