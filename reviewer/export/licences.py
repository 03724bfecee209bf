"""The licences of a project's photos and labels: as a user stated them, or as the files beside them give them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.export.rows import Item
from reviewer.labels import default_vocabulary, source_list
from reviewer.labels.source_list import SourceList
from reviewer.messages import Message
from reviewer.photos import symlinks
from reviewer.photos.roots import Roots
from reviewer.review.pseudonyms import Pseudonyms
from reviewer.storage.disk import PHOTOS
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import imports, photos, project

COLUMNS = ("name", "covers", "licence", "found_in")
_MAX_STATED, _MAX_FILE = 2000, 100_000
_FILE = re.compile(r"(?i)(?:licen[cs]e|copying)(?:[-_](?P<of>.+?))?(?:\.\w{1,4})?")
_LINKED_LICENCE = re.compile(r"(?i).*/(?:(?:licen[cs]e|copying)(?:\.(?:txt|md|rst))?|(?:common-)?licenses/[^/]+)")
_IN_CARD = re.compile(r"(?s)---\s*\n(?:(?!\n---).)*?(?<![^\n])license:[\s\[\"'-]*(?P<licence>\w[\w.-]*)")


@dataclass(frozen=True)
class Licence:
    name: str
    covers: str
    licence: str | None = None
    found_in: str | None = None
    """The name of a file, unless a user stated it."""
    text: str | None = None

    def without_text(self) -> dict[str, str | None]:
        return {column: getattr(self, column) for column in COLUMNS}

    def with_pseudonyms(self, pseudonyms: Pseudonyms) -> "Licence":
        """Rename a folder, source or file that is named after a person, as the export's rows do."""
        new_names = [names[self.name] for names in (pseudonyms.folders, pseudonyms.sources) if self.name in names]
        if not new_names and not (self.covers == "vocabulary" and pseudonyms.hides(self.name)):
            return self
        name = " and ".join(new_names) or "unnamed-vocabulary"
        return replace(self, name=name, found_in=self.found_in and "a file beside it")


class Contributors:
    """The photo folders and the sources that an export holds something from."""

    def __init__(self, conn: Connection, sources: SourceList, roots: Roots) -> None:
        """`sources` and `roots` have the names that the export gives them."""
        self._conn, self._sources, self._roots = conn, sources, roots
        self._folders, self._givers, self._brought_photos = set[str](), set[str](), set[int]()
        self._has_learned = False

    def add(self, items: Sequence[Item]) -> None:
        standing = [source.id for source in self._sources.sources]
        self._brought_photos |= imports.sources_that_brought(self._conn, [item.photo for item in items], standing)
        for item in items:
            self._folders.add(item.root)
            self._givers.update(item.givers, (turn.source for turns in item.conversations for turn in turns))
            self._has_learned |= item.learned

    def has_folder(self, id: int) -> bool:
        return self._roots.names[id] in self._folders

    def taken_from(self, id: int) -> str | None:
        """Return what a source gave. A dataset that brought the photos may be all that states their licence."""
        source = next(source for source in self._sources.sources if source.id == id)
        if source.versioned in self._givers or (self._has_learned and source_list.gives_diagnoses(source)):
            return "labels"
        return "photos" if source.kind == "dataset" and id in self._brought_photos else None


def of_project(store: Store, conn: Connection, only: Contributors | None = None) -> list[Licence]:
    """Return a licence, known or not, for each name of a photo folder, a source or a vocabulary.

    Every vocabulary is listed, since any name, description or wrong answer can come from it.
    """
    roots, sources = Roots(store, conn), source_list.load(conn)
    covers: dict[str, dict[str, None]] = defaultdict(dict)
    places: dict[str, list[Path]] = defaultdict(list)
    in_use = photos.roots_in_use(conn)
    for id, name in ((id, name) for id, name in roots.names.items() if id in in_use):
        if not only or only.has_folder(id):
            covers[name]["photos"] = None
        places[name].append(roots.folder(id))
    for source in reversed(sources.sources):
        if taken := only.taken_from(source.id) if only else "labels":
            covers[source.name][taken] = None
        # A table in memory has only a name, and the working folder's licence is not that table's.
        if (imported_from := Path(source.origin.get("imported from", ""))).is_absolute():
            places[source.name].append(imported_from)
    unpacked = store.folder / PHOTOS  # where a zip's licence can lie above its dataset
    for paths in places.values():
        paths += [above for path in paths for above in path.parents if unpacked in above.parents]
    for change in sources.vocabulary.changes:
        if change.action == "load" and change.name != default_vocabulary.TITLE:
            covers[re.sub("^of the ", "the ", change.name)]["vocabulary"] = None
    stated = project.licences(conn)
    licences = (Licence(name, " and ".join(kinds), stated.get(name) or None) for name, kinds in covers.items())
    return [licence if licence.licence else _from_files(licence, places[licence.name]) for licence in licences]


def state(store: Store, name: str, licence: str) -> Message:
    """Store the licence that a user states. Empty text withdraws what was stated."""
    licence = " ".join(licence.encode(errors="replace").decode().split())
    if len(licence) > _MAX_STATED:
        raise ReviewerError("export.licence.too_long", limit=_MAX_STATED)
    with store.read() as conn:
        names = [entry.name for entry in of_project(store, conn)]
    if not (matches := [known for known in names if known.casefold() == name.strip().casefold()]):
        raise ReviewerError("export.licence.unknown_name", name=name, choices=names)
    with store.write() as conn:
        for match in matches:
            project.set_licence(conn, match, licence)
    return Message("export.licence.stated" if licence else "export.licence.withdrawn", name=matches[0], licence=licence)


def _from_files(unknown: Licence, places: Iterable[Path]) -> Licence:
    """Look in a folder or beside a table for LICENSE-<table>, else LICENSE, else the `license` of a Hub card."""
    for place in places:
        with suppress(OSError):
            folder = place if place.is_dir() else place.parent
            matches = {file: _FILE.fullmatch(file.name) for file in sorted(folder.glob("[lLcC][iIoO][cCpP]*"))}
            for wanted in (place.stem, None):
                for file in (file for file, match in matches.items() if match and match["of"] == wanted):
                    if text := _start_of(file).strip("\n").rstrip():
                        title = " ".join(text.partition("\n")[0].strip("# ").split())[:200]
                        return replace(unknown, licence=title, found_in=file.name, text=text)
            if header := _IN_CARD.match(_start_of(folder / "README.md")):
                return replace(unknown, licence=header["licence"], found_in="README.md")
    return unknown


def _start_of(file: Path) -> str:
    if not (file.is_file() and _is_safe_to_quote(file)):
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MAX_FILE)


def _is_safe_to_quote(file: Path) -> bool:
    """A link in a downloaded dataset can lead to any file, even within its folder, and the card would publish that."""
    target = Path(os.path.realpath(file))
    if not file.is_symlink() or target.as_posix().startswith(symlinks.hub_blobs(file.parent)):
        return True
    if file.name == "README.md":
        return target.name == file.name
    is_own = _FILE.fullmatch(target.name) and not symlinks.target_outside(file, file.parent)
    return bool(is_own or _LINKED_LICENCE.fullmatch(target.as_posix()))
