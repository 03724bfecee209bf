"""Importing experts' decisions from a table. A cell that is absent or empty is a field they did not examine."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.locating import Locator, photo_folder
from reviewer.importing.naming import person_or_source
from reviewer.importing.records import left_out, printable
from reviewer.importing.rows import Row
from reviewer.importing.summary import Imported, counted, keep_left_out, nothing_usable
from reviewer.importing.survey import Survey, digest, survey
from reviewer.labels import lineup as lineups
from reviewer.labels import names, start
from reviewer.labels.diagnosis import overlay
from reviewer.photos.roots import Roots
from reviewer.progress import Progress
from reviewer.review.deciding import verdict_of
from reviewer.review.reasons import NOT_STATED, REJECT_REASONS
from reviewer.review.settling import settle
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, events, imports, sources
from reviewer_db.records import Decision, LeftOut, Proposal

_PER_WRITE = 200
_REJECT = {"reject", "rejected"}
_VERDICTS = {None, *_REJECT, "accept", "accepted", "revise", "revised"}
_COLUMNS = {"reviewer", "verdict", "reason", "note"}


def import_decisions(
    store: Store, path: Path, reviewer: str | None, images: Path | None, progress: Progress
) -> Imported:
    path = Path(os.path.abspath(path))
    if os.path.isdir(path):
        raise ReviewerError(f"{path} is a folder. Decisions come in a table, with a row per photo.")
    default = person_or_source(reviewer or path.stem, "reviewer")
    with store.read() as conn:
        roots = Roots(store, conn)
    folders = [photo_folder(images)] if images else {path.parent.resolve(), *roots.folders.values()}
    locators = [Locator(folder) for folder in folders]
    usable, verdicts, people, unexplained = 0, Counter[str](), set[str](), 0
    with survey(path, None, lambda row: f"{_reviewer(row, default).casefold()}\n{row.image}", progress) as found:
        unusable = found.unusable
        for batch in found.batches(progress):
            for first in range(0, len(batch), _PER_WRITE):
                answers = _answers(batch[first : first + _PER_WRITE], path, unusable)
                with store.read() as conn:
                    rows = _match(conn, roots, locators, answers, path, unusable)
                with store.write() as conn:
                    added = _add(conn, rows, default, found)
                usable += len(rows)
                verdicts.update(decision.verdict for decision in added)
                people.update(decision.reviewer for decision in added)
                unexplained += sum(decision.reason == NOT_STATED for decision in added)
    if not usable:
        raise nothing_usable(path, unusable)
    with store.write() as conn:
        imports.finish(conn, found.fingerprint)
    summary = "\n".join(_summary(found, verdicts, people, unexplained, len(unusable)))
    return Imported(0, 0, verdicts.total(), keep_left_out(store, path, unusable), summary)


def _reviewer(row: Row, default: str) -> str:
    return " ".join(row.extra.get("reviewer", default).split())


def _reason(row: Row) -> str | None:
    """Of a rejection: the listed reason that the cell spells, in full or by its first words."""
    if names.name(row.extra.get("verdict")) not in _REJECT:
        return None
    given = names.words(row.extra.get("reason", ""))
    return next((reason for reason in REJECT_REASONS if given and f"{reason} ".startswith(f"{given} ")), NOT_STATED)


def _answers(batch: Sequence[Row], path: Path, unusable: list[LeftOut]) -> list[Row]:
    usable = []
    for row in batch:
        verdict = row.extra.get("verdict")
        if names.name(verdict) not in _VERDICTS:
            reason = f"the verdict {verdict!r} is not accept, revise or reject: correct it, or leave it empty"
        elif not any(row.label) and not _reason(row):
            reason = "it gives no label and is not a reject: fill in the crop and disease that the expert saw"
        else:
            usable.append(row)
            continue
        unusable.append(left_out(path, row.number, row.image, reason))
    return usable


def _match(
    conn: Connection,
    roots: Roots,
    locators: Sequence[Locator],
    rows: Sequence[Row],
    path: Path,
    unusable: list[LeftOut],
) -> list[tuple[int, Row]]:
    fits: dict[str, set[int]] = defaultdict(set)
    for locator in locators:
        paths = {row.image: within for row in rows if (within := locator.within(row.image))}
        ids = roots.find(conn, locator.folder, paths.values())
        for image, within in paths.items():
            fits[image] |= {ids[within]} if within in ids else set()
    for row in rows:
        if len(fits[row.image]) != 1:
            trouble = "fits photos in several folders" if fits[row.image] else "is no imported photo"
            hint = "name the folder that the paths start from (--images)"
            unusable.append(left_out(path, row.number, row.image, f"it {trouble}: {hint}"))
    return [(min(fits[row.image]), row) for row in rows if len(fits[row.image]) == 1]


def _add(conn: Connection, rows: Sequence[tuple[int, Row]], default: str, found: Survey) -> list[Decision]:
    ids, lineup = {photo for photo, _ in rows}, lineups.load(conn)
    proposed, live = sources.proposals_for(conn, ids, lineup.ids), decisions.live_on(conn, ids)
    new = {}
    for photo, row in rows:
        reviewer = _reviewer(row, default)
        own = [d for d in live[photo] if d.reviewer.casefold() == reviewer.casefold()]
        said = f":{digest(repr((reviewer.casefold(), photo, row.label, _reason(row), _note(row)))):x}"
        # A row that a longer sheet repeats is not a new decision, and must not undo an amendment made since.
        if not next((d.key for d in reversed(own) if d.served == "import"), "").endswith(said):
            key = found.fingerprint + said
            new[key] = _decision(key, photo, reviewer, row, proposed[photo], lineup, own[-1] if own else None)
    for key in events.used_keys(conn, new):
        del new[key]
    if new:
        imports.begin(conn, printable(str(found.path)), found.fingerprint)
        lineups.pin_if_unpinned(conn, lineup)
        decisions.add(conn, list(new.values()))
        settle(conn, {decision.photo for decision in new.values()})
    return list(new.values())


def _note(row: Row) -> str | None:
    """With the reason, where that is none of the listed ones, so that the expert's words are kept."""
    unlisted = row.extra.get("reason") if _reason(row) in (None, NOT_STATED) else None
    return "\n".join(filter(None, (unlisted, row.extra.get("note")))) or None


def _decision(
    key: str,
    photo: int,
    reviewer: str,
    row: Row,
    proposals: Mapping[int, Proposal],
    lineup: lineups.Lineup,
    earlier: Decision | None,
) -> Decision:
    basis, reason = lineup.basis(proposals), _reason(row)
    begun = start.from_reference(proposals, basis)
    given = [] if reason else [field for field in names.FIELDS if getattr(row.label, field)]
    saved, examined = overlay(begun.label, row.label, given), set(given)
    caption_for = start.caption_for(saved, begun, proposals)
    if earlier and earlier.verdict != "reject" and not reason:
        # It amends their earlier decision, whose other fields stand.
        begun = start.Start(earlier.started, begun.caption_for, {})
        saved, examined = overlay(earlier.saved, row.label, given), {*given, *earlier.examined}
        same = saved.caption == earlier.saved.caption
        caption_for = earlier.caption_for if same else start.caption_for(saved, begun, proposals)
    return Decision(
        key=key,
        photo=photo,
        reviewer=reviewer,
        verdict=verdict_of(begun.label, saved, reason),
        served="import",
        started=begun.label,
        saved=saved,
        examined=tuple(field for field in names.FIELDS if field in examined),
        caption_for=caption_for,
        reference=basis.reference,
        reason=reason,
        note=_note(row),
    )


def _summary(found: Survey, verdicts: Counter[str], people: set[str], unexplained: int, unusable: int) -> Iterator[str]:
    if verdicts:
        by = ", ".join(sorted(people)) if len(people) <= 5 else counted(len(people), "reviewer")
        split = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in ("accept", "revise", "reject"))
        yield f"Imported {counted(verdicts.total(), 'decision')} by {by}: {split}."
    else:
        yield "Already imported. Nothing changed."
    if unexplained:
        yield f"{counted(unexplained, 'rejection')} gave none of the listed reasons. Those photos count as unusable."
    if unread := found.extra_columns - _COLUMNS:
        yield f"Columns not read: {', '.join(sorted(unread))}."
    if unusable:
        yield f"{unusable:,} could not be used."
