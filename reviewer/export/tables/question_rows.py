"""Questions and answers as rows, each as experts left it."""

import json
from collections.abc import Iterator
from dataclasses import replace

from reviewer.labels import source_list
from reviewer.labels.diagnosis import diagnosis
from reviewer.photos.roots import Roots
from reviewer.results import Table
from reviewer.review import questions
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import final_labels, photos

COLUMNS = ("image", "question", "answer", "options", "task", "about_class", "state", "source", "root")


def table(store: Store, conn: Connection, source: str | None = None) -> Table:
    lineup, roots = source_list.load(conn), Roots(store, conn).names
    if source:
        lineup = replace(lineup, sources=(lineup.find(source),))

    def rows() -> Iterator[tuple[object, ...]]:
        for batch in photos.batches(conn, 500):
            ids = list(batch)
            settled, counted = final_labels.settled(conn, ids), questions.counted_decisions(conn, lineup, ids)
            for id, asked in sorted(questions.for_photos(conn, lineup, ids, counted).items()):
                for question in asked:
                    now = question.current()
                    said = diagnosis(lineup.vocabulary.read(settled[id])) if id in settled else now.written_for
                    options = json.dumps(now.options, ensure_ascii=False) if now.options else None
                    about = (now.general, question.state(said), lineup.titles[question.source], roots[batch[id].root])
                    yield batch[id].path, now.question, now.answer, options, now.task, *about

    return Table(COLUMNS, rows() if "questions" in lineup.fields else iter(()))
