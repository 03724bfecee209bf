"""Which photos an export holds, and with what label."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reviewer.labels import lineup as lineups
from reviewer.labels import reading, start
from reviewer.labels.cells import LABEL_COLUMNS, label_cells
from reviewer.labels.diagnosis import is_stale
from reviewer.photos.inspection import inspect_all
from reviewer.photos.roots import Roots
from reviewer.progress import Progress
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import finals, photos
from reviewer_db.records import CaptionState, Final, Proposal

INCLUDES = ("settled", "all")
_ABOUT = ("status", "examined", "caption_state", "probable", "fallback", "root", "sha256")
COLUMNS = ("image", "split", *LABEL_COLUMNS, *_ABOUT)


class Item(NamedTuple):
    photo: int
    image: str
    root: str
    file: Path
    split: str | None
    sha256: str | None
    final: Final
    fallback: bool
    """No expert has checked the label, and it is a vendor's output."""

    def cells(self) -> tuple[str | bool | None, ...]:
        """A cell for each of `COLUMNS`. A stale caption is never among them."""
        final = self.final
        label = final.label._replace(caption=None) if final.caption_state == "stale" else final.label
        about = (final.status, " ".join(final.examined), final.caption_state, final.probable, self.fallback)
        return self.image, self.split, *label_cells(label), *about, self.root, self.sha256


class Omitted(NamedTuple):
    image: str
    root: str
    reason: str


def select(
    store: Store, conn: Connection, include: str, progress: Progress, *, fallbacks: bool
) -> Iterator[Item | Omitted]:
    """Each photo that `include` asks for, or the reason that it stays out. Photos not yet checked are checked now."""
    roots, lineup = Roots(store, conn), lineups.load(conn)
    total, done = sum(photos.count_by_condition(conn).values()), 0
    for batch in photos.batches(conn, 500):
        labels = {
            id: replace(its, label=lineup.vocabulary.read(its.label)) for id, its in finals.get(conn, batch).items()
        }
        unsettled = [id for id in batch if id not in labels or labels[id].status == "awaiting review"]
        proposed = reading.proposals(conn, lineup, unsettled if include == "all" else [])
        references = {id: its.get(lineup.basis(its).reference or 0) for id, its in proposed.items()}
        if include == "all":
            labels |= {id: _unreviewed(id, lineup, proposed[id]) for id in batch if id not in labels}
        wanted = {"settled"} if include == "settled" else {"settled", "awaiting review"}
        unsure = [batch[id] for id, f in labels.items() if f.status in wanted and batch[id].condition != "ok"]
        inspected = inspect_all(store, roots, unsure)
        for id, final in sorted(labels.items()):
            photo, file = batch[id], inspected.get(id, batch[id])
            root, reference = roots.names[photo.root], references.get(id)
            fallback = bool(reference and reference.fallback)
            if final.status == "rejected":
                yield Omitted(photo.path, root, f"rejected: {final.reason}")
            elif final.status == "disputed":
                yield Omitted(photo.path, root, "disputed: the experts differ")
            elif final.status not in wanted:
                continue
            elif file.condition == "broken":
                yield Omitted(photo.path, root, f"damaged: {file.fault}")
            elif fallback and not fallbacks:
                yield Omitted(photo.path, root, "vendor fallback: no expert has checked it")
            elif reference and start.lacks_consensus(reference):
                yield Omitted(photo.path, root, "no consensus: the council gives no diagnosis, and nor has an expert")
            elif not any(final.label):
                yield Omitted(photo.path, root, "unlabelled: neither the reference nor an expert gives a label")
            else:
                yield Item(id, photo.path, root, roots.file(photo), photo.split, file.sha256, final, fallback)
        done += len(batch)
        progress("Exporting", done, total)


def _unreviewed(photo: int, lineup: lineups.Lineup, proposals: Mapping[int, Proposal]) -> Final:
    begun = start.from_reference(proposals, lineup.basis(proposals))
    return Final(photo, "awaiting review", begun.label, (), _caption_state(begun))


def _caption_state(begun: start.Start) -> CaptionState:
    if not begun.label.caption:
        return "absent"
    return "stale" if is_stale(begun.label, begun.caption_for) else "unconfirmed"
