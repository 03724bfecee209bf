"""A first reading of the whole input, so that a file that breaks half way writes nothing."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from reviewer.errors import ReviewerError
from reviewer.importing import rows
from reviewer.importing.formats import Input
from reviewer.importing.records import left_out
from reviewer.importing.rows import Row
from reviewer.labels.names import FIELDS
from reviewer.progress import Progress
from reviewer_db.records import LeftOut


def digest(text: str) -> int:
    """63 bits that are the same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


@dataclass
class Survey:
    source: Input
    subject: Callable[[Row], str]
    """What a row speaks of. Two rows with one subject must say the same."""
    rows: int = 0
    unlabelled: int = 0
    fingerprint: str = ""
    """Equal for inputs that say the same, however they were saved or sorted."""
    fields: set[str] = field(default_factory=set)
    extra_columns: set[str] = field(default_factory=set)
    conflicts: set[str] = field(default_factory=set)

    def batches(self, size: int, unusable: list[LeftOut], progress: Progress) -> Iterator[list[Row]]:
        """Read again, yielding the usable rows and adding the others to `unusable`."""
        batch: list[Row] = []
        for done, row in enumerate(rows.read(self.source), 1):
            if isinstance(row, LeftOut):
                unusable.append(row)
            elif self.conflicts and self.subject(row) in self.conflicts:
                reason = "another row says something else of this photo: keep one of them"
                unusable.append(left_out(self.source.path, row.number, row.image, reason))
            else:
                batch.append(row)
            if len(batch) == size:
                yield batch
                batch = []
                progress("Importing", done, self.rows)
        if batch:
            yield batch
        progress("Importing", self.rows, self.rows)


def survey(source: Input, subject: Callable[[Row], str], progress: Progress) -> Survey:
    found = Survey(source, subject)
    said: dict[int, int] = {}
    shapes: set[tuple[bool, ...]] = set()
    total = 0
    for found.rows, row in enumerate(rows.read(source), 1):
        if found.rows % 5000 == 0:
            progress("Reading", found.rows, None)
        if isinstance(row, LeftOut):
            continue
        about, content = digest(subject(row)), digest(row.content())
        if about not in said:
            said[about] = content
            total += content
        elif said[about] != content:
            found.conflicts.add(subject(row))
            total += content
        shapes.add(tuple(map(bool, row.label)))
        found.unlabelled += not any(row.label)
        found.extra_columns.update(row.extra)
    if not found.rows:
        holds = "no photos" if source.path.is_dir() else "no rows"
        raise ReviewerError(f"{source.path} holds {holds}. Check the path.")
    found.fields = {name for shape in shapes for name, given in zip(FIELDS, shape, strict=True) if given}
    found.fingerprint = f"{total:x}"
    return found
