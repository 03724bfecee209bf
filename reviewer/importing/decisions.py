"""Importing experts' decisions from a table."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing import answers
from reviewer.importing.locating import Locator, photo_folder
from reviewer.importing.naming import person_or_source
from reviewer.importing.records import left_out, printable
from reviewer.importing.rows import Row
from reviewer.importing.summary import Imported, counted, keep_left_out, nothing_usable
from reviewer.importing.survey import Survey, survey
from reviewer.labels import lineup as lineups
from reviewer.labels.diagnosis import examined_diagnosis
from reviewer.photos.roots import Roots
from reviewer.progress import Progress
from reviewer.review.reasons import NOT_STATED
from reviewer.review.settling import settle
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, imports, sources
from reviewer_db.records import Decision

_PER_WRITE = 200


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
    with survey(
        path, None, lambda row: f"{answers.reviewer_of(row, default).casefold()}\n{row.image}", progress
    ) as found:
        sheet = _Sheet(found, default, roots, [Locator(folder) for folder in folders])
        for batch in found.batches(progress):
            for first in range(0, len(batch), _PER_WRITE):
                with store.read() as conn:
                    rows = list(sheet.match(conn, batch[first : first + _PER_WRITE]))
                with store.write() as conn:
                    sheet.add(conn, rows)
    if not sheet.usable:
        raise nothing_usable(path, found.unusable)
    with store.write() as conn:
        imports.finish(conn, found.fingerprint)
    return Imported(
        0, 0, sheet.verdicts.total(), keep_left_out(store, path, found.unusable), "\n".join(sheet.summary())
    )


@dataclass
class _Sheet:
    found: Survey
    default_reviewer: str
    roots: Roots
    locators: Sequence[Locator]
    usable: int = 0
    unexplained: int = 0
    undiagnosed: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    people: set[str] = field(default_factory=set)

    def match(self, conn: Connection, rows: Sequence[Row]) -> Iterator[tuple[int, Row, answers.Answer]]:
        """Each row that decides something of exactly one photo."""
        fits: dict[str, set[int]] = {row.image: set() for row in rows}
        for locator in self.locators:
            paths = {image: within for image in fits if (within := locator.within(image))}
            ids = locator.find(conn, self.roots, paths.values())
            for image in (image for image, within in paths.items() if within in ids):
                fits[image].add(ids[paths[image]])
        for row in rows:
            try:
                answer = answers.read(row, self.found.path, self.default_reviewer)
                if len(fits[row.image]) != 1:
                    trouble = "fits photos in several folders" if fits[row.image] else "is no imported photo"
                    raise ValueError(f"it {trouble}: name the folder that the paths start from (--images)")
            except ValueError as error:
                self._leave_out(row, error)
            else:
                yield min(fits[row.image]), row, answer

    def add(self, conn: Connection, rows: Sequence[tuple[int, Row, answers.Answer]]) -> None:
        ids, lineup = {photo for photo, _, _ in rows}, lineups.load(conn)
        proposed, live = sources.proposals_for(conn, ids, lineup.ids), decisions.live_on(conn, ids)
        new = []
        for photo, row, answer in rows:
            own = [d for d in live[photo] if d.reviewer.casefold() == answer.reviewer.casefold()]
            if not answers.is_repeat(answer, own):
                basis, earlier = lineup.basis(proposed[photo]), own[-1] if own else None
                try:
                    made = answers.decision(
                        answer, photo, proposed[photo], basis, earlier, has_diseases="disease" in self.found.fields
                    )
                except ValueError as error:
                    self._leave_out(row, error)
                    continue
                new.append(made)
                live[photo].append(made)
                self._count(made)
            self.usable += 1
        if new:
            imports.begin(conn, printable(str(self.found.path)), self.found.fingerprint)
            lineups.pin_if_unpinned(conn, lineup)
            decisions.add(conn, new)
            settle(conn, {decision.photo for decision in new})

    def summary(self) -> Iterator[str]:
        if self.verdicts:
            by = ", ".join(sorted(self.people)) if len(self.people) <= 5 else counted(len(self.people), "reviewer")
            split = ", ".join(f"{self.verdicts[verdict]:,} {verdict}" for verdict in ("accept", "revise", "reject"))
            yield f"Imported {counted(self.verdicts.total(), 'decision')} by {by}: {split}."
        else:
            yield "Already imported. Nothing changed."
        if self.unexplained:
            yield f"{counted(self.unexplained, 'rejection')} gave no listed reason. Those photos count as unusable."
        if self.undiagnosed:
            yield f"{counted(self.undiagnosed, 'row')} did not name the main problem, and so settled no photo."
        if unread := self.found.extra_columns - answers.COLUMNS:
            yield f"Columns not read: {', '.join(sorted(unread))}."
        if self.found.unusable:
            yield f"{len(self.found.unusable):,} could not be used."

    def _count(self, made: Decision) -> None:
        self.verdicts[made.verdict] += 1
        self.people.add(made.reviewer)
        self.unexplained += made.reason == NOT_STATED
        self.undiagnosed += not (made.reason or examined_diagnosis(made.saved, made.examined).problem)

    def _leave_out(self, row: Row, error: ValueError) -> None:
        self.found.unusable.append(left_out(self.found.path, row.number, row.image, str(error)))
