"""Making a snapshot from the database."""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce

import numpy as np

from reviewer.garbage_collection import seldom_collected
from reviewer.jobs.progress import Progress
from reviewer.labels import mentions, provenance, source_list
from reviewer.photos.copies import search
from reviewer.ranking import judge_scores, signals
from reviewer.ranking.host_range import HostRange
from reviewer.snapshot import snapshot, source_arrays
from reviewer.snapshot.snapshot import Array, Diagnoses, Said, Snapshot
from reviewer.snapshot.source_arrays import Voice
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import photos, project, sources
from reviewer_db.records import Source

_FACETS, _VALUES = 30, 1000  # metadata with more values than this names photos, and does not group them


def stamp(conn: Connection, lineup: source_list.SourceList) -> str:
    return snapshot.stamp_of(project.uid(conn), project.counts(conn).edition, lineup)


@seldom_collected()
def build(store: Store, progress: Progress) -> Snapshot:
    with store.read() as conn:
        lineup, size = source_list.load(conn), photos.last_id(conn) + 1
        arrays, facets = _photos(conn, size)
        places: dict[Said, int] = {}
        heard = {}
        for done, source in enumerate(lineup.sources):
            progress("Reading the sources' labels", done, len(lineup.sources))
            heard[source.id] = source_arrays.read(conn, lineup, source, size, places)
        saids = [Said(), *places]
        diagnoses = Diagnoses([said.label for said in saids])
        newest: dict[str, Voice] = defaultdict(lambda: Voice.silent(size))
        for source in filter(source_list.gives_diagnoses, lineup.sources):
            newest[source.name] = heard[source.id].over(newest[source.name])
        groups = search.groups(conn, size)
        trained = {its.id: search.spread(groups, sources.trained(conn, its.id)) for its in lineup.sources}
        known, unaware = _hindsight(conn, lineup, heard, trained)
        arrays |= {f"trained {id}": its for id, its in trained.items() if its.any()}
        arrays |= {f"known {id}": its for id, its in known.items()}
        for source in filter(source_list.gives_labels, lineup.sources):
            arrays |= _of_source(source, heard[source.id], unaware, diagnoses)

        versions = _versions(lineup, lineup.reference)
        reference = reduce(lambda base, id: heard[id].over(base), versions, Voice.silent(size))
        others = {name: its for name, its in newest.items() if not lineup.reference or name != lineup.reference.name}
        author = _caption_authors(lineup, heard, size)
        author[(diagnoses.problem[reference.said] == 0) & reference.voted & np.isin(author, versions)] = 0
        hosts = HostRange(lineup.vocabulary)
        # Captions that were written for the experts' corrections would tell the ranking of those.
        unguided = np.where(
            np.isin(author, [its.id for its in lineup.sources if source_list.is_written(its)]), 0, author
        )
        found = signals.of_reference(reference, others, diagnoses) | {
            "odd pair": np.array([hosts.mismatch(said.label) for said in saids])[reference.said],
            "odd caption": _odd_captions(conn, unguided, saids, reference.said),
            "fallback": np.array([said.fallback for said in saids])[reference.said],
        }
        found = {name: values for name, values in found.items() if np.nan_to_num(values).any()}
        arrays |= {
            "reference": reference.said,
            "copy of": groups,
            "rival": signals.rival(reference, others.values(), diagnoses),
            "caption": sum((its.caption * (author == id) for id, its in heard.items()), np.zeros(size, np.uint32)),
            "signals": np.stack([np.nan_to_num(values).astype(np.float32) for values in found.values()]),
        }
        arrays |= judge_scores.poor(conn, lineup, arrays["caption"])
        made = Snapshot(stamp(conn, lineup), saids, facets, list(found), arrays)
    snapshot.save(store.cache, made)
    return made


def _photos(conn: Connection, size: int) -> tuple[dict[str, Array], dict[str, list[str | None]]]:
    arrays: dict[str, Array] = {"draw": np.zeros(size, np.int64), "import": np.zeros(size, np.int32)}
    codes: dict[str, Array] = {}
    values: dict[str, dict[str | None, int]] = {}
    for batch in photos.described(conn):
        ids, draws, imports, splits, metadata = map(list, zip(*batch, strict=True))
        arrays["draw"][ids], arrays["import"][ids] = draws, imports
        for name in dict.fromkeys(["split", *(key for its in metadata if its for key in its)]):
            if name not in values and len(codes) < _FACETS:
                values[name], codes[name] = {None: 0}, np.zeros(size, np.int16)
            if name in codes:
                column = splits if name == "split" else [its and its.get(name) for its in metadata]
                known = values[name]
                codes[name][ids] = [known.setdefault(value or None, len(known)) for value in column]
                if len(known) > _VALUES:
                    del codes[name]
    facets = {name: list(values[name]) for name in codes if len(values[name]) > 1}
    return arrays | {f"facet {place}": codes[name] for place, name in enumerate(facets)}, facets


def _hindsight(
    conn: Connection, lineup: source_list.SourceList, heard: Mapping[int, Voice], trained: Mapping[int, Array]
) -> tuple[dict[int, Array], dict[str, Voice]]:
    """By source, the photos whose answers it may have been trained on; and by name, the voices with no such photo.

    A version that only repeats an earlier one on the decided photos has learned nothing from them.
    """
    known: dict[int, Array] = {}
    unaware: dict[str, Voice] = {}
    for source in lineup.sources:
        size = len(trained[source.id])
        voice, earlier = heard[source.id], unaware.get(source.name) or Voice.silent(size)
        decided = np.zeros(size, bool)
        decided[list(sources.decided_before(conn, source.id))] = True
        decided &= (voice.said > 0) & (trained[source.id] | (provenance.TRAINING not in source.origin))
        parts = ("said", "caption", "confidence")
        if all(np.array_equal(getattr(voice, its)[decided], getattr(earlier, its)[decided], True) for its in parts):
            unaware[source.name] = voice.over(earlier)
        else:
            known[source.id] = decided
    return known, unaware


def _of_source(source: Source, voice: Voice, unaware: Mapping[str, Voice], diagnoses: Diagnoses) -> dict[str, Array]:
    others = [its for name, its in unaware.items() if name != source.name]
    arrays = {
        f"said {source.id}": voice.said,
        f"confidence {source.id}": voice.confidence,
        f"caption {source.id}": voice.caption,
        f"trust {source.id}": signals.trust(voice.said, voice.confidence, others, diagnoses),
    }
    for member in range(len(source.members)):
        votes = voice.others[:, member].copy()
        arrays[f"said {source.id} {member}"] = votes
        arrays[f"trust {source.id} {member}"] = signals.trust(votes, voice.support(votes, diagnoses), others, diagnoses)
    return arrays


def _versions(lineup: source_list.SourceList, source: Source | None) -> list[int]:
    """Those that stand in for `source` where it has no proposal, the least preferred first, and last itself."""
    return (
        [*(its.id for its in lineup.sources if its.name == source.name and its != source), source.id] if source else []
    )


def _caption_authors(lineup: source_list.SourceList, heard: Mapping[int, Voice], size: int) -> Array:
    """The source of the caption that each review starts from."""
    found = np.zeros(size, np.int32)
    for source in (lineup.reference, *reversed(lineup.earlier_captions), lineup.captions):
        author, captioned = np.zeros(size, np.int32), np.zeros(size, bool)
        for id in _versions(lineup, source):
            covered = heard[id].said > 0
            author[covered], captioned[covered] = id, heard[id].caption[covered] > 0
        found[captioned] = author[captioned]
    return found


def _odd_captions(conn: Connection, author: Array, saids: list[Said], labels: Array) -> Array:
    found, reader = np.zeros(len(author), bool), mentions.load(conn)
    authors, places = author.tolist(), labels.tolist()
    for source in set(authors) - {0}:
        for photo, caption in sources.captions(conn, source):
            if authors[photo] == source and reader.contradicting(caption, saids[places[photo]].label):
                found[photo] = True
    return found
