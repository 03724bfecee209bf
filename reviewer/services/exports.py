"""Making exports, making them again, and their licences."""

import os
from dataclasses import dataclass
from functools import partial

from reviewer.agreement import report
from reviewer.export import history, licences, pipeline
from reviewer.export.formats import FORMATS as FORMATS
from reviewer.export.manifest import THIN as THIN
from reviewer.export.metadata import USUAL as USUAL_METADATA
from reviewer.export.metadata import known_columns
from reviewer.export.options import INCLUDES as INCLUDES
from reviewer.export.options import ExportOptions as ExportOptions
from reviewer.export.options import read_shares as read_shares
from reviewer.export.output_folder import Target as Target
from reviewer.export.output_folder import export_in
from reviewer.export.pipeline import Exported as Exported
from reviewer.export.purposes import PURPOSES as PURPOSES
from reviewer.export.purposes import Purpose as Purpose
from reviewer.export.review_figures import ExpertAgreement, ReviewFigures, SourceEstimate
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.results import Table
from reviewer.services.project import Job, ProjectHandle, StrPath, as_path
from reviewer_db.queries import photos


@dataclass(frozen=True)
class Export(Job[Exported]):
    kind = lane = "export"

    target: Target
    options: ExportOptions
    redraw: bool = False
    dry_run: bool = False

    def run(self, project: ProjectHandle, progress: Progress) -> Exported:
        measure = partial(review_figures, project, self.options, progress)
        return pipeline.export(
            project.store, self.target, self.options, measure, progress, redraw=self.redraw, dry_run=self.dry_run
        )


@dataclass(frozen=True)
class Remake(Job[Exported]):
    kind, lane = "remake", "export"

    export: int | str
    """Its number, or the id in its manifest."""
    target: Target

    def run(self, project: ProjectHandle, progress: Progress) -> Exported:
        return pipeline.remake(project.store, self.export, self.target, progress)


def number_or_id(export: int | StrPath) -> int | str:
    """Return what `Remake` takes, given that, an export's folder, or its result, whose folder may be gone."""
    if isinstance(export, Exported) and export.number:
        return export.number
    if isinstance(export, os.PathLike) or (isinstance(export, str) and not export.isdecimal()):
        return export_in(as_path(export)) or os.fspath(export)
    return export


def preview(project: ProjectHandle, progress: Progress, *, options: ExportOptions, redraw: bool) -> pipeline.Preview:
    return pipeline.preview(project.store, options, progress, redraw=redraw)


def review_figures(project: ProjectHandle, options: ExportOptions, progress: Progress) -> ReviewFigures:
    """Return the agreement report's figures, rounded so that the last bits of a sum change no export's id."""

    def rounded(*values: float | None) -> list[float | None]:
        return [None if value is None else round(float(value), 4) for value in values]

    snapshot = project.queue.ranker.snapshot(progress)
    with project.store.read() as conn:
        figures = report.essentials(conn, snapshot, fallbacks=options.fallbacks, name_experts=options.name_experts)
    audit, sources, experts = figures.audit, [], []
    for title, estimates in figures.estimates.items():
        for field, one in estimates.items():
            if one:
                [estimate] = rounded(one.quotable)
                low, high = round(float(one.low), 4), round(float(one.high), 4)
                sources.append(SourceEstimate(title, field, estimate, low, high, int(one.counted)))
    for field, among in figures.experts.fields.items():
        if among.photos:
            alpha = rounded(among.krippendorff_alpha, among.alpha_low, among.alpha_high)
            kappa = rounded(among.fleiss_kappa, among.kappa_low, among.kappa_high)
            experts.append(ExpertAgreement(field, int(among.photos), *alpha, *kappa))
    return ReviewFigures(audit.sampled, audit.blind, audit.owed, sources, experts)


def metadata_columns(project: ProjectHandle) -> tuple[list[str], list[str]]:
    """Return the project's columns of metadata: those that exports carry unasked, and the others."""
    with project.store.read() as conn:
        known = known_columns(conn)
    return [name for name in known if name in USUAL_METADATA], [name for name in known if name not in USUAL_METADATA]


def count_photos(project: ProjectHandle, *, only_unchecked: bool = False) -> int:
    """Return how many photos an export has to plan, or has to check first."""
    with project.store.read() as conn:
        counts = photos.count_by_condition(conn)
    return counts.get("unchecked", 0) if only_unchecked else sum(counts.values())


def list_exports(project: ProjectHandle) -> list[history.PastExport]:
    with project.store.read() as conn:
        return history.load(conn)


def default_options(project: ProjectHandle) -> ExportOptions:
    """Return options with the shares, seed and group that the next export takes over."""
    return history.complete_options(ExportOptions("csv"), list_exports(project))[0]


def exports_table(project: ProjectHandle) -> Table:
    def row(export: history.PastExport) -> tuple[object, ...]:
        manifest, options, at = export.manifest, export.manifest.options, export.at.replace(microsecond=0)
        return export.number, at, options.format, options.include, manifest.photos, export.folder, manifest.id

    return Table(("number", "at", "format", "include", "photos", "folder", "id"), map(row, list_exports(project)))


def list_licences(project: ProjectHandle) -> list[licences.Licence]:
    with project.store.read() as conn:
        return licences.of_project(project.store, conn)


def licences_table(project: ProjectHandle) -> Table:
    return Table(licences.COLUMNS, (list(licence.without_text().values()) for licence in list_licences(project)))


def set_licence(project: ProjectHandle, name: str, licence: str) -> Message:
    return licences.state(project.store, name, licence)
