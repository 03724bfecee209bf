"""Reading the whole input before any of it is written, so that a file that breaks half way changes nothing."""

import hashlib
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress, islice
from pathlib import Path
from typing import IO

from reviewer.errors import ReviewerError
from reviewer.importing import rows
from reviewer.importing.records import left_out
from reviewer.importing.rows import Row
from reviewer.labels.names import FIELDS
from reviewer.progress import Progress
from reviewer_db.records import LeftOut

BATCH = 2000


def digest(text: str) -> int:
    """63 bits that are the same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


@dataclass
class Survey:
    path: Path
    subject: Callable[[Row], str]
    """What a row speaks of. Two rows with one subject must say the same."""
    spool: IO[bytes]
    """The rows wait here, in an unnamed file of our own, so that memory does not grow with them."""
    unusable: list[LeftOut] = field(default_factory=list)
    rows: int = 0
    unlabelled: int = 0
    fields: set[str] = field(default_factory=set)
    extra_columns: set[str] = field(default_factory=set)
    conflicts: set[str] = field(default_factory=set)
    _said: dict[int, int] = field(default_factory=dict)
    _sum: int = 0

    @property
    def fingerprint(self) -> str:
        """Equal for inputs that say the same, however they were saved or sorted."""
        return f"{self._sum:x}"

    def batches(self, progress: Progress) -> Iterator[list[Row]]:
        """The rows, less those that contradict another, which join `unusable`."""
        self.spool.seek(0)
        done = 0
        while done < self.rows:
            batch: list[Row] = list(map(Row._make, pickle.load(self.spool)))
            done += len(batch)
            yield list(filter(self._stands, batch)) if self.conflicts else batch
            progress("Importing", done, self.rows)

    def _stands(self, row: Row) -> bool:
        if self.subject(row) in self.conflicts:
            reason = "another row says something else of this photo: keep one of them"
            self.unusable.append(left_out(self.path, row.number, row.image, reason))
        return self.subject(row) not in self.conflicts

    def _add(self, batch: list[Row]) -> None:
        for row in batch:
            subject = self.subject(row)
            about, content = hash(subject), digest(subject + row.content())
            if about not in self._said:
                self._said[about] = content
                self._sum += content
            elif self._said[about] != content:
                self.conflicts.add(subject)
                self._sum += content
            self.unlabelled += not any(row.label)
            self.extra_columns.update(row.extra)
        self.fields.update(compress(FIELDS, map(any, zip(*(row.label for row in batch), strict=True))))
        self.rows += len(batch)
        pickle.dump(list(map(tuple, batch)), self.spool)


@contextmanager
def survey(path: Path, root: Path | None, subject: Callable[[Row], str], progress: Progress) -> Iterator[Survey]:
    with tempfile.TemporaryFile() as spool:
        found, reading = Survey(path, subject, spool), rows.read(path, root)
        while batch := list(islice(reading, BATCH)):
            found.unusable.extend(row for row in batch if isinstance(row, LeftOut))
            found._add([row for row in batch if isinstance(row, Row)])
            progress("Reading", found.rows, None)
        if not (found.rows or found.unusable):
            holds = "no photos" if path.is_dir() else "no rows"
            raise ReviewerError(f"{path} holds {holds}. Check the path.")
        yield found
