"""Writes one import's rows, a short transaction at a time. What is already there is left as it is."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from reviewer.importing.locating import Locator
from reviewer.importing.naming import split_of_folder
from reviewer.importing.records import left_out, printable
from reviewer.importing.rows import Row
from reviewer.importing.survey import Survey, digest
from reviewer.photos.roots import Roots
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import imports, photos, queue, sources
from reviewer_db.records import Kind, Proposal

_QUEUED_PER_WRITE = 5000


@dataclass
class Writer:
    store: Store
    survey: Survey
    locator: Locator
    name: str
    kind: Kind
    source: int | None = None
    usable: int = 0
    new_photos: int = 0
    new_labels: int = 0
    updated: int = 0
    splits_kept: int = 0

    def write(self, batch: Sequence[Row]) -> None:
        with self.store.read() as conn:
            last = photos.last_id(conn)
            rows, known = self._located(conn, batch)
        if not rows:
            return
        repeated = self._repeated
        with self.store.write() as conn:
            roots = Roots(self.store, conn)
            if photos.last_id(conn) != last:  # another import is adding photos too
                known = self.locator.find(conn, roots, rows)
            new = {}
            if draws := {path: digest(self.survey.fingerprint + path) for path in rows if path not in known}:
                new = photos.add(conn, roots.id_of(conn, self.locator.folder), self._import(conn), draws)
            paths = {id: path for path, id in (known | new).items()}
            by_photo = {id: rows[path] for id, path in paths.items()}
            # A repeat must not bring back metadata that a later import replaced.
            described = {id: rows[path] for path, id in new.items()} if repeated else by_photo
            changed = self._assign_splits(conn, by_photo, paths) | self._merge_metadata(conn, described)
            self._propose(conn, by_photo)
        self.usable += len(rows)
        self.new_photos += len(new)
        self.updated += len(changed.difference(new.values()))

    def finish(self) -> None:
        """Show the source, and only then queue its photos, so that nobody is served one without its label."""
        with self.store.write() as conn:
            if self.source:
                sources.finish(conn, self.source, self.survey.fields)
            last = photos.last_id(conn)
        for first in range(1, last + 1, _QUEUED_PER_WRITE):
            with self.store.write() as conn:
                queue.add_new(conn, range(first, first + _QUEUED_PER_WRITE))
            time.sleep(0.005)  # a gap for reviewers' saves
        with self.store.write() as conn:
            imports.finish(conn, self._fingerprint)

    @property
    def _fingerprint(self) -> str:
        return f"{self.survey.fingerprint}:{self.name}"

    @cached_property
    def _repeated(self) -> bool:
        with self.store.read() as conn:
            return imports.was_finished(conn, self._fingerprint)

    def _import(self, conn: Connection) -> int:
        return imports.begin(conn, printable(str(self.survey.path)), self._fingerprint)

    def _located(self, conn: Connection, batch: Sequence[Row]) -> tuple[dict[str, Row], dict[str, int]]:
        """Rows by their photo's path, and the ids of photos already known, which need not be reachable at present."""
        paths = [self.locator.within(row.image) for row in batch]
        known = self.locator.find(conn, Roots(self.store, conn), [path for path in paths if path])
        located = {}
        for path, row in zip(paths, batch, strict=True):
            try:
                located[path if path in known else self.locator.on_disk(path)] = row
            except ValueError as error:
                self.survey.unusable.append(left_out(self.survey.path, row.number, row.image, str(error)))
        return located, known

    def _assign_splits(self, conn: Connection, rows: Mapping[int, Row], paths: Mapping[int, str]) -> set[int]:
        """A split that a table states outranks one read from a folder's name, and then stays."""
        current, assigned, root = photos.splits(conn, rows), {}, self.locator.folder.name
        for id, row in rows.items():
            split, stated = current.get(id, (None, False))
            if row.split and not stated:
                assigned[id] = (row.split, True)
            elif row.split:
                self.splits_kept += row.split != split
            elif not split and (folder := split_of_folder(f"{paths[id].rpartition('/')[0]}/{root}")):
                assigned[id] = (folder, False)
        if assigned:
            photos.assign_splits(conn, assigned)
        return {id for id, (split, _) in assigned.items() if split != current.get(id, (None,))[0]}

    def _merge_metadata(self, conn: Connection, rows: Mapping[int, Row]) -> set[int]:
        current = photos.get(conn, [id for id, row in rows.items() if row.extra])
        merged = {id: {**photo.metadata, **rows[id].extra} for id, photo in current.items()}
        if changed := {id: metadata for id, metadata in merged.items() if metadata != current[id].metadata}:
            self._import(conn)
            photos.set_metadata(conn, changed)
        return set(changed)

    def _propose(self, conn: Connection, rows: Mapping[int, Row]) -> None:
        labelled = {id: row for id, row in rows.items() if any(row.label)}
        if not labelled:
            return
        source = self.source = self.source or self._find_or_add_source(conn)
        covered = sources.photos_covered(conn, source, labelled)
        new = [
            Proposal(source, id, row.label, row.confidence, row.alternatives, row.raw)
            for id, row in labelled.items()
            if id not in covered
        ]
        if new:
            sources.add_proposals(conn, source, self._import(conn), new)
            self.new_labels += len(new)

    def _find_or_add_source(self, conn: Connection) -> int:
        for source in sources.list_all(conn):
            if (source.name, source.kind, source.fingerprint) == (self.name, self.kind, self.survey.fingerprint):
                return source.id
        origin = {"imported from": printable(str(self.survey.path)), "on": f"{datetime.now(UTC):%Y-%m-%d}"}
        return sources.add(conn, self.name, self.kind, self.survey.fingerprint, origin)
