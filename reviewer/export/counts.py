"""Counting what goes into an export, for its manifest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.export.manifest import THIN
from reviewer.export.stored_rows import Part
from reviewer.labels import splits
from reviewer.labels.diagnosis import alphabetical, diagnosis, is_definite
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.plurals import NAMED, counted, listed, some
from reviewer_db.records import Diagnosis


class Counts:
    def __init__(self) -> None:
        self.classes: Counter[tuple[Diagnosis, str]] = Counter()
        self.left_out: Counter[str] = Counter()
        self.settled = self.corrected = self.removed = 0
        self._captions: Counter[str] = Counter()
        self._answers: Counter[str] = Counter()
        self._files: Counter[str] = Counter()
        self._named: dict[str, list[str]] = defaultdict(list)
        self._copies: dict[int, Diagnosis] = {}
        self._conflicts: set[int] = set()

    def add(self, part: Part) -> None:
        self.removed += len(part.removed)
        self.left_out.update(its.reason.partition(":")[0] for its in part.left_out)
        for its in (*part.left_out, *part.missing):
            if (cause := its.reason.partition(":")[0]) in ("missing", "changed"):
                self._files[cause] += 1
                if len(self._named[cause]) < NAMED:
                    self._named[cause].append(its.image)
        self._files["kept"] += len(part.missing)
        for item in part.items:
            said = diagnosis(item.label)
            self.classes[said, item.split] += 1
            self.settled += item.status == "settled"
            self.corrected += item.was is not None
            self._captions[item.caption_state] += 1
            if item.conversations:
                self._answers.update(its.state for its in item.questions())
            if item.copy_group and self._copies.setdefault(item.copy_group, said) != said:
                self._conflicts.add(item.copy_group)

    def by_split(self) -> dict[str, int]:
        found: Counter[str] = Counter()
        for (_, split), count in self.classes.items():
            found[split] += count
        return {split: found[split] for split in sorted(found, key=splits.held_out)}

    def by_class(self, *, trains: bool) -> list[dict[str, Any]]:
        found: dict[Diagnosis, dict[str, int]] = defaultdict(dict)
        for (said, split), count in self.classes.items():
            found[said][split] = count
        trains &= "train" in map(splits.usual, self.by_split())
        return [
            {**said._asdict(), "photos": found[said], "thin": trains and _is_thin(said, found[said])}
            for said in sorted(found, key=alphabetical)
        ]

    def notes(self, unfit: Mapping[str, int]) -> Iterator[str]:
        if count := self._files["missing"]:
            kept = " Their rows are kept, and missing.csv lists them." if self._files["kept"] else ""
            yield f"Photos that cannot be reached: {some(self._named['missing'], count)}.{kept}"
        if count := self._files["changed"]:
            mend = "To take them as they are now, run `reviewer check --accept-changed`."
            yield f"Photos that have changed since they were labelled: {some(self._named['changed'], count)}. {mend}"
        if self.removed:
            yield f"To take out of the earlier export, and listed in removed.csv: {counted(self.removed, 'photo')}."
        if count := self._captions["stale"]:
            yield f"Captions left empty because they were written for another diagnosis: {count:,}."
        if count := self._captions["contradicts"]:
            yield f"Unchecked captions left empty because they name another crop or problem: {count:,}."
        if self._answers:
            yield f"Questions in questions.csv: {listed(dict(self._answers.most_common()))}."
        if unfit:
            yield f"Answers left out: {listed(dict(sorted(unfit.items())))}."
        if self._conflicts:
            yield (
                f"Groups of copies whose labels differ: {len(self._conflicts):,}. They are exported as labelled. "
                "To review them, filter by the status “conflicting copies”."
            )


def _is_thin(said: Diagnosis, by_split: Mapping[str, int]) -> bool:
    """What is no class, such as "a fungus", never is."""
    training = sum(count for split, count in by_split.items() if splits.usual(split) == "train")
    return is_definite(said.problem) and said.crop != CANNOT_TELL and training < THIN
