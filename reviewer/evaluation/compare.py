"""One version's scores, or several versions' side by side."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from reviewer.agreement.estimator import wilson_interval
from reviewer.batches import batched
from reviewer.errors import ReviewerError
from reviewer.evaluation import by_class, held_out_photos, metrics
from reviewer.evaluation.held_out_photos import HeldOut, proposals_of, runs_of
from reviewer.evaluation.scores import ChangedPhoto, Comparison, Gain, HeadScore, LabelScores, ModelScore
from reviewer.labels import provenance, source_list
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.labels.source_list import SourceList
from reviewer.labels.vocabulary import Vocabulary
from reviewer.messages import Message
from reviewer.modelling import loader, model_metadata
from reviewer.modelling.predictors import ModelSetup
from reviewer.photos.copies import search
from reviewer.snapshot.snapshot import Snapshot, with_copies
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import photos, project
from reviewer_db.queries.sources import training_photos
from reviewer_db.records import Diagnosis, Label, Proposal

_Outcomes = Mapping[str, dict[int, metrics.Outcome]]
"""By head and photo."""


class _Predictions(NamedTuple):
    title: str
    proposals: Mapping[int, Proposal]
    trained_on: Collection[int]
    """The photos that the model was trained on, and their copies."""
    export: str | None
    """The export that it was trained on: empty for none, and None if that is not known."""


def evaluate(
    store: Store,
    snapshot: Snapshot,
    titles: Sequence[str],
    model: ModelSetup | None,
    split: Sequence[str],
    audit: bool,
    against: str | None,
) -> LabelScores:
    """Score the sources in `titles`, and then the model."""
    if not (titles or model):
        raise ReviewerError("evaluation.nothing_named")
    with store.read() as conn:
        _check_titles(source_list.load(conn), titles, against)
        held_out = held_out_photos.choose(conn, snapshot, split, audit, against)
    return on_photos(store, snapshot, titles, model, held_out)


def on_photos(
    store: Store, snapshot: Snapshot, titles: Sequence[str], model: ModelSetup | None, held_out: HeldOut
) -> LabelScores:
    """Score all on the same photos: those held out that each has labelled, and that none was trained on."""
    with store.read() as conn:
        sources = source_list.load(conn)
        sides = [_of_source(conn, sources, title, held_out, snapshot.arrays["copy of"]) for title in titles]
    if model:
        side = _of_model(model, held_out)
        is_taken = any(side.title == other.title for other in sides)
        sides.append(side._replace(title=f"{side.title} (run now)") if is_taken else side)
    covered = [id for id in sorted(held_out.truth) if all(id in side.proposals for side in sides)]
    truth = {id: held_out.truth[id] for id in covered if not any(id in side.trained_on for side in sides)}
    if not truth:
        raise ReviewerError("evaluation.all_trained_on" if covered else "evaluation.no_labels", photos=held_out.title)
    left_out = {
        "no_right_label": held_out.unlabelled,
        "not_predicted": len(held_out.truth) - len(covered),
        "trained_on": len(covered) - len(truth),
    }
    with store.read() as conn:
        vocabulary, is_simulated = source_list.load(conn).vocabulary, project.is_simulated(conn)
        outcomes = [_outcomes(side, truth, vocabulary) for side in sides]
        pairs = zip(pairwise(sides), pairwise(outcomes), strict=True)
        comparisons = [_compare(conn, pair, both, truth, vocabulary) for pair, both in pairs]
    scores = [_score(side, merged, truth, vocabulary) for side, merged in zip(sides, outcomes, strict=True)]
    diagnoses = [_diagnoses(merged["diagnosis"].values()) for merged in outcomes]
    answers = {side.title: given for side, (_, given) in zip(sides, diagnoses, strict=True)}
    classes, falls = by_class.score(diagnoses[0][0], answers)
    basis, latest = (held_out.title, held_out.against, is_simulated), comparisons[-1] if comparisons else None
    return LabelScores(len(truth), *basis, left_out, scores, latest, comparisons, classes, falls)


def _check_titles(sources: SourceList, titles: Sequence[str], against: str | None) -> None:
    for title in filter(os.path.isdir, titles):
        try:
            sources.find(title)
        except ReviewerError as error:
            raise ReviewerError("evaluation.folder_as_source", cause=error) from error
    for one, other in combinations(filter(None, [*titles, against]), 2):
        if sources.find(other).id in runs_of(sources, sources.find(one)):
            raise ReviewerError("evaluation.same_model", one=one, other=other)


def _of_source(conn: Connection, sources: SourceList, title: str, held_out: HeldOut, copy_groups: Any) -> _Predictions:
    source = sources.find(title)
    trained = [id for run in runs_of(sources, source) for id in training_photos(conn, run) if id < len(copy_groups)]
    proposals = proposals_of(conn, sources, source, list(held_out.truth))
    export = source.origin.get(provenance.TRAINING) if source.kind == "model" else ""
    return _Predictions(sources.title(source), proposals, _with_copies(trained, copy_groups), export)


def _of_model(model: ModelSetup, held_out: HeldOut) -> _Predictions:
    """Run a model. Its labels are scored, and not kept."""
    store, checkpoint, proposals = model.store, model.checkpoint, dict[int, Proposal]()
    if checkpoint.kind == "backbone":
        raise ReviewerError("evaluation.bare_backbone", model=checkpoint.title)
    with store.read() as conn:
        wanted = list(photos.get(conn, held_out.truth).values())
    for batch in model.load()(loader.inspected_items(store, batched(wanted, 500))):
        proposals |= {item.id: item.value for item in batch if not item.fault}
        model.progress(Message("models.step.predicting"), len(proposals), len(wanted))
    if wanted and not proposals:
        raise ReviewerError("evaluation.no_photo_readable", photos=held_out.title)
    hashes = model_metadata.training_hashes(checkpoint)
    search.update_groups(store, model.progress)
    with store.read() as conn:
        trained = [id for batch in photos.batches(conn) for id, photo in batch.items() if photo.sha256 in hashes]
        seen = _with_copies(trained, search.group_by_photo(conn, photos.last_id(conn) + 1))
    return _Predictions(checkpoint.title, proposals, seen, model_metadata.export_of(checkpoint))


def _with_copies(ids: list[int], copy_groups: Any) -> set[int]:
    return set(np.flatnonzero(with_copies(copy_groups, ids)).tolist())


def _outcomes(side: _Predictions, truth: Mapping[int, Label], vocabulary: Vocabulary, merged: bool = True) -> _Outcomes:
    by_head = defaultdict[str, dict[int, metrics.Outcome]](dict)
    for id, label in truth.items():
        for head, outcome in metrics.outcomes(label, side.proposals[id], vocabulary, merged=merged).items():
            by_head[head][id] = outcome
    return by_head


def _diagnoses(outcomes: Iterable[metrics.Outcome]) -> tuple[list[str], list[str | None]]:
    """Return the right diagnosis of each photo in words, and the one that was given."""
    right, given = list[str](), list[str | None]()
    for truth, predicted in outcomes:
        if isinstance(truth, Diagnosis):
            right.append(diagnosis_text(truth))
            given.append(diagnosis_text(predicted) if isinstance(predicted, Diagnosis) else None)
    return right, given


def _score(side: _Predictions, merged: _Outcomes, truth: Mapping[int, Label], vocabulary: Vocabulary) -> ModelScore:
    as_spelled, heads = _outcomes(side, truth, vocabulary, False), {}
    for head in metrics.SCORED_HEADS:
        n, (right, accuracy, macro_f1) = len(merged[head]), metrics.accuracy(list(merged[head].values()))
        low, high = wilson_interval(right / n, n) if n else (None, None)
        unmerged = metrics.accuracy(list(as_spelled[head].values()))
        heads[head] = HeadScore(n, right, accuracy, macro_f1, low, high, unmerged)
    confusion = by_class.confusion(*_diagnoses(merged["diagnosis"].values()))
    alone = any(provenance.HEAD_OUTPUT.format("category") in (side.proposals[id].raw or {}) for id in truth)
    return ModelScore(side.title, side.export is not None, side.export or None, heads, confusion, alone)


def _compare(
    conn: Connection,
    sides: Sequence[_Predictions],
    outcomes: Sequence[_Outcomes],
    truth: Mapping[int, Label],
    vocabulary: Vocabulary,
) -> Comparison:
    def right(side: Mapping[int, metrics.Outcome]) -> set[int]:
        return {id for id, outcome in side.items() if outcome.truth == outcome.predicted}

    def changed(ids: set[int]) -> list[ChangedPhoto]:
        rows = []
        for photo in photos.get(conn, sorted(ids)).values():
            labels = (truth[photo.id], *(side.proposals[photo.id].label for side in sides))
            names = (diagnosis_text(diagnosis_of(vocabulary.canonical_label(label))) for label in labels)
            rows.append(ChangedPhoto(photo.id, photo.path, *(n or Message("evaluation.no_diagnosis") for n in names)))
        return rows

    (earlier, later), gains = outcomes, {}
    for head in metrics.SCORED_HEADS:
        if n := len(earlier[head]):
            before, after = right(earlier[head]), right(later[head])
            better, worse = len(after - before), len(before - after)
            low, high = metrics.paired_interval(len(before & after), better, worse, n - len(before | after))
            gains[head] = Gain(n, better, worse, (better - worse) / n, low, high)
    gain, before, after = gains.get("diagnosis"), right(earlier["diagnosis"]), right(later["diagnosis"])
    verdict: Any = "better" if gain and gain.low > 0 else "worse" if gain and gain.high < 0 else "not clear"
    return Comparison(sides[0].title, sides[1].title, verdict, gains, changed(after - before), changed(before - after))
