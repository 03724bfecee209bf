"""What has changed since an earlier export. Each export keeps a digest of every photo that was within its reach."""

import zlib
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from reviewer.export.items import Item, Omitted
from reviewer.plurals import listed
from reviewer_db import Connection
from reviewer_db.queries import exports, photos
from reviewer_db.records import Export

_STORED = "<u4"


class Changes:
    def __init__(self, conn: Connection, base: Export | None, size: int) -> None:
        self._conn, self._base = conn, base
        self._before, self._now = np.zeros(size, _STORED), np.zeros(size, _STORED)
        if base:
            then = np.frombuffer(zlib.decompress(exports.state(conn, base.id)), _STORED)
            self._before[: len(then)] = then

    def add(self, item: Item) -> bool:
        """Whether it is new, or a model would learn something else from it."""
        texts = [its[:2] for conversation in item.conversations for its in conversation]
        self._now[item.photo] = digest = zlib.crc32(ascii((item.sha256, item.split, item.label[:], texts)).encode()) | 1
        return bool(digest != self._before[item.photo])

    def removed(self, ids: Iterable[int], left_out: Iterable[Omitted], roots: Mapping[int, str]) -> list[Omitted]:
        """Those of `ids` that the earlier export held, and that have not been added."""
        gone = photos.get(self._conn, [id for id in ids if self._before[id] and not self._now[id]])
        reasons = {its.photo: its.reason for its in left_out}
        return [
            Omitted(id, its.path, roots[its.root], reasons.get(id, "no longer settled"))
            for id, its in sorted(gone.items())
        ]

    def state(self) -> bytes:
        return zlib.compress(self._now.tobytes(), 1)

    def remarks(self) -> Iterator[str]:
        was, stays = self._before > 0, self._now > 0
        kinds = {"new": stays & ~was, "changed": stays & was & (self._before != self._now), "removed": was & ~stays}
        counts = {name: int(its.sum()) for name, its in kinds.items()}
        if self._base:
            found = listed(counts) if any(counts.values()) else "no label has changed"
            yield f"Since export {self._base.number}: {found}."
