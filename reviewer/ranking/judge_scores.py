"""What judges' low scores add to a photo's place in the queue.

It is not learned from decisions: those say whether a label was wrong, and a right label can have a poor caption.
"""

import numpy as np

from reviewer.messages import Message
from reviewer.snapshot.snapshot import Array, Snapshot


def boost(snapshot: Snapshot) -> Array:
    """Return log-odds by photo: from 1.5 for a 5 to 3.5 for a 1. A source that is sure of another label adds 3."""
    boosts = (np.where(means > 0, 4 - means.astype(np.float32) / 2, 0) for means in _low_means(snapshot).values())
    return sum(boosts, np.zeros(snapshot.size, np.float32))


def reasons(snapshot: Snapshot, photo: int) -> list[Message]:
    scores = {subject: round(float(means[photo])) for subject, means in _low_means(snapshot).items() if means[photo]}
    return [Message(f"ranking.low_score.{subject}", score=score) for subject, score in scores.items()]


def _low_means(snapshot: Snapshot) -> dict[str, Array]:
    return {name.removeprefix("low "): means for name, means in snapshot.arrays.items() if name.startswith("low ")}
