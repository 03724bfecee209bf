"""The order `captions`: what speaks against the caption that each photo's review would start from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reviewer.batches import batched
from reviewer.labels import mentions, source_list
from reviewer.messages import Message
from reviewer.ranking import caption_fit, judge_scores
from reviewer.snapshot import array_cache, caption_texts
from reviewer.snapshot.final_arrays import FinalArrays
from reviewer.snapshot.snapshot import Array, DiagnosisCodes, Snapshot
from reviewer.storage.store import Store
from reviewer_db.hashes import caption_digest, hash_id
from reviewer_db.queries import caption_embeddings, embeddings
from reviewer_db.records import Label
from reviewer_db.shared_edits import SharedEdits

# On the scale of the judges' term, which runs from 1.5 to 3.5. A misfit adds its own size, up to a limit.
_PICKED_OUT, _CONTRADICTS, _MISPLACED, _MOST_MISFIT = 100.0, 4.0, 3.0, 3.0
_WORTH_SAYING = 1.0
_BESIDE_LOOKS = 0.25
"""The image-text model's weight for a shared text, whose other photos are the better guide."""
_USUAL = 2 / 3
_CACHE_FORMAT = 1


class Suspects(NamedTuple):
    """Each array is by photo. A settled photo's caption is set against the experts' label."""

    under_review: Array
    """Whether it has a machine's caption that the experts have not replaced or dropped."""
    picked_out: Array
    """Whether an expert has said, on the Captions page, that it does not fit."""
    contradicts: Array
    """Whether it names another crop or problem."""
    misplaced: Array
    """Whether it is a shared text that belongs to another problem."""
    misfit: Array
    unlike: Array
    """The two rows of `caption_fit.misfits`."""
    texts: int
    """The stamp of the captions' embeddings that it was made from."""


def find(store: Store, snapshot: Snapshot, finals: FinalArrays) -> Suspects:
    """Gather the signs. Only the captions of corrected photos are read, since the snapshot has read the others."""
    with store.read() as conn:
        embedded, texts = embeddings.stamp(conn), caption_embeddings.stamp(conn)
        picked_out = _picked_out(snapshot, source_list.load(conn).edits)
    digests, settled = snapshot.arrays["caption"], finals.where(lambda outcome: outcome.status == "settled")
    under_review, offered = digests > 0, digests[finals.photos]
    under_review[finals.photos[settled & (finals.offered == offered) & (finals.caption != offered)]] = False
    labels, label_of = finals.labels_after(snapshot), snapshot.reference.astype(np.int32)
    label_of[finals.photos[settled]] = finals.outcome[settled] + len(snapshot.labels)
    codes = DiagnosisCodes(labels)

    contradicts = snapshot.signal("odd caption") > 0
    corrected = np.flatnonzero(under_review & (codes.code[label_of] != codes.code[snapshot.reference]))
    contradicts[corrected] = _contradicting(store, snapshot, corrected, lambda photo: labels[label_of[photo]])
    misplaced = _misplaced(digests, codes.problem[label_of] * under_review)
    misfit, unlike = _misfits(store, snapshot, (embedded, texts))
    return Suspects(under_review, picked_out, contradicts, misplaced, misfit, unlike, texts)


def arrange(snapshot: Snapshot, suspects: Suspects, by_doubt: Array) -> Array:
    """Return the photo ids, with those that have no caption last. Ties go by doubt of the label."""
    misfit, unlike = (np.nan_to_num(row).clip(max=_MOST_MISFIT) for row in (suspects.misfit, suspects.unlike))
    suspicion = (
        _PICKED_OUT * suspects.picked_out
        + _CONTRADICTS * suspects.contradicts
        + _MISPLACED * suspects.misplaced
        + judge_scores.boost(snapshot, "captions")
        + misfit * np.where(np.isnan(suspects.unlike), 1, _BESIDE_LOOKS)
        + unlike
    )
    return by_doubt[np.argsort(-np.where(suspects.under_review, suspicion, -1)[by_doubt], kind="stable")]


def reasons(snapshot: Snapshot, suspects: Suspects | None, photo: int) -> list[Message]:
    """Return what speaks against a photo's caption. Without `suspects`, only the judges' low marks are known."""
    judged = judge_scores.reasons(snapshot, photo, "captions")
    if suspects is None:
        return judged
    if not suspects.under_review[photo]:
        return []
    found = {
        "review.why.caption_mismatch": suspects.contradicts[photo],
        "ranking.suspect.misplaced": suspects.misplaced[photo] and not suspects.contradicts[photo],
        "ranking.suspect.misfit": suspects.misfit[photo] >= _WORTH_SAYING,
        "ranking.suspect.unlike": suspects.unlike[photo] >= _WORTH_SAYING,
    }
    picked_out = [Message("review.why.caption_misfit")] if suspects.picked_out[photo] else []
    return [*picked_out, *judged, *(Message(key) for key, holds in found.items() if holds)]


def _picked_out(snapshot: Snapshot, edits: SharedEdits) -> Array:
    """A photo that has had another caption since is not flagged."""
    flags = np.zeros(snapshot.size, bool)
    for edit in edits.standing:
        for photo in (photo for photo in edit.misfits if photo < snapshot.size):
            kept = edits.follow(edit.old, photo, since=edit.seq - 1).text
            flags[photo] |= caption_digest(kept) == snapshot.arrays["caption"][photo]
    return flags


def _contradicting(store: Store, snapshot: Snapshot, photos: Array, label_of: Callable[[int], Label]) -> Array:
    """Flag those of `photos` whose caption names another crop or problem than their label."""
    found: list[int] = []
    for batch in batched(photos, caption_texts.BATCH):
        with store.read() as conn:
            names = mentions.load(conn)
        texts = caption_texts.of_photos(store, snapshot, batch)
        found += (photo for photo, text in texts.items() if names.contradicting(text, label_of(photo)))
    return np.isin(photos, found)


def _misplaced(digests: Array, problems: Array) -> Array:
    """Flag the texts that mostly go with one other problem, unless they are usual for the photo's problem too.

    A text that is on nearly all photos, such as "A leaf", is therefore never misplaced. `problems` is 0 for none.
    """
    flags, photos = np.zeros(len(digests), bool), np.flatnonzero(problems)
    problem = problems[photos].astype(np.int64)
    text = np.unique(digests[photos], return_inverse=True)[1]
    _, pair, counts = np.unique(problem << 32 | text, return_inverse=True, return_counts=True)
    together, with_text = counts[pair], np.bincount(text)[text]
    most = np.zeros(len(photos), np.int64)
    np.maximum.at(most, text, together)
    belongs_elsewhere = (most[text] >= caption_fit.LEAST_SHARED) & (most[text] >= _USUAL * with_text)
    flags[photos] = belongs_elsewhere & (together < most[text]) & (2 * together < np.bincount(problem)[problem])
    return flags


def _misfits(store: Store, snapshot: Snapshot, embedded: object) -> Array:
    """These depend on no decision, so they are cached between refits."""
    file, stamp = store.cache / "captions" / "misfits.npz", f"{hash_id((_CACHE_FORMAT, snapshot.stamp, embedded)):x}"
    if cached := array_cache.load(file, stamp):
        return cached["misfits"]
    misfits = caption_fit.misfits(store, snapshot).astype(np.float16)
    array_cache.save(file, stamp, misfits=misfits)
    return misfits
