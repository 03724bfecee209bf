"""A trainer's commands: run a model, train one, and score it."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from reviewer.cli.console import list_problems, progress_bar, project_of, run_job, say, show
from reviewer.cli.council import Afresh, Budget, DryRun, Limit, Splits, Yes, run_with_consent
from reviewer.cli.status import AsJson
from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import models
from reviewer.services.council import EvaluateMember
from reviewer.services.embeddings import Embed
from reviewer.services.models import DEFAULT_MODEL
from reviewer.services.project import as_path, optional_path, path_or_name, several

app = typer.Typer()

_MODEL = "ID_OR_FOLDER"
Adapter = Annotated[str | None, typer.Option(metavar=_MODEL, help="A PEFT adapter for a vision-language model.")]
BatchSize = Annotated[int | None, typer.Option(metavar="N", help="Photos at a time.")]


@app.command()
def embed(
    context: typer.Context,
    model: Annotated[
        str | None, typer.Option(metavar=_MODEL, help=f"By default the one last used, or {DEFAULT_MODEL}.")
    ] = None,
) -> None:
    """Embed the photos and captions, so that the queue learns how each class looks and which captions do not fit."""
    result = run_job(context, Embed(path_or_name(model) if model else None))
    say(result)
    list_problems(result.left_out, kept=True)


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
    options = models.PredictOptions(prompt, not no_captions, batch_size, full_precision)
    folder, lora = (path_or_name(name) if name else None for name in (photos, adapter))
    result = run_job(context, models.Predict(folder, path_or_name(model), lora, source, several(split or ()), options))
    say(result)
    list_problems(result.left_out, kept=True)


@app.command()
def train(
    context: typer.Context,
    export: Annotated[str, typer.Argument(help="The folder or number of a four-head or llava export.")],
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
    schedule = (epochs, max_steps, batch_size, learning_rate, loss_weights, smoothing, seed)
    options = models.TrainOptions(tune, freeze_encoder or None, *schedule)
    folder = models.export_folder(project_of(context), export)
    result = run_job(context, models.Train(folder, as_path(out), path_or_name(base) if base else None, options))
    if result.summary:
        say(result)
        say(Message("models.next_command", folder=shlex.quote(str(result.folder))))


@app.command()
def evaluate(
    context: typer.Context,
    what: Annotated[str | None, typer.Argument(help="A source, or a table of LeafBench's or CDDM's questions.")] = None,
    later: Annotated[list[str] | None, typer.Argument(help="Sources to compare it with, the newest last.")] = None,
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
    confusion: Annotated[bool, typer.Option("--confusion", help="Add the last one's confusion matrix.")] = False,
) -> None:
    """Score a source or a model, compare several, or score the replies to a benchmark's questions."""
    table = as_path(what) if what and models.is_table(Path(what)) else None
    if table and later:
        raise ReviewerError("evaluation.flags.one_table")
    if (split or audit or against or confusion) if table else (images or save):
        raise ReviewerError("evaluation.flags.for_tables")
    if member and (model or adapter or not table):
        raise ReviewerError("evaluation.flags.member")
    if not member and (afresh or dry_run or limit is not None or budget is not None):
        raise ReviewerError("evaluation.flags.for_member")
    project, images, save = project_of(context), optional_path(images), optional_path(save)
    scores: models.LabelScores | models.AnswerScores | None
    if table and member:
        job = EvaluateMember((member,), None, (), limit, budget, afresh, dry_run, path=table, images=images, save=save)
        scores = run_with_consent(context, job, yes=yes).answer_scores
    elif table:
        with progress_bar() as progress:
            scores = models.AnswersEvaluation(table, model, adapter, images, save).run(project, progress)
        if scores.left_out:
            say(Message("evaluation.rows_left_out", count=len(scores.left_out)))
            list_problems(scores.left_out, kept=False)
    else:
        titles = tuple(filter(None, (what, *(later or ()))))
        evaluation = models.Evaluation(titles, model, adapter, several(split or ()), audit, against)
        with progress_bar() as progress:
            scores = evaluation.run(project, progress)
    if scores:
        show(json.dumps(models.as_json(scores, "cli"), indent=2) if as_json else models.summary.describe(scores))
    if confusion and not as_json and isinstance(scores, models.LabelScores):
        show(models.summary.describe_confusion(scores.models[-1]))
