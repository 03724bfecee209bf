"""The diagnosis that a label makes, and whether a caption still fits it."""

from collections.abc import Collection

from reviewer.labels.normalize import CANNOT_TELL, HEALTHY, NONE, RESERVED
from reviewer_db.records import Diagnosis, Label

DIAGNOSIS_FIELDS = ("crop", "disease", "pest")


def is_named(value: str | None) -> bool:
    return value not in (None, NONE, HEALTHY, CANNOT_TELL)


def is_definite(name: str | None) -> bool:
    """A name, or healthy: not a group such as "a virus", and not "cannot tell"."""
    return name is not None and (name == HEALTHY or name not in RESERVED)


def main_problem(label: Label) -> str | None:
    """A named disease, else a named pest, else healthy or "cannot tell". None where the label does not say."""
    for value in (label.disease, label.pest):
        if is_named(value):
            return value
    if label.disease == HEALTHY:
        return HEALTHY
    if CANNOT_TELL in (label.disease, label.pest):
        return CANNOT_TELL
    return HEALTHY if label.disease == NONE or label.pest == HEALTHY else None


def diagnosis(label: Label) -> Diagnosis:
    return Diagnosis(label.crop, main_problem(label))


def in_words(said: Diagnosis) -> str:
    return ", ".join(filter(None, said))


def alphabetical(said: Diagnosis) -> tuple[str, str]:
    """A key that sorts by crop and then by problem, with what is not given first."""
    return said.crop or "", said.problem or ""


def given(label: Label) -> dict[str, object]:
    """By field, the values that it gives."""
    return {field: value for field, value in label._asdict().items() if value}


def only(label: Label, fields: Collection[str]) -> Label:
    """`label` with every other field not given."""
    return overlay(Label(), label, fields)


def overlay(base: Label, top: Label, fields: Collection[str]) -> Label:
    """`base` with the named fields taken from `top`."""
    return base._replace(**{field: getattr(top, field) for field in fields})


def examined_diagnosis(label: Label, examined: Collection[str]) -> Diagnosis:
    """The parts of the diagnosis that an expert vouched for. A disease that nobody looked at outranks their pest."""
    problem = main_problem(only(label, examined))
    if "disease" not in examined and problem != main_problem(label):
        problem = None
    return Diagnosis(label.crop if "crop" in examined else None, problem)


def aligned(label: Label, like: Label) -> Label:
    """`label` with its one problem in the column where `like` has the same: datasets file pests under disease."""
    same = main_problem(label) == main_problem(like) and is_named(label.disease) != is_named(like.disease)
    alone = all(is_named(its.disease) != is_named(its.pest) for its in (label, like))
    return overlay(label, like, ("disease", "pest")) if same and alone else label


def contradicts(written_for: Diagnosis, now: Diagnosis) -> bool:
    """What a text did not claim cannot be contradicted."""
    return any(then is not None and then != part for then, part in zip(written_for, now, strict=True))


def is_stale(label: Label, written_for: Diagnosis) -> bool:
    """Whether the caption was written for another diagnosis."""
    return bool(label.caption) and contradicts(written_for, diagnosis(label))
