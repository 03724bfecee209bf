"""The Python API. The app and the command line go through it too."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Self

from reviewer.api.admin import Admin
from reviewer.api.exports import Exports
from reviewer.api.imports import Imports
from reviewer.api.models import Models
from reviewer.api.photos import Photos
from reviewer.api.reports import Reports
from reviewer.api.review import Review
from reviewer.jobs.progress import silent
from reviewer.sample_project import build
from reviewer.services.project import StrPath, as_path

if TYPE_CHECKING:
    from reviewer.ui.app import Running


def open(folder: StrPath = "review-project") -> Project:
    """The project in `folder`. If there is none yet, the first import creates it."""
    return Project(folder)


def sample(folder: StrPath = "review-project-sample") -> Project:
    """A simulated project to try things on, made in `folder` unless it is there already."""
    build.make(as_path(folder), silent)
    return Project(folder)


class Project(Imports, Review, Reports, Exports, Models, Photos, Admin):
    """A folder of photos' labels and experts' decisions. Methods raise `ReviewerError` for what a user can mend."""

    def __init__(self, folder: StrPath) -> None:
        super().__init__(folder)
        self._running: Running | None = None

    def launch(
        self, *, host: str = "127.0.0.1", port: int | None = None, inline: bool | None = None, share: bool = False
    ) -> str:
        """Start the app, shown inline in a notebook, and return its address. It runs until `close`.

        A `host` beyond loopback needs accounts, as does `share`, which asks Gradio's relay for a public link.
        """
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # of Gradio's progress bars, which are not used
            from reviewer.ui.app import start

        self._stop()
        self._running = start(self._handle, host, port, inline, share)
        return self._running.url

    def close(self) -> None:
        """Stop the app and let go of the database. Using the project again reopens it."""
        self._stop()
        super().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def _stop(self) -> None:
        if self._running:
            self._running.stop()
            self._running = None
