import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from reviewer.labels import source_list
from reviewer.review import decisions
from reviewer_db.queries import sources
from tests.support import COMMAND


@pytest.mark.slow
def test_reviewing_goes_on_through_an_import_and_an_export_in_other_processes(job, tmp_path):
    job.project.import_labels(job.many(3000))
    table, answer, saved = job.many(30_000, "model"), job.answer("council/0.jpg"), 0
    start = [*COMMAND, "-p", job.project.folder]
    others = [
        subprocess.Popen([*start, "import", table]),
        subprocess.Popen([*start, "export", tmp_path / "out", "--format", "imagefolder", "--include", "all"]),
    ]
    counts_seen = set()
    try:
        while any(other.poll() is None for other in others) and saved < 3000:
            decisions.decide(job.store, "expert", replace(answer, key=str(saved), photo=answer.photo + saved))
            saved += 1
            counts_seen.add(job.project.status()["photos"])
        assert [other.wait(120) for other in others] == [0, 0]
    finally:
        for other in others:
            other.kill()
    assert counts_seen - {3000, 33_000}, "no decision was saved while the import was under way"
    assert (job.project.status()["decisions"], job.project.status()["photos"]) == (saved, 33_000)


def test_one_answer_sent_many_times_at_once_is_one_decision(job):
    answer = job.usual().answer("a.jpg")
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: decisions.decide(job.store, "expert", answer), range(16))) == {"accept"}
    assert len(job.dump()["decisions"]) == 1


def test_what_was_rolled_back_is_not_remembered(job):
    with job.usual().store.read() as conn:
        ids = {source.name: source.id for source in sources.list_all(conn)}
    with suppress(KeyError), job.store.write() as conn:
        sources.pin(conn, ids["model"], for_captions=False)
        raise KeyError(source_list.load(conn))
    with job.store.write() as conn:
        sources.pin(conn, ids["council"], for_captions=False)  # under the same event number
        assert source_list.load(conn).reference.name == "council"
