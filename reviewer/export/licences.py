"""The licences of a project's photos and labels: as a user stated them, or as the files beside them give them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.labels import default_vocabulary, source_list
from reviewer.messages import Message
from reviewer.photos import symlinks
from reviewer.photos.roots import Roots
from reviewer.review.pseudonyms import Pseudonyms
from reviewer.storage.disk import PHOTOS
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import photos, project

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


def of_project(store: Store, conn: Connection) -> list[Licence]:
    """Return a licence, known or not, for each name of a photo folder, a source or a vocabulary."""
    roots, sources = Roots(store, conn), source_list.load(conn)
    covers: dict[str, dict[str, None]] = defaultdict(dict)
    places: dict[str, list[Path]] = defaultdict(list)
    in_use = photos.roots_in_use(conn)
    for id, name in ((id, name) for id, name in roots.names.items() if id in in_use):
        covers[name]["photos"] = None
        places[name].append(roots.folder(id))
    for source in reversed(sources.sources):
        covers[source.name]["labels"] = None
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
