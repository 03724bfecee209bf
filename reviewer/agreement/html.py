"""The report as HTML, for the Agreement page and as a file of its own. The templates escape all users' text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reviewer.agreement import as_json, by_crop, privacy
from reviewer.agreement.breakdowns import Cell, Group
from reviewer.agreement.by_crop import Crop
from reviewer.agreement.estimator import ENOUGH
from reviewer.agreement.field_match import RATED
from reviewer.agreement.report import Report
from reviewer.errors import ReviewerError
from reviewer.labels.diagnosis import in_words
from reviewer.plurals import counted
from reviewer_db.records import Diagnosis

_FOLDER = Path(__file__).parent / "templates"
STYLE = _FOLDER / "report.css"
_CLASSES, _MIXUPS, _GROUPS = 30, 200, 200


class Matrix(NamedTuple):
    source: str
    classes: list[Diagnosis]
    """Those most often confused, in order of name."""
    cells: dict[tuple[Diagnosis, Diagnosis], int]
    """By the source's diagnosis and the experts'."""
    mixups: list[tuple[Diagnosis, Diagnosis, int]]
    left_out: int


_templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
_templates.filters |= {
    "number": "{:,}".format,
    "counted": counted,
    "percent": "{:.0%}".format,
    "precise": "{:.1%}".format,
    "points": lambda share: f"±{100 * share:g}",
    "index": lambda value: "–" if value is None else f"{value:.2f}",
    "words": in_words,
}


def compile_templates() -> None:
    for name in _templates.list_templates(["html"]):
        _templates.get_template(name)


def fragment(report: Report, *, live: bool) -> str:
    """With `live`, it holds the buttons that the app answers."""
    given = {"diagnosis", *(field for its in report.sources for field in its.source.fields)}
    cells = defaultdict(list)
    for cell in report.confusion:
        cells[cell.source].append(cell)
    return _templates.get_template("report.html").render(
        report=report,
        live=live,
        enough=ENOUGH,
        enough_of_a_crop=by_crop.ENOUGH,
        fields=[field for field in RATED if field in given],
        matrices=[_matrix(title, its) for title, its in cells.items()],
        crops=_by_source(report.crops),
        groups=_pivoted(report.groups),
        most_groups=_GROUPS,
        smallest_group=privacy.SMALLEST_GROUP,
        always_saved=("crop", "disease", *privacy.HARMLESS_COLUMNS),
        people=list(as_json.people(report)),
    )


def document(report: Report) -> str:
    made, style = datetime.now().strftime("%Y-%m-%d %H:%M"), STYLE.read_text(encoding="utf-8")
    return _templates.get_template("file.html").render(
        name=report.name, made=made, photos=report.photos, style=style, body=fragment(report, live=False)
    )


def write(report: Report, file: Path) -> None:
    try:
        file.write_text(document(report), encoding="utf-8")
    except OSError as error:
        raise ReviewerError(f"{file} cannot be written: {error.strerror}. Name another file.") from error


def _matrix(source: str, listed: Sequence[Cell]) -> Matrix:
    cells = {(Diagnosis(*its[1:3]), Diagnosis(*its[3:5])): its.n for its in listed}
    mixups = sorted(((*pair, n) for pair, n in cells.items() if pair[0] != pair[1]), key=lambda its: -its[2])
    errors = Counter({said: 0 for pair in cells for said in pair})
    for said, final, n in mixups:
        errors.update({said: n, final: n})
    classes = sorted((said for said, _ in errors.most_common(_CLASSES)), key=in_words)
    return Matrix(source, classes, cells, mixups[:_MIXUPS], len(errors) - len(classes))


def _by_source(listed: Sequence[Crop]) -> dict[str, list[Crop]]:
    """Of those that name several crops, and on which something has been reviewed."""
    found = defaultdict(list)
    for crop in listed:
        found[crop.source].append(crop)
    return {source: rows for source, rows in found.items() if len(rows) > 1 and any(its.reviewed for its in rows)}


def _pivoted(groups: Sequence[Group]) -> dict[str, list[tuple[str, dict[str, Group]]]]:
    """For each way of grouping, its values with each source's counts, the largest first."""
    found: dict[str, dict[str, dict[str, Group]]] = defaultdict(lambda: defaultdict(dict))
    for group in groups:
        found[group.by][group.value][group.source] = group
    return {by: sorted(its.items(), key=lambda row: -max(g.n for g in row[1].values())) for by, its in found.items()}
