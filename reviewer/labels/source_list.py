"""The sources of a project, and which of them is under review, and which stands in where that lacks a photo."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile
from typing import get_args

from reviewer.errors import ReviewerError
from reviewer.labels import provenance
from reviewer.labels import vocabulary as vocabularies
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.cache import cached
from reviewer_db.queries import caption_edits, project
from reviewer_db.queries import sources as source_queries
from reviewer_db.records import Source, SourceKind
from reviewer_db.shared_edits import NO_EDITS, SharedEdits

KINDS: tuple[SourceKind, ...] = get_args(SourceKind)
"""The kinds of source, in the order in which they become the reference, or stand in for it."""

_MOST_SHOWN = 4  # more do not fit beside the photo


@dataclass(frozen=True)
class ShownSources:
    """The source versions on screen for one photo, in order, and those that its form starts from."""

    seen: tuple[int, ...] = ()
    reference: int | None = None
    captions: int | None = None
    edits: int = 0
    """The stamp of the shared edits that its caption was shown with."""


@dataclass(frozen=True)
class SourceList:
    sources: tuple[Source, ...]
    reference: Source | None
    captions: Source | None
    pinned: bool
    vocabulary: vocabularies.Vocabulary
    earlier_captions: tuple[Source, ...] = ()
    """Earlier caption references, the latest first. A photo that a later run did not caption keeps theirs."""
    hidden: frozenset[int] = frozenset()
    """The ids of the versions that the review screen leaves out. No reference is among them."""
    edits: SharedEdits = NO_EDITS
    """The shared edits of the captions under review."""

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

    def shown_for(self, covering: Collection[int]) -> ShownSources:
        """Return what to show for a photo that has proposals from the sources with these ids.

        Its form starts from the reference or, where that lacks the photo, from the next source that has it. So does its
        caption. The form, the snapshot and the exports all ask here.
        """

        def first(order: Iterable[Source]) -> Source | None:
            return next((source for source in order if source.id in covering), None)

        reference, captions = first(self._label_order), first(self._caption_order)
        if not captions and not (reference and "caption" in reference.fields):
            captions = first(self._caption_stand_ins)
        references = [source.id if source else None for source in (reference, captions)]
        newest = {source.name: source.id for source in self.visible if source.id in covering}
        seen = dict.fromkeys(id for id in (*references, *newest.values()) if id is not None)
        return ShownSources(
            self._those_that_fit(list(seen), set(references)), references[0], references[1], self.edits.stamp
        )

    def stand_ins(self, shown: ShownSources) -> list[Source]:
        """Return the sources that a photo's form starts from only because the references lack it."""
        others = (source for source in self.sources if source not in (self.reference, self.captions))
        return [source for source in others if source.id in (shown.reference, shown.captions)]

    @cached_property
    def visible(self) -> Sequence[Source]:
        return [source for source in self.sources if source.id not in self.hidden]

    @cached_property
    def _label_order(self) -> Sequence[Source]:
        return [*self._with_versions([self.reference]), *_by_preference(filter(gives_diagnoses, self.visible))]

    @cached_property
    def _caption_order(self) -> Sequence[Source]:
        return self._with_versions([self.captions, *self.earlier_captions])

    @cached_property
    def _caption_stand_ins(self) -> Sequence[Source]:
        return _by_preference(filter(_gives_captions_alone, self.visible))

    def _with_versions(self, sources: Iterable[Source | None]) -> list[Source]:
        """Return each source, and after it its other versions, the newest first."""
        ordered: list[Source] = []
        for source in filter(None, sources):
            versions = (other for other in reversed(self.visible) if other.name == source.name)
            ordered += sorted(versions, key=lambda other: other.id != source.id)
        return ordered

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


def _gives_captions_alone(source: Source) -> bool:
    return "caption" in source.fields and not gives_diagnoses(source)


def gives_labels(source: Source) -> bool:
    """Whether it gives more than questions or scores. A model none of whose replies could be read counts too."""
    return not {"questions", "scores"}.intersection(source.fields[:1])


def is_caption_run(source: Source) -> bool:
    """Whether its captions were written here, for the label that each photo had."""
    return source.origin.get(provenance.TASK) == "caption"


def load(conn: Connection) -> SourceList:
    stamp = (source_queries.stamp(conn), vocabulary := vocabularies.load(conn), hidden := project.hidden_sources(conn))
    edits = caption_edits.load(conn)
    return cached(conn, "source list", (stamp, edits), lambda: replace(_read(conn, vocabulary, hidden), edits=edits))


def _read(conn: Connection, vocabulary: vocabularies.Vocabulary, hidden_names: frozenset[str]) -> SourceList:
    sources = tuple(source for source in source_queries.list_all(conn) if source.ready)
    by_id = {source.id: source for source in sources}
    references, caption_references = ([by_id[id] for id in ids] for ids in source_queries.pinned(conn))
    candidates = [source for source in sources if source.name not in hidden_names]
    reference = next(iter(references or _by_preference(filter(gives_diagnoses, candidates))), None)
    captions = caption_references[0] if caption_references else None
    earlier = tuple(
        before for _, before in takewhile(lambda pair: is_caption_run(pair[0]), pairwise(caption_references))
    )
    if captions is None and not (reference and "caption" in reference.fields):
        captions = next(iter(_by_preference(filter(_gives_captions_alone, candidates))), None)
    hidden_names -= {source.name for source in (reference, captions) if source}
    hidden = frozenset(source.id for source in sources if source.name in hidden_names)
    return SourceList(sources, reference, captions, bool(references), vocabulary, earlier, hidden)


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
        project.set_hidden(conn, source.name, hidden=False)
        source_queries.pin(conn, source.id, for_captions=for_captions)


def set_hidden(store: Store, title: str, *, hidden: bool) -> str:
    """Hide every version of a source, later ones too, or show them again. Return its name."""
    with store.write() as conn:
        sources = load(conn)
        name = sources.find(title).name
        if hidden and sources.reference and sources.reference.name == name:
            raise ReviewerError("sources.under_review", name=name)
        if hidden and sources.captions and sources.captions.name == name:
            raise ReviewerError("sources.captions_under_review", name=name)
        project.set_hidden(conn, name, hidden=hidden)
    return name


def _by_preference(sources: Iterable[Source]) -> list[Source]:
    """Order sources by kind, then by when each was first imported, and each one's versions from the newest."""
    by_name: dict[str, list[Source]] = {}
    for source in sources:
        by_name.setdefault(source.name, []).insert(0, source)
    ranked = sorted(by_name.values(), key=lambda versions: KINDS.index(versions[0].kind))
    return [source for versions in ranked for source in versions]
