"""The label that a review starts from, and what the form opens with where that is another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, diagnosis_of, main_problem, overlay
from reviewer.labels.normalize import FIELDS
from reviewer.labels.source_list import ShownSources
from reviewer_db.records import Decision, Diagnosis, FinalLabel, Label, Proposal

_PROBLEM_FIELDS = (*DIAGNOSIS_FIELDS, "further")


@dataclass(frozen=True)
class Start:
    """The machines' label. Saving it unchanged is an accept."""

    label: Label
    caption_for: Diagnosis
    borrowed: Mapping[str, int]
    """The source of each field that the reference lacked."""


@dataclass(frozen=True)
class Opening:
    """What the form is filled with, in place of its `Start`."""

    label: Label
    caption_for: Diagnosis


def lacks_consensus(proposal: Proposal) -> bool:
    return bool(proposal.votes) and not main_problem(proposal.label)


def from_reference(proposals: Mapping[int, Proposal], basis: ShownSources) -> Start:
    """Return the reference's own label, with the caption of the captions' reference where there is one."""
    reference = proposals[basis.reference] if basis.reference else None
    label = reference.label if reference and not lacks_consensus(reference) else Label()
    if basis.captions and (captioned := proposals[basis.captions]).label.caption:
        return Start(label._replace(caption=captioned.label.caption), written_for(captioned, label), {})
    return Start(label, diagnosis_of(label), {})


def for_form(proposals: Mapping[int, Proposal], basis: ShownSources) -> Start:
    """Return the reference's label with its gaps filled from sources of the same diagnosis.

    Only a form borrows, because only there does an expert see what was borrowed.
    """
    start = from_reference(proposals, basis)
    label, wanted = start.label, diagnosis_of(start.label)
    borrowed: dict[str, int] = {}
    for source in basis.seen:
        lender = proposals[source].label
        if wanted.problem and diagnosis_of(lender) == wanted:
            gaps = [field for field in FIELDS if getattr(lender, field) and not getattr(label, field)]
            label = overlay(label, lender, gaps)
            borrowed |= dict.fromkeys(gaps, source)
    return Start(label, start.caption_for, borrowed)


def for_caption_check(start: Start, settled: Label) -> Start:
    """Return the machine's caption on the label that the experts settled."""
    borrowed = {field: source for field, source in start.borrowed.items() if field == "caption"}
    return Start(settled._replace(caption=start.label.caption), start.caption_for, borrowed)


def after_blind_answer(start: Start, blind: Decision) -> Opening:
    """Open with the expert's own diagnosis, so that they go over to the machine's only by choosing to."""
    differs = not blind.reason and diagnosis_of(blind.saved) != diagnosis_of(start.label)
    return Opening(overlay(start.label, blind.saved, _PROBLEM_FIELDS) if differs else start.label, start.caption_for)


def from_final(start: Start, final: FinalLabel, standing: Sequence[Decision]) -> Opening:
    """Open with the final label. A dispute opens with no diagnosis, so that no side wins by Enter."""
    if final.status != "settled":
        return Opening(overlay(start.label, Label(), _PROBLEM_FIELDS), start.caption_for)
    authors = [decision for decision in standing if decision.saved.caption == final.label.caption]
    return Opening(final.label, authors[-1].caption_for if authors else start.caption_for)


def written_for(proposal: Proposal, reference: Label) -> Diagnosis:
    """Return the diagnosis behind a source's caption: its own, the one that it was given, or else the reference's."""
    candidates = (diagnosis_of(proposal.label), proposal.written_for)
    return next((candidate for candidate in candidates if candidate.problem), diagnosis_of(reference))


def diagnosis_of_caption(saved: Label, start: Start, proposals: Mapping[int, Proposal]) -> Diagnosis:
    """Return the diagnosis that a saved caption was written for: its source's, or else the one saved with it."""
    if saved.caption == start.label.caption:
        return start.caption_for
    authors = [proposal for proposal in proposals.values() if proposal.label.caption == saved.caption]
    return written_for(authors[0], start.label) if authors else diagnosis_of(saved)
