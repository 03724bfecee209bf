"""Making a version of a source from all the replies that have been paid for, in this run and before."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count

from reviewer.council import reply_cache
from reviewer.council.prompts import Workload
from reviewer.council.reply_cache import Page
from reviewer.council.run import RunSettings, Saved
from reviewer.errors import ReviewerError
from reviewer.importing.infer_from_name import source_identity
from reviewer.labels import provenance
from reviewer.messages import Message
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import imports, sources
from reviewer_db.records import Proposal, Source, SourceKind


@dataclass(frozen=True)
class SourceSpec:
    name: str
    kind: SourceKind
    fields: Collection[str]
    origin: Mapping[str, str]
    voters: Sequence[str] = ()
    quorum: int = 0


@dataclass
class Draft:
    """A version that is made only when something is written to it, and shown only when it is finished."""

    store: Store
    spec: SourceSpec
    fingerprint: str
    id: int | None = None
    written: set[object] = field(default_factory=set)
    """The photos or texts that it holds, for the summary to count."""

    def source_id(self, conn: Connection) -> int:
        spec, origin = self.spec, {**self.spec.origin, "on": f"{datetime.now(UTC):%Y-%m-%d}"}
        self.id = self.id or sources.add(conn, spec.name, spec.kind, self.fingerprint, origin, spec.voters, spec.quorum)
        return self.id

    def add_proposals(self, proposals: Sequence[Proposal]) -> None:
        if not proposals:
            return
        self.written.update(proposal.photo for proposal in proposals)
        with self.store.write(durable=False) as conn:
            source = self.source_id(conn)
            covered = sources.photos_covered(conn, source, [proposal.photo for proposal in proposals])
            seq = imports.begin(conn, self.spec.name, self.fingerprint)
            sources.add_proposals(conn, source, seq, [new for new in proposals if new.photo not in covered])


def source_name(settings: RunSettings, task: str, kind: SourceKind, default: str) -> str:
    """Return the name to save under. The default is numbered if a source that this task did not make has it."""
    with settings.store.read() as conn:
        known = sources.list_all(conn)
    latest = {source.name.casefold(): source for source in known}

    def is_free(name: str) -> bool:
        return name not in latest or latest[name].origin.get(provenance.TASK) == task

    if not settings.options.source:
        return next(filter(is_free, (default if number == 1 else f"{default} {number}" for number in count(1))))
    name = source_identity(settings.options.source, kind, known)[0]
    if not (is_free(name.casefold()) or latest[name.casefold()].kind == kind == "council"):
        raise ReviewerError("council.source_of_another_kind", name=name)
    return name


def save(
    settings: RunSettings,
    workload: Workload,
    spec: SourceSpec,
    write: Callable[[Draft, Page], None],
    on_finish: Callable[[Connection, int], None] | None = None,
) -> Saved:
    """Make the version, unless the latest is the same. `write` gets each page of replies, and is safe to repeat."""
    store, done = settings.store, 0
    models = "; ".join(f"{name}: {endpoint.model} at {endpoint.host}" for name, endpoint in settings.members)
    spec = replace(spec, origin={provenance.TASK: workload.task, provenance.MODEL: models, **spec.origin})
    draft = Draft(store, spec, _fingerprint(settings, workload, spec))
    with store.read() as conn:
        versions = [source for source in sources.list_all(conn) if source.name == spec.name]
    if versions and versions[-1].fingerprint == draft.fingerprint:
        if versions[-1].ready:
            return _saved(f"council.unchanged.{workload.task}", versions[-1], versions[-1].photos)
        draft.id = versions[-1].id
    for page in reply_cache.pages(store, settings.members, workload.requests):
        write(draft, page)
        done += len(page)
        settings.progress(Message("council.step.storing"), done, len(workload.requests))
    if draft.id is None:
        return Saved(None, [Message("council.no_source"), *workload.notes])
    with store.write() as conn:
        if on_finish:
            on_finish(conn, draft.id)
        sources.finish(conn, draft.id, spec.fields)
        imports.finish(conn, draft.fingerprint)
        source = next(source for source in sources.list_all(conn) if source.id == draft.id)
    return _saved(f"council.saved.{workload.task}", source, len(draft.written))


def _saved(key: str, source: Source, count: int) -> Saved:
    return Saved(source.versioned, [Message(key, source=source.name, version=source.version, count=count)])


def _fingerprint(settings: RunSettings, workload: Workload, spec: SourceSpec) -> str:
    origin = {key: value for key, value in spec.origin.items() if key != provenance.PROMPT}
    digest = hashlib.sha256(json.dumps([origin, spec.quorum]).encode())
    for page in reply_cache.pages(settings.store, settings.members, workload.requests):
        for request, replies in page:
            if any(replies):
                texts = [reply and reply.text for reply in replies]
                digest.update(json.dumps([request.photo, request.identity, texts]).encode())
    return digest.hexdigest()[:32]
