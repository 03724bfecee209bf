"""Photos that experts have confirmed, to show a member what a class looks like."""

from collections import defaultdict
from typing import NamedTuple

from reviewer.council.prompts import EXAMPLE_SIDE, Picture
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.labels import splits, vocabulary
from reviewer.labels.descriptions import is_class
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.modelling import loader
from reviewer.photos.copies import search
from reviewer.storage.store import Store
from reviewer_db.queries import final_labels, label_values, photos
from reviewer_db.records import Diagnosis

MAX_EXAMPLES = 5
_CANDIDATES = 400


class Example(NamedTuple):
    photo: int
    picture: Picture
    caption: str | None


class Examples:
    def __init__(self, store: Store, per_class: int, progress: Progress, *, captioned: bool) -> None:
        """With `captioned`, take only photos whose caption an expert has confirmed or written."""
        if not 0 <= per_class <= MAX_EXAMPLES:
            raise ReviewerError("council.wrong_examples", most=MAX_EXAMPLES, count=per_class)
        self._per_class = per_class
        self.by_class = _confirmed(store, 2 * per_class + 1, captioned) if per_class else {}
        if per_class and not self.by_class:
            raise ReviewerError("council.no_confirmed_caption" if captioned else "council.no_confirmed_photo")
        if per_class:
            search.update_groups(store, progress)
        with store.read() as conn:
            self._copy_groups = search.group_by_photo(conn, photos.last_id(conn) + 1)

    def of(self, class_: Diagnosis, photo: int, picture: Picture) -> list[Example]:
        """Return examples of a class, but never the photo itself or a copy of it, which would give the answer away."""
        group = self._copy_groups[photo] if photo < len(self._copy_groups) else 0
        others = (example for example in self.by_class.get(class_, ()) if example.picture.sha256 != picture.sha256)
        return [other for other in others if not group or self._copy_groups[other.photo] != group][: self._per_class]


def _confirmed(store: Store, most: int, captioned: bool) -> dict[Diagnosis, list[Example]]:
    """Training photos come first, and then the earliest, so that the choice seldom changes."""
    with store.read() as conn:
        names, stored_labels = vocabulary.load(conn), defaultdict(list)
        for label in label_values.in_settled_labels(conn):
            stored_labels[diagnosis_of(names.canonical_label(label))].append(label)
    by_class: dict[Diagnosis, list[Example]] = {}
    for class_ in sorted(filter(is_class, stored_labels), key=diagnosis_text):
        with store.read() as conn:
            finals = final_labels.get(conn, final_labels.examples(conn, stored_labels[class_], _CANDIDATES))
            ids = [id for id in finals if not captioned or finals[id].caption_state in ("confirmed", "revised")]
            ranked = sorted(photos.get(conn, ids).values(), key=lambda p: (splits.held_out_rank(p.split or ""), p.id))
        for item in loader.inspected_items(store, [ranked[:most]]):
            if item.sha256 and not item.fault:
                picture = Picture(str(item.file), item.sha256, EXAMPLE_SIDE)
                by_class.setdefault(class_, []).append(Example(item.id, picture, finals[item.id].label.caption))
    return by_class
