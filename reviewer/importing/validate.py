"""Reading the whole input before any of it is written, so that a file that breaks half way changes nothing."""

from array import array
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.importing.columns.row_parser import Row
from reviewer.importing.records import left_out
from reviewer.jobs.progress import Progress
from reviewer.labels.normalize import FIELDS
from reviewer.results import LeftOut
from reviewer.spool import Spool
from reviewer_db.bulk import hash_text
from reviewer_db.records import Conversation

BATCH = 2000


def _plain(conversation: Conversation) -> str:
    return "\0".join([conversation.name, *(f"{e[0]}\0{e[1]}\0{e.options}{e.task}" for e in conversation.exchanges)])


@dataclass
class Survey:
    path: Path
    written: Callable[[Row], str]
    """What a row speaks of, in its own words. The fingerprint rests on this, and not on which photos are there."""
    find: Callable[[Row], str]
    """What a row speaks of in fact; two rows that speak of one thing must say the same. It may raise ValueError."""
    spool: Spool[list[tuple[str, tuple[Any, ...]]]]
    """Batches of rows, each after what it speaks of. As plain tuples, which are quicker to pickle."""
    unusable: list[LeftOut] = field(default_factory=list)
    rows: int = 0
    unlabelled: int = 0
    cropless: int = 0
    fields: set[str] = field(default_factory=set)
    _conflicts: set[int] = field(default_factory=set)
    _digests: MutableSequence[int] = field(default_factory=lambda: array("q"))
    _said: MutableSequence[int] = field(default_factory=lambda: array("q"))
    """For each row, the hashes of its subject and its content. Sets and dictionaries would take six times the room."""
    _unfound: set[int] = field(default_factory=set)
    _sum: int = 0

    @property
    def fingerprint(self) -> str:
        """Equal for inputs that say the same, however they were saved or sorted."""
        return f"{self._sum:x}"

    def read(self, rows: Iterator[Row | LeftOut], progress: Progress) -> None:
        """Once, and to the end, before `batches` is asked for."""
        batch = []
        for done, row in enumerate(rows, 1):
            if isinstance(row, LeftOut):
                self.unusable.append(row)
            elif (subject := self._take(row)) is not None:
                batch.append((subject, row))
            if len(batch) == BATCH:
                self._keep(batch)
                batch = []
            if done % 200 == 0:
                progress("Reading", done, None)
        if batch:
            self._keep(batch)
        self._conclude()

    def batches(self, progress: Progress) -> Iterator[list[tuple[str, Row]]]:
        """The rows after what they speak of, less those that contradict another, which join `unusable`."""
        done = 0
        for waiting in self.spool:
            batch = [(subject, Row._make(row)) for subject, row in waiting]
            done += len(batch)
            yield [entry for entry in batch if self._stands(*entry)] if self._conflicts else batch
            progress("Importing", done, self.rows)

    def _stands(self, subject: str, row: Row) -> bool:
        if conflicts := hash(subject) in self._conflicts:
            reason = "another row says something else of this photo: keep one of them"
            self.unusable.append(left_out(row.file, row.number, row.image, reason))
        return not conflicts

    def _take(self, row: Row) -> str | None:
        content = row.content()
        said = hash_text(self.written(row) + content)
        self._digests.append(said)
        if row.conversation:
            self._sum += hash_text(f"{said}{row.label.caption}{_plain(row.conversation)}")
        try:
            subject = self.find(row)
        except ValueError as error:
            # A missing photo is listed once, however much is asked of it.
            if not (row.conversation and said in self._unfound):
                self.unusable.append(left_out(row.file, row.number, row.image, str(error)))
            self._unfound.add(said)
            return None
        self._said.extend((hash(subject), hash(content)))
        return subject

    def _conclude(self) -> None:
        digests, pairs = np.sort(self._digests), np.asarray(self._said).reshape(-1, 2)
        self._sum += sum(map(int, digests[np.diff(digests, prepend=-1) != 0]))
        subjects, contents = pairs[np.argsort(pairs[:, 0])].T
        self._conflicts = set(subjects[1:][(subjects[1:] == subjects[:-1]) & (contents[1:] != contents[:-1])].tolist())
        self._digests, self._said = [], []

    def _keep(self, batch: list[tuple[str, Row]]) -> None:
        rows = [row for _, row in batch]
        labels = [row.label for row in rows] + [vote for row in rows for _, vote in row.votes]
        self.fields.update(compress(FIELDS, map(any, zip(*labels, strict=True))))
        for row in rows:
            if row.conversation:
                self.fields.add("questions")
            elif not row.label.crop and not row.votes:
                self.unlabelled += not any(row.label)
                self.cropless += bool(row.label.disease or row.label.pest)
        self.rows += len(batch)
        self.spool.append([(subject, tuple(row)) for subject, row in batch])


@contextmanager
def survey(
    path: Path,
    rows: Iterator[Row | LeftOut],
    written: Callable[[Row], str],
    find: Callable[[Row], str],
    progress: Progress,
) -> Iterator[Survey]:
    with Spool[Any]() as spool:
        found = Survey(path, written, find, spool)
        found.read(rows, progress)
        yield found
