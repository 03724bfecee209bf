import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewer import ReviewerError
from reviewer_db import engine
from reviewer_db.cache import cached
from reviewer_db.queries import events


def test_forty_threads_take_turns_while_each_holds_a_reader(project):
    store, together = project._handle.create(), threading.Barrier(40, timeout=30)

    def append(_):
        with store.read() as reader:
            before = events.last_seq(reader)
            together.wait()
            with store.write() as writer:
                number = events.append(writer, "test")
            assert events.last_seq(reader) == before
        return number

    with ThreadPoolExecutor(40) as pool:
        assert sorted(pool.map(append, range(40))) == list(range(1, 41))


def test_what_a_failed_transaction_cached_is_forgotten(project):
    store = project._handle.create()

    def fail():
        with store.write() as conn:
            cached(conn, "test", 1, lambda: "rolled back")
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()
    with store.write() as conn:
        assert cached(conn, "test", 1, lambda: "read again") == "read again"


def test_a_writer_that_never_gets_its_turn_is_told_so(project, monkeypatch):
    store = project._handle.create()
    monkeypatch.setattr(engine, "LOCK_TIMEOUT_S", 0.01)
    with store.write(), pytest.raises(ReviewerError, match="busy with a long job"), store.write():
        pass


@pytest.mark.parametrize("backend", ["sqlite"])
def test_commits_are_durable_on_a_connection_whose_last_was_not(project):
    store = project._handle.create()
    for durable, synchronous in ((False, 1), (True, 2)):
        with store.write(durable=durable) as conn:
            pragmas = [conn.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")]
        assert pragmas == ["wal", synchronous]
