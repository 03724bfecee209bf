"""Importing one input as photos and a source of labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.datasets import council_votes
from reviewer.importing.extract import Unpacker
from reviewer.importing.infer_from_name import source_identity, split_of_folder
from reviewer.importing.inputs import PhotoInput
from reviewer.importing.photo_lookup import PhotoFinder
from reviewer.importing.photo_paths import PhotoLocator, imported_paths
from reviewer.importing.records import printable
from reviewer.importing.summary import Interpretation, Outcome, counts, imported
from reviewer.importing.validate import ValidatedRows
from reviewer.jobs.progress import Progress
from reviewer.labels import source_list, vocabulary
from reviewer.labels.consensus import council_proposal, default_quorum
from reviewer.messages import Message
from reviewer.photos.roots import Roots
from reviewer.review.initial_form import lacks_consensus
from reviewer.spool import Spool
from reviewer.storage.store import Destination, Store
from reviewer_db import Connection
from reviewer_db.hashes import hash_text
from reviewer_db.queries import imports, photos, questions, queue, sources
from reviewer_db.records import Proposal, SourceKind

# The queue is ordered both by id and at random. Photos that are close in both touch few of its pages; among millions,
# each would otherwise touch a page of its own.
_BLOCK, _QUEUED_PER_WRITE = 100_000, 5000


def import_rows(
    destination: Destination, table: PhotoInput, quorum: int | None, unpacker: Unpacker, progress: Progress
) -> Outcome:
    locator, mapping, members = PhotoLocator(table.root), table.parser.mapping, list[str]()
    finder = PhotoFinder(locator, partial(imported_paths, destination), on_disk=True)
    source_identity(table.name, table.kind, [])  # a bad name is refused before a long read

    @lru_cache(maxsize=64)
    def subfolder(file: Path) -> str:
        """Return the path from the root to a table's folder, with a slash, if that is below the root."""
        folder = file.parent.resolve()
        is_below = file.is_file() and table.root in folder.parents
        return folder.relative_to(table.root).as_posix() + "/" if is_below else ""

    def written(row: Row) -> str:
        return subfolder(row.file) + (locator.within(row.image) or row.image)

    def resolved(row: Row) -> str:
        if mapping.embeds_photos and row.image in table.parser.unpacked:
            return row.image
        return finder.resolve(row.image, subfolder(row.file), row.split)

    parsed = table.parser.parse(table.records())
    if mapping.labellers or "member" in mapping.columns:
        parsed = council_votes.gather(parsed, resolved, members)
    with Spool[Any]() as spool:
        rows = ValidatedRows(table.files[0], spool)
        rows.read(parsed, written, resolved, progress)
        if members and (quorum or 0) > len(members):
            raise ReviewerError("importing.quorum_too_high", quorum=quorum, members=len(members))
        if not rows.count:
            return Outcome(left_out=rows.left_out)
        unpacker.commit()
        store = destination.open()
        with store.read() as conn:
            name, kind = source_identity(table.name, table.kind, sources.list_all(conn))
        quorum = (quorum or default_quorum(len(members))) if members else 0
        writer = _Writer(store, rows, locator, name, kind, members, quorum)
        for batch in filter(None, rows.batches(progress)):
            writer.write(batch)
    if not writer.usable_rows:
        return Outcome(left_out=rows.left_out)
    writer.finish()
    messages = [_headline(writer, unpacker.dry_run), *_remarks(writer, table.interpretation)]
    is_redundant = rows.path.is_dir() and not (writer.source or writer.new_photos or writer.updated_photos)
    return Outcome(messages, rows.left_out, writer.usable_rows, writer.new_photos, writer.new_labels, 0, is_redundant)


@dataclass
class _Writer:
    """Stores a source's rows, a short transaction at a time, and counts what is new. What is stored already stays."""

    store: Store
    rows: ValidatedRows
    locator: PhotoLocator
    name: str
    kind: SourceKind
    members: Sequence[str] = ()
    quorum: int = 0
    source: int | None = None
    usable_rows: int = 0
    new_photos: int = 0
    new_labels: int = 0
    new_conversations: int = 0
    without_consensus: int = 0
    fallbacks: int = 0
    updated_photos: int = 0
    splits_kept: int = 0

    def __post_init__(self) -> None:
        self._fingerprint = f"{self.rows.fingerprint}:{self.name}"
        with self.store.read() as conn:
            self._is_repeat = imports.was_finished(conn, self._fingerprint)

    def write(self, batch: Sequence[tuple[str, Row]]) -> None:
        """Store a batch of rows, each after its photo's path, in one transaction."""
        rows: dict[str, Row] = {}
        for path, row in batch:
            rows.setdefault(path, row)
        with self.store.read() as conn:
            last = photos.last_id(conn)
            known = self.locator.find(conn, Roots(self.store, conn), rows)
        with self.store.write() as conn:
            vocabulary.add_default_if_empty(conn)
            roots = Roots(self.store, conn)
            if photos.last_id(conn) != last:  # another import is adding photos too
                known = self.locator.find(conn, roots, rows)
            new = {}
            if random_order := {path: hash_text(self.rows.fingerprint + path) for path in rows if path not in known}:
                new = photos.add(
                    conn, roots.find_or_add(conn, self.locator.folder), self._import_id(conn), random_order
                )
            ids = known | new
            paths = {id: path for path, id in ids.items()}
            by_photo = {id: rows[path] for id, path in paths.items()}
            # A repeat must not bring back metadata that a later import replaced.
            described = {id: rows[path] for path, id in new.items()} if self._is_repeat else by_photo
            changed = self._assign_splits(conn, by_photo, paths) | self._merge_metadata(conn, described)
            self._add_proposals(conn, by_photo)
            if conversations := [(ids[path], row.number, row.conversation) for path, row in batch if row.conversation]:
                self.new_conversations += questions.add(conn, self._source_id(conn), conversations)
        self.usable_rows += len(rows)
        self.new_photos += len(new)
        self.updated_photos += len(changed.difference(new.values()))

    def finish(self) -> None:
        """Show the source, and only then queue its photos, so that nobody is served one without its label."""
        with self.store.write() as conn:
            if self.source:
                sources.finish(conn, self.source, self.rows.fields)
            last = photos.last_id(conn)
        for block in range(1, last + 1, _BLOCK):
            with self.store.read() as conn:
                ids = queue.not_yet_queued(conn, range(block, block + _BLOCK))
            for batch in batched(ids, _QUEUED_PER_WRITE):
                with self.store.write() as conn:
                    queue.add_new(conn, batch)
                self.store.pause_for_other_writers()
        with self.store.write() as conn:
            imports.finish(conn, self._fingerprint)

    def _import_id(self, conn: Connection) -> int:
        return imports.begin(conn, printable(self.rows.path), self._fingerprint)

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
        current = photos.get(conn, [id for id, row in rows.items() if row.metadata])
        merged = {id: {**photo.metadata, **rows[id].metadata} for id, photo in current.items()}
        if changed := {id: metadata for id, metadata in merged.items() if metadata != current[id].metadata}:
            self._import_id(conn)
            photos.set_metadata(conn, changed)
        return set(changed)

    def _add_proposals(self, conn: Connection, rows: Mapping[int, Row]) -> None:
        labelled = {id: row for id, row in rows.items() if any(row.label) or any(any(vote) for _, vote in row.votes)}
        if not labelled:
            return
        source = self._source_id(conn)
        covered = sources.photos_covered(conn, source, labelled)
        synonyms = vocabulary.load(conn) if self.members else None
        new = [
            council_proposal(source, id, row.votes, row.label, self.quorum, synonyms)
            if synonyms
            else Proposal(source, id, row.label, row.confidence, row.alternatives, row.raw, (), row.fallback)
            for id, row in labelled.items()
            if id not in covered
        ]
        if new:
            sources.add_proposals(conn, source, self._import_id(conn), new)
            self.new_labels += len(new)
            self.without_consensus += sum(map(lacks_consensus, new))
            self.fallbacks += sum(proposal.fallback for proposal in new)

    def _source_id(self, conn: Connection) -> int:
        """Return the version that an earlier run of this import began, or else a new one."""
        if self.source is None:
            fingerprint = f"{self.rows.fingerprint}/{self.quorum}" if self.members else self.rows.fingerprint
            earlier = {(source.name, source.kind, source.fingerprint): source.id for source in sources.list_all(conn)}
            origin = {"imported from": printable(self.rows.path), "on": f"{datetime.now(UTC):%Y-%m-%d}"}
            identity = (self.name, self.kind, fingerprint)
            self.source = earlier.get(identity) or sources.add(conn, *identity, origin, self.members, self.quorum)
        return self.source


def _headline(writer: _Writer, dry_run: bool) -> Message:
    with writer.store.read() as conn:
        source = next((source for source in source_list.load(conn).sources if source.id == writer.source), None)
    new = counts(label=writer.new_labels, conversation=writer.new_conversations)
    has_changed = new or writer.new_photos or writer.updated_photos
    if not source:
        return imported("photos", dry_run, photos=writer.new_photos) if has_changed else Message("importing.unchanged")
    title = Message("importing.source", name=source.name, kind=source.kind, version=source.version)
    if not has_changed:
        return Message("importing.source_unchanged", source=title)
    new = new or [Message("importing.no_new_label")]
    key = "labels_and_photos" if writer.new_photos else "labels"
    return imported(key, dry_run, new=new, source=title, photos=writer.new_photos)


def _remarks(writer: _Writer, read_as: Interpretation) -> Iterator[Message]:
    rows = writer.rows
    if targets := sorted(map(printable, writer.locator.linked_folders)):
        yield Message("importing.photos_linked_outside", targets=targets)
    if writer.members:
        yield Message("importing.members", quorum=writer.quorum, members=writer.members)
    if writer.without_consensus:
        yield Message("importing.no_consensus", count=writer.without_consensus)
    if writer.fallbacks:
        yield Message("importing.fallbacks", count=writer.fallbacks)
    if writer.updated_photos:
        yield Message("importing.photos_updated", count=writer.updated_photos)
    if rows.unlabelled and writer.source:
        key = "importing.unlabelled_photos" if rows.path.is_dir() else "importing.unlabelled_rows"
        yield Message(key, count=rows.unlabelled)
    elif rows.unlabelled and not read_as.unmapped and any(column.role == "metadata" for column in read_as.columns):
        yield Message("importing.map_a_column")
    if {"disease", "pest"} & rows.fields and rows.cropless:
        yield Message("importing.no_crop", count=rows.cropless)
    if writer.splits_kept:
        yield Message("importing.splits_kept", count=writer.splits_kept)
