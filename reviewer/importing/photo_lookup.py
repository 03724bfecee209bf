"""Which photo a row means, also where its path was written on another machine, or is only a name or an id."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from pathlib import Path
from urllib.parse import unquote

from reviewer.importing import folder
from reviewer.importing.infer_from_name import is_plain_folder, split_in
from reviewer.importing.path_case import folded
from reviewer.importing.photo_paths import Locator
from reviewer.labels import splits
from reviewer.photos.image_io import is_photo_name
from reviewer.photos.roots import Roots, prefix
from reviewer_db import Connection

_MOST_SEARCHED = 5_000_000
_HINT = "name the folder that the paths start from (--images)"
_FOREIGN = re.compile(r"/|\.\./|~/|[A-Za-z][\w+.-]*:")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]+:/|/data/(local-files|upload)/")
_UPLOADED = re.compile(r".*\bupload/\d+/(?:[0-9a-f]{8}-)?([^/]+)")  # Label Studio puts a random start on the name


class Finder:
    def __init__(self, locator: Locator, imported: Callable[[], Iterable[str]], *, on_disk: bool) -> None:
        """`imported` gives the full paths of a project's photos. With `on_disk`, those under the root count too."""
        self._locator, self._imported, self._on_disk = locator, imported, on_disk
        self._prefix = prefix(locator.folder)
        self._is_folder = lru_cache(maxsize=4096)(os.path.isdir)

    def resolve(self, image: str, beside: str = "", split: str | None = None) -> str:
        """The photo's path from the root or, for an imported photo elsewhere, its full path.

        `beside` leads from the root to the table's own folder. Raises ValueError, with the reason, unless exactly one
        photo fits.
        """
        within = self._locator.within(image)
        paths = [] if within is None else [within]
        if beside and within == image:
            paths.insert(0, beside + image)
        for path in paths:
            if self._on_disk and (found := self._locator.on_disk(path)):
                return found
        fitting = self._fitting(image)
        fitting = [self._prefix + path for path in paths if self._prefix + path in fitting][:1] or fitting
        if len(fitting) > 1 and split:
            in_split = [its for its in fitting if splits.usual(split) in map(splits.usual, its.split("/")[-4:-1])]
            fitting = in_split or fitting
        if len(fitting) > 1 and not self._locator.are_one_file(fitting):
            some = " and ".join(its.removeprefix(self._prefix) for its in fitting[:2])
            raise ValueError(f"it fits photos in several folders, such as {some}: give more of its path, or {_HINT}")
        if fitting:
            path = fitting[0].removeprefix(self._prefix)
            return (self._on_disk and path != fitting[0] and self._locator.on_disk(path)) or path
        if not self._on_disk:
            raise ValueError(f"it is no imported photo: {_HINT}")
        if within is None and os.path.exists(os.path.join(self._prefix, image)):
            raise ValueError(f"it is outside the photo folder {self._locator.folder}: {_HINT}")
        raise ValueError(
            f"there is no such file in {self._locator.folder}: import the photos' folder first, or {_HINT}"
        )

    def id_of(self, conn: Connection, roots: Roots, image: str) -> int:
        """As `resolve`, among imported photos alone."""
        path = self.resolve(image)
        return self._locator.find(conn, roots, [path])[path]

    def _fitting(self, image: str) -> list[str]:
        """The photos whose paths end most like `image`."""
        if _ADDRESS.match(image):
            image = unquote(re.sub(r".*[?&]d=([^&]*).*", r"\1", image).partition("?")[0])
            if uploaded := _UPLOADED.fullmatch(image):
                return self._uploads.get(folded(uploaded[1]), [])
            image = "/" + image.replace("\\", "/").lstrip("/")
        *above, name = folded(image).split("/")
        above = [part for part in above if part][::-1]
        ranked = defaultdict(list)
        for candidate in self._by_stem.get(_stem(name), ()):
            *theirs, their_name = candidate.split("/")
            if is_photo_name(name) and folded(their_name) != name:
                continue
            same = sum(takewhile(bool, map(str.__eq__, above, map(folded, reversed(theirs)))))
            if same == len(above) or self._may_differ(image, theirs, same):
                ranked[same, image.endswith(their_name)].append(candidate)
        return ranked[max(ranked)] if ranked else []

    def _may_differ(self, image: str, theirs: Sequence[str], same: int) -> bool:
        """Whether the first folder that differs is only another machine's, and not another class, split or batch."""
        own = image.split("/")[-2 - same]
        other = theirs[-1 - same] if same < len(theirs) else ""
        if split_in(own) and split_in(other):
            return splits.usual(split_in(own) or "") == splits.usual(split_in(other) or "")
        place = "/".join(theirs[: -1 - same])
        if f"{place}/".startswith(self._prefix) and self._is_folder(f"{place}/{own}"):
            return False
        if os.path.isfile(elsewhere := os.path.join(self._prefix, image)):
            candidate = "/".join((*theirs, image.rpartition("/")[2]))
            return os.path.isfile(candidate) and os.path.getsize(elsewhere) == os.path.getsize(candidate)
        unnamed = is_plain_folder(other) or f"{'/'.join(theirs)}/" == self._prefix
        return same > 0 or (unnamed and (is_plain_folder(own) or bool(_FOREIGN.match(image))))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in dict.fromkeys((*self._imported(), *islice(self._walked(), _MOST_SEARCHED))):
            found[_stem(folded(path.rpartition("/")[2]))].append(path)
        return found

    @cached_property
    def _uploads(self) -> dict[str, list[str]]:
        """By the name that Django, under Label Studio, gives an uploaded file."""
        found = defaultdict(list)
        for path in (path for paths in self._by_stem.values() for path in paths):
            found[re.sub(r"[^-\w.]", "", folded(path.rpartition("/")[2]).strip().replace(" ", "_"))].append(path)
            found[re.sub(r"^[0-9a-f]{8}-(?=.)", "", folded(path.rpartition("/")[2]))].append(path)
        return {name: list(dict.fromkeys(paths)) for name, paths in found.items()}

    def _walked(self) -> Iterator[str]:
        if not self._on_disk:
            return
        for parts, files in folder.walk(Path(self._prefix), []):
            start = self._prefix + "".join(f"{part}/" for part in parts)
            yield from (start + name for name in files if is_photo_name(name))


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if is_photo_name(name) else name
