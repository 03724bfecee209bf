"""Copies that fingerprints miss, because they were cut off centre or set in a frame. Embeddings say where to look."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.errors import ReviewerError
from reviewer.photos import neighbours, overlap, pixels
from reviewer.photos.roots import Roots
from reviewer.progress import Progress
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import photos

_LOOKED_AT = "overlaps.txt"


def pairs(store: Store, conn: Connection, content: NDArray[Any], progress: Progress) -> Iterator[tuple[int, int]]:
    """Of contents, which `content` gives by photo. Each look takes both files, and so its result is cached."""
    photo_of = np.zeros(content.max() + 1, int)
    photo_of[content] = np.arange(len(content))
    close = sorted({its for its in neighbours.close_pairs(conn) if its[1] < len(photo_of) and photo_of[[*its]].all()})
    if not close:
        return
    roots = Roots(store, conn)
    store.cache.mkdir(exist_ok=True)
    with (store.cache / _LOOKED_AT).open("a+", encoding="ascii") as notes:
        notes.seek(0)
        known = {
            (int(one), int(other)): its == "yes" for one, other, its in re.findall(r"<(\d+) (\d+) (\w+)>", notes.read())
        }
        for done, pair in enumerate(close):
            if pair not in known:
                progress("Comparing photos that look alike", done, len(close))
                files = map(roots.file, photos.get(conn, photo_of[[*pair]].tolist()).values())
                with suppress(ReviewerError):  # `check` reports a photo that cannot be read
                    known[pair] = overlap.found(*(pixels.reduced(its, overlap.SOURCE_SIDE) for its in files))
                    notes.write(f"<{pair[0]} {pair[1]} {'yes' if known[pair] else 'no'}>\n")
            if known.get(pair):
                yield pair
