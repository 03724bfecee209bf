"""Making a snapshot from the database."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from reviewer.garbage_collection import infrequent_gc
from reviewer.jobs.progress import Progress
from reviewer.labels import normalize, provenance, source_list
from reviewer.labels.source_list import SourceList
from reviewer.messages import Message
from reviewer.photos.copies import search
from reviewer.snapshot import signals, snapshot, source_arrays
from reviewer.snapshot.snapshot import Array, DiagnosisCodes, Snapshot, SourceLabel
from reviewer.snapshot.source_arrays import SourceArrays
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.hashes import caption_digest, hash_id
from reviewer_db.queries import photos, project, scores
from reviewer_db.queries import sources as source_queries
from reviewer_db.records import Source

LOW_SCORE = 5.5
"""A judge's score under this, the middle of the scale, is low."""
_MAX_FACETS, _MAX_VALUES = 30, 1000  # metadata with more values than this names photos, and does not group them


def stamp(conn: Connection, sources: SourceList) -> str:
    """Return a name for the cache that differs whenever the snapshot would."""
    layout = (snapshot.CACHE_FORMAT, [(name, prior) for name, (prior, _) in signals.SIGNALS.items()])
    references = [source and source.id for source in (sources.reference, sources.captions, *sources.earlier_captions)]
    versions = [(source.id, source.fingerprint, source.photos, source.fields) for source in sources.sources]
    state = (project.uid(conn), project.counts(conn).edition, versions, references, sources.vocabulary.changes)
    return f"{hash_id((layout, state, sorted(sources.hidden), [edit.seq for edit in sources.edits.standing])):x}"


@infrequent_gc()
def build(store: Store, progress: Progress) -> Snapshot:
    """Read every source's labels into a snapshot, and cache it."""
    with store.read() as conn:
        sources, size = source_list.load(conn), photos.last_id(conn) + 1
        arrays, facets = _photo_arrays(conn, size)
        indices: dict[SourceLabel, int] = {}
        by_id = {}
        for done, source in enumerate(sources.sources):
            progress(Message("ranking.reading_labels"), done, len(sources.sources))
            by_id[source.id] = source_arrays.read(conn, sources, source, size, indices)
        labels = [SourceLabel(), *indices]
        diagnoses = DiagnosisCodes([entry.label for entry in labels])

        arrays["copy of"] = search.group_by_photo(conn, size)
        arrays["copies by group"] = snapshot.copies_by_group(arrays["copy of"])
        trained_on = {
            id: snapshot.with_copies(arrays["copy of"], list(source_queries.training_photos(conn, id))) for id in by_id
        }
        answered_before, independent = _late_sources(conn, sources, by_id, trained_on)
        arrays |= {f"trained on {id}": flags for id, flags in trained_on.items() if flags.any()}
        arrays |= {f"answered before {id}": flags for id, flags in answered_before.items()}
        for source in filter(source_list.gives_labels, sources.sources):
            arrays |= _columns(source, by_id[source.id], independent, diagnoses)

        covered = {id: Coverage(own.label > 0, own.caption > 0) for id, own in by_id.items()}
        start, author = starting_sources(sources, covered, size)
        arrays["reference"] = reference = sum(
            (own.label * (start == id) for id, own in by_id.items()), np.zeros(size, np.int32)
        )
        for number, columns in enumerate(_labellers(sources, by_id, answered_before)):
            arrays |= {f"labeller {number} {name}": column for name, column in columns.items()}

        voted = np.array([entry.voted for entry in labels])[reference]
        author[(diagnoses.problem[reference] == 0) & voted & (author == start)] = 0
        arrays["caption"] = sum((by_id[id].caption * (author == id) for id in by_id), np.zeros(size, np.uint32))
        for id in set(np.unique(author).tolist()) - {0} if sources.edits else ():
            for photo, caption in source_queries.captions(conn, id):
                if author[photo] == id:
                    arrays["caption"][photo] = caption_digest(caption)
        arrays |= _low_scores(conn, sources, arrays["caption"])
        # Captions that were written for the experts' corrections would leak those into the signals.
        author[np.isin(author, [source.id for source in filter(source_list.is_caption_run, sources.sources)])] = 0
        inputs = signals.Inputs(conn, sources.vocabulary, labels, reference, author)
        priors, arrays["signals"] = signals.compute(inputs)
        built = Snapshot(stamp(conn, sources), labels, facets, priors, arrays)
    snapshot.save(store.cache, built)
    return built


class _Values(dict[str | None, int]):
    """The number of each value of a facet, which all its spellings share."""

    def __init__(self) -> None:
        super().__init__({None: 0})
        self.spellings: list[str | None] = [None]
        self._numbers = {"": 0}  # a value such as "_" is none, as it is to the filters

    def __missing__(self, value: str) -> int:
        self[value] = number = self._numbers.setdefault(normalize.metadata_key(value), len(self.spellings))
        if number == len(self.spellings):
            self.spellings.append(value)
        return number


def facet_values(conn: Connection) -> dict[str, list[str | None]]:
    """Return what `Snapshot.facets` would be, without reading any label."""
    return _photo_arrays(conn, photos.last_id(conn) + 1)[1]


def _photo_arrays(conn: Connection, size: int) -> tuple[dict[str, Array], dict[str, list[str | None]]]:
    """Return each photo's random draw, import and facets, and each facet's values."""
    arrays: dict[str, Array] = {"draw": np.zeros(size, np.int64), "import": np.zeros(size, np.int32)}
    codes: dict[str, Array] = {}
    values: dict[str, _Values] = {}
    for batch in photos.stream_metadata(conn):
        ids, draws, imports, splits, metadata = map(list, zip(*batch, strict=True))
        arrays["draw"][ids], arrays["import"][ids] = draws, imports
        for name in dict.fromkeys(["split", *(key for row in metadata if row for key in row)]):
            if name not in values and len(codes) < _MAX_FACETS:
                values[name], codes[name] = _Values(), np.zeros(size, np.int16)
            if name in codes:
                column = splits if name == "split" else [row and row.get(name) for row in metadata]
                codes[name][ids] = [values[name][value or None] for value in column]
                if len(values[name].spellings) > _MAX_VALUES:
                    del codes[name]
    facets = {name: values[name].spellings for name in codes if len(values[name].spellings) > 1}
    return arrays | {f"facet {index}": codes[name] for index, name in enumerate(facets)}, facets


def _late_sources(
    conn: Connection, sources: SourceList, by_id: Mapping[int, SourceArrays], trained_on: Mapping[int, Array]
) -> tuple[dict[int, Array], dict[str, SourceArrays]]:
    """Return the photos whose answers each late source may have learned from, and the other sources by name.

    A version that only repeats an earlier one on the decided photos has learned nothing from them.
    """
    answered_before: dict[int, Array] = {}
    independent: dict[str, SourceArrays] = {}
    for source in sources.sources:
        size = len(trained_on[source.id])
        this, earlier = by_id[source.id], independent.get(source.name) or SourceArrays.empty(size)
        decided = np.zeros(size, bool)
        decided[list(source_queries.decided_before(conn, source.id))] = True
        decided &= (this.label > 0) & (trained_on[source.id] | (provenance.TRAINING not in source.origin))
        pairs = ((this.label, earlier.label), (this.caption, earlier.caption), (this.confidence, earlier.confidence))
        if all(np.array_equal(new[decided], old[decided], equal_nan=True) for new, old in pairs):
            independent[source.name] = this.over(earlier)
        else:
            answered_before[source.id] = decided
    return answered_before, independent


def _columns(
    source: Source, own: SourceArrays, independent: Mapping[str, SourceArrays], diagnoses: DiagnosisCodes
) -> dict[str, Array]:
    """Return the arrays that `Snapshot.column` gives for a source and its members."""

    def trust(labels: Array, confidence: Array) -> Array:
        """Return how likely each label is right by the machines alone: the audit's control variate."""
        support = (other.support(labels, diagnoses) for name, other in independent.items() if name != source.name)
        mean = signals.nanmean((confidence, signals.nanmean(support, len(labels))), len(labels))
        return np.nan_to_num(mean, nan=0.5).astype(np.float16)

    arrays = {f"{name} {source.id}": getattr(own, name) for name in ("label", "confidence", "caption")}
    arrays[f"trust {source.id}"] = trust(own.label, own.confidence)
    for member in range(len(source.members)):
        arrays[f"label {source.id} {member}"] = votes = own.others[:, member].copy()
        arrays[f"trust {source.id} {member}"] = trust(votes, own.support(votes, diagnoses))
    return arrays


class Coverage(NamedTuple):
    """Flags the photos that a source labels, and those that it captions."""

    labelled: Array
    captioned: Array


def starting_sources(sources: SourceList, by_id: Mapping[int, Coverage], size: int) -> tuple[Array, Array]:
    """Return by photo the source of the label that its review starts from, and that of the caption, or 0.

    Photos that the same sources cover are alike in this, so `shown_for` is asked once for each such group.
    """
    group = np.zeros(size, np.int32)
    for own in by_id.values():
        group = group * 2 + own.labelled
        group = (np.cumsum(np.bincount(group) > 0, dtype=np.int32) - 1)[group]
    examples = np.zeros(group.max() + 1, np.int32)
    examples[group] = np.arange(size, dtype=np.int32)
    shown = [sources.shown_for({id for id, own in by_id.items() if own.labelled[row]}) for row in examples.tolist()]
    starts = np.array([basis.reference or 0 for basis in shown], np.int32)
    captions, author = np.array([basis.captions or 0 for basis in shown], np.int32), np.zeros(size, np.int32)
    for chosen in (starts, captions):
        for id, own in by_id.items():
            author[(chosen == id)[group] & own.captioned] = id
    return starts[group], author


def _labellers(
    sources: SourceList, by_id: Mapping[int, SourceArrays], answered_before: Mapping[int, Array]
) -> Iterator[dict[str, Array]]:
    """Yield the learner's arrays for each source, and for each member in place of a council.

    A source speaks through its newest version on each photo, and the pinned one speaks too. A version is silent on the
    photos whose answers it may have learned from, or it would seem never to be wrong.
    """
    by_name: dict[object, SourceArrays] = {}
    for source in filter(source_list.gives_diagnoses, sources.sources):
        own = by_id[source.id].only(~answered_before[source.id]) if source.id in answered_before else by_id[source.id]
        key = (source.name, source.members, source == sources.reference)
        by_name[key] = own.over(by_name[key]) if key in by_name else own
    for own in by_name.values():
        if own.voted.any():
            yield from ({"label": np.where(own.voted, votes, own.label)} for votes in own.others.T)
        elif np.isnan(own.confidence).all():
            yield {"label": own.label}
        else:
            ranked = {"alternatives": own.others, "shares": own.shares.astype(np.float16)} if own.others.size else {}
            yield {"label": own.label, "confidence": own.confidence, **ranked}


def judging_sources(sources: SourceList) -> list[int]:
    """Return the newest version of each source of scores, which holds all that its judges have said."""
    return list({source.name: source.id for source in sources.sources if "scores" in source.fields}.values())


def _low_scores(conn: Connection, sources: SourceList, captions: Array) -> dict[str, Array]:
    """Return the judges' mean score by photo where it is low, and else 0. Only the captions under review count."""
    newest, arrays = judging_sources(sources), {}
    for subject in ("captions", "answers") if newest else ():
        arrays[f"low {subject}"] = means = np.zeros(len(captions), np.float16)
        for photo, digest, mean in scores.means(conn, subject, newest, LOW_SCORE):
            if subject != "captions" or captions[photo] == digest:
                means[photo] = mean
    return arrays
