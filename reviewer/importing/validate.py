"""Reading the whole input before any of it is written, so that a file that breaks half way changes nothing."""

from array import array
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.importing.columns.row_parser import Row
from reviewer.importing.records import left_out
from reviewer.jobs.progress import Progress
from reviewer.labels.normalize import FIELDS
from reviewer.messages import Message, Text
from reviewer.results import LeftOut
from reviewer.spool import Spool
from reviewer_db.hashes import hash_text
from reviewer_db.records import Conversation

BATCH = 2000
IMPORTING = Message("importing.step.importing")
_READING, _CONFLICT = Message("importing.step.reading"), Message("importing.row.conflict")

Subject = Callable[[Row], str]
"""Returns what a row is about: a photo or, for decisions, a reviewer and a photo."""


class ValidatedRows:
    """An input's usable rows, which wait on disk in batches. Two rows about one subject must say the same."""

    def __init__(self, path: Path, spool: Spool[list[tuple[str, tuple[Any, ...]]]]) -> None:
        self.path, self._spool = path, spool
        self.left_out: list[LeftOut] = []
        self.count = self.unlabelled = self.cropless = 0
        self.fields: set[str] = set()
        """The fields that any row gives."""
        self.fingerprint = ""
        """Equal for inputs that say the same, however they were saved or sorted."""
        self._conflicts: set[int] = set()

    def read(self, rows: Iterator[Row | LeftOut], written: Subject, resolved: Subject, progress: Progress) -> None:
        """Read all the rows, once.

        The fingerprint rests on subjects as they are `written`, and so not on which photos are there. Conflicts rest on
        `resolved`, which raises ValueError for a row whose subject does not exist.
        """
        digests, subjects, contents = array("q"), array("q"), array("q")  # sets would take six times the room
        batch, unresolved, checksum = list[tuple[str, Row]](), set[int](), 0
        for done, row in enumerate(rows, 1):
            if done % 200 == 0:
                progress(_READING, done, None)
            if isinstance(row, LeftOut):
                self.left_out.append(row)
                continue
            content = row.content()
            digests.append(digest := hash_text(written(row) + content))
            if row.conversation:
                checksum += hash_text(f"{digest}{row.label.caption}{_as_text(row.conversation)}")
            try:
                subject = resolved(row)
            except ValueError as error:
                if not (row.conversation and digest in unresolved):  # list a photo once, however much is asked of it
                    self.leave_out(row, error)
                unresolved.add(digest)
                continue
            subjects.append(hash(subject))
            contents.append(hash(content))
            batch.append((subject, row))
            if len(batch) == BATCH:
                self._spool_batch(batch)
                batch = []
        if batch:
            self._spool_batch(batch)
        ordered = np.sort(digests)
        self.fingerprint = f"{checksum + sum(map(int, ordered[np.diff(ordered, prepend=-1) != 0])):x}"
        order = np.argsort(subjects)
        about, says = np.asarray(subjects)[order], np.asarray(contents)[order]
        self._conflicts = set(about[1:][(about[1:] == about[:-1]) & (says[1:] != says[:-1])].tolist())

    def batches(self, progress: Progress, step: Message = IMPORTING) -> Iterator[list[tuple[str, Row]]]:
        """Yield each row after its subject. Rows that contradict another are left out."""
        done = 0
        for spooled in self._spool:
            for row in (row for subject, row in spooled if hash(subject) in self._conflicts):
                self.leave_out(Row._make(row), _CONFLICT)
            yield [(subject, Row._make(row)) for subject, row in spooled if hash(subject) not in self._conflicts]
            progress(step, done := done + len(spooled), self.count)

    def leave_out(self, row: Row, reason: Text | Exception) -> None:
        self.left_out.append(left_out(row.file, row.number, row.image, reason))

    def _spool_batch(self, batch: list[tuple[str, Row]]) -> None:
        rows = [row for _, row in batch]
        labels = {row.label for row in rows} | {vote for row in rows for _, vote in row.votes}
        self.fields.update(name for name in FIELDS if any(map(attrgetter(name), labels)))
        for row in rows:
            if row.conversation:
                self.fields.add("questions")
            elif not row.label.crop and not row.votes:
                self.unlabelled += not any(row.label)
                self.cropless += bool(row.label.disease or row.label.pest)
        self.count += len(batch)
        self._spool.append([(subject, tuple(row)) for subject, row in batch])  # plain tuples are quicker to pickle


def _as_text(conversation: Conversation) -> str:
    exchanges = (f"{each.question}\0{each.answer}\0{each.options}{each.task}" for each in conversation.exchanges)
    return "\0".join([conversation.name, *exchanges])
