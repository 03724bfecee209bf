"""Writes one import's rows, a short transaction at a time. What is already there is left as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from reviewer.batches import batched
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.infer_from_name import split_of_folder
from reviewer.importing.photo_paths import Locator
from reviewer.importing.records import printable
from reviewer.importing.validate import Survey
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels import voting
from reviewer.photos.roots import Roots
from reviewer.review.initial_form import lacks_consensus
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.bulk import hash_text
from reviewer_db.queries import imports, photos, questions, queue, sources
from reviewer_db.records import Kind, Proposal

# The queue is ordered both by id and at random. Photos that are close in both touch few of its pages; among millions,
# each would otherwise touch a page of its own.
_BLOCK, _QUEUED_PER_WRITE = 100_000, 5000


@dataclass
class Writer:
    store: Store
    survey: Survey
    locator: Locator
    name: str
    kind: Kind
    members: Sequence[str] = ()
    quorum: int = 0
    source: int | None = None
    usable: int = 0
    new_photos: int = 0
    new_labels: int = 0
    new_conversations: int = 0
    undecided: int = 0
    fallbacks: int = 0
    updated: int = 0
    splits_kept: int = 0

    def write(self, batch: Sequence[tuple[str, Row]]) -> None:
        """Each row comes after its photo's path."""
        rows: dict[str, Row] = {}
        for path, row in batch:
            rows.setdefault(path, row)
        if not rows:
            return
        with self.store.read() as conn:
            last = photos.last_id(conn)
            known = self.locator.find(conn, Roots(self.store, conn), rows)
        repeated = self._repeated
        with self.store.write() as conn:
            vocabularies.start_if_empty(conn)
            roots = Roots(self.store, conn)
            if photos.last_id(conn) != last:  # another import is adding photos too
                known = self.locator.find(conn, roots, rows)
            new = {}
            if draws := {path: hash_text(self.survey.fingerprint + path) for path in rows if path not in known}:
                new = photos.add(conn, roots.id_of(conn, self.locator.folder), self._import(conn), draws)
            ids = known | new
            paths = {id: path for path, id in ids.items()}
            by_photo = {id: rows[path] for id, path in paths.items()}
            # A repeat must not bring back metadata that a later import replaced.
            described = {id: rows[path] for path, id in new.items()} if repeated else by_photo
            changed = self._assign_splits(conn, by_photo, paths) | self._merge_metadata(conn, described)
            self._propose(conn, by_photo)
            if asked := [(ids[path], row.number, row.conversation) for path, row in batch if row.conversation]:
                self.new_conversations += questions.add(conn, self._source(conn), asked)
        self.usable += len(rows)
        self.new_photos += len(new)
        self.updated += len(changed.difference(new.values()))

    def finish(self) -> None:
        """Show the source, and only then queue its photos, so that nobody is served one without its label."""
        with self.store.write() as conn:
            if self.source:
                sources.finish(conn, self.source, self.survey.fields)
            last = photos.last_id(conn)
        for block in range(1, last + 1, _BLOCK):
            with self.store.read() as conn:
                ids = queue.lacking(conn, range(block, block + _BLOCK))
            for batch in batched(ids, _QUEUED_PER_WRITE):
                with self.store.write() as conn:
                    queue.add_new(conn, batch)
                self.store.give_way()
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
        labelled = {id: row for id, row in rows.items() if any(row.label) or any(any(its) for _, its in row.votes)}
        if not labelled:
            return
        source = self._source(conn)
        covered = sources.photos_covered(conn, source, labelled)
        vocabulary = vocabularies.load(conn) if self.members else None
        new = [
            voting.proposal(source, id, row.votes, row.label, self.quorum, vocabulary)
            if vocabulary
            else Proposal(source, id, row.label, row.confidence, row.alternatives, row.raw, (), row.fallback)
            for id, row in labelled.items()
            if id not in covered
        ]
        if new:
            sources.add_proposals(conn, source, self._import(conn), new)
            self.new_labels += len(new)
            self.undecided += sum(map(lacks_consensus, new))
            self.fallbacks += sum(proposal.fallback for proposal in new)

    def _source(self, conn: Connection) -> int:
        if self.source is not None:
            return self.source
        fingerprint = f"{self.survey.fingerprint}/{self.quorum}" if self.members else self.survey.fingerprint
        for source in sources.list_all(conn):
            if (source.name, source.kind, source.fingerprint) == (self.name, self.kind, fingerprint):
                self.source = source.id
        if self.source is None:
            origin = {"imported from": printable(str(self.survey.path)), "on": f"{datetime.now(UTC):%Y-%m-%d}"}
            self.source = sources.add(conn, self.name, self.kind, fingerprint, origin, self.members, self.quorum)
        return self.source
