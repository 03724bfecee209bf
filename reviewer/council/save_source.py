"""Making a version of a source from all the replies that have been paid for, in this run and before."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count

from reviewer.council import reply_cache
from reviewer.council.reply_cache import Answered
from reviewer.council.request import Work
from reviewer.council.run import RunSettings
from reviewer.errors import ReviewerError
from reviewer.importing.infer_from_name import source_identity
from reviewer.labels import provenance
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import imports, sources
from reviewer_db.records import Kind, Proposal, Source

NOTHING = "No usable reply has come, so no source was made."


@dataclass(frozen=True)
class Edition:
    """What is to be published, less its content."""

    name: str
    kind: Kind
    fields: Collection[str]
    origin: Mapping[str, str]
    voters: Sequence[str] = ()
    quorum: int = 0


@dataclass
class Draft:
    """A version that is made only when something is written to it, and shown only when it is finished."""

    store: Store
    edition: Edition
    fingerprint: str
    id: int | None = None

    def source(self, conn: Connection) -> int:
        its = self.edition
        origin = {**its.origin, "on": f"{datetime.now(UTC):%Y-%m-%d}"}
        self.id = self.id or sources.add(conn, its.name, its.kind, self.fingerprint, origin, its.voters, its.quorum)
        return self.id

    def propose(self, new: Sequence[Proposal]) -> None:
        if not new:
            return
        with self.store.write(durable=False) as conn:
            source = self.source(conn)
            covered = sources.photos_covered(conn, source, [its.photo for its in new])
            seq = imports.begin(conn, self.edition.name, self.fingerprint)
            sources.add_proposals(conn, source, seq, [its for its in new if its.photo not in covered])


def name_for(store: Store, task: str, kind: Kind, given: str | None, usual: str) -> str:
    """The usual name gives way to a source that came otherwise. A name that is given may continue one of its kind."""
    with store.read() as conn:
        known = sources.list_all(conn)
    latest = {its.name.casefold(): its for its in known}

    def is_free(name: str) -> bool:
        return name not in latest or latest[name].origin.get(provenance.TASK) == task

    if not given:
        return next(filter(is_free, (usual if number == 1 else f"{usual} {number}" for number in count(1))))
    name = source_identity(given, kind, known)[0]
    if not (is_free(name.casefold()) or latest[name.casefold()].kind == kind == "council"):
        raise ReviewerError(f"{name} is a source of another kind, which this would replace. Give another --source.")
    return name


def publish(
    terms: RunSettings,
    work: Work,
    edition: Edition,
    write: Callable[[Draft, Sequence[Answered]], None],
    then: Callable[[Connection, int], None] | None = None,
) -> tuple[Source | None, bool]:
    """The version, and whether it is new. `write` must be safe to repeat, and `then` runs as it is shown."""
    store = terms.store
    origin = {provenance.TASK: work.task, provenance.MODEL: _models(terms), **edition.origin}
    edition = replace(edition, origin=origin)
    draft = Draft(store, edition, _fingerprint(terms, work, edition))
    with store.read() as conn:
        own = [its for its in sources.list_all(conn) if its.name == edition.name]
    if own and own[-1].fingerprint == draft.fingerprint:
        if own[-1].ready:
            return own[-1], False
        draft.id = own[-1].id
    done = 0
    for page in reply_cache.pages(store, terms.members, work.asks):
        write(draft, page)
        done += len(page)
        terms.progress("Storing", done, len(work.asks))
    if draft.id is None:
        return None, False
    with store.write() as conn:
        if then:
            then(conn, draft.id)
        sources.finish(conn, draft.id, edition.fields)
        imports.finish(conn, draft.fingerprint)
        return next(its for its in sources.list_all(conn) if its.id == draft.id), True


def headline(source: Source, is_new: bool, holds: str) -> str:
    return f"{'' if is_new else 'Nothing new: '}{source.name}, version {source.version}, has {holds}."


def _models(terms: RunSettings) -> str:
    return "; ".join(f"{name}: {its.model} at {its.host}" for name, its in terms.members)


def _fingerprint(terms: RunSettings, work: Work, edition: Edition) -> str:
    settings = {key: its for key, its in edition.origin.items() if key != provenance.PROMPT}
    found = hashlib.sha256(json.dumps([settings, edition.quorum]).encode())
    for page in reply_cache.pages(terms.store, terms.members, work.asks):
        for ask, stored in page:
            if any(stored):
                found.update(json.dumps([ask.photo, ask.identity, [its and its.text for its in stored]]).encode())
    return found.hexdigest()[:32]
