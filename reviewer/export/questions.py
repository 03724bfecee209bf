"""Questions and answers as rows, each as experts left it."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reviewer.export.spreadsheet import write_csv
from reviewer.export.tables import Table
from reviewer.labels import lineup as lineups
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos.roots import Roots
from reviewer.review import questions
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, photos

COLUMNS = ("image", "question", "answer", "options", "task", "about_class", "state", "source", "root")
_NO_TARGETS = ("dropped", "stale")


def table(store: Store, conn: Connection, among: Collection[int] | None = None, source: str | None = None) -> Table:
    lineup, roots = lineups.load(conn), Roots(store, conn).names
    if source:
        lineup = replace(lineup, sources=(lineup.find(source),))
    titles = {source.id: lineup.title(source) for source in lineup.sources}

    def rows() -> Iterator[tuple[object, ...]]:
        for batch in photos.batches(conn, 500):
            ids = [id for id in batch if among is None or id in among]
            settled = {id: its.label for id, its in finals.get(conn, ids).items() if its.status == "settled"}
            for id, asked in sorted(questions.for_photos(conn, lineup, ids, decisions.standing_on(conn, ids)).items()):
                for question in asked:
                    now = question.current()
                    said = diagnosis(lineup.vocabulary.read(settled[id])) if id in settled else now.written_for
                    options = json.dumps(now.options, ensure_ascii=False) if now.options else None
                    about = (now.general, question.state(said), titles[question.source], roots[batch[id].root])
                    yield batch[id].path, now.question, now.answer, options, now.task, *about

    return Table(COLUMNS, rows() if any("questions" in source.fields for source in lineup.sources) else iter(()))


def write(folder: Path, store: Store, conn: Connection, among: Collection[int]) -> list[str]:
    """Write `questions.csv` if these photos have any, and return notes for the user."""
    states: Counter[object] = Counter()

    def kept() -> Iterator[Sequence[object]]:
        for row in table(store, conn, among).rows:
            states[state := row[COLUMNS.index("state")]] += 1
            if state not in _NO_TARGETS:
                yield row

    file = folder / "questions.csv"
    with file.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, COLUMNS, kept())
    if not states:
        file.unlink()
        return []
    written = ", ".join(f"{count:,} {state}" for state, count in states.most_common() if state not in _NO_TARGETS)
    omitted = ", ".join(f"{states[state]:,} {state}" for state in _NO_TARGETS if states[state])
    return [f"Questions in questions.csv: {written or 'none'}." + (f" Left out: {omitted}." if omitted else "")]
