"""What has changed since an earlier export. Each export keeps a digest of every photo that its options admitted."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

import numpy as np

from reviewer.export import history, stored_rows
from reviewer.export.rows import Item, Omitted
from reviewer.export.text.base import Composer
from reviewer.messages import Message
from reviewer_db import Connection
from reviewer_db.queries import exports, photos

_DIGEST = "<u4"
# Stored digests were made of these fields, in this order. With any others, every photo would count as changed.
_digested_fields = attrgetter("crop", "disease", "pest", "further", "stage", "severity", "caption")


class Changes:
    """Call `add` for every admitted photo. An export of changes calls `replay` first, and `removed` per batch."""

    def __init__(self, conn: Connection, base: history.PastExport | None, size: int) -> None:
        self._conn, self._base = conn, base
        self._old_digests, self._new_digests, self._old_details = np.zeros((3, size), _DIGEST)
        if base:
            stored = np.frombuffer(zlib.decompress(exports.state(conn, base.manifest.id)), _DIGEST)
            self._old_digests[: len(stored)] = stored
        self._had_rows = self._old_digests > 0
        self._changed, self._has_rows = np.zeros((2, size), bool)
        self._composer: Composer | None = None

    def replay(self, format: str, composer: Composer) -> None:
        """Work out which photos have rows in the last whole export, once the exports of changes since are applied.

        Rows in another format cannot be compared. Then every photo that was admitted is taken to have had some.
        """
        earlier = history.chain(history.load(self._conn), self._base) if self._base else []
        chain = [export.manifest for export in earlier]
        if any(manifest.options.format != format for manifest in chain):
            return
        self._composer = composer
        self._had_rows[:] = False
        for manifest in reversed(chain):
            for part in map(stored_rows.unpack, exports.parts(self._conn, manifest.id)):
                added, removed = [item.photo for item in part.items], [entry.photo for entry in part.removed]
                self._had_rows[added], self._old_details[added] = True, list(map(self._detail, part.items))
                self._had_rows[removed], self._old_details[removed] = False, 0

    def add(self, item: Item) -> bool:
        """Return whether the photo is new, or a model would learn something else from it."""
        texts = [(turn.question, turn.answer) for turns in item.conversations for turn in turns]
        language = (item.caption_language,) if item.caption_language else ()
        digest = (
            zlib.crc32(ascii((item.sha256, item.split, _digested_fields(item.label), texts, *language)).encode()) | 1
        )
        changed = bool(digest != self._old_digests[item.photo] or self._detail(item) != self._old_details[item.photo])
        self._new_digests[item.photo], self._changed[item.photo] = digest, changed
        self._has_rows[item.photo] = changed or self._had_rows[item.photo]
        return changed

    def removed(self, ids: Iterable[int], left_out: Sequence[Omitted], roots: Mapping[int, str]) -> list[Omitted]:
        """Return those of `ids` that had rows and now have none.

        A photo whose file is only missing keeps its rows and its digest, so a later export finds any change to it.
        """
        reasons = {entry.photo: entry.reason for entry in left_out}
        missing = [entry.photo for entry in left_out if entry.cause == "missing"]
        self._has_rows[list(reasons)] = False
        self._new_digests[missing], self._has_rows[missing] = self._old_digests[missing], self._had_rows[missing]
        gone = photos.get(self._conn, [id for id in ids if self._had_rows[id] and not self._has_rows[id]])
        return [
            Omitted(id, photo.path, roots[photo.root], reasons.get(id, "no longer settled"))
            for id, photo in sorted(gone.items())
        ]

    def packed_digests(self) -> bytes:
        return zlib.compress(self._new_digests.tobytes(), 1)

    def remarks(self) -> Iterator[Message]:
        had, has = self._had_rows, self._has_rows
        new, changed, removed = (int(mask.sum()) for mask in (has & ~had, has & had & self._changed, had & ~has))
        if self._base and (new or changed or removed):
            yield Message("export.changes", number=self._base.number, new=new, changed=changed, removed=removed)
        elif self._base:
            yield Message("export.no_changes", number=self._base.number)

    def _detail(self, item: Item) -> int:
        detail = self._composer.detail(item) if self._composer else None
        return zlib.crc32(json.dumps(detail).encode()) | 1 if detail else 0
