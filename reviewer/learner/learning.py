"""The learner as a project's other parts call it."""

import numpy as np

from reviewer.labels import splits
from reviewer.learner import evidence, model, vectors
from reviewer.learner.model import Learned
from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, Snapshot
from reviewer.storage.store import Store


def learn(store: Store, snapshot: Snapshot, finals: FinalArrays, withheld: Array | None = None) -> Learned:
    """Fit the learner in this process. It learns nothing from the photos that `withheld` flags, and labels them too."""
    finals = finals if withheld is None else finals.without(withheld)
    return model.fit(evidence.gather(snapshot, finals), vectors.load(store, snapshot.size), withheld)


def test_split(snapshot: Snapshot) -> Array:
    """Flag the test split and its copies, from which no label that leaves the project may have been learned."""
    if "split" not in snapshot.facets:
        return np.zeros(snapshot.size, bool)
    is_test = np.array([splits.is_test(name or "") for name in snapshot.facets["split"]])
    return snapshot.with_copies(is_test[snapshot.facet("split")])
