"""The report as HTML, for the Agreement page and as a file of its own. The templates escape all users' text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewer.agreement import as_json, by_crop, figures, options
from reviewer.agreement.breakdowns import ConfusionRow, GroupRow
from reviewer.agreement.caption_verdicts import SILENCES
from reviewer.agreement.estimator import MIN_PHOTOS
from reviewer.agreement.field_match import RATED_FIELDS
from reviewer.agreement.report import Report
from reviewer.agreement.stopping import Stopping
from reviewer.labels.diagnosis import diagnosis_text
from reviewer.labels.reasons import CAPTION_VERDICTS
from reviewer.messages import Message
from reviewer_db.records import Diagnosis

if TYPE_CHECKING:
    from jinja2 import Environment

STYLE = Path(__file__).parent / "templates" / "report.css"
_MAX_CLASSES, _MAX_ROWS = 30, 200


class Matrix(NamedTuple):
    """A confusion matrix of the `classes` that are confused most. Its keys are the proposed and the final diagnosis."""

    source: str
    classes: list[Diagnosis]
    cells: dict[tuple[Diagnosis, Diagnosis], int]
    mixups: list[tuple[Diagnosis, Diagnosis, int]]
    left_out: int


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # on use, since few commands need it

    loader = FileSystemLoader(STYLE.parent)
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.globals["message"] = lambda key, **values: Message(key, **values).worded("page")
    templates.filters |= {
        "number": "{:,}".format,
        "counted": lambda count, noun: Message(f"noun.{noun}", count=count),
        "percent": "{:.0%}".format,
        "precise": "{:.1%}".format,
        "points": lambda share: f"±{100 * share:g}",
        "index": lambda value: "–" if value is None else f"{value:.2f}",
        "words": diagnosis_text,
    }
    return templates


def compile_templates() -> None:
    for name in _templates().list_templates(["html"]):
        _templates().get_template(name)


def heading(report: Report, *, live: bool) -> str:
    """Return the title and the one figure to quote. With `live`, it holds the buttons that choose a precision."""
    template = _templates().get_template("heading.html")
    return template.render(report=report, live=live, brief=False, min_photos=MIN_PHOTOS)


def figure_to_quote(report: Report) -> str:
    """Return only that figure, with the reasons there are to doubt it."""
    return _templates().get_template("estimates.html").render(report=report, brief=True, min_photos=MIN_PHOTOS)


def saving(report: Report) -> str:
    """Return the app's buttons that save the report, with a box for each column that is saved only if asked for."""
    always_saved = ("crop", "disease", *options.HARMLESS_COLUMNS)
    columns = [by for by in _grouped(report.groups, "by") if by not in always_saved]
    return _templates().get_template("saving.html").render(columns=columns)


def when_to_stop(stopping: Stopping | None) -> str:
    """Return the part that follows the heading. Given None, it says that the figures are on their way."""
    return (
        _templates().get_template("stopping.html").render(stopping=stopping, chart=figures.errors_found(stopping).chart)
    )


def fragment(report: Report, *, live: bool) -> str:
    """Return the rest of the report. With `live`, it holds the buttons that the app answers."""
    given = {"diagnosis", *(field for source in report.sources for field in source.source.fields)}
    table, template = as_json.table(report, "people"), _templates().get_template("report.html")
    people = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    crops = _grouped(report.crops, "source")
    return template.render(
        report=report,
        live=live,
        fields=[field for field in RATED_FIELDS if field in given],
        matrices=[_matrix(source, rows) for source, rows in _grouped(report.confusion, "source").items()],
        crops={source: rows for source, rows in crops.items() if len(rows) > 1 and any(row.reviewed for row in rows)},
        groups={by: _pivot(rows) for by, rows in _grouped(report.groups, "by").items()},
        people=people,
        filled={column for person in people for column, value in person.items() if value},
        progress=figures.progress(report),
        calibration=figures.calibration(report),
        classes=figures.accuracy_by_class(report),
        caption_verdicts=CAPTION_VERDICTS,
        silences=SILENCES,
        min_photos=MIN_PHOTOS,
        min_crop_checks=by_crop.MIN_CHECKS,
        max_rows=_MAX_ROWS,
        smallest_group=options.MIN_SHARED_GROUP,
    )


def document(report: Report) -> str:
    """Return a page that needs no other file."""
    made, style = datetime.now().strftime("%Y-%m-%d %H:%M"), STYLE.read_text(encoding="utf-8")
    template = _templates().get_template("file.html")
    body = heading(report, live=False) + when_to_stop(report.stopping) + fragment(report, live=False)
    return template.render(name=report.name, made=made, photos=report.photos, style=style, body=body)


def _grouped(rows: Iterable[Any], field: str) -> dict[str, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups


def _matrix(source: str, rows: Sequence[ConfusionRow]) -> Matrix:
    cells = {(Diagnosis(row.crop, row.problem), Diagnosis(row.final_crop, row.final_problem)): row.n for row in rows}
    mixups = [(proposed, final, n) for (proposed, final), n in Counter(cells).most_common() if proposed != final]
    errors = Counter({diagnosis: 0 for pair in cells for diagnosis in pair})
    for proposed, final, n in mixups:
        errors.update({proposed: n, final: n})
    classes = sorted((diagnosis for diagnosis, _ in errors.most_common(_MAX_CLASSES)), key=diagnosis_text)
    return Matrix(source, classes, cells, mixups[:_MAX_ROWS], len(errors) - len(classes))


def _pivot(rows: Sequence[GroupRow]) -> list[tuple[str, dict[str, GroupRow]]]:
    """Return each value of a grouping with its counts by source, the largest first."""
    by_value = sorted(_grouped(rows, "value").items(), key=lambda item: -max(row.n for row in item[1]))
    return [(value, {row.source: row for row in alike}) for value, alike in by_value]
