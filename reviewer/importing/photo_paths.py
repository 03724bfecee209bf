"""From the path in a row to a photo's place under a root, through links and other spellings of the path."""

import os
import stat
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.records import BAD_PHOTO_SIZE, RowError
from reviewer.photos import symlinks
from reviewer.photos.image_io import MAX_BYTES, NOT_A_PHOTO, is_photo_name
from reviewer.photos.roots import Roots, path_prefix
from reviewer.storage.store import Destination
from reviewer_db import Connection
from reviewer_db.queries import photos


def photo_folder(path: Path) -> Path:
    if not os.path.isdir(path):
        raise ReviewerError("importing.no_photo_folder", path=path)
    return path.resolve()


class PhotoLocator:
    """Looks up paths under one root folder, on the disk and in the project."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = path_prefix(folder)
        self._real = lru_cache(maxsize=4096)(lambda place: path_prefix(Path(os.path.realpath(folder / place))))
        self._is_linked = lru_cache(maxsize=4096)(lambda place: self._real(place) != path_prefix(folder / place))
        self._inside = (self._real(""), *symlinks.hub_blobs(folder))
        self._speller = _Speller()
        self._folded_ids: dict[int, int] | None = None
        self.linked_folders: set[str] = set()
        """The folders outside the root that links have led to."""

    def within(self, image: str) -> str | None:
        """Return the path from the root, or None where `image` leads outside it. This touches no photo."""
        if not (image.startswith(("../", "/")) or (":" in image and os.path.isabs(image))):
            return image
        place, _, name = image.rpartition("/")
        full = image if image.startswith(self._prefix) else self._real(place or "/") + name
        return full.removeprefix(self._prefix) if full.startswith(self._prefix) else None

    def find(self, conn: Connection, roots: Roots, paths: Collection[str]) -> dict[str, int]:
        """Return the ids of the known photos among `paths`, also by a full path, a link or other coding of accents."""
        ids = roots.photo_ids(conn, self.folder, paths)
        unusual = (p for p in paths if p not in ids and (not p.isascii() or self._is_linked(p.rpartition("/")[0])))
        aliases = {alias: path for path in unusual for alias in self._aliases(path)}
        aliases |= {path[len(self.folder.anchor) :]: path for path in paths if path.startswith(self.folder.anchor)}
        top = Path(self.folder.anchor)
        for alias, id in roots.photo_ids(conn, top, aliases).items():
            files = (self.folder / aliases[alias], top / alias)
            # Some disks hold two files whose names differ only in how their accents are coded.
            if alias.isascii() or not all(map(os.path.exists, files)) or self.are_one_file(files):
                ids[aliases[alias]] = id
        if self._speller.met_loose_folder and (unknown := [path for path in paths if path not in ids]):
            ids |= self._in_other_spelling(conn, roots, unknown)
        return ids

    def _in_other_spelling(self, conn: Connection, roots: Roots, paths: Collection[str]) -> dict[str, int]:
        """Return the ids of photos that are stored under another spelling, which the disk takes as the same."""
        if self._folded_ids is None:
            self._folded_ids, here = {}, folded(self._prefix)
            for root, folder in roots.folders.items():
                there = folded(path_prefix(folder))
                if here.startswith(there) or there.startswith(here):
                    self._folded_ids |= {hash(there + folded(path)): id for id, path in photos.paths_by_id(conn, root)}
        alike = {path: id for path in paths if (id := self._folded_ids.get(hash(folded(self._prefix + path))))}
        files = roots.files(photos.get(conn, alike.values()).values())
        return {path: id for path, id in alike.items() if self.are_one_file([files[id], self._prefix + path])}

    def are_one_file(self, files: Collection[str | Path]) -> bool:
        """Return whether these full paths differ only by links, or by spellings that the disk takes as the same."""
        real = {Path(os.path.realpath(file)) for file in files}
        return len(real) == 1 or (all(map(os.path.exists, real)) and len(set(map(self._as_listed, real))) == 1)

    def _as_listed(self, file: Path) -> str:
        top = Path(file.anchor).as_posix()
        return top + self._speller.spelled(top, file.as_posix()[len(top) :])

    def _aliases(self, path: str) -> list[str]:
        """Return other full paths of the same file, without their first slash or drive."""
        place, _, name = path.rpartition("/")
        others = [self._real(place) + name, *(self._prefix + spelling for spelling in _nfc_and_nfd(path))]
        return [other[len(self.folder.anchor) :] for other in others]

    def on_disk(self, path: str) -> str | None:
        """Return `path` as the file system spells it, if it is there. Raise `RowError` where it is no photo."""
        for spelling in (path, *_nfc_and_nfd(path)):
            try:
                status = os.lstat(self._prefix + spelling)
                if is_link := stat.S_ISLNK(status.st_mode):
                    status = os.stat(self._prefix + spelling)
            except OSError:
                continue
            if not stat.S_ISREG(status.st_mode):
                return None
            if not is_photo_name(path):
                raise RowError(NOT_A_PHOTO)
            if not 0 < status.st_size <= MAX_BYTES:
                raise RowError(BAD_PHOTO_SIZE)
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
    """Yield the full path of each photo that the project has."""
    if store := destination.existing():
        with store.read() as conn:
            for root, folder in Roots(store, conn).folders.items():
                start = path_prefix(folder)
                yield from (start + path for path in photos.paths(conn, root))


def folded(name: str) -> str:
    """Return the same text for names that differ only in case, or in how their accents are coded."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def _nfc_and_nfd(path: str) -> tuple[str, ...]:
    """Return `path` with its accents coded each way, or nothing if it has none."""
    return () if path.isascii() else (unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))


class _Speller:
    """Finds how the disk spells a path. On Windows, macOS and memory cards, IMG_1.jpg also opens IMG_1.JPG.

    A folder is listed only if another spelling of a name in it opens too. Inode numbers would be quicker, but some
    file systems give each spelling its own.
    """

    def __init__(self) -> None:
        self.met_loose_folder = False
        """Whether any folder so far has answered to two spellings."""
        self._ignores_case: dict[str, bool] = {}
        self._folders: dict[tuple[str, str], str] = {}
        self._names = lru_cache(maxsize=4096)(_names_in)
        self._by_folded = lru_cache(maxsize=4096)(lambda folder: {folded(name): name for name in self._names(folder)})

    def spelled(self, start: str, path: str) -> str:
        """Return `path`, which exists under the folder `start`, as the disk lists it. `start` ends in a slash."""
        place, slash, name = path.rpartition("/")
        if slash:
            if (start, place) not in self._folders:
                self._folders[start, place] = self.spelled(start, place) + "/"
            place = self._folders[start, place]
        folder = start + place
        if not self._is_loose(folder, name):
            return place + name
        self.met_loose_folder = True
        return place + (name if name in self._names(folder) else self._by_folded(folder).get(folded(name), name))

    def _is_loose(self, folder: str, name: str) -> bool:
        if not name.isascii():
            others = {name.swapcase(), name.encode(errors="ignore").swapcase().decode(), *_nfc_and_nfd(name)} - {name}
            return any(os.path.lexists(folder + other) for other in others)
        if folder not in self._ignores_case and name.swapcase() != name:
            self._ignores_case[folder] = os.path.lexists(folder + name.swapcase())
        return self._ignores_case.get(folder, False)


def _names_in(folder: str) -> frozenset[str]:
    with suppress(OSError):  # a folder can be open to reading its files, and closed to listing them
        return frozenset(os.listdir(folder))
    return frozenset()
