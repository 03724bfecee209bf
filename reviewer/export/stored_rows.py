"""An export's rows, a batch at a time: as they wait on disk, and as the project keeps them."""

import json
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.export.rows import Item, Omitted, restored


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
