"""Who or what gave each field of a label, and what the experts corrected in it."""

from collections.abc import Iterable, Sequence

from reviewer.labels.cells import LABEL_COLUMNS
from reviewer.labels.diagnosis import contradicts, diagnosis
from reviewer_db.records import Act, Diagnosis, Label

Proposed = Sequence[tuple[str, Label]]
"""Sources as NAME@VERSION with what each proposed, the one that a review starts from first."""

_PLACES = [(field, Label._fields.index(field)) for field in LABEL_COLUMNS]


def of_fields(label: Label, acts: Sequence[Act], proposed: Proposed) -> list[str | None]:
    return [_origin(field, at, label[at], acts, proposed) if label[at] else None for field, at in _PLACES]


def corrected_diagnosis(label: Label, acts: Iterable[Act]) -> Diagnosis | None:
    now = diagnosis(label)
    began = (diagnosis(act.started) for act in acts if act.role != "caption")
    return next((then for then in began if then != now and then.problem and contradicts(then, now)), None)


def corrected_caption(label: Label, acts: Sequence[Act]) -> str | None:
    replaced = (act.started.caption for act in reversed(acts) if label.caption and act.saved.caption == label.caption)
    return next((caption for caption in replaced if caption and caption != label.caption), None)


def _origin(field: str, at: int, value: object, acts: Sequence[Act], proposed: Proposed) -> str:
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
