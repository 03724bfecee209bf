"""The photos that a model can fairly be scored on, each with its right label. The queue's picks would mislead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewer.agreement import report_data
from reviewer.agreement.audit import Audit
from reviewer.errors import ReviewerError
from reviewer.labels import canonical, source_list, splits
from reviewer.labels.diagnosis import only
from reviewer.plurals import counted
from reviewer.snapshot.snapshot import Snapshot
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, photos, queue, sources
from reviewer_db.records import Label, Proposal, Source


@dataclass(frozen=True)
class Ground:
    title: str
    against: str
    truth: Mapping[int, Label]
    """By photo, as it is stored."""
    unlabelled: int
    """Its other photos: rejected, disputed, skipped, or with no label."""


def choose(conn: Connection, snapshot: Snapshot, wanted: Sequence[str], audit: bool, against: str | None) -> Ground:
    """By default the test split, if it is fully reviewed, and else the audit."""
    in_use = photos.splits_in_use(conn)
    if audit and (wanted or against):
        raise ReviewerError("The audit's photos are scored against the experts. Leave out --split and --against.")
    chosen = splits.chosen(wanted, in_use) or [its for its in in_use if splits.usual(its) == "test"]
    title = f"the {' and '.join(sorted(chosen, key=splits.held_out))} split{'s' * (len(chosen) > 1)}"
    broken = set(photos.broken(conn))
    every = (photo for batch in photos.batches(conn) for photo in batch.values() if photo.id not in broken)
    ids = [photo.id for photo in every if photo.split in chosen or (against and not chosen)]
    if against:
        lineup = source_list.load(conn)
        truth = {id: its.label for id, its in labels_of(conn, lineup, lineup.find(against), ids).items()}
        return Ground(title if chosen else "the whole project", against, truth, len(ids) - len(truth))
    decided = [its for its in final_labels.get(conn, ids).values() if its.status in ("settled", "rejected")]
    if ids and len(decided) == len(ids) and not audit:
        truth = {its.photo: only(its.label, its.examined) for its in decided if its.status == "settled"}
        return Ground(title, "the experts", truth, len(ids) - len(truth))
    if not wanted and (found := _audit(conn, snapshot)).truth:
        return found
    lacking, left = "", counted(len(ids) - len(decided), "photo")
    if ids and not audit:
        lacking += f"In {title}, review is still to be done for {left} of {len(ids):,}. "
    if not wanted:
        lacking += "No random check has been answered. "
    raise ReviewerError(
        f"{lacking}The queue picks doubtful photos, so a score on those would mislead. Review a whole split (filter "
        "the Review page by it) or some random checks, or score against a source's labels with --against."
    )


def runs(lineup: source_list.SourceList, source: Source) -> list[int]:
    """The versions in which one model labelled different photos. They count as one."""
    return [its.id for its in lineup.sources if (its.name, its.fingerprint) == (source.name, source.fingerprint)]


def labels_of(
    conn: Connection, lineup: source_list.SourceList, source: Source, ids: Sequence[int]
) -> dict[int, Proposal]:
    """As stored, but with a council's votes counted."""
    found = {id: its[max(its)] for id, its in sources.proposals_for(conn, ids, runs(lineup, source)).items()}
    return {id: canonical.proposal(lineup, its) if its.votes else its for id, its in found.items()}


def _audit(conn: Connection, snapshot: Snapshot) -> Ground:
    """By the first blind answer where there is one, as on the Agreement page."""
    evidence = report_data.load(conn, snapshot, fallbacks=True)
    ids = Audit(evidence, queue.skipped_by_any(conn), photos.broken(conn)).photos.tolist()
    truth = {
        id: only(its.label, its.examined) for id, its in final_labels.get(conn, ids).items() if its.status == "settled"
    }
    for id, standing in decisions.standing_on(conn, ids).items():
        if blind := min((its for its in standing if its.role == "blind"), key=lambda its: its.seq, default=None):
            truth.pop(id, None)
            truth |= {} if blind.reason else {id: only(blind.saved, blind.examined)}
    return Ground("the random checks", "the experts", truth, len(ids) - len(truth))
