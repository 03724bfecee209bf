"""What a form opens with, where that is not the reference's label. Pure: no database."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, diagnosis, overlay
from reviewer.review.initial_form import Start
from reviewer_db.records import Decision, Diagnosis, Final, Label

_DIAGNOSIS = (*DIAGNOSIS_FIELDS, "further")


class Opening(NamedTuple):
    label: Label
    caption_for: Diagnosis


def after_blind(begun: Start, blind: Decision) -> Opening:
    """The expert's own diagnosis, so that they go over to the machine's only by choosing to."""
    differs = not blind.reason and diagnosis(blind.saved) != diagnosis(begun.label)
    return Opening(overlay(begun.label, blind.saved, _DIAGNOSIS) if differs else begun.label, begun.caption_for)


def of_final(begun: Start, final: Final, standing: Sequence[Decision]) -> Opening:
    """The label that stands. A dispute opens with no diagnosis, so that no side wins by Enter."""
    if final.status != "settled":
        return Opening(overlay(begun.label, Label(), _DIAGNOSIS), begun.caption_for)
    authors = [its for its in standing if its.saved.caption == final.label.caption]
    return Opening(final.label, authors[-1].caption_for if authors else begun.caption_for)


def caption_start(begun: Start, final: Final) -> Start:
    """Where only the caption is reopened: the machine's caption, on the label that the experts settled."""
    borrowed = {field: source for field, source in begun.borrowed.items() if field == "caption"}
    return Start(final.label._replace(caption=begun.label.caption), begun.caption_for, borrowed)
