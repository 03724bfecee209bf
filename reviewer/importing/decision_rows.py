"""What one row of an expert's sheet decides. A cell that is absent or empty is a field they did not examine."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.importing.columns.row_parser import Row
from reviewer.importing.records import printable
from reviewer.labels import normalize
from reviewer.labels.canonical import verdict_of
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, diagnosis, given, is_named, overlay
from reviewer.labels.reasons import NOT_STATED, REJECT_REASONS
from reviewer.labels.source_list import SourceList
from reviewer.review import initial_form
from reviewer_db.bulk import hash_text
from reviewer_db.records import Decision, Label, Proposal, SheetRow

_REJECT = {"reject", "rejected"}
_VERDICTS = {None, *_REJECT, "accept", "accepted", "revise", "revised"}


@dataclass(frozen=True)
class Answer:
    reviewer: str
    label: Label
    reason: str | None
    note: str | None
    row: SheetRow


def reviewer_of(row: Row, default: str) -> str:
    return " ".join(row.extra.get("reviewer", default).split())


def read(row: Row, file: Path, default_reviewer: str) -> Answer:
    """Raises ValueError, with the reason, where the row decides nothing."""
    verdict = row.extra.get("verdict", "").rstrip(".")
    why = row.extra.get("reason", "")
    reason = None
    if normalize.name(verdict) not in _VERDICTS:
        raise ValueError(f"the verdict {verdict!r} is not accept, revise or reject: correct it, or leave it empty")
    if normalize.name(verdict) in _REJECT:
        spelled = (listed for listed in REJECT_REASONS if f"{listed} ".startswith(f"{normalize.words(why)} "))
        reason = next(spelled, NOT_STATED)
    elif not any(row.label):
        raise ValueError("it gives no label and is not a reject: fill in the crop and disease that the expert saw")
    # A reason that is none of the listed ones is still the expert's words.
    note = "\n".join(filter(None, (why if reason in (None, NOT_STATED) else None, row.extra.get("note")))) or None
    label = Label() if reason else row.label
    said = f"{hash_text(repr((given(label), reason, note))):x}"
    origin = SheetRow(printable(file.name), row.number, DIAGNOSIS_FIELDS if reason else tuple(given(label)), said)
    return Answer(reviewer_of(row, default_reviewer), label, reason, note, origin)


def is_repeat(answer: Answer, own: Sequence[Decision]) -> bool:
    """Whether this sheet, or failing that any, last said just this of these fields.

    A sheet imported again, or a longer copy of it, must not undo an amendment made since. A row that is edited back
    to what it once said is news.
    """
    rows = [d.sheet_row for d in own if d.sheet_row and set(d.sheet_row.fields) & set(answer.row.fields)]
    rows = [row for row in rows if row.file == answer.row.file] or rows
    return bool(rows) and rows[-1].said == answer.row.said


def decision(
    answer: Answer,
    photo: int,
    proposals: Mapping[int, Proposal],
    lineup: SourceList,
    earlier: Decision | None,
    *,
    has_diseases: bool,
) -> Decision:
    """The decision, which amends the reviewer's `earlier` one. `has_diseases` says that other rows name diseases."""
    if earlier and earlier.reason and not set(answer.row.fields) & set(DIAGNOSIS_FIELDS):
        raise ValueError("this reviewer has rejected the photo: give its crop and disease to take that back")
    basis, read = lineup.basis(proposals), lineup.vocabulary.read
    begun = initial_form.from_reference(proposals, basis)
    if earlier is None or earlier.reason or answer.reason:
        earlier = Decision(
            "", photo, answer.reviewer, "accept", "import", begun.label, begun.label, (), begun.caption_for
        )
    on_crop = read(answer.label._replace(crop=answer.label.crop or earlier.saved.crop))
    said = _reconciled(on_crop._replace(crop=answer.label.crop and on_crop.crop), earlier.saved, has_diseases)
    saved = read(overlay(earlier.saved, said, given(said)))
    same_caption = saved.caption == earlier.saved.caption
    return replace(
        earlier,
        key=f"{time.time_ns():016x}{secrets.token_hex(8)}",  # rising, so that their index grows in one place
        verdict=verdict_of(earlier.started, saved, answer.reason, earlier.checks),
        served="import",
        saved=saved,
        examined=tuple(field for field in normalize.FIELDS if field in earlier.examined or getattr(said, field)),
        caption_for=earlier.caption_for if same_caption else initial_form.caption_for(saved, begun, proposals),
        reference=earlier.reference or basis.reference,
        reason=answer.reason,
        caption_reason=earlier.caption_reason if same_caption else None,
        probable=earlier.probable and diagnosis(saved) == diagnosis(earlier.saved),
        note=answer.note or earlier.note,
        seconds=None,
        sheet_row=answer.row,
    )


def _reconciled(said: Label, before: Label, has_diseases: bool) -> Label:
    """Fill the empty cell that would otherwise leave the old main problem standing against the expert's."""
    if said.disease == normalize.HEALTHY and not said.pest and is_named(before.pest):
        return said._replace(pest=normalize.NONE)
    displaced = before.disease == normalize.HEALTHY or (has_diseases and is_named(before.disease))
    return said._replace(disease=normalize.NONE) if is_named(said.pest) and not said.disease and displaced else said
