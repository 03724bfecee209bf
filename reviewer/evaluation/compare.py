"""One version's scores, or two versions' side by side."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from reviewer.agreement.estimator import wilson
from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.evaluation import held_out_photos, metrics, paired
from reviewer.evaluation.held_out_photos import Ground
from reviewer.jobs.progress import Progress
from reviewer.labels import provenance, source_list
from reviewer.labels.diagnosis import diagnosis, in_words
from reviewer.labels.vocabulary import Vocabulary
from reviewer.modelling import loader, model_metadata, predictors
from reviewer.modelling.predictors import Job
from reviewer.photos.copies import search
from reviewer.review.queue import ReviewQueue
from reviewer_db import Connection
from reviewer_db.queries import photos, project, sources
from reviewer_db.records import Proposal


@dataclass(frozen=True)
class Entrant:
    title: str
    said: Mapping[int, Proposal]
    trained: Collection[int]
    """The photos that it was trained on, and their copies."""
    export: str | None
    """The export that it was trained on: empty for none, and None if that is not known."""


def evaluate(
    desk: ReviewQueue,
    titles: Sequence[str],
    job: Job | None,
    wanted: Sequence[str],
    audit: bool,
    against: str | None,
    progress: Progress,
) -> dict[str, Any]:
    """The sources in `titles`, and then the model of `job`. The published shape of `evaluate --json`."""
    if not 1 <= len(titles) + bool(job) <= 2:
        raise ReviewerError("Name one source or model to score, or an earlier and a later one to compare.")
    snapshot = desk.ranker.snapshot(progress)
    with desk.store.read() as conn:
        lineup, ground = source_list.load(conn), held_out_photos.choose(conn, snapshot, wanted, audit, against)
        _refuse_folders(lineup, titles)
        _refuse_twice(lineup, [*titles, *([against] if against else [])])
        entrants = [_of_source(conn, lineup, title, ground, snapshot.arrays["copy of"]) for title in titles]
    if job:
        own = _of_model(job, ground)
        entrants.append(replace(own, title=f"{own.title} (run now)") if own.title in titles else own)
    covered = [id for id in sorted(ground.truth) if all(id in its.said for its in entrants)]
    fair = [id for id in covered if not any(id in its.trained for its in entrants)]
    if not fair:
        why = "each was used in training" if covered else "none has a label to score. Run `reviewer predict` on them"
        raise ReviewerError(f"No photo of {ground.title} can be scored: {why}.")
    with desk.store.read() as conn:
        vocabulary = source_list.load(conn).vocabulary
        return {
            "photos": len(fair),
            "on": ground.title,
            "against": ground.against,
            "simulated": project.is_simulated(conn),
            "left_out": {
                "no_right_label": ground.unlabelled,
                "not_predicted": len(ground.truth) - len(covered),
                "trained_on": len(covered) - len(fair),
            },
            "models": [_scores(its, ground, fair, vocabulary) for its in entrants],
            "comparison": _compared(conn, entrants, ground, fair, vocabulary) if len(entrants) == 2 else None,
        }


def _refuse_folders(lineup: source_list.SourceList, titles: Sequence[str]) -> None:
    for title in titles:
        try:
            lineup.find(title)
        except ReviewerError as error:
            if os.path.isdir(title):
                raise ReviewerError(f"{error} To score the model in that folder, give it as --model.") from error
            raise


def _refuse_twice(lineup: source_list.SourceList, titles: Sequence[str]) -> None:
    for one, other in combinations(titles, 2):
        if lineup.find(other).id in held_out_photos.runs(lineup, lineup.find(one)):
            raise ReviewerError(f"{one} and {other} are the same model's labels, so they always agree. Name another.")


def _of_source(conn: Connection, lineup: source_list.SourceList, title: str, ground: Ground, groups: Any) -> Entrant:
    source = lineup.find(title)
    trained = [
        id for run in held_out_photos.runs(lineup, source) for id in sources.trained(conn, run) if id < len(groups)
    ]
    said, seen = held_out_photos.labels_of(conn, lineup, source, list(ground.truth)), search.spread(groups, trained)
    export = source.origin.get(provenance.TRAINING) if source.kind == "model" else ""
    return Entrant(lineup.title(source), said, set(np.flatnonzero(seen).tolist()), export)


def _of_model(job: Job, ground: Ground) -> Entrant:
    """Its labels are scored, and not kept."""
    if job.checkpoint.kind == "backbone":
        raise ReviewerError(f"{job.checkpoint.title} gives no labels by itself. Train heads on it first.")
    with job.store.read() as conn:
        wanted = list(photos.get(conn, ground.truth).values())
    said: dict[int, Proposal] = {}
    for batch in predictors.load(job)(loader.of_photos(job.store, batched(wanted, 500))):
        said |= {shot.id: shot.value for shot in batch if not shot.fault}
        job.progress("Predicting", len(said), len(wanted))
    if wanted and not said:
        raise ReviewerError(f"No photo of {ground.title} could be read. `reviewer check` says why.")
    hashes = model_metadata.hashes(job.checkpoint)
    search.search(job.store, job.progress)
    with job.store.read() as conn:
        trained = [id for batch in photos.batches(conn) for id, its in batch.items() if its.sha256 in hashes]
        seen = search.spread(search.groups(conn, photos.last_id(conn) + 1), trained)
    return Entrant(
        job.checkpoint.title, said, set(np.flatnonzero(seen).tolist()), model_metadata.export_of(job.checkpoint)
    )


def _pairs(its: Entrant, ground: Ground, ids: Sequence[int], names: Vocabulary, merged: bool) -> list[dict[str, Any]]:
    return [metrics.pairs(ground.truth[id], its.said[id], names, merged=merged) for id in ids]


def _scores(entrant: Entrant, ground: Ground, ids: Sequence[int], vocabulary: Vocabulary) -> dict[str, Any]:
    merged, unmerged = (_pairs(entrant, ground, ids, vocabulary, its) for its in (True, False))
    found = {}
    for head in metrics.SCORED:
        own, as_spelled = ([its[head] for its in side if head in its] for side in (merged, unmerged))
        scored = metrics.score(own)
        low, high = wilson(scored["accuracy"], len(own)) if own else (None, None)
        found[head] = {"n": len(own), **scored, "low": low, "high": high, "unmerged": metrics.score(as_spelled)}
    known = entrant.export is not None
    return {"name": entrant.title, "training_known": known, "export": entrant.export or None, "heads": found}


def _compared(
    conn: Connection, entrants: Sequence[Entrant], ground: Ground, ids: Sequence[int], vocabulary: Vocabulary
) -> dict[str, Any]:
    earlier, later = (_pairs(its, ground, ids, vocabulary, True) for its in entrants)
    found: dict[str, Any] = {"heads": {}}
    for head in metrics.SCORED:
        by_outcome: dict[tuple[bool, ...], list[int]] = {(a, b): [] for a in (True, False) for b in (True, False)}
        for id, *both in zip(ids, earlier, later, strict=True):
            if head in both[0]:
                by_outcome[tuple(its[head][0] == its[head][1] for its in both)].append(id)
        always, worse, better, never = by_outcome.values()
        if n := sum(map(len, by_outcome.values())):
            low, high = paired.interval(len(always), len(better), len(worse), len(never))
            counts = {"n": n, "better": len(better), "worse": len(worse)}
            found["heads"][head] = counts | {"gain": (len(better) - len(worse)) / n, "low": low, "high": high}
        if head == "diagnosis":
            for name, changed in (("better", better), ("worse", worse)):
                found[name] = [
                    _row(its.id, its.path, entrants, ground, vocabulary) for its in photos.get(conn, changed).values()
                ]
    return {"verdict": _verdict(found["heads"].get("diagnosis")), **found}


def _verdict(gain: Mapping[str, float] | None) -> str:
    if gain and gain["low"] > 0:
        return "better"
    return "worse" if gain and gain["high"] < 0 else "not clear"


def _row(id: int, path: str, entrants: Sequence[Entrant], ground: Ground, vocabulary: Vocabulary) -> dict[str, Any]:
    labels = (ground.truth[id], *(its.said[id].label for its in entrants))
    said = (in_words(diagnosis(vocabulary.read(its))) or "no diagnosis" for its in labels)
    return {"photo": id, "image": path, **dict(zip(("right", "earlier", "later"), said, strict=True))}
