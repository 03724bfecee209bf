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
from reviewer_db.idle import cached
from reviewer_db.queries import sources as source_queries
from reviewer_db.records import Kind, Proposal, Source

KINDS: tuple[Kind, ...] = get_args(Kind)
"""In the order in which they become the reference."""

_COLUMNS = 4  # more do not fit beside the photo


@dataclass(frozen=True)
class Basis:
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
    """Where `caption` has written only some photos' captions, the others keep those of these, the latest first."""

    @property
    def ids(self) -> list[int]:
        return [source.id for source in self.sources]

    @property
    def captioner(self) -> Source | None:
        """Whose captions reviews start from. `captions` is set only where they have a reference of their own."""
        return self.captions or self.reference

    @cached_property
    def of_captions_alone(self) -> Collection[int]:
        return {source.id for source in self.sources if source.fields == ("caption",)}

    @cached_property
    def quorums(self) -> Mapping[int, int]:
        return {source.id: source.quorum for source in self.sources}

    @cached_property
    def fields(self) -> Collection[str]:
        """All that any source gives."""
        return {field for source in self.sources for field in source.fields}

    @cached_property
    def titles(self) -> Mapping[int, str]:
        return {source.id: self.title(source) for source in self.sources}

    def title(self, source: Source) -> str:
        """NAME for the newest version, and NAME@VERSION for an earlier one."""
        newest = max(other.version for other in self.sources if other.name == source.name)
        return source.name if source.version == newest else source.versioned

    def find(self, title: str) -> Source:
        for source in self.sources:
            if title.casefold() in (self.title(source).casefold(), source.versioned.casefold()):
                return source
        known = ", ".join(map(self.title, self.sources))
        next_step = f"Choose from: {known}." if known else "Import a table of labels first."
        raise ReviewerError(f"There is no source called {title!r}. {next_step}")

    def basis(self, proposals: Mapping[int, Proposal]) -> Basis:
        """What to show for a photo: the references, then each source's newest version that covers it."""
        newest = {source.name: source.id for source in self.sources if source.id in proposals}

        def covering(source: Source | None) -> int | None:
            # A later batch of photos arrives as a later version, which the pinned one knows nothing of.
            if source is None:
                return None
            return source.id if source.id in proposals else newest.get(source.name)

        reference = covering(self.reference)
        captions = next(filter(None, map(covering, (self.captions, *self.earlier_captions))), None)
        seen = dict.fromkeys(id for id in (reference, captions, *newest.values()) if id is not None)
        return Basis(self._fitting(list(seen), {reference, captions}), reference, captions)

    def _fitting(self, ids: list[int], references: set[int | None]) -> tuple[int, ...]:
        """Where there are too many for the screen: the references, then the newest of each kind in turn."""
        if len(ids) <= _COLUMNS:
            return tuple(ids)
        kinds = {source.id: source.kind for source in self.sources}
        ranked = sorted(ids, key=lambda id: (id not in references, -id))
        turns = {id: sum(kinds[other] == kinds[id] for other in ranked[:place]) for place, id in enumerate(ranked)}
        kept = sorted(ranked, key=lambda id: (id not in references, turns[id], KINDS.index(kinds[id])))[:_COLUMNS]
        return tuple(id for id in ids if id in kept)


def gives_diagnoses(source: Source) -> bool:
    return "disease" in source.fields or "pest" in source.fields


def gives_labels(source: Source) -> bool:
    """More than questions or scores. A model none of whose replies could be read counts too."""
    return not {"questions", "scores"}.intersection(source.fields[:1])


def is_written(source: Source) -> bool:
    """Whether its captions were written here, for the label that each photo had."""
    return source.origin.get(provenance.TASK) == "caption"


def load(conn: Connection) -> SourceList:
    stamp = (source_queries.stamp(conn), vocabulary := vocabularies.load(conn))
    return cached(conn, "lineup", stamp, lambda: _read(conn, vocabulary))


def _read(conn: Connection, vocabulary: vocabularies.Vocabulary) -> SourceList:
    sources = tuple(source for source in source_queries.list_all(conn) if source.ready)
    by_id = {source.id: source for source in sources}
    references, captioners = ([by_id[id] for id in ids] for ids in source_queries.pinned(conn))
    reference = references[0] if references else _first_choice(filter(gives_diagnoses, sources))
    captions = captioners[0] if captioners else None
    earlier = tuple(before for _, before in takewhile(lambda its: is_written(its[0]), pairwise(captioners)))
    if captions is None and not (reference and "caption" in reference.fields):
        captions = _first_choice(s for s in sources if "caption" in s.fields and not gives_diagnoses(s))
    return SourceList(sources, reference, captions, bool(references), vocabulary, earlier)


def pin_if_unpinned(conn: Connection, lineup: SourceList) -> None:
    """Called with every decision, so that later imports cannot change what is under review."""
    if lineup.reference and not lineup.pinned:
        source_queries.pin(conn, lineup.reference.id, for_captions=False)
        if lineup.captions:
            source_queries.pin(conn, lineup.captions.id, for_captions=True)


def set_reference(store: Store, title: str, *, for_captions: bool) -> None:
    with store.write() as conn:
        source = load(conn).find(title)
        if not ("caption" in source.fields if for_captions else gives_diagnoses(source)):
            lacking = "captions" if for_captions else "diagnoses"
            raise ReviewerError(f"{title} gives no {lacking}, so it cannot be their reference. Choose another source.")
        source_queries.pin(conn, source.id, for_captions=for_captions)


def _first_choice(sources: Iterable[Source]) -> Source | None:
    """The newest version of the first source imported of the best kind."""
    newest = {source.name: source for source in sources}
    return min(newest.values(), key=lambda source: KINDS.index(source.kind), default=None)
