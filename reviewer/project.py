"""The Python API. The app and the command line go through it too."""

from __future__ import annotations

import os
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

from reviewer.agreement import report, status
from reviewer.errors import ReviewerError
from reviewer.export import exporting, tables
from reviewer.export.spreadsheet import write_csv
from reviewer.importing import decisions, labels, summary
from reviewer.labels import lineup
from reviewer.photos import inspection, moving
from reviewer.progress import Progress, silent
from reviewer.review import settling
from reviewer.simulation import making
from reviewer.store import DATABASE, Store
from reviewer_db.queries import photos
from reviewer_db.records import LeftOut

if TYPE_CHECKING:
    import pandas as pd

    from reviewer.ui.app import Running

StrPath = str | os.PathLike[str]


def open(folder: StrPath = "review-project") -> Project:
    """The project in `folder`. If there is none yet, the first import creates it."""
    return Project(folder)


def sample(folder: StrPath = "review-project-sample") -> Project:
    """A simulated project to try things on, made in `folder` unless it is there already."""
    making.make(_path(folder), silent)
    return Project(folder)


class Project:
    """A folder of photos' labels and experts' decisions. Methods raise `ReviewerError` for what a user can mend."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = _path(folder).resolve()
        self._opened: Store | None = None
        self._opening = threading.Lock()
        self._running: Running | None = None

    def import_labels(
        self,
        path: StrPath,
        *,
        source: str | None = None,
        kind: str | None = None,
        images: StrPath | None = None,
        progress: Progress = silent,
    ) -> summary.Imported:
        """Import a folder of photos, or a table of labels with the photos that it names, as the source `source`."""
        root = _path(images) if images else None
        return labels.import_labels(lambda: self._store(create=True), _path(path), source, kind, root, progress)

    def import_decisions(
        self, path: StrPath, *, reviewer: str | None = None, images: StrPath | None = None, progress: Progress = silent
    ) -> summary.Imported:
        """Import a table of experts' decisions. `reviewer` made the rows that name nobody."""
        root = _path(images) if images else None
        return decisions.import_decisions(self._store(), _path(path), reviewer, root, progress)

    def set_reference(self, source: str, *, captions: bool = False) -> None:
        """Choose the source that reviews start from, or the one that their captions start from."""
        lineup.set_reference(self._store(), source, for_captions=captions)

    def relocate(self, folder: StrPath, *, progress: Progress = silent) -> str:
        """Read photos that have moved from `folder`, and say which were found there."""
        moved, done = moving.relocate(self._store(), _path(folder)), 0
        for step in inspection.run(self._store(), ["missing"]):
            done += step
            progress("Checking photos", done, None)
        return moved

    def check(self, *, rebuild: bool = False, progress: Progress = silent) -> None:
        """Hash and decode each photo not yet found sound. With `rebuild`, derive the final labels afresh too."""
        with self._store().read() as conn:
            counts = photos.count_by_condition(conn)
        done, total = 0, sum(counts.values()) - counts.get("ok", 0)
        for step in inspection.run(self._store()):
            done += step
            progress("Checking photos", done, total)
        if rebuild:
            settling.rebuild(self._store(), progress)

    def export(
        self, out: StrPath, *, format: str, include: str = "settled", progress: Progress = silent
    ) -> exporting.Exported:
        """Write corrected labels to the new folder `out`."""
        return exporting.export(self._store(), _path(out), format, include, progress)

    def status(self) -> dict[str, Any]:
        """Counts of photos and decisions, and the sources: what `status --json` prints."""
        with self._store().read() as conn:
            return status.status(conn)

    def report(self) -> dict[str, Any]:
        """Verdict counts and each source's agreement: what `report --json` prints."""
        with self._store().read() as conn:
            return report.as_json(report.build(conn))

    def labels(self, source: str | None = None) -> pd.DataFrame:
        """One source's labels or, with no source, every photo's status and final label."""
        with self._store().read() as conn:
            return _frame(tables.labels(self._store(), conn, source))

    def decisions(self) -> pd.DataFrame:
        """A row per standing decision."""
        with self._store().read() as conn:
            return _frame(tables.standing_decisions(self._store(), conn))

    def agreement(self) -> pd.DataFrame:
        """A row per source and field."""
        with self._store().read() as conn:
            return _frame(tables.Table(report.RATE_COLUMNS, report.rate_rows(report.build(conn))))

    def problems(self) -> pd.DataFrame:
        """Rows and photos that cannot be used, each with the reason."""
        return _frame(tables.Table(LeftOut._fields, iter(self._problems())))

    def launch(self, *, host: str = "127.0.0.1", port: int | None = None, inline: bool | None = None) -> str:
        """Start the app, shown inline in a notebook, and return its address. It runs until `close`."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # of Gradio's progress bars, which are not used
            from reviewer.ui.app import start

        self._stop()
        self._running = start(self, host, port, inline)
        return self._running.url

    def close(self) -> None:
        """Stop the app and let go of the database. Using the project again reopens it."""
        self._stop()
        if self._opened:
            self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def _exists(self) -> bool:
        return (self.folder / DATABASE).exists()

    def _store(self, *, create: bool = False) -> Store:
        with self._opening:
            if self._opened is None:
                if not (create or self._exists()):
                    raise ReviewerError(f"There is no project in {self.folder}. Import photos, or name another (-p).")
                self._opened = Store(self.folder)
            return self._opened

    def _problems(self, limit: int | None = None) -> list[LeftOut]:
        with self._store().read() as conn:
            return list(summary.problems(self._store(), conn, limit))

    def _write_labels(self, source: str | None, stream: TextIO) -> None:
        with self._store().read() as conn:
            write_csv(stream, *tables.labels(self._store(), conn, source))

    def _stop(self) -> None:
        if self._running:
            self._running.stop()
            self._running = None


def _path(path: StrPath) -> Path:
    return Path(os.path.expanduser(path))


def _frame(table: tables.Table) -> pd.DataFrame:
    import pandas as pd  # half a second that the command line need not pay

    return pd.DataFrame(list(table.rows), columns=list(table.columns))
