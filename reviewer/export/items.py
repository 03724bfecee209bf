"""Which photos an export holds, and with what label."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reviewer.labels import lineup as lineups
from reviewer.labels import start
from reviewer.labels.cells import LABEL_COLUMNS, label_cells
from reviewer.labels.diagnosis import is_stale
from reviewer.photos.inspection import inspect_all
from reviewer.photos.roots import Roots
from reviewer.progress import Progress
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import finals, photos, sources
from reviewer_db.records import CaptionState, Final

INCLUDES = ("settled", "all")
COLUMNS = ("image", "split", *LABEL_COLUMNS, "status", "examined", "caption_state", "probable", "root", "sha256")


class Item(NamedTuple):
    photo: int
    image: str
    root: str
    file: Path
    split: str | None
    sha256: str | None
    final: Final

    def cells(self) -> tuple[str | bool | None, ...]:
        """A cell for each of `COLUMNS`. A stale caption is never among them."""
        final = self.final
        label = final.label._replace(caption=None) if final.caption_state == "stale" else final.label
        about = (final.status, " ".join(final.examined), final.caption_state, final.probable, self.root, self.sha256)
        return self.image, self.split, *label_cells(label), *about


class Omitted(NamedTuple):
    image: str
    root: str
    reason: str


def select(store: Store, conn: Connection, include: str, progress: Progress) -> Iterator[Item | Omitted]:
    """Each photo that `include` asks for, or the reason that it stays out. Photos not yet checked are checked now."""
    roots, lineup = Roots(store, conn), lineups.load(conn)
    total, done = sum(photos.count_by_condition(conn).values()), 0
    for batch in photos.batches(conn, 500):
        labels = finals.get(conn, batch)
        if include == "all":
            labels |= _unreviewed(conn, lineup, [id for id in batch if id not in labels])
        wanted = {"settled"} if include == "settled" else {"settled", "awaiting review"}
        unsure = [batch[id] for id, f in labels.items() if f.status in wanted and batch[id].condition != "ok"]
        inspected = inspect_all(store, roots, unsure)
        for id, final in sorted(labels.items()):
            photo, file = batch[id], inspected.get(id, batch[id])
            root = roots.names[photo.root]
            if final.status == "rejected":
                yield Omitted(photo.path, root, f"rejected: {final.reason}")
            elif final.status == "disputed":
                yield Omitted(photo.path, root, "disputed: the experts differ")
            elif final.status not in wanted:
                continue
            elif file.condition == "broken":
                yield Omitted(photo.path, root, f"damaged: {file.fault}")
            elif not any(final.label):
                yield Omitted(photo.path, root, "unlabelled: neither the reference nor an expert gives a label")
            else:
                yield Item(id, photo.path, root, roots.file(photo), photo.split, file.sha256, final)
        done += len(batch)
        progress("Exporting", done, total)


def _unreviewed(conn: Connection, lineup: lineups.Lineup, ids: list[int]) -> dict[int, Final]:
    proposed = sources.proposals_for(conn, ids, lineup.ids)
    starts = {id: start.from_reference(proposed[id], lineup.basis(proposed[id])) for id in ids}
    return {id: Final(id, "awaiting review", s.label, (), _caption_state(s)) for id, s in starts.items()}


def _caption_state(begun: start.Start) -> CaptionState:
    if not begun.label.caption:
        return "absent"
    return "stale" if is_stale(begun.label, begun.caption_for) else "unconfirmed"
