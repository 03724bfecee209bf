"""How the disk spells a path. On Windows, macOS and memory cards, IMG_1.jpg also opens IMG_1.JPG."""

import os
import unicodedata
from contextlib import suppress
from functools import lru_cache


def folded(name: str) -> str:
    """Return the same text for names that differ only in case, or in how their accents are coded."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def respelled(path: str) -> tuple[str, ...]:
    """Return `path` with its accents coded each way, or nothing if it has none."""
    return () if path.isascii() else (unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))


class Speller:
    """Lists a folder only if another spelling of a name in it opens too.

    Inode numbers would be quicker, but some file systems give each spelling its own.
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
            others = {name.swapcase(), name.encode(errors="ignore").swapcase().decode(), *respelled(name)} - {name}
            return any(os.path.lexists(folder + other) for other in others)
        if folder not in self._ignores_case and name.swapcase() != name:
            self._ignores_case[folder] = os.path.lexists(folder + name.swapcase())
        return self._ignores_case.get(folder, False)


def _names_in(folder: str) -> frozenset[str]:
    with suppress(OSError):  # a folder can be open to reading its files, and closed to listing them
        return frozenset(os.listdir(folder))
    return frozenset()
