"""From the path in a row to a photo's place under a root."""

import os
import stat
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.path_case import Speller, folded, respelled
from reviewer.photos import symlinks
from reviewer.photos.image_io import MAX_BYTES, NO_PHOTO, is_photo_name
from reviewer.photos.roots import Roots, prefix
from reviewer.storage.store import Destination
from reviewer_db import Connection
from reviewer_db.queries import photos


def photo_folder(path: Path) -> Path:
    if not os.path.isdir(path):
        raise ReviewerError(f"There is no folder of photos at {path}. Check the path.")
    return path.resolve()


class Locator:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = prefix(folder)
        self._real = lru_cache(maxsize=4096)(lambda place: prefix(Path(os.path.realpath(folder / place))))
        self._is_linked = lru_cache(maxsize=4096)(lambda place: self._real(place) != prefix(folder / place))
        self._inside = (self._real(""), *symlinks.hub_blobs(folder))
        self._speller = Speller()
        self._known: dict[int, int] | None = None
        self.linked_folders: set[str] = set()
        """The folders outside the root that links have led to."""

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
        for alias, id in roots.find(conn, top, aliases).items():
            files = (self.folder / aliases[alias], top / alias)
            # Some disks hold two files whose names differ only in how their accents are coded.
            if alias.isascii() or not all(map(os.path.exists, files)) or self.are_one_file(files):
                found[aliases[alias]] = id
        if self._speller.met_loose_folder and (unknown := [path for path in paths if path not in found]):
            found |= self._in_other_spelling(conn, roots, unknown)
        return found

    def _in_other_spelling(self, conn: Connection, roots: Roots, paths: Collection[str]) -> dict[str, int]:
        """Photos whose file, or a folder above it, is stored under another spelling that the disk takes as the same."""
        if self._known is None:
            self._known, here = {}, folded(self._prefix)
            for root, folder in roots.folders.items():
                there = folded(prefix(folder))
                if here.startswith(there) or there.startswith(here):
                    self._known |= {hash(there + folded(path)): id for id, path in photos.paths_by_id(conn, root)}
        alike = {path: id for path in paths if (id := self._known.get(hash(folded(self._prefix + path))))}
        files = roots.files(photos.get(conn, alike.values()).values())
        return {path: id for path, id in alike.items() if self.are_one_file([files[id], self._prefix + path])}

    def are_one_file(self, files: Collection[str | Path]) -> bool:
        """Whether these full paths differ only by links, or by spellings that the disk takes as the same."""
        real = {Path(os.path.realpath(file)) for file in files}
        return len(real) == 1 or (all(map(os.path.exists, real)) and len(set(map(self._as_listed, real))) == 1)

    def _as_listed(self, file: Path) -> str:
        top = Path(file.anchor).as_posix()
        return top + self._speller.spelled(top, file.as_posix()[len(top) :])

    def _aliases(self, path: str) -> list[str]:
        """Other full paths of the same file, less their first slash or drive."""
        place, _, name = path.rpartition("/")
        others = [self._real(place) + name, *(self._prefix + spelling for spelling in respelled(path))]
        return [other[len(self.folder.anchor) :] for other in others]

    def on_disk(self, path: str) -> str | None:
        """`path` as the file system spells it, if it is there. Raises ValueError where it is no photo."""
        for spelling in (path, *respelled(path)):
            try:
                found = os.lstat(self._prefix + spelling)
                if is_link := stat.S_ISLNK(found.st_mode):
                    found = os.stat(self._prefix + spelling)
            except OSError:
                continue
            if not stat.S_ISREG(found.st_mode):
                return None
            if not is_photo_name(path):
                raise ValueError(NO_PHOTO)
            if not 0 < found.st_size <= MAX_BYTES:
                raise ValueError(f"the file is empty, or larger than {MAX_BYTES // 10**6} MB")
            self._note_links(spelling, is_link=is_link)
            return self._speller.spelled(self._prefix, spelling)
        return None

    def _note_links(self, path: str, *, is_link: bool) -> None:
        place, _, name = path.rpartition("/")
        real = self._real(place)
        if is_link:  # a dataset can be all links, and `realpath` would look at every folder above each
            target = os.path.join(real, os.readlink(real + name))
            real = self._real(os.path.dirname(os.path.realpath(target) if os.path.islink(target) else target))
        if not real.startswith(self._inside):
            self.linked_folders.add(real)


def imported_paths(destination: Destination) -> Iterator[str]:
    """The full path of each photo that the project has."""
    if store := destination.existing():
        with store.read() as conn:
            for root, folder in Roots(store, conn).folders.items():
                start = prefix(folder)
                yield from (start + path for path in photos.paths(conn, root))
