"""What all of a project's methods share: its folder, which is opened on use."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.errors import ReviewerError
from reviewer.export.tables import labels
from reviewer.review import derived_tables
from reviewer.review.queue import ReviewQueue
from reviewer.storage.store import Store, exists
from reviewer_db import Connection

if TYPE_CHECKING:
    import pandas as pd


StrPath = str | os.PathLike[str]


class Base:
    def __init__(self, folder: StrPath) -> None:
        self.folder = as_path(folder).resolve()
        self._opened: ReviewQueue | None = None
        self._opening = threading.Lock()

    def close(self) -> None:
        if self._opened:
            self._opened.ranker.close()
            self._opened.store.close()
            self._opened = None

    def _exists(self) -> bool:
        return self._opened is not None or exists(self.folder)

    def _store(self, *, create: bool = False) -> Store:
        return self._desk(create=create).store

    def _store_if_made(self) -> Store | None:
        return self._store() if self._exists() else None

    def _desk(self, *, create: bool = False) -> ReviewQueue:
        with self._opening:
            if self._opened is None:
                if not (create or self._exists()):
                    raise ReviewerError(f"There is no project in {self.folder}. Import photos, or name another (-p).")
                store = Store(self.folder)
                derived_tables.bring_up_to_date(store.for_derived_data())
                self._opened = ReviewQueue(store)
            return self._opened

    def _read(self, table: Callable[[Connection], labels.Table]) -> pd.DataFrame:
        with self._store().read() as conn:
            return as_frame(table(conn))


def as_path(path: StrPath) -> Path:
    return Path(os.path.expanduser(path))


def several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def as_frame(table: labels.Table) -> pd.DataFrame:
    import pandas as pd  # half a second that the command line need not pay

    return pd.DataFrame(list(table.rows), columns=list(table.columns))
