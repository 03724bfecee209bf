"""Photos that experts have confirmed, to show a member what a class looks like."""

from collections import defaultdict
from typing import NamedTuple

from reviewer.council.request import EXAMPLE_SIDE, Picture
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.labels import splits
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.descriptions import is_class
from reviewer.labels.diagnosis import diagnosis, in_words
from reviewer.modelling import loader
from reviewer.photos.copies import search
from reviewer.storage.store import Store
from reviewer_db.queries import final_labels, label_values, photos
from reviewer_db.records import Diagnosis

MOST = 5
_CANDIDATES = 400


class Exemplar(NamedTuple):
    photo: int
    picture: Picture
    caption: str | None


class Exemplars:
    def __init__(self, store: Store, each: int, progress: Progress, *, captioned: bool) -> None:
        """With `captioned`, only those whose caption an expert has confirmed or written."""
        if not 0 <= each <= MOST:
            raise ReviewerError(f"A member can be shown 0 to {MOST} examples of a class, not {each}.")
        self._each = each
        self.by_class = _confirmed(store, 2 * each + 1, captioned) if each else {}
        if each and not self.by_class:
            what = "caption" if captioned else "photo"
            raise ReviewerError(f"No expert has confirmed a {what} yet. Review some, or leave out --examples.")
        if each:
            search.search(store, progress)
        with store.read() as conn:
            self._groups = search.groups(conn, photos.last_id(conn) + 1)

    def of(self, said: Diagnosis, photo: int, picture: Picture) -> list[Exemplar]:
        """Never the photo itself or a copy of it, which would give the answer away."""
        group = self._groups[photo] if photo < len(self._groups) else 0
        others = (its for its in self.by_class.get(said, ()) if its.picture.sha256 != picture.sha256)
        return [its for its in others if not group or self._groups[its.photo] != group][: self._each]


def _confirmed(store: Store, most: int, captioned: bool) -> dict[Diagnosis, list[Exemplar]]:
    """Training photos first, and then the earliest, so that the choice seldom changes."""
    with store.read() as conn:
        vocabulary, stored = vocabularies.load(conn), defaultdict(list)
        for label in label_values.decided(conn):
            stored[diagnosis(vocabulary.read(label))].append(label)
    found: dict[Diagnosis, list[Exemplar]] = {}
    for said in sorted(filter(is_class, stored), key=in_words):
        with store.read() as conn:
            settled = final_labels.get(conn, final_labels.examples(conn, stored[said], _CANDIDATES))
            fit = [id for id, its in settled.items() if not captioned or its.caption_state in ("confirmed", "revised")]
            listed = sorted(photos.get(conn, fit).values(), key=lambda its: (splits.held_out(its.split or ""), its.id))
        own = [
            Exemplar(shot.id, Picture(str(shot.file), shot.sha256, EXAMPLE_SIDE), settled[shot.id].label.caption)
            for shot in loader.of_photos(store, [listed[:most]])
            if shot.sha256 and not shot.fault
        ]
        if own:
            found[said] = own
    return found
