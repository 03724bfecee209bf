"""Importing photos, labels and decisions."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from reviewer.importing import descriptions, pipeline
from reviewer.importing.options import ImportOptions
from reviewer.importing.summary import Imported
from reviewer.jobs.progress import Progress
from reviewer.messages import Text
from reviewer.services.project import Job, ProjectHandle
from reviewer.storage.store import Destination


@dataclass(frozen=True)
class ImportLabels(Job[Imported]):
    kind = lane = "import"
    makes_project = True

    path: Path | str
    source: str | None = None
    source_kind: str | None = None
    images: Path | None = None
    options: ImportOptions = field(default_factory=ImportOptions)
    dry_run: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Imported:
        request = pipeline.Request(
            os.fspath(self.path), self.source, self.source_kind, self.images, self.options, self.dry_run, progress
        )
        return pipeline.import_labels(Destination(project.folder, project.store_if_made, project.create), request)


@dataclass(frozen=True)
class ImportDecisions(Job[Imported]):
    kind, lane = "import-decisions", "import"

    path: Path
    reviewer: str | None = None
    images: Path | None = None
    options: ImportOptions = field(default_factory=ImportOptions)
    dry_run: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Imported:
        request = pipeline.Request(
            str(self.path), self.reviewer, None, self.images, self.options, self.dry_run, progress
        )
        return pipeline.import_decisions(Destination.of(project.store), request)


def import_descriptions(project: ProjectHandle, file: Path) -> Text:
    return descriptions.import_table(project.store, file)
