"""Making exports, making them again, and their licences."""

from dataclasses import dataclass

from reviewer.export import pipeline
from reviewer.export.options import ExportOptions
from reviewer.export.pipeline import Exported, Target
from reviewer.jobs.progress import Progress
from reviewer.services.project import Job, ProjectHandle


@dataclass(frozen=True)
class Export(Job[Exported]):
    kind = lane = "export"

    target: Target
    options: ExportOptions
    redraw: bool = False
    dry_run: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Exported:
        return pipeline.export(project.store, self.target, self.options, progress, redraw=self.redraw, dry=self.dry_run)


@dataclass(frozen=True)
class Remake(Job[Exported]):
    kind, lane = "remake", "export"

    export: int | str
    """Its number, or the id in its manifest."""
    target: Target

    def run(self, project: ProjectHandle, progress: Progress) -> Exported:
        return pipeline.remake(project.store, self.export, self.target, progress)
