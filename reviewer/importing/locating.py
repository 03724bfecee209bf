"""From the path in a row to a photo's place under a root."""

import os
import stat
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.photos.pixels import MAX_BYTES, NO_PHOTO, is_photo_name
from reviewer.photos.roots import Roots, prefix
from reviewer.store import Destination
from reviewer_db import Connection
from reviewer_db.queries import photos


def photo_folder(path: Path) -> Path:
    if not os.path.isdir(path):
        raise ReviewerError(f"There is no folder of photos at {path}. Check the path.")
    return path.resolve()


def _respelled(path: str) -> tuple[str, ...]:
    return () if path.isascii() else (unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))


class Locator:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = prefix(folder)
        self._real = lru_cache(maxsize=4096)(lambda place: prefix(Path(os.path.realpath(folder / place))))
        self._is_linked = lru_cache(maxsize=4096)(lambda place: self._real(place) != prefix(folder / place))

    def within(self, image: str) -> str | None:
        """The path from the root, or None where `image` leads outside it. Touches no photo."""
        if not (image.startswith(("../", "/")) or (":" in image and os.path.isabs(image))):
            return image
        place, _, name = image.rpartition("/")
        full = image if image.startswith(self._prefix) else self._real(place or "/") + name
        return full.removeprefix(self._prefix) if full.startswith(self._prefix) else None

    def find(self, conn: Connection, roots: Roots, paths: Collection[str]) -> dict[str, int]:
        """The ids of the known photos among `paths`, also by a full path, a link or other coding of accents."""
        found = roots.find(conn, self.folder, paths)
        odd = (p for p in paths if p not in found and (not p.isascii() or self._is_linked(p.rpartition("/")[0])))
        aliases = {alias: path for path in odd for alias in self._aliases(path)}
        aliases |= {path[len(self.folder.anchor) :]: path for path in paths if path.startswith(self.folder.anchor)}
        top = Path(self.folder.anchor)
        return found | {aliases[alias]: id for alias, id in roots.find(conn, top, aliases).items()}

    def _aliases(self, path: str) -> list[str]:
        """Other full paths of the same file, less their first slash or drive."""
        place, _, name = path.rpartition("/")
        others = [self._real(place) + name, *(self._prefix + spelling for spelling in _respelled(path))]
        return [other[len(self.folder.anchor) :] for other in others]

    def on_disk(self, path: str) -> str | None:
        """`path` as the file system spells it, if it is there. Raises ValueError where it is no photo."""
        for spelling in (path, *_respelled(path)):
            try:
                found = os.stat(self._prefix + spelling)
            except OSError:
                continue
            if not stat.S_ISREG(found.st_mode):
                return None
            if not is_photo_name(path):
                raise ValueError(NO_PHOTO)
            if not 0 < found.st_size <= MAX_BYTES:
                raise ValueError(f"the file is empty, or larger than {MAX_BYTES // 10**6} MB")
            return spelling
        return None


def imported_paths(destination: Destination) -> Iterator[str]:
    """The full path of each photo that the project has."""
    if store := destination.existing():
        with store.read() as conn:
            for root, folder in Roots(store, conn).folders.items():
                start = prefix(folder)
                yield from (start + path for path in photos.paths(conn, root))
