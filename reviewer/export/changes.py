"""What has changed since an earlier export. Each export keeps a digest of every photo that was within its reach."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from reviewer.export.options import numbered
from reviewer.export.rows import Item, Omitted
from reviewer.export.stored_rows import Part
from reviewer.export.text.base import Composer
from reviewer.plurals import listed
from reviewer_db import Connection
from reviewer_db.queries import exports, photos
from reviewer_db.records import Export

_STORED = "<u4"


class Changes:
    """Call `add` for every photo within reach. An export of changes calls `recall` first, and `removed` per batch."""

    def __init__(self, conn: Connection, base: Export | None, size: int) -> None:
        self._conn, self._base = conn, base
        self._before, self._now = np.zeros(size, _STORED), np.zeros(size, _STORED)
        if base:
            then = np.frombuffer(zlib.decompress(exports.state(conn, base.id)), _STORED)
            self._before[: len(then)] = then
        self._had_rows = self._before > 0
        self._changed, self._has_rows = np.zeros(size, bool), np.zeros(size, bool)
        self._composer: Composer | None = None
        self._details = np.zeros(size, _STORED)

    def recall(self, format: str, composer: Composer) -> None:
        """Work out which photos have rows in the last whole export, once the exports of changes since are applied.

        Rows in another format cannot be compared. Then every photo that was within reach is taken to have had some.
        """
        chain = _chain(exports.list_all(self._conn), self._base)
        if any(export.manifest["options"]["format"] != format for export in chain):
            return
        self._composer = composer
        self._had_rows[:] = False
        for export in chain:
            for part in map(Part.unpacked, exports.parts(self._conn, export.id)):
                added, removed = ([entry.photo for entry in entries] for entries in (part.items, part.removed))
                self._had_rows[added], self._details[added] = True, [self._detail(item) for item in part.items]
                self._had_rows[removed], self._details[removed] = False, 0

    def add(self, item: Item) -> bool:
        """Whether it is new, or a model would learn something else from it."""
        texts = [its[:2] for conversation in item.conversations for its in conversation]
        self._now[item.photo] = digest = zlib.crc32(ascii((item.sha256, item.split, item.label[:], texts)).encode()) | 1
        changed = bool(digest != self._before[item.photo] or self._detail(item) != self._details[item.photo])
        self._changed[item.photo] = changed
        self._has_rows[item.photo] = changed or self._had_rows[item.photo]
        return changed

    def removed(self, ids: Iterable[int], left_out: Sequence[Omitted], roots: Mapping[int, str]) -> list[Omitted]:
        """Return those of `ids` that had rows and now have none.

        A photo that is only out of reach keeps its rows and its digest, so a later export finds any change to it.
        """
        away = [entry.photo for entry in left_out if entry.reason.startswith("missing")]
        self._has_rows[[entry.photo for entry in left_out]] = False
        self._now[away], self._has_rows[away] = self._before[away], self._had_rows[away]
        gone = photos.get(self._conn, [id for id in ids if self._had_rows[id] and not self._has_rows[id]])
        reasons = {its.photo: its.reason for its in left_out}
        return [
            Omitted(id, its.path, roots[its.root], reasons.get(id, "no longer settled"))
            for id, its in sorted(gone.items())
        ]

    def state(self) -> bytes:
        return zlib.compress(self._now.tobytes(), 1)

    def remarks(self) -> Iterator[str]:
        was, stays = self._had_rows, self._has_rows
        kinds = {"new": stays & ~was, "changed": stays & was & self._changed, "removed": was & ~stays}
        counts = {name: int(its.sum()) for name, its in kinds.items()}
        if self._base:
            found = listed(counts) if any(counts.values()) else "no label has changed"
            yield f"Since export {self._base.number}: {found}."

    def _detail(self, item: Item) -> int:
        detail = self._composer.detail(item) if self._composer else None
        return zlib.crc32(json.dumps(detail).encode()) | 1 if detail else 0


def _chain(earlier: Sequence[Export], last: Export | None) -> list[Export]:
    """Return `last` after the exports that it holds the changes to, beginning with a whole one."""
    chain = []
    while last:
        chain.append(last)
        since = last.manifest["options"]["since"]
        last = numbered(earlier, since) if since else None
    return chain[::-1]
