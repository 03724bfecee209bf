"""Importing experts' decisions from a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from reviewer.importing import decision_rows
from reviewer.importing.columns.row_parser import Row
from reviewer.importing.inputs import Part
from reviewer.importing.photo_lookup import Finder
from reviewer.importing.photo_paths import Locator, imported_paths
from reviewer.importing.records import left_out, printable
from reviewer.importing.summary import Outcome
from reviewer.importing.validate import Survey, survey
from reviewer.jobs.progress import Progress
from reviewer.labels import canonical, source_list
from reviewer.labels.diagnosis import examined_diagnosis
from reviewer.labels.reasons import NOT_STATED
from reviewer.photos.roots import Roots, prefix
from reviewer.plurals import counted, listed
from reviewer.review.derived_tables import settle
from reviewer.spool import Spool
from reviewer.storage.store import Destination, Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, imports, sources
from reviewer_db.records import Decision

_BLOCK, _PER_WRITE = 50_000, 200

_Matched = tuple[int, Row, decision_rows.Answer]
"""A row after the id of its photo, and what it says."""


def bring(store: Store, part: Part, images: Path | None, progress: Progress) -> Outcome:
    with store.read() as conn:
        roots = Roots(store, conn)
    folders = [part.root] if images else {part.root, *roots.folders.values()}

    def imported() -> Iterator[str]:
        paths = imported_paths(Destination.of(store))
        return (path for path in paths if path.startswith(prefix(part.root))) if images else paths

    def subject(row: Row) -> str:
        return f"{decision_rows.reviewer_of(row, part.name).casefold()}\n{row.image}"

    def matched(sheet: _Sheet) -> Iterator[_Matched]:
        for batch in sheet.found.batches(lambda _, done, total: progress("Finding the photos", done, total)):
            with store.read() as conn:
                rows = list(sheet.match(conn, [row for _, row in batch]))
            yield from rows

    with survey(part.files[0], part.rows(), subject, subject, progress) as found:
        finder = Finder(Locator(part.root), imported, on_disk=False)
        sheet = _Sheet(found, part.name, roots, [Locator(folder) for folder in folders], finder)
        with _in_blocks(matched(sheet)) as blocks:
            waiting, done, total = chain.from_iterable(blocks), 0, sum(map(len, blocks))
            while rows := list(islice(waiting, _PER_WRITE)):
                with store.write() as conn:
                    sheet.add(conn, rows)
                done += len(rows)
                progress("Importing", done, total)
                store.give_way()
    if not sheet.usable:
        return Outcome(unusable=found.unusable)
    with store.write() as conn:
        imports.finish(conn, found.fingerprint)
    return Outcome(sheet.usable, 0, 0, sheet.verdicts.total(), list(sheet.summary()), found.unusable)


@contextmanager
def _in_blocks(matched: Iterable[_Matched]) -> Iterator[list[Spool[_Matched]]]:
    """Sorted into blocks of neighbouring photos, in each of which the rows keep their order.

    Written in a table's own order, each decision among millions of photos would touch pages of its own.
    """
    with ExitStack() as stack:
        blocks: dict[int, Spool[_Matched]] = defaultdict(lambda: stack.enter_context(Spool()))
        for its in matched:
            blocks[its[0] // _BLOCK].append(its)
        yield [blocks[number] for number in sorted(blocks)]


@dataclass
class _Sheet:
    found: Survey
    default_reviewer: str
    roots: Roots
    locators: Sequence[Locator]
    finder: Finder
    usable: int = 0
    unexplained: int = 0
    undiagnosed: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    people: set[str] = field(default_factory=set)

    def match(self, conn: Connection, rows: Sequence[Row]) -> Iterator[_Matched]:
        """Each row that decides something of exactly one photo."""
        fits: dict[str, set[int]] = {row.image: set() for row in rows}
        for locator in self.locators:
            paths = {image: within for image in fits if (within := locator.within(image))}
            ids = locator.find(conn, self.roots, paths.values())
            for image in (image for image, within in paths.items() if within in ids):
                fits[image].add(ids[paths[image]])
        for row in rows:
            try:
                answer = decision_rows.read(row, self.found.path, self.default_reviewer)
                if len(fits[row.image]) > 1:
                    raise ValueError("it fits photos in several folders: name the one that it starts from (--images)")
                if not fits[row.image]:
                    fits[row.image].add(self.finder.id_of(conn, self.roots, row.image))
            except ValueError as error:
                self._leave_out(row, error)
            else:
                yield min(fits[row.image]), row, answer

    def add(self, conn: Connection, rows: Sequence[_Matched]) -> None:
        ids, lineup = {photo for photo, _, _ in rows}, source_list.load(conn)
        vocabulary = lineup.vocabulary
        stored, live = sources.proposals_for(conn, ids, lineup.ids), decisions.live_on(conn, ids)
        new = []
        for photo, row, answer in rows:
            own = [d for d in live[photo] if (d.reviewer.casefold(), d.role) == (answer.reviewer.casefold(), "answer")]
            if not decision_rows.is_repeat(answer, own):
                proposed = canonical.of_photo(lineup, stored[photo])
                earlier = canonical.decision(vocabulary, own[-1]) if own else None
                try:
                    made = decision_rows.decision(
                        answer, photo, proposed, lineup, earlier, has_diseases="disease" in self.found.fields
                    )
                except ValueError as error:
                    self._leave_out(row, error)
                    continue
                made = canonical.to_store(vocabulary, made, stored[photo], [answer.label, *(d.saved for d in own[-1:])])
                new.append(made)
                live[photo].append(made)
                self._count(made)
            self.usable += 1
        if new:
            imports.begin(conn, printable(str(self.found.path)), self.found.fingerprint)
            source_list.pin_if_unpinned(conn, lineup)
            decisions.add(conn, new)
            settle(conn, {decision.photo for decision in new})

    def summary(self) -> Iterator[str]:
        if self.verdicts:
            by = ", ".join(sorted(self.people)) if len(self.people) <= 5 else counted(len(self.people), "reviewer")
            split = listed({verdict: self.verdicts[verdict] for verdict in ("accept", "revise", "reject")})
            yield f"Imported {counted(self.verdicts.total(), 'decision')} by {by}: {split}."
        else:
            yield "Already imported. Nothing changed."
        if self.unexplained:
            yield f"{counted(self.unexplained, 'rejection')} gave no listed reason. Those photos count as unusable."
        if self.undiagnosed:
            yield f"{counted(self.undiagnosed, 'row')} did not name the main problem, and so settled no photo."

    def _count(self, made: Decision) -> None:
        self.verdicts[made.verdict] += 1
        self.people.add(made.reviewer)
        self.unexplained += made.reason == NOT_STATED
        self.undiagnosed += not (made.reason or examined_diagnosis(made.saved, made.examined).problem)

    def _leave_out(self, row: Row, error: ValueError) -> None:
        self.found.unusable.append(left_out(row.file, row.number, row.image, str(error)))
