"""What a user can say about a file, where its own headings and names do not say enough."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reviewer.errors import ReviewerError
from reviewer.importing.columns.aliases import BESIDE_QUESTIONS, NAME_FIELDS, ROLES, plain
from reviewer.labels.normalize import words

Columns = Mapping[str, str | Sequence[str]]
Values = Mapping[str, str | Mapping[str, str] | Mapping[int, str]]

COLUMN_ROLES = (*ROLES, "answer", "task", "metadata")
VALUE_ROLES = (*NAME_FIELDS, "class", "split", "member", "verdict", "reason")
_SEVERAL = ("further", "member", "metadata")


@dataclass(frozen=True)
class ImportOptions:
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The plain headings for each role."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    quorum: int | None = None


def options(
    columns: Columns | None,
    values: Values | None,
    sheet: str | None = None,
    encoding: str | None = None,
    quorum: int | None = None,
) -> ImportOptions:
    """From the public arguments. In `values`, a bare text, or the code "", is for rows that give no value."""
    mapped = {
        words(role): tuple(map(plain, [headings] if isinstance(headings, str) else headings))
        for role, headings in (columns or {}).items()
    }
    for role, headings in mapped.items():
        if role not in (*COLUMN_ROLES, *BESIDE_QUESTIONS):
            raise ReviewerError(f"A column cannot be read as {role!r}. Choose from: {', '.join(COLUMN_ROLES)}.")
        if len(headings) != 1 and role not in _SEVERAL:
            raise ReviewerError(f"Only one column can be read as {role}. Choose one of: {', '.join(headings)}.")
    said = {words(role): its for role, its in (values or {}).items()}
    if wrong := said.keys() - VALUE_ROLES:
        raise ReviewerError(f"Values of {min(wrong)!r} cannot be mapped. Choose from: {', '.join(VALUE_ROLES)}.")
    if quorum is not None and quorum < 1:
        raise ReviewerError(f"A quorum is a number of members, and {quorum} is too few. Give 1 or more.")
    try:
        "text".encode(encoding or "utf-8")
    except LookupError as error:
        raise ReviewerError(f"{encoding!r} is not a text encoding. Give one such as utf-8 or cp1252.") from error
    codes = {
        role: {"": its} if isinstance(its, str) else {words(str(code)): name for code, name in its.items()}
        for role, its in said.items()
    }
    defaults = {role: its.pop("") for role, its in codes.items() if "" in its}
    return ImportOptions(mapped, codes, defaults, sheet, encoding, quorum)
