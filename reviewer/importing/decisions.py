"""Importing experts' decisions from a table. A cell that is absent or empty is a field that they did not examine."""

import secrets
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.importing.columns import caption_verdicts
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.datasets.decision_sheets import REJECT, REVISE, UNCORRECTED, VERDICTS
from reviewer.importing.doubts import Doubt
from reviewer.importing.inputs import PhotoInput
from reviewer.importing.photo_lookup import ImportedPhotos
from reviewer.importing.records import RowError, printable
from reviewer.importing.run import ImportRun
from reviewer.importing.summary import Outcome, imported
from reviewer.importing.validate import IMPORTING, ValidatedRows
from reviewer.jobs.progress import Progress, silent
from reviewer.labels import canonical, normalize, source_list
from reviewer.labels.diagnosis import (
    DIAGNOSIS_FIELDS,
    diagnosis_of,
    examined_diagnosis,
    given_fields,
    is_named,
    overlay,
)
from reviewer.labels.reasons import NOT_STATED, REJECT_REASONS
from reviewer.labels.source_list import SourceList
from reviewer.messages import Message
from reviewer.results import LeftOut
from reviewer.review import initial_form
from reviewer.review.derived_tables import settle
from reviewer.spool import Spool
from reviewer.storage.store import Destination, Store
from reviewer_db import Connection
from reviewer_db.hashes import hash_text
from reviewer_db.queries import decisions, project
from reviewer_db.queries.sources import proposals_for
from reviewer_db.records import Decision, Label, Proposal, SheetRow
from reviewer_db.shared_edits import SharedEdits

_BLOCK, _PER_WRITE = 50_000, 200


class _Answer(NamedTuple):
    """What one row of a sheet decides."""

    reviewer: str
    label: Label
    reason: str | None
    note: str | None
    origin: SheetRow
    captions: caption_verdicts.CaptionCells
    says_revise: bool


_Matched = tuple[int, Row, _Answer]
"""A photo's id, a row about it, and what the row decides."""


def read(
    table: PhotoInput, spool: Spool[Any], progress: Progress, on_row: Callable[[Row], None] = lambda _: None
) -> ValidatedRows:
    """Read the sheet to its end, and write nothing. `on_row` is given each row that is no rejection."""

    def subject(row: Row) -> str:
        return f"{_reviewer_of(row, table.name).casefold()}\n{row.image}"

    def person_and_photo(row: Row) -> str:
        return f"{_person(_reviewer_of(row, table.name))}\n{row.image}"

    def parsed() -> Iterator[Row | LeftOut]:
        for row in table.parser.parse(table.records()):
            if isinstance(row, Row) and normalize.name(row.metadata.get("verdict", "").rstrip(".")) not in REJECT:
                on_row(row)
            yield row

    rows = ValidatedRows(table.files[0], spool)
    rows.read(parsed(), subject, person_and_photo, progress)
    return rows


def doubt_copy_of_source(destination: Destination, table: PhotoInput, rows: ValidatedRows) -> None:
    """Add a doubt where a sheet that nobody has signed gives a source's own label for every one of its photos."""
    if table.interpretation.doubts or not (store := destination.existing()):
        return
    is_named_by_user, listed = table.name.split() != table.files[0].stem.split(), len(rows.left_out)
    with store.read() as conn:
        sources = source_list.load(conn)
        alike = [source for source in sources.sources if 0 < source.photos <= rows.count]
        alike = [source for source in alike if not is_named_by_user or source.name.casefold() == table.name.casefold()]
        photos, seen = ImportedPhotos(store, table.root, only_under_root=False), set[int]()
        for batch in rows.batches(silent) if alike else ():
            if any(row.metadata.keys() & {"reviewer", "verdict"} for _, row in batch):
                alike = []
                break
            ids = photos.ids(conn, {row.image for _, row in batch})
            labels = {photo: row.label for _, row in batch if isinstance(photo := ids[row.image], int)}
            stored = proposals_for(conn, labels, [source.id for source in alike])
            alike = [
                source
                for source in alike
                if all((own := stored[photo].get(source.id)) and own.label == label for photo, label in labels.items())
            ]
            if not alike:
                break
            seen.update(labels)
    del rows.left_out[listed:]  # `write` goes through the rows again, and lists them then
    if source := next((source for source in alike if source.photos == len(seen)), None):
        sign = Message("importing.sheet.sign.source", source=sources.title(source), count=source.photos)
        question = Message("importing.sheet.from_a_model", title=table.interpretation.title, sign=sign)
        table.interpretation.doubts.append(Doubt(question))


def write(
    store: Store,
    run: ImportRun,
    table: PhotoInput,
    rows: ValidatedRows,
    only_under_root: bool,
    dry_run: bool,
    progress: Progress,
) -> Outcome:
    """Store a decision for each row. Its path may start from any of the project's roots, unless `only_under_root`."""
    with ExitStack() as stack:
        photos, sheet = ImportedPhotos(store, table.root, only_under_root), _Sheet(run, rows, table.name)
        # In the table's own order, each decision among millions of photos would touch database pages of its own.
        blocks: dict[int, Spool[_Matched]] = defaultdict(lambda: stack.enter_context(Spool()))
        for batch in rows.batches(progress, Message("importing.step.finding_photos")):
            with store.read() as conn:
                for matched in sheet.match(conn, photos, [row for _, row in batch]):
                    blocks[matched[0] // _BLOCK].append(matched)
        waiting, done, total = chain.from_iterable(blocks[n] for n in sorted(blocks)), 0, sum(map(len, blocks.values()))
        while chunk := list(islice(waiting, _PER_WRITE)):
            with store.write() as conn:
                sheet.add(conn, chunk)
            progress(IMPORTING, done := done + len(chunk), total)
            store.pause_for_other_writers()
    if not sheet.usable_rows:
        return Outcome(left_out=rows.left_out)
    with store.write() as conn:
        run.finish(conn, rows.fingerprint)
    return Outcome(list(sheet.summary(dry_run)), rows.left_out, sheet.usable_rows, decisions=sheet.verdicts.total())


@dataclass
class _Sheet:
    run: ImportRun
    rows: ValidatedRows
    default_reviewer: str
    usable_rows: int = 0
    without_reason: int = 0
    without_diagnosis: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    reviewers: set[str] = field(default_factory=set)
    spellings: dict[str, str] = field(default_factory=dict)
    """Each person's name as the project spells it, or else as the sheet first does."""

    def match(self, conn: Connection, photos: ImportedPhotos, rows: Sequence[Row]) -> Iterator[_Matched]:
        """Yield each row that decides something of exactly one photo, and leave out the others."""
        ids = photos.ids(conn, {row.image for row in rows})
        for row in rows:
            try:
                answer = _read_answer(row, self.rows.path, self.default_reviewer)
            except ValueError as error:
                self.rows.leave_out(row, error)
                continue
            if isinstance(photo := ids[row.image], int):
                if (person := _person(answer.reviewer)) not in self.spellings:
                    self.spellings[person] = _known_as(conn, answer.reviewer)
                name = self.spellings[person]
                yield photo, row, answer if name == answer.reviewer else answer._replace(reviewer=name)
            else:
                self.rows.leave_out(row, photo)

    def add(self, conn: Connection, rows: Sequence[_Matched]) -> None:
        ids, sources = {photo for photo, _, _ in rows}, source_list.load(conn)
        vocabulary, new = sources.vocabulary, []
        stored, live = proposals_for(conn, ids, sources.ids), decisions.not_undone_on(conn, ids)
        for photo, row, answer in rows:
            own = [d for d in live[photo] if (d.reviewer.casefold(), d.role) == (answer.reviewer.casefold(), "answer")]
            if not _is_repeat(answer.origin, own):
                earlier = canonical.read_decision(vocabulary, own[-1]) if own else None
                if earlier and earlier.reason and not set(answer.origin.fields) & set(DIAGNOSIS_FIELDS):
                    self.rows.leave_out(row, Message("importing.row.already_rejected"))
                    continue
                proposals = canonical.read_proposals(sources, stored[photo])
                decision = _decision(answer, photo, proposals, sources, earlier, "disease" in self.rows.fields)
                spellings = [answer.label, *(d.saved for d in own[-1:])]
                decision = canonical.in_stored_spelling(vocabulary, decision, stored[photo], spellings)
                if answer.says_revise and decision.verdict == "accept":
                    self.rows.leave_out(row, Message("importing.row.revised_to_the_same"))
                    continue
                new.append(decision)
                live[photo].append(decision)
                self._count(decision)
            self.usable_rows += 1
        if new:
            source_list.pin_if_unpinned(conn, sources)
            self.run.add_decisions(conn, self.rows.path, self.rows.fingerprint, new)
            settle(conn, {decision.photo for decision in new})

    def summary(self, dry_run: bool) -> Iterator[Message]:
        if self.verdicts:
            names = sorted(self.reviewers)
            reviewers = names if len(names) <= 5 else Message("noun.reviewer", count=len(names))
            verdicts = {verdict: self.verdicts[verdict] for verdict in ("accept", "revise", "reject")}
            yield imported("decisions", dry_run, count=self.verdicts.total(), reviewers=reviewers, **verdicts)
        else:
            yield Message("importing.unchanged")
        if self.without_reason:
            yield Message("importing.rejections_without_reason", count=self.without_reason)
        if self.without_diagnosis:
            yield Message("importing.rows_without_diagnosis", count=self.without_diagnosis)

    def _count(self, decision: Decision) -> None:
        self.verdicts[decision.verdict] += 1
        self.reviewers.add(decision.reviewer)
        self.without_reason += decision.reason == NOT_STATED
        self.without_diagnosis += not (decision.reason or examined_diagnosis(decision.saved, decision.examined).problem)


def _reviewer_of(row: Row, default: str) -> str:
    return " ".join(row.metadata.get("reviewer", default).split())


def _person(reviewer: str) -> str:
    """Return the same text for names that differ only in case, in how they are typeset, or by a full stop."""
    return normalize.plain_marks(unicodedata.normalize("NFKC", reviewer)).casefold().rstrip(".")


def _known_as(conn: Connection, reviewer: str) -> str:
    """Return the project's spelling of a name. macOS codes the accents in a file's name otherwise than a keyboard."""
    alike = {name.casefold(): name for name in project.reviewers(conn).values() if _person(name) == _person(reviewer)}
    return reviewer if reviewer.casefold() in alike else next(iter(alike.values()), reviewer)


def _read_answer(row: Row, file: Path, default_reviewer: str) -> _Answer:
    """Raise `RowError` where the row decides nothing."""
    verdict, explanation, reason = row.metadata.get("verdict", "").rstrip("."), row.metadata.get("reason", ""), None
    captions = caption_verdicts.read(row.metadata)
    if verdict == UNCORRECTED:
        raise RowError("importing.row.revised_to_the_same")
    if normalize.name(verdict) not in (None, *VERDICTS):
        raise RowError("importing.row.bad_verdict", verdict=verdict)
    if normalize.name(verdict) in REJECT:
        matches = (
            known for known in REJECT_REASONS if f"{known} ".startswith(f"{normalize.normalized_text(explanation)} ")
        )
        reason = next(matches, NOT_STATED)
    elif not (any(row.label) or captions.verdict or captions.started_verdict):
        raise RowError("importing.row.no_label")
    # A reason that is none of the listed ones is kept in the note, since it is still the expert's words.
    notes = (explanation if reason in (None, NOT_STATED) else None, row.metadata.get("note"))
    label, note = Label() if reason else row.label, "\n".join(filter(None, notes)) or None
    digest = f"{hash_text(repr((given_fields(label), reason, note, *captions.stated.items()))):x}"
    fields = DIAGNOSIS_FIELDS if reason else (*given_fields(label), *captions.stated)
    origin, says_revise = SheetRow(printable(file.name), row.number, fields, digest), normalize.name(verdict) in REVISE
    return _Answer(_reviewer_of(row, default_reviewer), label, reason, note, origin, captions, says_revise)


def _is_repeat(origin: SheetRow, own: Sequence[Decision]) -> bool:
    """Return whether this sheet, or failing that any, last said just this of these fields.

    A sheet imported again, or a longer copy of it, must not undo an amendment made since. A row that is edited back
    to what it once said is a new decision.
    """
    rows = [d.sheet_row for d in own if d.sheet_row and set(d.sheet_row.fields) & set(origin.fields)]
    rows = [row for row in rows if row.file == origin.file] or rows
    return bool(rows) and rows[-1].digest == origin.digest


def _decision(
    answer: _Answer,
    photo: int,
    proposals: Mapping[int, Proposal],
    sources: SourceList,
    earlier: Decision | None,
    sheet_has_diseases: bool,
) -> Decision:
    """Return the decision that a row makes, which amends the reviewer's `earlier` one."""
    basis, read = sources.shown_for(proposals), sources.vocabulary.canonical_label
    form = initial_form.from_reference(proposals, basis)
    if earlier is None or earlier.reason or answer.reason:
        earlier = Decision("", photo, answer.reviewer, "accept", "import", form.label, form.label, (), form.caption_for)
    earlier = _as_edited(earlier, answer.label.caption, sources.edits)
    on_crop = read(answer.label._replace(crop=answer.label.crop or earlier.saved.crop))
    stated = _reconciled(on_crop._replace(crop=answer.label.crop and on_crop.crop), earlier.saved, sheet_has_diseases)
    saved = read(overlay(earlier.saved, stated, given_fields(stated)))
    same_caption = saved.caption == earlier.saved.caption
    machines = [earlier.started.caption, *(proposal.label.caption for proposal in proposals.values())]
    judged = answer.captions.judged(earlier.started.caption, saved.caption, machines)
    still_judged = earlier.caption_verdicts if diagnosis_of(saved) == diagnosis_of(earlier.saved) else ()
    language = answer.captions.language or (earlier.caption_language if same_caption else None)
    examined = {*earlier.examined, *given_fields(stated), *(["caption"] if judged and not answer.reason else [])}
    return replace(
        earlier,
        key=f"{time.time_ns():016x}{secrets.token_hex(8)}",  # rising, so that their index grows in one place
        verdict=canonical.verdict_of(earlier.started, saved, answer.reason, earlier.checks),
        served="import",
        saved=saved,
        examined=tuple(name for name in normalize.FIELDS if name in examined),
        caption_for=earlier.caption_for if same_caption else initial_form.diagnosis_of_caption(saved, form, proposals),
        reference=earlier.reference or basis.reference,
        reason=answer.reason,
        caption_verdicts=tuple(sorted({one.caption: one for one in (*still_judged, *judged)}.values())),
        caption_taken=earlier.caption_taken and same_caption,
        caption_language=language if saved.caption and saved.caption not in machines else None,
        probable=earlier.probable and diagnosis_of(saved) == diagnosis_of(earlier.saved),
        note=answer.note or earlier.note,
        seconds=None,
        sheet_row=answer.origin,
    )


def _as_edited(earlier: Decision, stated: str | None, edits: SharedEdits) -> Decision:
    """Start from the edited caption if the row holds it, whose words are neither the source's nor the expert's."""
    old = earlier.started.caption
    if not old or not stated or stated == old or stated != edits.follow(old, earlier.photo, earlier.edits_seen).text:
        return earlier
    saved = earlier.saved._replace(caption=stated) if earlier.saved.caption == old else earlier.saved
    return replace(earlier, started=earlier.started._replace(caption=stated), saved=saved, edits_seen=edits.stamp)


def _reconciled(label: Label, before: Label, sheet_has_diseases: bool) -> Label:
    """Fill the empty cell that would otherwise leave the old main problem standing against the expert's."""
    if label.disease == normalize.HEALTHY and not label.pest and is_named(before.pest):
        return label._replace(pest=normalize.NONE)
    displaced = before.disease == normalize.HEALTHY or (sheet_has_diseases and is_named(before.disease))
    return label._replace(disease=normalize.NONE) if is_named(label.pest) and not label.disease and displaced else label
