"""The label that a review starts from."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.labels.diagnosis import diagnosis, main_problem, overlay
from reviewer.labels.normalize import FIELDS
from reviewer.labels.source_list import Basis
from reviewer_db.records import Diagnosis, Label, Proposal


@dataclass(frozen=True)
class Start:
    label: Label
    caption_for: Diagnosis
    borrowed: Mapping[str, int]
    """The source of each field that the reference lacked."""


def lacks_consensus(proposal: Proposal) -> bool:
    return bool(proposal.votes) and not main_problem(proposal.label)


def from_reference(proposals: Mapping[int, Proposal], basis: Basis) -> Start:
    """The reference's own label, with the caption of the captions' reference where there is one."""
    agreed = basis.reference and not lacks_consensus(proposals[basis.reference])
    label = proposals[basis.reference].label if basis.reference and agreed else Label()
    if basis.captions and (captioned := proposals[basis.captions]).label.caption:
        return Start(label._replace(caption=captioned.label.caption), written_for(captioned, label), {})
    return Start(label, diagnosis(label), {})


def for_form(proposals: Mapping[int, Proposal], basis: Basis) -> Start:
    """The reference's label with its gaps filled from sources of the same diagnosis.

    Only a form borrows, because only there does an expert see what was borrowed.
    """
    start = from_reference(proposals, basis)
    label, wanted = start.label, diagnosis(start.label)
    borrowed: dict[str, int] = {}
    for source in basis.seen:
        lender = proposals[source].label
        if wanted.problem and diagnosis(lender) == wanted:
            gaps = [field for field in FIELDS if getattr(lender, field) and not getattr(label, field)]
            label = overlay(label, lender, gaps)
            borrowed |= dict.fromkeys(gaps, source)
    return Start(label, start.caption_for, borrowed)


def written_for(proposed: Proposal, reference: Label) -> Diagnosis:
    """The diagnosis behind a source's caption: its own, the one that it was given, or else the reference's."""
    return next((its for its in (diagnosis(proposed.label), proposed.written_for) if its.problem), diagnosis(reference))


def caption_for(saved: Label, begun: Start, proposals: Mapping[int, Proposal]) -> Diagnosis:
    """A source's caption was written for that source's diagnosis, and any other for the one saved with it."""
    if saved.caption == begun.label.caption:
        return begun.caption_for
    authors = [p for p in proposals.values() if p.label.caption == saved.caption]
    return written_for(authors[0], begun.label) if authors else diagnosis(saved)
