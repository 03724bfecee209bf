"""Learned labels that are fair to score: each photo's comes from a fit that never saw its answer, or a copy's."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.jobs.progress import Progress, silent
from reviewer.learner import evidence, learning, model, vectors
from reviewer.learner.vectors import Vectors
from reviewer.messages import Message
from reviewer.snapshot import array_cache
from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer.storage.store import Store
from reviewer_db.records import Diagnosis

FOLDS = 5
_FILE = "held-out.npz"
_ARRAYS = ("label", "confidence", "differs", "doubt")


class HeldOut(NamedTuple):
    """As in `Learned`, except that no label of the test split `differs`, since an export leaves those alone."""

    classes: Sequence[Diagnosis]
    label: Array
    confidence: Array
    differs: Array
    doubt: Array

    @property
    def doubt_if_learned(self) -> Array:
        return np.where(self.differs, 1 - self.confidence, self.doubt)


def fit(snapshot: Snapshot, finals: FinalArrays, embeddings: Vectors | None, progress: Progress = silent) -> HeldOut:
    """Label the unreviewed photos by their fold's fit too, so that they are treated just as the audit's photos are."""
    photos, group, is_test = snapshot.shuffled, snapshot.arrays["copy of"], learning.test_split(snapshot)
    fold, classes = np.full(snapshot.size, -1), {Diagnosis(): 0}
    fold[photos] = np.where(group[photos] > 0, group[photos], np.arange(len(photos))) % FOLDS
    is_answered = snapshot.with_copies(np.bincount(finals.photos, minlength=snapshot.size) > 0)
    label, confidence, differs, doubt = (np.zeros(snapshot.size, each) for each in (np.int16, "f4", bool, "f4"))
    for number in range(FOLDS):
        progress(Message("quality.scoring"), number, FOLDS)
        own, withheld = np.flatnonzero(fold == number), is_test | (is_answered & (fold == number))
        learned = model.fit(evidence.gather(snapshot, finals.without(withheld)), embeddings, withheld, only=own)
        # Folds can differ in their classes, since a name may be known only from one answer.
        label[own] = np.array([classes.setdefault(each, len(classes)) for each in learned.classes])[learned.label[own]]
        confidence[own], differs[own], doubt[own] = learned.confidence[own], learned.differs[own], learned.doubt[own]
    return HeldOut(list(classes), label, confidence, differs & ~is_test, doubt)


def saved(store: Store, stamp: str) -> HeldOut | None:
    """Return the cross-fit that the cache holds under `stamp`, if it does."""
    if not (arrays := array_cache.load(store.cache / _FILE, stamp)):
        return None
    classes = [Diagnosis(**each) for each in json.loads(str(arrays["classes"]))]
    return HeldOut(classes, *(arrays[name] for name in _ARRAYS))


def fit_and_save(store: Store, snapshot: Snapshot, finals: FinalArrays, stamp: str, progress: Progress) -> HeldOut:
    made = fit(snapshot, finals, vectors.load(store, snapshot.size), progress)
    names = json.dumps([each._asdict() for each in made.classes])
    array_cache.save(store.cache / _FILE, stamp, classes=names, **{name: getattr(made, name) for name in _ARRAYS})
    return made
