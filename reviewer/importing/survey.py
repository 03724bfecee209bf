"""Reading the whole input before any of it is written, so that a file that breaks half way changes nothing."""

import hashlib
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import IO

from reviewer.importing.records import left_out
from reviewer.importing.rows import Row
from reviewer.labels.names import FIELDS
from reviewer.progress import Progress
from reviewer_db.records import Conversation, LeftOut

BATCH = 2000


def digest(text: str) -> int:
    """63 bits that are the same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def _plain(conversation: Conversation) -> str:
    return "\0".join([conversation.name, *(f"{e[0]}\0{e[1]}\0{e.options}{e.task}" for e in conversation.exchanges)])


@dataclass
class Survey:
    path: Path
    written: Callable[[Row], str]
    """What a row speaks of, in its own words. The fingerprint rests on this, and not on which photos are there."""
    find: Callable[[Row], str]
    """What a row speaks of in fact; two rows that speak of one thing must say the same. It may raise ValueError."""
    spool: IO[bytes]
    """The rows wait here, in an unnamed file of our own, so that memory does not grow with them."""
    unusable: list[LeftOut] = field(default_factory=list)
    rows: int = 0
    unlabelled: int = 0
    cropless: int = 0
    fields: set[str] = field(default_factory=set)
    _conflicts: set[str] = field(default_factory=set)
    _said: dict[int, int] = field(default_factory=dict)
    _counted: set[int] = field(default_factory=set)
    _sum: int = 0

    @property
    def fingerprint(self) -> str:
        """Equal for inputs that say the same, however they were saved or sorted."""
        return f"{self._sum:x}"

    def batches(self, progress: Progress) -> Iterator[list[tuple[str, Row]]]:
        """The rows after what they speak of, less those that contradict another, which join `unusable`."""
        self._said.clear()
        self._counted.clear()
        self.spool.seek(0)
        done = 0
        while done < self.rows:
            batch = [(subject, Row._make(row)) for subject, row in pickle.load(self.spool)]
            done += len(batch)
            yield [entry for entry in batch if self._stands(*entry)] if self._conflicts else batch
            progress("Importing", done, self.rows)

    def _stands(self, subject: str, row: Row) -> bool:
        if subject in self._conflicts:
            reason = "another row says something else of this photo: keep one of them"
            self.unusable.append(left_out(row.file, row.number, row.image, reason))
        return subject not in self._conflicts

    def _take(self, row: Row) -> str | None:
        content = row.content()
        said = digest(self.written(row) + content)
        repeated = said in self._counted
        self._counted.add(said)
        self._sum += 0 if repeated else said
        if row.conversation:
            self._sum += digest(f"{said}{row.label.caption}{_plain(row.conversation)}")
        try:
            subject = self.find(row)
        except ValueError as error:
            if not (repeated and row.conversation):  # a missing photo is listed once, however much is asked of it
                self.unusable.append(left_out(row.file, row.number, row.image, str(error)))
            return None
        if self._said.setdefault(hash(subject), hash(content)) != hash(content):
            self._conflicts.add(subject)
        return subject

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
        pickle.dump([(subject, tuple(row)) for subject, row in batch], self.spool)


@contextmanager
def survey(
    path: Path,
    rows: Iterator[Row | LeftOut],
    written: Callable[[Row], str],
    find: Callable[[Row], str],
    progress: Progress,
) -> Iterator[Survey]:
    with tempfile.TemporaryFile() as spool:
        found, batch = Survey(path, written, find, spool), []
        for read, row in enumerate(rows, 1):
            if isinstance(row, LeftOut):
                found.unusable.append(row)
            elif (subject := found._take(row)) is not None:
                batch.append((subject, row))
            if len(batch) == BATCH:
                found._keep(batch)
                batch = []
            if read % 200 == 0:
                progress("Reading", read, None)
        if batch:
            found._keep(batch)
        yield found
