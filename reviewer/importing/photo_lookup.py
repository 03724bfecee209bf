"""Which photo a row means, also where its path was written on another machine, or is only a name or an id."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from pathlib import Path
from urllib.parse import unquote

from reviewer.importing import folder
from reviewer.importing.infer_from_name import is_plain_folder, split_in, split_of_folder
from reviewer.importing.photo_paths import PhotoLocator, folded, imported_paths
from reviewer.importing.records import RowError, printable
from reviewer.labels import splits
from reviewer.photos.image_io import is_photo_name, photo_stem
from reviewer.photos.roots import Roots, path_prefix
from reviewer.storage.store import Destination, Store
from reviewer_db import Connection

_MAX_FILES_SEARCHED = 5_000_000
_FROM_ELSEWHERE = re.compile(r"/|\.\./|~/|[A-Za-z][\w+.-]*:")
_URL = re.compile(r"[A-Za-z][\w+.-]+:/|/data/(local-files|upload)/")
_UPLOADED = re.compile(r"(?:.*\bupload/\d+|.*/data/upload)/(?P<start>[0-9a-f]{8}-|[0-9a-f]{32}-)?(?P<name>[^/]+)")
"""Label Studio puts a random start on an upload's name."""
_RANDOM_END = re.compile(r"_(?!\d{7}|[A-Za-z][a-z]*\d*\.|[A-Z]+\d*\.)[A-Za-z\d]{7}(?=\.)")
"""Where it put none, Django added seven random characters to a name that was taken. A word or a number is not those."""


class PhotoFinder:
    def __init__(self, locator: PhotoLocator, imported: Callable[[], Iterable[str]], *, on_disk: bool) -> None:
        """`imported` gives the full paths of a project's photos. With `on_disk`, those under the root count too."""
        self._locator, self._imported, self._on_disk = locator, imported, on_disk
        self._prefix = path_prefix(locator.folder)
        self._is_folder = lru_cache(maxsize=4096)(os.path.isdir)

    def resolve(self, image: str, table_folder: str = "", split: str | None = None) -> str:
        """Return the photo's path from the root or, for an imported photo elsewhere, its full path.

        `table_folder` leads from the root to the table's own folder. Raise `RowError` unless exactly one photo fits.
        """
        within = self._locator.within(image)
        paths = [] if within is None else [within]
        if table_folder and within == image:
            paths.insert(0, table_folder + image)
        for path in paths:
            if self._on_disk and (existing := self._locator.on_disk(path)):
                return existing
        matches = self._best_matches(image)
        matches = [self._prefix + path for path in paths if self._prefix + path in matches][:1] or matches
        if len(matches) > 1 and split:
            matches = [path for path in matches if splits.standard_name(split) in _splits_in(path)] or matches
        if len(matches) > 1 and not self._locator.are_one_file(matches):
            first, second = (printable(path.removeprefix(self._prefix)) for path in matches[:2])
            raise RowError("importing.row.ambiguous_path", first=first, second=second)
        if matches:
            path = matches[0].removeprefix(self._prefix)
            return (self._on_disk and path != matches[0] and self._locator.on_disk(path)) or path
        if not self._on_disk:
            raise RowError("importing.row.not_imported")
        if within is None and os.path.exists(os.path.join(self._prefix, image)):
            raise RowError("importing.row.outside_folder", folder=printable(self._locator.folder))
        raise RowError("importing.row.no_such_file", folder=printable(self._locator.folder))

    def id_of(self, conn: Connection, roots: Roots, image: str) -> int:
        """Return the id of the imported photo that `resolve` finds."""
        path = self.resolve(image)
        return self._locator.find(conn, roots, [path])[path]

    def _best_matches(self, image: str) -> list[str]:
        """Return the photos whose paths end most like `image`."""
        if _URL.match(image):
            image = unquote(re.sub(r".*[?&]d=([^&]*).*", r"\1", image).partition("?")[0])
            if uploaded := _UPLOADED.fullmatch(image):
                name = uploaded["name"]
                original = name if uploaded["start"] else _RANDOM_END.sub("", name, count=1)
                return self._uploads.get(folded(name)) or self._uploads.get(folded(original), [])
            image = "/" + image.replace("\\", "/").lstrip("/")
        *above, name = folded(image).split("/")
        above = [part for part in above if part][::-1]
        ranked = defaultdict(list)
        for candidate in self._by_stem.get(photo_stem(name), ()):
            *folders, file_name = candidate.split("/")
            if is_photo_name(name) and folded(file_name) != name:
                continue
            shared = sum(takewhile(bool, map(str.__eq__, above, map(folded, reversed(folders)))))
            if shared == len(above) or self._differs_by_machine(image, folders, shared):
                ranked[shared, image.endswith(file_name)].append(candidate)
        return ranked[max(ranked)] if ranked else []

    def _differs_by_machine(self, image: str, folders: Sequence[str], shared: int) -> bool:
        """Return whether the first folder that differs is another machine's, and no other class, split or batch."""
        own = image.split("/")[-2 - shared]
        other = folders[-1 - shared] if shared < len(folders) else ""
        if split_in(own) and split_in(other):
            return splits.standard_name(split_in(own) or "") == splits.standard_name(split_in(other) or "")
        place = "/".join(folders[: -1 - shared])
        if f"{place}/".startswith(self._prefix) and self._is_folder(f"{place}/{own}"):
            return False
        if os.path.isfile(elsewhere := os.path.join(self._prefix, image)):
            candidate = "/".join((*folders, image.rpartition("/")[2]))
            return os.path.isfile(candidate) and os.path.getsize(elsewhere) == os.path.getsize(candidate)
        unnamed = is_plain_folder(other) or f"{'/'.join(folders)}/" == self._prefix
        return shared > 0 or (unnamed and (is_plain_folder(own) or bool(_FROM_ELSEWHERE.match(image))))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths_by_name = defaultdict(list)
        for path in dict.fromkeys((*self._imported(), *islice(self._walked(), _MAX_FILES_SEARCHED))):
            paths_by_name[photo_stem(folded(path.rpartition("/")[2]))].append(path)
        return paths_by_name

    @cached_property
    def _uploads(self) -> dict[str, list[str]]:
        """The photos, by the name that Django, under Label Studio, gives an uploaded file."""
        paths_by_name = defaultdict(list)
        for path in (path for paths in self._by_stem.values() for path in paths):
            name = folded(path.rpartition("/")[2])
            paths_by_name[re.sub(r"[^-\w.]", "", name.strip().replace(" ", "_"))].append(path)
            paths_by_name[re.sub(r"^[0-9a-f]{8}-(?=.)", "", name)].append(path)
        return {name: list(dict.fromkeys(paths)) for name, paths in paths_by_name.items()}

    def _walked(self) -> Iterator[str]:
        for parts, files in folder.walk(Path(self._prefix), []) if self._on_disk else ():
            start = self._prefix + "".join(f"{part}/" for part in parts)
            yield from (start + name for name in files if is_photo_name(name))


class ImportedPhotos:
    """Finds the photos that a project has. A path starts from `root` or, unless `only_under_root`, any of its roots."""

    def __init__(self, store: Store, root: Path, only_under_root: bool) -> None:
        with store.read() as conn:
            self._roots = Roots(store, conn)
        folders = [root] if only_under_root else {root, *self._roots.folders.values()}
        start = path_prefix(root) if only_under_root else ""

        def known_paths() -> Iterator[str]:
            return (path for path in imported_paths(Destination.of(store)) if path.startswith(start))

        self._locators = list(map(PhotoLocator, folders))
        self._finder = PhotoFinder(PhotoLocator(root), known_paths, on_disk=False)

    def ids(self, conn: Connection, images: Collection[str]) -> dict[str, int | ValueError]:
        """Return for each path the id of its photo, or why no single photo fits."""
        candidates: dict[str, set[int]] = {image: set() for image in images}
        for locator in self._locators:
            paths = {image: path for image in images if (path := locator.within(image))}
            ids = locator.find(conn, self._roots, paths.values())
            for image in (image for image, path in paths.items() if path in ids):
                candidates[image].add(ids[paths[image]])
        return {image: self._only_one(conn, image, photos) for image, photos in candidates.items()}

    def _only_one(self, conn: Connection, image: str, photos: set[int]) -> int | ValueError:
        if len(photos) > 1:
            return RowError("importing.row.several_roots")
        try:
            return min(photos) if photos else self._finder.id_of(conn, self._roots, image)
        except ValueError as error:
            return error


def _splits_in(path: str) -> Iterator[str]:
    return (splits.standard_name(split_of_folder(part) or part) for part in path.split("/")[-4:-1])
