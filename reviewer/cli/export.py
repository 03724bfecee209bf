"""A trainer's commands: exports and their licences."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer, confirm

from reviewer.cli.console import print_csv, project_of, run_job, say
from reviewer.cli.status import Metadata, NoFallbacks
from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import exports, publishing
from reviewer.services.exports import FORMATS, INCLUDES, Export, ExportOptions, Remake, Target
from reviewer.services.project import as_path

app = Typer()

Out = Annotated[Path, Argument(help="A new folder.")]
Link = Annotated[bool, Option("--link", help="Hard-link photos that need no change, instead of copying them.")]
NameExperts = Annotated[bool, Option("--name-experts", help="Give experts' names in place of pseudonyms.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier export in OUT.")]


@app.command()
def export(
    context: Context,
    out: Out,
    format: Annotated[str, Option(help=f"{', '.join(FORMATS)}.")],
    include: Annotated[
        str, Option(help=f"{', '.join(INCLUDES)}. By default settled, or all with learned labels.")
    ] = "",
    unreviewed: Annotated[
        str | None, Option(help="The label of unreviewed photos outside test: reference (the default) or learned.")
    ] = None,
    since: Annotated[int | None, Option(metavar="NUMBER", help="The export that `changed` compares with.")] = None,
    no_fallbacks: NoFallbacks = False,
    settled_test: Annotated[bool, Option("--settled-test", help="Keep only settled labels in test.")] = False,
    captions_only: Annotated[bool, Option("--captions-only", help="Only photos with a usable caption.")] = False,
    no_generic_captions: Annotated[
        bool, Option("--no-generic-captions", help="Leave empty the captions that experts judged generic.")
    ] = False,
    without_tag: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave out photos with this tag, and their copies. Repeatable.")
    ] = None,
    shares: Annotated[
        str | None, Option(metavar="A/B/C", help="Of train, validation and test in new splits. At first 80/10/10.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For new splits and built questions. At first 0.")] = None,
    group: Annotated[str | None, Option(metavar="COLUMN", help="Keep each plant or farm in one new split.")] = None,
    redraw: Annotated[bool, Option("--redraw", help="Draw afresh the splits that earlier exports drew.")] = False,
    link: Link = False,
    overwrite: Overwrite = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be exported, and write nothing.")] = False,
    name_experts: NameExperts = False,
    metadata: Metadata = None,
) -> None:
    """Write corrected labels by split, in a format that a trainer loads."""
    split, fallbacks = None if shares is None else exports.read_shares(shares), not no_fallbacks
    options = ExportOptions(format, include, since, fallbacks, settled_test, captions_only, split, seed, group)
    options = replace(options, name_experts=name_experts, unreviewed_label=unreviewed, metadata=tuple(metadata or ()))
    options = replace(options, generic_captions=not no_generic_captions, without_tags=tuple(without_tag or ()))
    say(run_job(context, Export(Target.at(as_path(out), overwrite=overwrite, link=link), options, redraw, dry_run)))


@app.command("exports")
def list_exports(context: Context) -> None:
    """Print as CSV the exports that were made."""
    print_csv(exports.exports_table(project_of(context)))


@app.command()
def remake(
    context: Context,
    export: Annotated[str, Argument(help="Its number, its folder, or the id in its manifest.")],
    out: Out,
    link: Link = False,
    overwrite: Overwrite = False,
) -> None:
    """Write an earlier export again, byte for byte."""
    say(run_job(context, Remake(exports.number_or_id(export), Target.at(as_path(out), overwrite=overwrite, link=link))))


@app.command()
def publish(
    context: Context,
    export: Annotated[Path, Argument(help="An export's folder.")],
    repository: Annotated[str, Argument(help="The dataset on the Hub, as OWNER/NAME.")],
    public: Annotated[bool, Option("--public", help="Let anybody download it. By default it is private.")] = False,
    replace: Annotated[bool, Option("--replace", help="Delete or overwrite what the dataset holds.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would leave, and send nothing.")] = False,
    yes: Annotated[bool, Option("--yes", help="Send without asking first.")] = False,
) -> None:
    """Publish an export to the Hugging Face Hub, with the token in HF_TOKEN or from `hf auth login`."""
    say(shown := publishing.preview(as_path(export), repository, None, public=public, replace=replace))
    if dry_run:
        return
    if not (yes or (sys.stdin.isatty() and confirm(Message("publishing.confirm").worded("cli"), err=True))):
        raise ReviewerError("publishing.not_sent")
    say(run_job(context, publishing.Publish(as_path(export), shown.consent)))


@app.command("licences")
def state_licence(
    context: Context,
    name: Annotated[str | None, Argument(help="A photo folder, source or vocabulary.")] = None,
    text: Annotated[str | None, Argument(help="Such as CC-BY-4.0, with the credit that it asks for.")] = None,
) -> None:
    """State a licence for exports' dataset cards or, with no arguments, print them all as CSV."""
    if name is None:
        print_csv(exports.licences_table(project_of(context)))
    elif text is None:
        raise ReviewerError("export.licence.text_missing", name=name)
    else:
        say(exports.set_licence(project_of(context), name, text))
