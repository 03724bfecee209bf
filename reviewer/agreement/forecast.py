"""When the review would end, if the experts kept the pace of their last week."""

import math
from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

from reviewer.agreement.throughput import Work

DAYS = 7
_FEWEST_ANSWERS, _LONGEST_DAYS = 5, 365


class Forecast(NamedTuple):
    answers: int
    """Those of the last `days` days, today included. Imported decisions say nothing of the pace, and are left out."""
    days: int
    end: date | None
    """None if it is more than a year away."""


def at_recent_pace(over_time: Mapping[str, Work], answers_left: float, today: date) -> Forecast | None:
    """Return None if the last week had hardly any answers. A review that is younger counts from its first day."""
    answered = [(date.fromisoformat(period[:10]), work.decisions - work.imported) for period, work in over_time.items()]
    ages = [(max(0, (today - day).days), count) for day, count in answered if count]
    if (answers := sum(count for age, count in ages if age < DAYS)) < _FEWEST_ANSWERS:
        return None
    days = min(DAYS, 1 + max(age for age, _ in ages))
    needed = math.ceil(answers_left * days / answers)
    return Forecast(answers, days, today + timedelta(days=needed) if needed <= _LONGEST_DAYS else None)
