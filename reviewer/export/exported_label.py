"""The label that a photo is exported with, who or what gave each field, and what the experts corrected. Pure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reviewer.labels import canonical
from reviewer.labels.cells import LABEL_COLUMNS
from reviewer.labels.diagnosis import contradicts, diagnosis, is_stale
from reviewer.labels.source_list import SourceList
from reviewer.review import initial_form
from reviewer.review.pseudonyms import Pseudonyms
from reviewer_db.queries.export_inputs import Read
from reviewer_db.records import Act, Diagnosis, Final, Label, Proposal

Proposed = Sequence[tuple[str, Label]]
"""Sources by title with what each proposed, the one that a review starts from first."""


class Resolved(NamedTuple):
    against: str | None
    """Why it stays out."""
    label: Label
    said: Diagnosis
    status: str
    examined: str
    caption_state: str
    probable: bool
    fallback: bool
    sources: tuple[str | None, ...]
    machine: Diagnosis
    """The reference's."""
    was: Diagnosis | None
    was_caption: str | None


def resolve(lineup: SourceList, grounds: Read, pseudonyms: Pseudonyms, *, fallbacks: bool) -> Resolved:
    read, proposals = lineup.vocabulary.read, canonical.of_photo(lineup, grounds.proposals)
    basis = lineup.basis(proposals)
    begun = initial_form.from_reference(proposals, basis)
    final = grounds.final or _unreviewed(begun)
    unchecked = proposals.get(basis.reference or 0) if final.status == "awaiting review" else None
    label = read(final.label._replace(caption=None) if final.caption_state == "stale" else final.label)
    acts = [
        its._replace(reviewer=pseudonyms.expert(its.reviewer), started=read(its.started), saved=read(its.saved))
        for its in grounds.acts
    ]
    titles = {source.id: source.versioned for source in lineup.sources}
    order = (*(act.reference for act in acts), basis.reference, basis.captions, *proposals)
    proposed = [(titles[id], proposals[id].label) for id in order if id and id in proposals]
    return Resolved(
        against=_against(final, unchecked, fallbacks=fallbacks),
        label=label,
        said=diagnosis(label),
        status=final.status,
        examined=" ".join(final.examined),
        caption_state=final.caption_state,
        probable=final.probable,
        fallback=bool(unchecked and unchecked.fallback),
        sources=tuple(_origin(field, label, acts, proposed) for field in LABEL_COLUMNS),
        machine=diagnosis(begun.label),
        was=_corrected_diagnosis(label, acts),
        was_caption=_corrected_caption(label, acts),
    )


def _unreviewed(begun: initial_form.Start) -> Final:
    if not begun.label.caption:
        return Final(0, "awaiting review", begun.label)
    stale = is_stale(begun.label, begun.caption_for)
    return Final(0, "awaiting review", begun.label, (), "stale" if stale else "unconfirmed")


def _against(final: Final, unchecked: Proposal | None, *, fallbacks: bool) -> str | None:
    if final.status == "rejected":
        return f"rejected: {final.reason}"
    if final.status == "disputed":
        return "disputed: the experts differ"
    if unchecked and unchecked.fallback and not fallbacks:
        return "vendor fallback: no expert has checked it"
    if unchecked and initial_form.lacks_consensus(unchecked):
        return "no consensus: the council gives no diagnosis, and nor has an expert"
    return None if any(final.label) else "unlabelled: neither the reference nor an expert gives a label"


def _corrected_diagnosis(label: Label, acts: Iterable[Act]) -> Diagnosis | None:
    now = diagnosis(label)
    began = (diagnosis(act.started) for act in acts if act.role != "caption")
    return next((then for then in began if then.problem and contradicts(then, now)), None)


def _corrected_caption(label: Label, acts: Sequence[Act]) -> str | None:
    replaced = (act.started.caption for act in reversed(acts) if label.caption and act.saved.caption == label.caption)
    return next((caption for caption in replaced if caption and caption != label.caption), None)


def _origin(field: str, label: Label, acts: Sequence[Act], proposed: Proposed) -> str | None:
    at = Label._fields.index(field)
    if not (value := label[at]):
        return None
    vouching = [act for act in acts if field in act.examined and act.saved[at] == value]
    if givers := [act for act in vouching if act.started[at] != value]:
        maker = f"given by {_named(givers)}"
        vouching = [act for act in vouching if act not in givers]
    else:
        # A council's votes can come to something else after a merge of names than they did on the expert's screen.
        maker = next((title for title, its in proposed if its[at] == value), proposed[0][0] if proposed else "unknown")
    return f"{maker}, confirmed by {_named(vouching)}" if vouching else maker


def _named(acts: Iterable[Act]) -> str:
    return " and ".join(dict.fromkeys(act.reviewer for act in acts))
