"""What an export is asked to hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.errors import ReviewerError
from reviewer_db.records import Export

INCLUDES = ("settled", "all", "changed")


@dataclass(frozen=True)
class ExportOptions:
    format: str
    include: str = "settled"
    since: int | None = None
    fallbacks: bool = True
    settled_test: bool = False
    captions_only: bool = False
    split: Sequence[float] | None = None
    """Percentages for train, validation and test."""
    seed: int | None = None
    group: str | None = None
    unreviewed: bool = False
    """Set by `completed`: photos that no expert has settled are within reach."""
    name_experts: bool = False
    """It is never taken over from an earlier export."""

    @property
    def shares(self) -> Sequence[float]:
        return self.split or (80.0, 10.0, 10.0)


def read_shares(given: str | Sequence[float]) -> tuple[float, ...]:
    """From "80/10/10", or three numbers that add up to 100 or to 1."""
    try:
        numbers = [
            float(its) for its in (re.split(r"[\s/,:%]+", given.strip("% ")) if isinstance(given, str) else given)
        ]
    except (TypeError, ValueError):
        numbers = []
    total = round(sum(numbers), 6)
    if len(numbers) != 3 or min(numbers) < 0 or total not in (1, 100):
        raise ReviewerError(
            f"The split {given!r} is not three shares that add up to 100. "
            "Give train, validation and test, as in 80/10/10 or 90/0/10."
        )
    return tuple(round(100 * its / total, 6) for its in numbers)


def completed(asked: ExportOptions, earlier: Sequence[Export]) -> tuple[ExportOptions, Export | None]:
    """With what was left unsaid taken from earlier exports, and the export to compare with."""
    if asked.include not in INCLUDES:
        raise ReviewerError(f"{asked.include!r} is not something to include. Choose from: {', '.join(INCLUDES)}.")
    if asked.since is not None and asked.include != "changed":
        raise ReviewerError("--since goes with --include changed. Add that, or leave it out.")
    last = ExportOptions(**earlier[-1].manifest["options"]) if earlier else ExportOptions(asked.format, seed=0)
    now = replace(
        asked,
        split=asked.split or last.split,
        seed=last.seed if asked.seed is None else asked.seed,
        group=last.group if asked.group is None else asked.group.strip() or None,
        unreviewed=asked.include == "all",
    )
    if asked.include != "changed":
        as_wide = [its for its in earlier if its.manifest["options"]["unreviewed"] == now.unreviewed]
        return now, (in_format(as_wide, asked.format) or as_wide)[-1] if as_wide else None
    if not earlier:
        raise ReviewerError("There is no earlier export to compare with. Export settled or all photos first.")
    base = (in_format(earlier, asked.format) or earlier)[-1] if asked.since is None else numbered(earlier, asked.since)
    then = ExportOptions(**base.manifest["options"])
    return replace(
        now,
        since=base.number,
        unreviewed=then.unreviewed,
        fallbacks=asked.fallbacks and then.fallbacks,
        settled_test=asked.settled_test or then.settled_test,
        captions_only=asked.captions_only or then.captions_only,
    ), base


def in_format(earlier: Sequence[Export], format: str) -> list[Export]:
    return [its for its in earlier if its.manifest["options"]["format"] == format]


def numbered(earlier: Sequence[Export], which: int | str) -> Export:
    """By its number, or by the id in its manifest."""
    for export in earlier:
        if str(which).strip() in (str(export.number), export.id):
            return export
    raise ReviewerError(f"This project has no export {which}. `reviewer exports` lists those that it has.")
