"""The sources of a project, and which of them is under review."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import get_args

from reviewer.errors import ReviewerError
from reviewer.labels import provenance
from reviewer.labels import vocabulary as vocabularies
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.cache import cached
from reviewer_db.queries import sources as source_queries
from reviewer_db.records import Proposal, Source, SourceKind

KINDS: tuple[SourceKind, ...] = get_args(SourceKind)
"""The kinds of source, in the order in which they become the reference."""

_MOST_SHOWN = 4  # more do not fit beside the photo


@dataclass(frozen=True)
class ShownSources:
    """The source versions on screen for one photo, in order, and those that its form starts from."""

    seen: tuple[int, ...] = ()
    reference: int | None = None
    captions: int | None = None


@dataclass(frozen=True)
class SourceList:
    sources: tuple[Source, ...]
    reference: Source | None
    captions: Source | None
    pinned: bool
    vocabulary: vocabularies.Vocabulary
    earlier_captions: tuple[Source, ...] = ()
    """Earlier caption references, the latest first. A photo that a later run did not caption keeps theirs."""

    @property
    def ids(self) -> list[int]:
        return [source.id for source in self.sources]

    @property
    def caption_reference(self) -> Source | None:
        """The source whose captions reviews start from. `captions` is set only if they have their own reference."""
        return self.captions or self.reference

    @cached_property
    def caption_only_ids(self) -> Collection[int]:
        return {source.id for source in self.sources if source.fields == ("caption",)}

    @cached_property
    def quorums(self) -> Mapping[int, int]:
        return {source.id: source.quorum for source in self.sources}

    @cached_property
    def fields(self) -> Collection[str]:
        """The fields that any source gives."""
        return {field for source in self.sources for field in source.fields}

    @cached_property
    def titles(self) -> Mapping[int, str]:
        return {source.id: self.title(source) for source in self.sources}

    def title(self, source: Source) -> str:
        """Return NAME for the newest version, and NAME@VERSION for an earlier one."""
        newest = max(other.version for other in self.sources if other.name == source.name)
        return source.name if source.version == newest else source.versioned

    def find(self, title: str) -> Source:
        for source in self.sources:
            if title.casefold() in (self.title(source).casefold(), source.versioned.casefold()):
                return source
        if not self.sources:
            raise ReviewerError("labels.no_sources", name=title)
        raise ReviewerError("labels.unknown_source", name=title, choices=map(self.title, self.sources))

    def shown_for(self, proposals: Mapping[int, Proposal]) -> ShownSources:
        """Return the sources to show for a photo: the references, then the newest version of each that covers it."""
        newest = {source.name: source.id for source in self.sources if source.id in proposals}

        def covering(source: Source | None) -> int | None:
            # A later batch of photos arrives as a later version, which the pinned one knows nothing of.
            if source is None:
                return None
            return source.id if source.id in proposals else newest.get(source.name)

        reference = covering(self.reference)
        captions = next(filter(None, map(covering, (self.captions, *self.earlier_captions))), None)
        seen = dict.fromkeys(id for id in (reference, captions, *newest.values()) if id is not None)
        return ShownSources(self._those_that_fit(list(seen), {reference, captions}), reference, captions)

    def _those_that_fit(self, ids: list[int], references: set[int | None]) -> tuple[int, ...]:
        """Keep as many as fit on the screen: the references, then the newest source of each kind in turn."""
        if len(ids) <= _MOST_SHOWN:
            return tuple(ids)
        kinds = {source.id: source.kind for source in self.sources}
        ranked = sorted(ids, key=lambda id: (id not in references, -id))
        turns = {id: sum(kinds[other] == kinds[id] for other in ranked[:place]) for place, id in enumerate(ranked)}
        kept = sorted(ranked, key=lambda id: (id not in references, turns[id], KINDS.index(kinds[id])))[:_MOST_SHOWN]
        return tuple(id for id in ids if id in kept)


def gives_diagnoses(source: Source) -> bool:
    return "disease" in source.fields or "pest" in source.fields


def gives_labels(source: Source) -> bool:
    """Whether it gives more than questions or scores. A model none of whose replies could be read counts too."""
    return not {"questions", "scores"}.intersection(source.fields[:1])


def is_caption_run(source: Source) -> bool:
    """Whether its captions were written here, for the label that each photo had."""
    return source.origin.get(provenance.TASK) == "caption"


def load(conn: Connection) -> SourceList:
    stamp = (source_queries.stamp(conn), vocabulary := vocabularies.load(conn))
    return cached(conn, "source list", stamp, lambda: _read(conn, vocabulary))


def _read(conn: Connection, vocabulary: vocabularies.Vocabulary) -> SourceList:
    sources = tuple(source for source in source_queries.list_all(conn) if source.ready)
    by_id = {source.id: source for source in sources}
    references, caption_references = ([by_id[id] for id in ids] for ids in source_queries.pinned(conn))
    reference = references[0] if references else _first_choice(filter(gives_diagnoses, sources))
    captions = caption_references[0] if caption_references else None
    earlier = tuple(
        before for _, before in takewhile(lambda pair: is_caption_run(pair[0]), pairwise(caption_references))
    )
    if captions is None and not (reference and "caption" in reference.fields):
        captions = _first_choice(other for other in sources if "caption" in other.fields and not gives_diagnoses(other))
    return SourceList(sources, reference, captions, bool(references), vocabulary, earlier)


def pin_if_unpinned(conn: Connection, sources: SourceList) -> None:
    """Pin the references at the first decision, so that later imports cannot change what is under review."""
    if sources.reference and not sources.pinned:
        source_queries.pin(conn, sources.reference.id, for_captions=False)
        if sources.captions:
            source_queries.pin(conn, sources.captions.id, for_captions=True)


def set_reference(store: Store, title: str, *, for_captions: bool) -> None:
    with store.write() as conn:
        source = load(conn).find(title)
        if not ("caption" in source.fields if for_captions else gives_diagnoses(source)):
            raise ReviewerError("labels.gives_no_captions" if for_captions else "labels.gives_no_diagnoses", name=title)
        source_queries.pin(conn, source.id, for_captions=for_captions)


def _first_choice(sources: Iterable[Source]) -> Source | None:
    """Return the newest version of the earliest source of the best kind."""
    newest = {source.name: source for source in sources}
    return min(newest.values(), key=lambda source: KINDS.index(source.kind), default=None)
