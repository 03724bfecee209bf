"""How far pairs of files differ. Each comparison opens both files, and so its result is kept in the database."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reviewer.errors import ReviewerError
from reviewer.photos import image_io, scan
from reviewer.photos.copies import alignment, pixel_comparison
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, photos
from reviewer_db.queries.copies import Difference, Pair

_PER_WRITE, _PICTURES_HELD = 200, 16


class Differences:
    """Use it in a `with` block, whose end saves the last results. `content` gives each photo's content."""

    def __init__(self, store: Store, conn: Connection, content: NDArray[Any]) -> None:
        self._store, self._conn, self._content = store, conn, content
        self._roots, self._known = Roots(store, conn), copies.compared(conn)
        self._unsaved: dict[Pair, Difference | None] = {}
        self._picture = lru_cache(_PICTURES_HELD)(self._read)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._save()

    def of(self, pair: Pair) -> Difference | None:
        """None while either file cannot be read."""
        if known := self._known.get(pair):
            return known
        one = self._picture(pair.one)
        other = one and self._picture(pair.other)
        difference = pixel_comparison.compare(one, other, cropped=pair.cropped) if one and other else None
        if difference or pair not in self._known:
            self._known[pair] = self._unsaved[pair] = difference
        if len(self._unsaved) >= _PER_WRITE:
            self._save()
        return difference

    def _read(self, content: int) -> alignment.Picture | None:
        """From any photo whose file still has that content."""
        for photo in photos.get(self._conn, np.flatnonzero(self._content == content).tolist()).values():
            file = self._roots.file(photo)
            if scan.is_as_it_was(photo, file) or scan.hashed(photo, file).sha256 == photo.sha256:
                with suppress(ReviewerError):  # `check` reports a photo that cannot be read
                    return alignment.Picture(image_io.reduced(file, alignment.SIDE))
        return None

    def _save(self) -> None:
        if self._unsaved:
            with self._store.write(durable=False) as conn:
                copies.add_comparisons(conn, self._unsaved)
            self._unsaved = {}
