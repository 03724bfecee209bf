"""Importing photos, labels, decisions and descriptions, and browsing the server's folders for them."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from reviewer.export.past_photos import PastPhotos
from reviewer.importing import descriptions, pipeline
from reviewer.importing.options import COLUMN_ROLES as COLUMN_ROLES
from reviewer.importing.options import Columns as Columns
from reviewer.importing.options import ImportOptions
from reviewer.importing.options import Values as Values
from reviewer.importing.options import parse_options as parse_options
from reviewer.importing.preview import Preview as Preview
from reviewer.importing.readers.frames import Frame
from reviewer.importing.readers.registry import TABLES
from reviewer.importing.records import printable
from reviewer.importing.summary import EncodingError as EncodingError
from reviewer.importing.summary import Imported as Imported
from reviewer.importing.summary import Interpretation as Interpretation
from reviewer.importing.summary import UnmappedError as UnmappedError
from reviewer.jobs.progress import Progress
from reviewer.labels.source_list import KINDS as KINDS
from reviewer.messages import Message
from reviewer.photos.image_io import is_photo_name
from reviewer.results import with_left_out
from reviewer.services import packs
from reviewer.services.project import Job, ProjectHandle
from reviewer.storage.store import Destination


class _Import(Job[Imported]):
    lane = "import"

    def summarize(self, result: Imported) -> Message:
        return with_left_out(result.message, result.left_out)


@dataclass(frozen=True)
class ImportLabels(_Import):
    kind, makes_project = "import", True

    path: Path | str
    source: str | None = None
    source_kind: str | None = None
    images: Path | None = None
    options: ImportOptions = field(default_factory=ImportOptions)
    dry_run: bool = False

    def run(self, project: ProjectHandle, progress: Progress, *, with_thumbnails: bool = False) -> Imported:
        if packs.is_result_or_pack(self.path):
            return packs.import_result(project, Path(self.path), progress, dry_run=self.dry_run)
        return self.read(project, progress, None, with_thumbnails=with_thumbnails)

    def read(
        self, project: ProjectHandle, progress: Progress, frame: Frame | None, *, with_thumbnails: bool = False
    ) -> Imported:
        path, kind, trained_on = os.fspath(self.path), self.source_kind, self.options.trained_on
        request = pipeline.ImportRequest(
            path,
            self.source,
            kind,
            self.images,
            self.options,
            self.dry_run,
            progress,
            with_thumbnails,
            frame,
            PastPhotos,
        )
        if trained_on:
            request = replace(request, training=PastPhotos(project.store).training(trained_on))
        return pipeline.import_labels(Destination(project.folder, project.store_if_made, project.create), request)


@dataclass(frozen=True)
class ImportDecisions(_Import):
    kind = "import-decisions"

    path: Path
    reviewer: str | None = None
    images: Path | None = None
    options: ImportOptions = field(default_factory=ImportOptions)
    dry_run: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Imported:
        if packs.is_result_or_pack(self.path):
            return packs.import_result(project, self.path, progress, dry_run=self.dry_run)
        return self.read(project, progress, None)

    def read(self, project: ProjectHandle, progress: Progress, frame: Frame | None) -> Imported:
        path = os.fspath(self.path)
        request = pipeline.ImportRequest(path, self.reviewer, None, self.images, self.options, self.dry_run, progress)
        return pipeline.import_decisions(
            Destination.of(project.store), replace(request, frame=frame, exports=PastPhotos)
        )


@dataclass(frozen=True)
class ImportFrame(_Import):
    """An import of a table in memory. It has no record, since only the process that holds the table can resume it."""

    kind = "import"

    frame: Frame
    settings: ImportLabels | ImportDecisions

    def is_recorded(self) -> bool:
        return False

    def run(self, project: ProjectHandle, progress: Progress) -> Imported:
        return self.settings.read(project, progress, self.frame)


def of_frame(table: object, job: ImportLabels | ImportDecisions) -> ImportFrame:
    """Return the import with a DataFrame or a Dataset in place of its path."""
    frame = Frame.of(table)
    return ImportFrame(frame, replace(job, path=Path(frame.kind)))


def preview(job: ImportLabels | ImportDecisions, project: ProjectHandle, progress: Progress) -> Imported:
    """Return what the import would do, with thumbnails of its classes. Nothing is changed."""
    if isinstance(job, ImportLabels):
        return replace(job, dry_run=True).run(project, progress, with_thumbnails=True)
    return replace(job, dry_run=True).run(project, progress)


def import_descriptions(project: ProjectHandle, file: Path) -> Message:
    return descriptions.import_table(project.store, file)


class FolderListing(NamedTuple):
    folders: list[str]
    importable_files: list[str]
    photos: int


def list_folder(folder: Path) -> FolderListing:
    """Return what a user can choose in a folder, in alphabetical order. A folder that cannot be read is empty."""
    _, folders, files = next(os.walk(folder), ("", list[str](), list[str]()))

    def visible(names: list[str]) -> list[str]:
        return sorted((name for name in names if name[0] != "." and printable(name) == name), key=str.casefold)

    importable = [name for name in files if name.lower().endswith((*TABLES, ".zip", ".npy"))]
    return FolderListing(visible(folders), visible(importable), sum(map(is_photo_name, files)))
