"""What searches read, kept in memory. Each part is read again only when what it holds has changed."""

import json
import threading
from array import array
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from reviewer.garbage_collection import infrequent_gc
from reviewer.labels import source_list
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.labels.vocabulary import Vocabulary
from reviewer.memory_cache import MemoryCache
from reviewer.packed_texts import DistinctTexts, PackedTexts
from reviewer.review import caption_index
from reviewer.snapshot import build
from reviewer.snapshot.final_arrays import parse_numbers
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer_db import Connection
from reviewer_db.queries import browse, events, label_values, project
from reviewer_db.records import Diagnosis, Status
from reviewer_db.shared_edits import NO_EDITS

STATUSES: tuple[Status, ...] = ("awaiting review", "settled", "disputed", "rejected")


class Standing(NamedTuple):
    """By photo, an index into `STATUSES` and one into `classes`: its final class if settled, else the proposed one."""

    stamp: object
    seq: int
    status: Array
    class_: Array
    classes: dict[Diagnosis, int]


class Index:
    """Take `lock` before the transaction that uses this begins, so that no older reading follows a newer."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.cache = MemoryCache()
        """This needs no `lock`."""
        self._standing: Standing | None = None
        self._written: dict[int, str] = {}
        """Each decision's note and changed caption, as far as the event `_written_until`."""
        self._written_until = 0

    def standing(self, conn: Connection, snapshot: Snapshot, names: Vocabulary) -> Standing:
        seq, before = events.last_seq(conn), self._standing
        proposed = [diagnosis_of(entry.label) for entry in snapshot.labels]
        is_kept = before and before.stamp == snapshot.stamp
        changed = browse.decided_since(conn, before.seq) if before and is_kept else None
        for partly in (True, False) if changed is not None else (False,):
            classes = dict(before.classes) if before and partly else {}
            class_ = np.array([classes.setdefault(each, len(classes)) for each in proposed])[snapshot.reference]
            status = np.zeros(snapshot.size, np.int8)
            if before and partly:
                same = ~flags(snapshot.size, changed or ())
                status[same], class_[same] = before.status[same], before.class_[same]
            for name, value, listed in browse.final_groups(conn, changed if partly else None):
                ids = (ids := parse_numbers([listed]))[ids < snapshot.size]
                status[ids] = STATUSES.index(name)
                if name == "settled":
                    final = diagnosis_of(names.canonical_label(label_values.label(conn, value)))
                    class_[ids] = classes.setdefault(final, len(classes))
            self._standing = Standing(snapshot.stamp, seq, status, class_, classes)
            # Final labels follow a change of settings some transactions after its event.
            if np.count_nonzero(status) == project.counts(conn).done:
                break
        assert self._standing
        return self._standing

    @infrequent_gc()
    def texts(self, conn: Connection, snapshot: Snapshot) -> "Texts":
        captions = caption_index.of_machines(conn)
        stamp = (snapshot.size, project.counts(conn).edition, list(snapshot.facets))
        names = self.cache.get("names", stamp, lambda: _read_names(conn, snapshot))
        sources = replace(source_list.load(conn), edits=NO_EDITS)
        others = self.cache.get("others", build.stamp(conn, sources), lambda: _read_other_captions(conn, sources.ids))
        for batch in browse.stream_written(conn, self._written_until):
            self._written |= {seq: f"{note or ''}\n{caption or ''}".casefold() for seq, note, caption in batch}
        self._written_until = events.last_seq(conn)
        return Texts(names, captions.texts.folded, captions.text, others, self._written)


class Texts(NamedTuple):
    """The texts that words are looked for in, case-folded."""

    names: PackedTexts
    """By photo, its path and those of its metadata's values that no filter offers."""
    captions: PackedTexts
    caption_of: Array
    others: "OtherCaptions"
    written: dict[int, str]

    def holding(self, conn: Connection, word: str, among: Array) -> Array:
        """Flag those of the flagged photos that have a word in any of their texts."""
        numbers = [seq for seq, text in self.written.items() if word in text]
        found = flags(len(among), browse.photos_of_standing(conn, numbers))
        found |= flags(len(among), self.others.holding(word))
        ids = np.flatnonzero(among[: len(self.caption_of)])
        used = np.flatnonzero(flags(len(self.captions), self.caption_of[ids]))
        in_caption = np.zeros(len(self.captions), bool)
        in_caption[used] = self.captions.holding(word, used)
        found[ids] |= in_caption[self.caption_of[ids]]
        rest = np.flatnonzero(among & ~found)
        found[rest] = self.names.holding(word, rest)
        return np.asarray(found & among)


class OtherCaptions(NamedTuple):
    """The sources' captions that are not under review. Each is a photo, and a number in the case-folded `texts`."""

    texts: PackedTexts
    photos: Array
    numbers: Array

    def holding(self, word: str) -> Array:
        return np.asarray(self.photos[self.texts.holding(word)[self.numbers]])


def flags(size: int, ids: str | Collection[int] | Array) -> Array:
    """Flag these photos, which may be given as text with commas between. Those from `size` on are left out."""
    numbers = parse_numbers([ids]) if isinstance(ids, str) else np.asarray(ids, np.int64)
    flagged = np.zeros(size, bool)
    flagged[numbers[numbers < size]] = True
    return flagged


def _read_other_captions(conn: Connection, sources: Collection[int]) -> OtherCaptions:
    """Leave out the caption under review, so that words which a shared edit took from it are no longer found."""
    arrived = caption_index.as_arrived(conn)
    texts, photos, numbers = DistinctTexts(), array("i"), array("i")
    for batch in browse.stream_captions(conn, sources):
        for photo, caption in batch:
            if caption != arrived.texts[arrived.text.item(photo)]:
                photos.append(photo)
                numbers.append(texts.add(caption))
    return OtherCaptions(texts.folded, np.array(photos, np.int32), np.array(numbers, np.int32))


def _read_names(conn: Connection, snapshot: Snapshot) -> PackedTexts:
    @lru_cache(maxsize=4096)
    def unlisted(metadata: str | None) -> str:
        values = json.loads(metadata).items() if metadata else ()
        return "".join(f"\n{value}" for name, value in values if name not in snapshot.facets)

    names = PackedTexts()
    for batch in browse.stream_names(conn):
        for id, path, metadata in batch:
            names.extend(repeat("", id - len(names)))
            names.append((path + unlisted(metadata)).casefold())
    names.extend(repeat("", snapshot.size - len(names)))
    return names
