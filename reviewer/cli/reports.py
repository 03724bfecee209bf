"""A lead's commands: what is in line, how it is served, and what has come of it."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from reviewer.agreement import as_json as published
from reviewer.agreement.privacy import Privacy
from reviewer.agreement.report import PRECISION, Report
from reviewer.cli.console import print_table, progress_bar, say
from reviewer.cli.export import NameExperts
from reviewer.cli.status import AsJson, NoFallbacks
from reviewer.export.tables import labels
from reviewer.project import Project

app = typer.Typer()

_CROPS = 5


@app.command()
def pseudonyms(context: typer.Context) -> None:
    """Print as CSV who is who in exports and reports."""
    print_table(context.obj, labels.pseudonyms)


@app.command()
def report(
    context: typer.Context,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the Agreement page to one file.")] = None,
    precision: Annotated[float, typer.Option(help="Say how many more audits give ± this.")] = PRECISION,
    no_fallbacks: NoFallbacks = False,
    name_experts: NameExperts = False,
    by: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Also group by this metadata.")] = None,
) -> None:
    """Count verdicts, and say how often each source agrees with the experts."""
    project: Project = context.obj
    with progress_bar() as progress:
        found = project._report(not no_fallbacks, precision, progress, sharing=Privacy(name_experts, by or ()))
    if html:
        from reviewer.agreement import html as page  # Jinja, which no other command needs

        page.write(found, Path(os.path.expanduser(html)))
        say(f"Wrote {html}.")
    if as_json:
        print(json.dumps(published.as_json(found), indent=2))
    elif not html:
        _print(found)


def _print(found: Report) -> None:
    if found.simulated:
        print("This project is simulated.")
    print(f"{found.work.accept:,} accept, {found.work.revise:,} revise, {found.work.reject:,} reject")
    print(f"{found.audit.sampled:,} in the random audit: {found.audit.blind:,} blind, {found.audit.owed:,} owed")
    shared = found.team.fields["diagnosis"]
    if shared.fleiss_kappa is not None and shared.krippendorff_alpha is not None:
        figures = f"Fleiss' kappa {shared.fleiss_kappa:.3f}, Krippendorff's alpha {shared.krippendorff_alpha:.3f}"
        print(f"{shared.photos:,} answered by several experts: {figures}")
    for source in found.sources:
        print(f"\n{source.title}")
        rated = {field: rate for field, rate in source.rates.items() if rate.n}
        for field, rate in rated.items():
            counts = f"{rate.agreed:,} of {rate.n:,}"
            print(f"  {field:<10}{rate.rate:>7.1%}  {counts}, covering {rate.coverage:.0%} of reviewed photos")
            if whole := source.estimates.get(field):
                more = found.more_audits(whole)
                needs = f"; about {more:,} more audits for ±{found.precision:.1%}" if more else ""
                print(
                    f"{'':<12}{whole.estimate:>7.1%}  of the whole dataset, {whole.low:.1%} to {whole.high:.1%}{needs}"
                )
        if worst := [its for its in found.crops if its.source == source.title and its.estimate is not None][:_CROPS]:
            ranges = (f"{its.crop} {its.estimate:.0%} ({its.low:.0%} to {its.high:.0%})" for its in worst)
            print(f"  Diagnosis by crop, the worst first: {', '.join(ranges)}")
        if source.training and source.training.reviewed:
            print(f"  It {source.training.in_words()}")
        if not rated:
            print("  no reviewed photo counts yet")
