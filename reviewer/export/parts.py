"""An export's rows, a batch at a time: as they wait on disk, and as the project keeps them."""

import json
import pickle
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, Self, TypeVar

from reviewer.export.items import Item, Omitted, restored
from reviewer.store import Store

T = TypeVar("T")


class Part(NamedTuple):
    items: Sequence[Item]
    left_out: Sequence[Omitted]
    missing: Sequence[Omitted]
    """Among the items, with a file that cannot be read."""
    removed: Sequence[Omitted]
    """In the export that this one holds the changes to, and now to be taken out of it."""

    def packed(self) -> bytes:
        return zlib.compress(json.dumps(self, separators=(",", ":"), check_circular=False).encode(), 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> "Part":
        items, *lists = json.loads(zlib.decompress(packed))
        return cls(list(map(restored, items)), *([Omitted(*row) for row in rows] for rows in lists))


class Spool(Generic[T]):
    """A list in a file that has no name. It is in the project, since the system's temporary folder can be memory."""

    def __init__(self, store: Store) -> None:
        self._file, self._length = tempfile.TemporaryFile(dir=store.folder), 0  # noqa: SIM115 (closed by __exit__)

    def extend(self, values: Iterable[T]) -> None:
        for value in values:
            pickle.dump(value, self._file)
            self._length += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()
