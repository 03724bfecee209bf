"""How much has been done, by whom, when and how fast."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from reviewer_db.queries.report_rows import Activity

MAX_SECONDS = 300  # a decision counts for at most this long, since past that the expert had walked away
_MIN_TIMED = 10


class Work(NamedTuple):
    """Experts' own answers that stand. Rulings are counted beside them, and not among them."""

    decisions: int
    accept: int
    revise: int
    reject: int
    grid: int
    imported: int
    rulings: int
    seconds_each: float | None
    """The mean over the photos that were decided alone on the screen, with the time for a blind answer included."""


def total(activity: Iterable[Activity]) -> Work:
    counts: Counter[str] = Counter()
    seconds = 0.0
    for row in activity:
        if row.role == "answer":
            counts.update(dict.fromkeys(("decisions", row.verdict, row.served), row.decisions))
        counts["rulings"] += row.decisions * (row.role == "ruling")
        if row.served in ("queue", "blind") and row.role in ("answer", "blind"):
            seconds += row.seconds
            counts["timed"] += row.timed * (row.role == "answer")
    mean = seconds / counts["timed"] if counts["timed"] >= _MIN_TIMED and seconds else None
    tallies = {name: counts[name] for name in ("decisions", "accept", "revise", "reject", "grid", "rulings")}
    return Work(**tallies, imported=counts["import"], seconds_each=mean)


def by_reviewer(activity: Sequence[Activity]) -> dict[str, Work]:
    names = sorted({row.reviewer for row in activity}, key=str.casefold)
    return {name: total(row for row in activity if row.reviewer == name) for name in names}


def over_time(activity: Sequence[Activity]) -> dict[str, Work]:
    """Return the work by hour while all of it is within two days, and then by day, in this machine's time zone."""
    hours = {row.hour for row in activity}
    local = {hour: datetime.fromisoformat(hour).replace(tzinfo=UTC).astimezone() for hour in hours}
    pattern = "%Y-%m-%d" if len({moment.date() for moment in local.values()}) > 2 else "%Y-%m-%d %H:%M"
    periods = defaultdict(list)
    for row in activity:
        periods[local[row.hour].strftime(pattern)].append(row)
    return {period: work for period in sorted(periods) if (work := total(periods[period])).decisions}
