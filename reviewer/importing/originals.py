"""Finding the project's own photo for a row that gives its SHA-256, or the name that an export gave its copy."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Protocol

from reviewer.errors import ReviewerError
from reviewer.importing.records import RowError, printable
from reviewer.jobs.progress import Progress
from reviewer.photos import export_copy, image_io, scan
from reviewer.photos.roots import Roots
from reviewer.storage.store import Store
from reviewer_db.queries import photos

HASH_HEADINGS = ("sha256", "sha 256")
_HASH = re.compile(r"[0-9a-f]{64}")
_EXPORTED_NAME = re.compile(r"(?:.*/)?([0-9]{7})(?:\.(?:jpg|png|webp))?")


class Exports(Protocol):
    """What an import needs to know of the project's exports."""

    @property
    def headings(self) -> Collection[str]:
        """The columns that an export adds to what is known of a photo."""

    @property
    def photo_rules(self) -> Mapping[int, Collection[int]]:
        """For each photo that has been copied into an export, the versions of the rules that it was written by."""

    def is_own_folder(self, folder: Path) -> bool: ...


class Original(NamedTuple):
    id: int
    file: str
    sha256: str | None
    split: str | None


class Originals:
    """Reads nothing until a row could be of either kind."""

    def __init__(
        self, store: Store, exports: Exports, root: Path, progress: Progress, *, is_of_trained_model: bool
    ) -> None:
        self._store, self.exports, self._root, self._progress = store, exports, root, progress
        self._in_export = lru_cache(maxsize=4096)(self._is_in_export)
        self._all_hashed, self._is_of_trained_model = False, is_of_trained_model
        self.has_altered_copies = False
        """Whether a trained model's row seems to hold an exported photo that was resized or saved again."""

    def find(self, path: str, data: bytes | None, sha256: str, source_path: str, table: Path) -> list[Original]:
        """Return the photo that a row means, or several of the same bytes. With none, its path is looked up as usual.

        `data` is the photo if the row holds it, and `table` the row's file. Raise `RowError` where it is in doubt.
        """
        path, sha256 = path.strip().replace("\\", "/"), sha256.strip().lower()
        if len(path) == 64 and _HASH.fullmatch(path.lower()) and not self._by_stem.get(path):
            path, sha256 = "", path.lower()
        name = _EXPORTED_NAME.fullmatch(path)
        exported = int(name[1]) if name and int(name[1]) in self.exports.photo_rules else None
        if not (exported or sha256):
            if self._is_of_trained_model and data and not path:  # `Dataset.map` drops the name of a photo that it saves
                self.has_altered_copies |= hashlib.sha256(data).hexdigest() not in self._by_hash
            return []
        places = (
            os.path.join(start, path) for start in (table.parent if table.is_absolute() else self._root, self._root)
        )
        file = next(filter(os.path.isfile, places), None) if path and not data else None
        known = self._files_named(path)
        if file and (file in known or os.path.realpath(file) in map(os.path.realpath, known)):
            return []
        named = self._photos.get(exported) if exported else None
        if alike := self._by_hash.get(sha256):
            for tail in filter(None, (source_path, None if named in alike else path)):
                alike = [photo for photo in alike if f"/{photo.file}".endswith(f"/{tail}")] or alike
            return [named] if named and named in alike else alike
        if named and self._is_meant(named, data, file, sha256):
            return [named]
        if self._is_of_trained_model and named:
            self.has_altered_copies |= not data or hashlib.sha256(data).hexdigest() not in self._by_hash
        return [] if path or data else self._by_hash_alone(sha256)

    def _is_meant(self, photo: Original, data: bytes | None, file: str | None, sha256: str) -> bool:
        """Other datasets number their files too, and so do the exports of other projects."""
        if data:
            return self._is_copy(photo, hashlib.sha256(data).hexdigest())
        if file:
            return self._holds_copy(photo, file)
        if sha256:
            return self._is_copy(photo, sha256)
        stem = f"{photo.id:07d}"
        others = (other for other in (*self._files_named(stem), *self._numbered.get(stem, ())) if other != photo.file)
        if other := next((other for other in others if not self._holds_copy(photo, other)), None):
            raise RowError("frames.row.exported_or_other", exported=printable(photo.file), other=printable(other))
        return True

    def _holds_copy(self, photo: Original, file: str) -> bool:
        if self._in_export(Path(os.path.abspath(file)).parent):
            return True
        try:
            return self._is_copy(photo, hashlib.sha256(image_io.read(Path(file))).hexdigest())
        except ReviewerError:
            return False

    def _is_in_export(self, folder: Path) -> bool:
        return any(map(self.exports.is_own_folder, (folder, *folder.parents[:3])))

    def _is_copy(self, photo: Original, sha256: str) -> bool:
        return sha256 == photo.sha256 or sha256 in self._exported_hashes(photo)

    def _exported_hashes(self, photo: Original) -> Iterable[str]:
        """An exported copy has lost its metadata, and so may have other bytes."""
        for rules in self.exports.photo_rules.get(photo.id, ()):
            with suppress(ReviewerError):
                yield export_copy.read(Path(photo.file), photo.sha256, rules).sha256

    def _by_hash_alone(self, sha256: str) -> list[Original]:
        """Nothing else names the photo, so the photos that are not hashed yet, and the exported copies, are read."""
        if not self._all_hashed and _HASH.fullmatch(sha256):
            self._all_hashed = True
            scan.check(self._store, ["unchecked"], self._progress)
            del self._photos, self._by_hash
        if matches := _HASH.fullmatch(sha256) and (self._by_hash.get(sha256) or self._by_exported_hash.get(sha256)):
            return matches
        raise RowError("frames.row.unknown_hash")

    def _files_named(self, path: str) -> list[str]:
        return self._by_stem.get(_stem(path), [])

    @cached_property
    def _photos(self) -> dict[int, Original]:
        found = {}
        with self._store.read() as conn:
            roots = Roots(self._store, conn)
            for batch in photos.batches(conn):
                for id, file in roots.files(batch.values()).items():
                    found[id] = Original(id, file, batch[id].sha256, batch[id].split)
        return found

    @cached_property
    def _by_hash(self) -> dict[str, list[Original]]:
        by_hash = defaultdict(list)
        for photo in self._photos.values():
            if photo.sha256:
                by_hash[photo.sha256].append(photo)
        return by_hash

    @cached_property
    def _by_exported_hash(self) -> dict[str, list[Original]]:
        by_hash = defaultdict(list)
        for photo in self._photos.values():
            for sha256 in set(self._exported_hashes(photo)):
                by_hash[sha256].append(photo)
        return by_hash

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return _by_stem(photo.file for photo in self._photos.values())

    @cached_property
    def _numbered(self) -> dict[str, list[str]]:
        """The photos under the root that are named as an export's are."""
        folders = ((f"{Path(place).as_posix()}/", names) for place, _, names in os.walk(self._root))
        files = chain.from_iterable((start + name for name in names) for start, names in folders)
        return _by_stem(
            file for file in files if image_io.is_photo_name(file) and _EXPORTED_NAME.fullmatch(_stem(file))
        )


def _by_stem(files: Iterable[str]) -> dict[str, list[str]]:
    by_stem = defaultdict(list)
    for file in files:
        by_stem[_stem(file)].append(file)
    return by_stem


def _stem(path: str) -> str:
    return os.path.splitext(path.rpartition("/")[2])[0]
