"""Writing an export, whole or not at all."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.export import imagefolder, labels_csv, questions
from reviewer.export.items import INCLUDES, Item, Omitted, select
from reviewer.export.spreadsheet import write_csv
from reviewer.progress import Progress
from reviewer.store import Store
from reviewer_db.queries import project

Format = Callable[[Path, Iterable[Item], Callable[[Item, str], None]], list[str]]
"""Writes items into a folder, reports those that it must omit, and returns notes for the user."""

FORMATS: dict[str, Format] = {"csv": labels_csv.write, "imagefolder": imagefolder.write}

_SIMULATED = "These photos were drawn by a program and their sources are simulated. Do not train a real model on them."


@dataclass(frozen=True)
class Exported:
    """The result of an export. `str()` of it is the summary that the app and the command line show."""

    folder: Path
    photos: int
    splits: Mapping[str | None, int]
    left_out: int
    summary: str

    def __str__(self) -> str:
        return self.summary

    __repr__ = __str__


@dataclass
class _Count:
    splits: Counter[str | None] = field(default_factory=Counter)
    omitted: list[Omitted] = field(default_factory=list)
    photos: set[int] = field(default_factory=set)
    stale: int = 0

    def passing(self, selected: Iterable[Item | Omitted]) -> Iterator[Item]:
        for item in selected:
            if isinstance(item, Omitted):
                self.omitted.append(item)
            else:
                self._add(item, 1)
                self.photos.add(item.photo)
                yield item

    def omit(self, item: Item, reason: str) -> None:
        self._add(item, -1)
        self.photos.remove(item.photo)
        self.omitted.append(Omitted(item.image, item.root, reason))

    def _add(self, item: Item, step: int) -> None:
        self.splits[item.split] += step
        self.stale += step * (item.final.caption_state == "stale")


def export(store: Store, out: Path, format: str, include: str, progress: Progress, *, fallbacks: bool) -> Exported:
    if format not in FORMATS:
        raise ReviewerError(f"{format!r} is not an export format. Choose from: {', '.join(FORMATS)}.")
    if include not in INCLUDES:
        raise ReviewerError(f"{include!r} is not something to include. Choose from: {', '.join(INCLUDES)}.")
    out = Path(os.path.realpath(out))
    count = _Count()
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise ReviewerError(f"{out} already holds something, and an export never overwrites. Name a new folder.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".exporting-", dir=out.parent) as scratch, store.read() as conn:
            folder = Path(scratch, "export")
            folder.mkdir()
            selected = select(store, conn, include, progress, fallbacks=fallbacks)
            notes = FORMATS[format](folder, count.passing(selected), count.omit)
            if not count.splits.total():
                raise _nothing_to_export(include, count.omitted)
            notes += questions.write(folder, store, conn, count.photos)
            if count.omitted:
                with (folder / "left_out.csv").open("w", encoding="utf-8", newline="") as stream:
                    write_csv(stream, Omitted._fields, count.omitted)
            if project.is_simulated(conn):
                (folder / "SIMULATED.txt").write_text(_SIMULATED + "\n", encoding="utf-8")
                notes.append(_SIMULATED)
            if out.exists():
                out.rmdir()
            folder.rename(out)
    except OSError as error:
        raise ReviewerError(f"Nothing was exported to {out}: {error.strerror}. Try another folder.") from error
    summary = "\n".join((*_summary(out, count), *notes))
    return Exported(out, count.splits.total(), dict(+count.splits), len(count.omitted), summary)


def _causes(omitted: Iterable[Omitted]) -> str:
    causes = Counter(entry.reason.partition(":")[0] for entry in omitted)
    return ", ".join(f"{number:,} {cause}" for cause, number in causes.most_common())


def _nothing_to_export(include: str, omitted: list[Omitted]) -> ReviewerError:
    why = f" Left out: {_causes(omitted)}." if omitted else ""
    hint = "Review some photos, or include all of them (--include all)." if include == "settled" else "Import labels."
    return ReviewerError(f"There is nothing to export.{why} {hint}")


def _summary(out: Path, count: _Count) -> Iterator[str]:
    by_split = ", ".join(f"{number:,} {split or 'with no split'}" for split, number in (+count.splits).most_common())
    yield f"Exported to {out}: {by_split}."
    if count.omitted:
        yield f"Left out, and listed in left_out.csv: {_causes(count.omitted)}."
    if count.stale:
        yield f"Captions left empty because they were written for another diagnosis: {count.stale:,}."
