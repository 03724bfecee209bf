"""A trainer's commands: run a model, train one, and score it."""

import json
import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import list_problems, progress_bar, say, show
from reviewer.cli.council import Afresh, Budget, DryRun, Limit, Splits, Yes, with_consent
from reviewer.cli.status import AsJson
from reviewer.errors import ReviewerError
from reviewer.evaluation import summary
from reviewer.evaluation.vqa import dataset
from reviewer.modelling.optional_deps import DEFAULT_MODEL
from reviewer.project import Project
from reviewer.results import LeftOut

app = typer.Typer()

_MODEL = "ID_OR_FOLDER"
Adapter = Annotated[str | None, typer.Option(metavar=_MODEL, help="A PEFT adapter for a vision-language model.")]
BatchSize = Annotated[int | None, typer.Option(metavar="N", help="Photos at a time.")]


@app.command()
def predict(
    context: typer.Context,
    photos: Annotated[Path | None, typer.Argument(help="A folder of photos to import first.")] = None,
    model: Annotated[
        str, typer.Option(metavar=_MODEL, help="A classifier, CLIP-like or vision-language model.")
    ] = DEFAULT_MODEL,
    adapter: Adapter = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the model's name.")] = None,
    split: Splits = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT", help="How to ask for the diagnosis.")] = None,
    no_captions: Annotated[bool, typer.Option("--no-captions", help="Ask for no captions, in half the time.")] = False,
    batch_size: BatchSize = None,
    full_precision: Annotated[bool, typer.Option("--full-precision", help="Never compute in bfloat16.")] = False,
) -> None:
    """Label the project's photos with a model, as a new version of a source."""
    project: Project = context.obj
    with progress_bar() as progress:
        made = project.predict(
            photos,
            model=model,
            adapter=adapter,
            source=source,
            split=split or (),
            prompt=prompt,
            captions=not no_captions,
            batch_size=batch_size,
            full_precision=full_precision,
            progress=progress,
        )
    say(made)
    list_problems(made.left_out, kept=True)


@app.command()
def train(
    context: typer.Context,
    export: Annotated[Path, typer.Argument(help="The folder of a four-head or llava export.")],
    out: Annotated[Path, typer.Argument(help="A new folder, or that of an interrupted run.")],
    base: Annotated[
        str | None, typer.Option(metavar=_MODEL, help=f"For a classifier, by default {DEFAULT_MODEL}.")
    ] = None,
    tune: Annotated[str | None, typer.Option(metavar="WHAT", help="For a classifier: heads, lora or full.")] = None,
    freeze_encoder: Annotated[bool, typer.Option("--freeze-encoder", help="No LoRA on the vision encoder.")] = False,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="By default, the recipe's for --tune.")] = None,
    max_steps: Annotated[int | None, typer.Option(metavar="N", help="End the schedule sooner.")] = None,
    batch_size: Annotated[int | None, typer.Option(metavar="N", help="Over all devices.")] = None,
    learning_rate: Annotated[float | None, typer.Option(metavar="X", help="By default, the recipe's.")] = None,
    loss_weights: Annotated[
        tuple[float, float, float, float] | None, typer.Option(metavar="X X X X", help="Crop, category, disease, pest.")
    ] = None,
    smoothing: Annotated[float | None, typer.Option(metavar="X", help="Of the labels.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")] = 0,
) -> None:
    """Train a four-head classifier, or a vision-language model's adapter, on an export's training split."""
    project: Project = context.obj
    with progress_bar() as progress:
        made = project.train(
            export,
            out,
            base=base,
            tune=tune,
            freeze_encoder=freeze_encoder,
            epochs=epochs,
            max_steps=max_steps,
            batch_size=batch_size,
            learning_rate=learning_rate,
            loss_weights=loss_weights,
            smoothing=smoothing,
            seed=seed,
            progress=progress,
        )
    if made.summary:
        say(made)
        say(f"Next: reviewer predict --model {shlex.quote(str(made.folder))}")


@app.command()
def evaluate(
    context: typer.Context,
    what: Annotated[str | None, typer.Argument(help="A source, or a table of LeafBench's or CDDM's questions.")] = None,
    later: Annotated[str | None, typer.Argument(help="A source to compare it with.")] = None,
    model: Annotated[str | None, typer.Option(metavar=_MODEL, help="Run this model, and score it.")] = None,
    adapter: Adapter = None,
    split: Splits = None,
    audit: Annotated[bool, typer.Option("--audit", help="Score on the random checks.")] = False,
    against: Annotated[str | None, typer.Option(metavar="SOURCE", help="Take its labels as right.")] = None,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="Where a table's paths start.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the replies, and resume from them.")] = None,
    member: Annotated[str | None, typer.Option(metavar="NAME", help="Put a table's questions to this member.")] = None,
    limit: Limit = None,
    budget: Budget = None,
    afresh: Afresh = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Score a source or a model, compare two, or score the replies to a benchmark's questions."""
    project: Project = context.obj
    is_table = what is not None and dataset.is_table(what)
    if is_table and later:
        raise ReviewerError("Score one table of replies at a time.")
    if (split or audit or against) if is_table else (images or save):
        raise ReviewerError("--images and --save go with a table of questions. --split, --audit and --against do not.")
    if member and what and is_table and not (model or adapter or save):
        work = partial(project.evaluate_member, what, member=member, images=images, limit=limit, budget=budget)
        if scores := with_consent(partial(work, afresh=afresh), dry_run=dry_run, yes=yes).scores:
            show(json.dumps(scores, indent=2) if as_json else "\n".join(summary.of_questions(scores)))
        return
    if member:
        raise ReviewerError("--member goes with a table of questions, and not with --model or --save.")
    if afresh or dry_run or limit is not None or budget is not None:
        raise ReviewerError("--limit, --budget, --afresh and --dry-run go with --member. Leave them out.")
    with progress_bar() as progress:
        if what and is_table:
            found = project.evaluate_answers(
                what, model=model, adapter=adapter, images=images, save=save, progress=progress
            )
        else:
            found = project.evaluate(
                what,
                later,
                model=model,
                adapter=adapter,
                split=split or (),
                audit=audit,
                against=against,
                progress=progress,
            )
    if is_table and found["left_out"]:
        say(f"Left out {len(found['left_out']):,} of the rows:")
        list_problems([LeftOut(**its) for its in found["left_out"]], kept=False)
    show(json.dumps(found, indent=2) if as_json else found)
