"""The files for a paper, and the folder or zip file that holds them."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reviewer.agreement import as_json, figures
from reviewer.agreement.by_group import GroupEstimate
from reviewer.agreement.figures import Figure
from reviewer.agreement.options import MIN_SHARED_GROUP, ReportOptions
from reviewer.agreement.report import Report
from reviewer.errors import ReviewerError
from reviewer.export.dataset_card import escaped
from reviewer.export.tables.safe_csv import write_csv
from reviewer.messages import Message
from reviewer.paper import methods

_ESTIMATES = ("source", "field", "photos", "audited", "open", "estimate", "low", "high")


def contents(report: Report, options: ReportOptions) -> dict[str, str]:
    """Return each file's text by its name."""
    files, captions = {}, []
    for name, figure in _figures(report).items():
        if chart := figure.chart:
            title = str(Message("paper.simulated_title", title=chart.title)) if report.simulated else chart.title
            files[f"{name}.svg"] = chart._replace(title=title).svg(as_file=True) + "\n"
        if figure.rows:
            files[f"{name}.csv"] = _csv(report, figure.columns, figure.rows)
        key = "paper.figure" if chart else "paper.no_figure"
        captions.append(Message(key, name=name, caption=escaped(figure.caption)))
    files["estimates.csv"] = _csv(report, _ESTIMATES, _estimates(report))
    files["report.json"] = json.dumps(as_json.as_json(report), indent=2) + "\n"
    paragraph = escaped(str(methods.paragraph(report, options)))
    page = Message("paper.page", paragraph=paragraph, figures=captions, smallest=MIN_SHARED_GROUP)
    return {"methods.md": str(page), **files}


def _figures(report: Report) -> dict[str, Figure]:
    crops = [
        GroupEstimate("crop", r.crop, r.source, r.photos, r.audited, r.open, r.quotable, r.low, r.high)
        for r in report.crops
    ]
    named = {
        "progress": figures.progress(report),
        "errors-found": figures.errors_found(report.stopping),
        "calibration": figures.calibration(report),
        "accuracy-by-class": figures.accuracy_by_class(report),
        "accuracy-by-crop": figures.accuracy(report, crops, Message("figures.accuracy.crop")),
    }
    for number, (by, rows) in enumerate(report.by_metadata.items(), 1):
        # A column's name is the user's text, and may be no name for a file.
        name = "accuracy-by-" + ("-".join(re.findall("[a-z0-9]+", by.lower()))[:40] or "column")
        while name in named:
            name += f"-{number}"
        no_group = Figure(None, str(Message("paper.no_group", by=by, smallest=MIN_SHARED_GROUP)))
        named[name] = figures.accuracy(report, rows, by) if rows else no_group
    return named


def _estimates(report: Report) -> Iterator[Sequence[object]]:
    for source in report.sources:
        for field, whole in source.estimates.items():
            if whole:
                counts = (whole.population, whole.counted, whole.open)
                yield source.title, field, *counts, whole.quotable, whole.low, whole.high


def _csv(report: Report, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    stream, mark = io.StringIO(), ["simulated"] if report.simulated else []
    write_csv(stream, [*columns, *(["data"] if mark else [])], ([*row, *mark] for row in rows))
    return stream.getvalue()


def require_free(folder: Path) -> None:
    """Refuse a folder that holds anything: its paragraph may have been edited, and old figures would pass for new."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ReviewerError("paper.not_empty", folder=folder)
    except OSError as error:
        raise ReviewerError("paper.not_written", folder=folder, cause=error.strerror) from error


def write(files: Mapping[str, str], folder: Path) -> None:
    """Write all the files, or leave none of them."""
    require_free(folder)
    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            with (folder / name).open("x", encoding="utf-8", newline="") as stream:
                written.append(folder / name)
                stream.write(text)
    except OSError as error:
        for file in written:
            with suppress(OSError):
                file.unlink()
        raise ReviewerError("paper.not_written", folder=folder, cause=error.strerror) from error


def zipped(files: Mapping[str, str]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()
