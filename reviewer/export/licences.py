"""The licences of a project's photos and labels: as a user stated them, or as the files beside them give them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reviewer.errors import ReviewerError
from reviewer.labels import default_vocabulary, source_list
from reviewer.photos import symlinks
from reviewer.photos.roots import Roots
from reviewer.results import Table
from reviewer.storage.disk import PHOTOS
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import project

MAX_STATED = 2000
_MAX_FILE = 100_000
_FILE = re.compile(r"(?i)(?:licen[cs]e|copying)(?:[-_](?P<of>.+?))?(?:\.\w{1,4})?")
_LINKED_LICENCE = re.compile(r"(?i).*/(?:(?:licen[cs]e|copying)(?:\.(?:txt|md|rst))?|(?:common-)?licenses/[^/]+)")
_IN_CARD = re.compile(r"(?s)---\s*\n(?:(?!\n---).)*?(?<![^\n])license:[\s\[\"'-]*(?P<licence>\w[\w.-]*)")


class Licence(NamedTuple):
    name: str
    covers: str
    licence: str | None = None
    found_in: str | None = None
    """The name of a file, unless a user stated it."""
    text: str | None = None


def of_project(store: Store, conn: Connection) -> list[Licence]:
    """One for each name of a photo folder, a source or a vocabulary."""
    roots, lineup = Roots(store, conn), source_list.load(conn)
    covers: dict[str, dict[str, None]] = defaultdict(dict)
    places: dict[str, list[Path]] = defaultdict(list)
    for id, name in roots.names.items():
        covers[name]["photos"] = None
        places[name].append(roots.folder(id))
    for source in reversed(lineup.sources):
        covers[source.name]["labels"] = None
        if imported_from := source.origin.get("imported from"):
            places[source.name].append(Path(imported_from))
    unpacked = store.folder / PHOTOS  # where a zip's licence can lie above its dataset
    for its in places.values():
        its += [above for place in its for above in place.parents if unpacked in above.parents]
    for change in lineup.vocabulary.changes:
        if change.action == "load" and change.name != default_vocabulary.TITLE:
            covers[re.sub("^of the ", "the ", change.name)]["vocabulary"] = None
    stated = project.licences(conn)
    return [
        Licence(name, " and ".join(its), *((stated[name],) if stated.get(name) else next(_found(places[name]), ())))
        for name, its in covers.items()
    ]


def table(store: Store, conn: Connection) -> Table:
    return Table(Licence._fields[:-1], (its[:-1] for its in of_project(store, conn)))


def state(store: Store, name: str, licence: str) -> str:
    """Empty text withdraws what was stated."""
    licence = " ".join(licence.encode(errors="replace").decode().split())
    if len(licence) > MAX_STATED:
        raise ReviewerError(f"A licence is stated in up to {MAX_STATED:,} characters. Give its name and a link.")
    with store.read() as conn:
        known = [its.name for its in of_project(store, conn)]
    if not (named := [its for its in known if its.casefold() == name.strip().casefold()]):
        raise ReviewerError(
            f"No photo folder, source or vocabulary is called {name!r}. Choose from: {', '.join(known)}."
        )
    with store.write() as conn:
        for its in named:
            project.set_licence(conn, its, licence)
    return (
        f"Exports now give the licence of {named[0]} as {licence}." if licence else f"{named[0]} has no stated licence."
    )


def _found(places: Iterable[Path]) -> Iterator[tuple[str, str, str | None]]:
    """In a folder or beside a table: LICENSE-<table>, else LICENSE, else the `license` of a Hub dataset's card."""
    for place in places:
        with suppress(OSError):
            folder = place if place.is_dir() else place.parent
            named = {file: _FILE.fullmatch(file.name) for file in sorted(folder.glob("[lLcC][iIoO][cCpP]*"))}
            for wanted in (place.stem, None):
                for file in (file for file, its in named.items() if its and its["of"] == wanted):
                    if text := _start_of(file).strip("\n").rstrip():
                        yield " ".join(text.partition("\n")[0].strip("# ").split())[:200], file.name, text
            if said := _IN_CARD.match(_start_of(folder / "README.md")):
                yield said["licence"], "README.md", None


def _start_of(file: Path) -> str:
    if not (file.is_file() and _is_what_it_is_called(file)):
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MAX_FILE)


def _is_what_it_is_called(file: Path) -> bool:
    """A link in a downloaded dataset can lead to any file, even within its folder, and the card would publish that."""
    target = Path(os.path.realpath(file))
    if not file.is_symlink() or target.as_posix().startswith(symlinks.hub_blobs(file.parent)):
        return True
    if file.name == "README.md":
        return target.name == file.name
    is_own = _FILE.fullmatch(target.name) and not symlinks.target_outside(file, file.parent)
    return bool(is_own or _LINKED_LICENCE.fullmatch(target.as_posix()))
