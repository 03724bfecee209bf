"""The commands `report` and `pseudonyms`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import print_csv, progress_bar, project_of, say, show
from reviewer.cli.export import NameExperts
from reviewer.cli.status import AsJson, NoFallbacks
from reviewer.messages import Message
from reviewer.services import reports, tables
from reviewer.services.project import as_path

app = typer.Typer()

_MAX_CROPS = 5


@app.command()
def pseudonyms(context: typer.Context) -> None:
    """Print as CSV who is who in exports and reports."""
    print_csv(tables.pseudonyms(project_of(context)))


@app.command()
def report(
    context: typer.Context,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the Agreement page to one file.")] = None,
    paper: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a methods paragraph and figures to a new folder.")
    ] = None,
    precision: Annotated[float, typer.Option(help="Say how many more audits give ± this.")] = reports.PRECISION,
    no_fallbacks: NoFallbacks = False,
    name_experts: NameExperts = False,
    by: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Also group by this metadata.")] = None,
) -> None:
    """Say how right the dataset is now, and how often each source agrees with the experts."""
    is_plain = not (as_json or html or paper)
    options = reports.ReportOptions(not no_fallbacks, precision, name_experts, by or (), stopping=not is_plain)
    if paper:
        reports.require_paper_folder(as_path(paper))  # now, since a large project's report takes minutes
    with progress_bar() as progress:
        figures = reports.report(project_of(context), progress, options=options)
    if paper:
        say(reports.write_paper(figures, options, as_path(paper)).message)
    if html:
        reports.write_html(figures, as_path(html))
        say(Message("agreement.written", file=html))
    if as_json:
        print(json.dumps(reports.report_json(figures), indent=2))
    elif is_plain:
        _show_summary(figures)
        with progress_bar() as progress:  # last, since a large project's fits take minutes
            stopping = reports.when_to_stop(project_of(context), progress)
        if stopping.curve:
            show(f"\n{Message('quality.text.heading')}")
            show(Message("common.indented", items=list(_stopping_lines(stopping))))


def _stopping_lines(stopping: reports.Stopping) -> Iterator[Message]:
    yield stopping.found
    if (quality := stopping.quality) is None:
        yield stopping.why_unknown
        return
    learned = quality.learned if quality.learned and quality.learned.unreviewed else None
    for key, whole in (("quality.text.reference", quality.reference), ("quality.text.learned", learned)):
        if whole:
            unlabelled = Message("quality.unlabelled", count=whole.unlabelled) if whole.unlabelled else None
            figures = Message(
                "quality.text.range" if stopping.is_range_only else "quality.text.figures", **whole._asdict()
            )
            yield Message("common.sentences", items=[Message(key, figures=figures), unlabelled])
    if quality.verdict:
        yield quality.verdict


def _show_summary(report: reports.Report) -> None:
    if report.simulated:
        show(Message("agreement.text.simulated"))
    show(Message("agreement.text.verdicts", **report.work._asdict()))
    show(Message("agreement.text.audit", **report.audit._asdict()))
    if None not in (reliability := report.experts.fields["diagnosis"]):
        show(Message("agreement.text.reliability", **reliability._asdict()))
    for source in report.sources:
        show(f"\n{source.title}")
        show(Message("common.indented", items=_source_lines(report, source)))


def _verdict_lines(verdicts: reports.SourceVerdicts) -> Iterator[Message]:
    for verdict, share in verdicts.shares.items():
        name, figures = Message(f"agreement.caption_verdict.{verdict}"), share._asdict()
        line = Message("agreement.text.caption_verdict", name=name, **figures)
        if share.is_informative:
            key = "agreement.text.caption_range" if share.estimate is None else "agreement.text.caption_estimate"
            yield Message(key, line=line, **figures)
        elif share.photos:
            yield line


def _source_lines(report: reports.Report, source: reports.SourceReport) -> Iterator[Message]:
    rates = {field: rate for field, rate in source.rates.items() if rate.n}
    for field, rate in rates.items():
        yield Message("agreement.text.rate", field=field, rate=rate.rate, coverage=rate.coverage, **rate._asdict())
        if whole := source.estimates.get(field):
            key = "agreement.text.range" if whole.is_range_only else "agreement.text.estimate"
            line, more = Message(key, **whole._asdict()), report.more_audits(whole)
            with_more = Message("agreement.text.more_audits", estimate=line, count=more, precision=report.precision)
            yield with_more if more else line
    if crops := [row for row in report.crops if row.source == source.title and row.estimate is not None]:
        worst = [
            Message("agreement.text.crop_range" if row.quotable is None else "agreement.text.crop", **row._asdict())
            for row in crops[:_MAX_CROPS]
        ]
        yield Message("agreement.text.worst_crops", crops=worst)
    for verdicts in report.caption_verdicts:
        if verdicts.source == source.source.id and verdicts.has_verdicts:
            yield Message("agreement.text.caption_verdicts", title=verdicts.title, n=verdicts.n)
            yield from _verdict_lines(verdicts)
    if source.trained_on and source.trained_on.reviewed:
        yield source.trained_on.warning(source.title)
    if not rates:
        yield Message("agreement.text.no_rates")
