"""The photos of a run, in the imports' random order, so that a part of them is a fair sample."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewer.council.request import Picture
from reviewer.errors import ReviewerError
from reviewer.importing.records import left_out
from reviewer.jobs.progress import Progress
from reviewer.labels import canonical, source_list, splits
from reviewer.labels.diagnosis import diagnosis, is_stale
from reviewer.modelling import loader
from reviewer.photos.roots import Roots
from reviewer.results import LeftOut
from reviewer.review import initial_form
from reviewer.review.initial_form import Start
from reviewer.storage.store import Store
from reviewer_db.queries import final_labels, photos
from reviewer_db.records import Diagnosis, Final, Label, Photo, Proposal

_PAGE = 500


class Known(NamedTuple):
    """All that is said of a photo, in today's names."""

    photo: Photo
    proposals: Mapping[int, Proposal]
    start: Start
    final: Final | None
    label: Label
    """The experts' where they have settled it, none where they reject or dispute it, and else the reference's."""

    @property
    def said(self) -> Diagnosis:
        return diagnosis(self.label)

    @property
    def caption_is_stale(self) -> bool:
        """Or was dropped along with the diagnosis that it was written for."""
        state = self.final.caption_state if self.final and self.final.status == "settled" else None
        outdated = is_stale(self.label._replace(caption=self.start.label.caption), self.start.caption_for)
        return state == "stale" or (state in (None, "dropped") and outdated)


@dataclass
class PhotoSelection:
    splits: Sequence[str]
    limit: int | None
    unread: list[LeftOut] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise ReviewerError(f"A limit is 1 or more, not {self.limit}.")

    def photos(
        self, store: Store, progress: Progress, fits: Callable[[Known], bool]
    ) -> Iterator[list[tuple[Known, bool]]]:
        """Pages of every photo, each with whether this run is for it."""
        with store.read() as conn:
            ids = photos.in_draw_order(conn)
            chosen = splits.chosen(self.splits, photos.splits_in_use(conn))
        left = self.limit or len(ids)
        for first in range(0, len(ids), _PAGE):
            progress("Reading the photos", first, len(ids))
            page = []
            for its in _known(store, ids[first : first + _PAGE]):
                wanted = left > 0 and (not chosen or its.photo.split in chosen) and fits(its)
                page.append((its, wanted))
                left -= wanted
            yield page

    def pictures(
        self, store: Store, progress: Progress, fits: Callable[[Known], bool]
    ) -> Iterator[tuple[Known, bool, Picture]]:
        """As `photos`. Only those that the run is for are opened, and the rest count if their hash is known."""
        for page in self.photos(store, progress, fits):
            opened = {
                shot.id: shot for shot in loader.of_photos(store, [[its.photo for its, wanted in page if wanted]])
            }
            with store.read() as conn:
                roots = Roots(store, conn)
            for its, wanted in page:
                shot, file = opened.get(its.photo.id), roots.file(its.photo)
                if shot and shot.fault:
                    self.unread.append(left_out(file, None, file.name, shot.fault))
                    wanted = False
                if sha256 := (shot and shot.sha256) or its.photo.sha256:
                    yield its, wanted, Picture(str(file), sha256)


def _known(store: Store, ids: Sequence[int]) -> Iterator[Known]:
    with store.read() as conn:
        lineup, found, decided = source_list.load(conn), photos.get(conn, ids), final_labels.get(conn, ids)
        proposed = canonical.proposals(conn, lineup, ids)
    for id in ids:
        begun = initial_form.from_reference(proposed[id], lineup.basis(proposed[id]))
        final = decided.get(id)
        label = begun.label
        if final and final.status != "awaiting review":
            label = lineup.vocabulary.read(final.label) if final.status == "settled" else Label()
        yield Known(found[id], proposed[id], begun, final, label)
