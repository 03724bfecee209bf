"""The photos that a model can fairly be scored on, each with its right label. The queue's picks would mislead."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewer.agreement import report_data
from reviewer.agreement.audit import Audit
from reviewer.errors import ReviewerError
from reviewer.labels import canonical, source_list, splits
from reviewer.labels.diagnosis import only_fields
from reviewer.labels.source_list import SourceList
from reviewer.messages import Message, Text
from reviewer.snapshot.snapshot import Snapshot
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, photos
from reviewer_db.queries.sources import proposals_for
from reviewer_db.records import Label, Proposal, Source

_EXPERTS = Message("evaluation.experts")


class HeldOut(NamedTuple):
    title: Message
    against: Text
    truth: Mapping[int, Label]
    """The right label of each photo, as it is stored."""
    unlabelled: int
    """How many more photos are rejected, disputed, skipped, or have no label."""


def choose(conn: Connection, snapshot: Snapshot, split: Sequence[str], audit: bool, against: str | None) -> HeldOut:
    """By default, return the test split if it is fully reviewed, and else the audit."""
    if audit and (split or against):
        raise ReviewerError("evaluation.audit_takes_no_split")
    in_use, broken = photos.splits_in_use(conn), set(photos.withheld(conn))
    chosen = splits.resolve_names(split, in_use) or [name for name in in_use if splits.standard_name(name) == "test"]
    title = Message("evaluation.splits", count=len(chosen), names=sorted(chosen, key=splits.held_out_rank))
    ids = [id for id in photos.in_splits(conn, None if against and not chosen else chosen) if id not in broken]
    if against:
        sources = source_list.load(conn)
        truth = {id: proposal.label for id, proposal in proposals_of(conn, sources, sources.find(against), ids).items()}
        return HeldOut(title if chosen else Message("evaluation.whole_project"), against, truth, len(ids) - len(truth))
    decided = [final for final in final_labels.get(conn, ids).values() if final.status in ("settled", "rejected")]
    if ids and len(decided) == len(ids) and not audit:
        truth = {
            final.photo: only_fields(final.label, final.examined) for final in decided if final.status == "settled"
        }
        return HeldOut(title, _EXPERTS, truth, len(ids) - len(truth))
    if not split and (audited := _audited(conn, snapshot)).truth:
        return audited
    unreviewed = Message("evaluation.unreviewed", photos=title, count=len(ids) - len(decided), total=len(ids))
    reasons = [unreviewed if ids and not audit else None, None if split else Message("evaluation.no_checks")]
    raise ReviewerError("common.sentences", items=[*reasons, Message("evaluation.no_fair_photos")])


def runs_of(sources: SourceList, source: Source) -> list[int]:
    """Return the versions in which one model labelled different photos. They count as one."""
    return [run.id for run in sources.sources if (run.name, run.fingerprint) == (source.name, source.fingerprint)]


def proposals_of(conn: Connection, sources: SourceList, source: Source, ids: Sequence[int]) -> dict[int, Proposal]:
    """Return a source's proposals as they are stored, but with a council's votes counted."""
    latest = {id: by_run[max(by_run)] for id, by_run in proposals_for(conn, ids, runs_of(sources, source)).items()}
    return {id: canonical.read_proposal(sources, stored) if stored.votes else stored for id, stored in latest.items()}


def _audited(conn: Connection, snapshot: Snapshot) -> HeldOut:
    """The first blind answer counts where there is one, as on the Agreement page."""
    ids = Audit.read(conn, report_data.load(conn, snapshot, fallbacks=True)).photos.tolist()
    settled = (final for final in final_labels.get(conn, ids).values() if final.status == "settled")
    truth = {final.photo: only_fields(final.label, final.examined) for final in settled}
    for id, standing in decisions.standing_on(conn, ids).items():
        if blind := min((d for d in standing if d.role == "blind"), key=lambda decision: decision.seq, default=None):
            truth.pop(id, None)
            truth |= {} if blind.reason else {id: only_fields(blind.saved, blind.examined)}
    return HeldOut(Message("evaluation.random_checks"), _EXPERTS, truth, len(ids) - len(truth))
