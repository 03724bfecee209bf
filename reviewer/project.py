"""The Python API. Each method of `Project` calls one service, and returns its result as the manual shows."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from reviewer.jobs.progress import silent
from reviewer.messages import Message, lines
from reviewer.notebook import UserProgress, watching
from reviewer.results import Done, Scores, Table
from reviewer.services import (
    accounts,
    assignments,
    backups,
    crop_checks,
    embeddings,
    exports,
    frames,
    import_history,
    imports,
    jobs,
    models,
    names,
    people,
    photos,
    publishing,
    reports,
    settings,
    tables,
)
from reviewer.services import captions as shared_captions
from reviewer.services import packs as offline_packs
from reviewer.services import tags as photo_tags
from reviewer.services import withdrawals as withdrawn_work
from reviewer.services.captions import CaptionsEdited
from reviewer.services.council import CouncilRun, Diagnose, EvaluateMember, Judge, WriteCaptions, WriteQuestions
from reviewer.services.exports import Export, Exported, ExportOptions, Remake, Target
from reviewer.services.imports import Columns, ImportDecisions, Imported, ImportLabels, Values, parse_options
from reviewer.services.packs import USUAL_DAYS, USUAL_PHOTOS, MakePack, Packed
from reviewer.services.project import Job, ProjectHandle, R, StrPath, as_path, optional_path, path_or_name, several
from reviewer.services.reports import PRECISION, ReportOptions
from reviewer.services.sample import make as make_sample
from reviewer.services.withdrawals import Withdrawn

if TYPE_CHECKING:
    import pandas as pd
    from datasets import Dataset, DatasetDict

    from reviewer.score_frames import VersionScores
    from reviewer.ui.app import Running


def open(folder: StrPath = "review-project") -> Project:
    """Return the project in `folder`. If there is none yet, the first import creates it."""
    return Project(folder)


def sample(folder: StrPath = "review-project-sample") -> Project:
    """Return a simulated project to try things on, made in `folder` unless it is there already."""
    make_sample(as_path(folder), silent)
    return Project(folder)


class Project:
    """A folder of photos' labels and experts' decisions. Methods raise `ReviewerError` for what a user can mend."""

    def __init__(self, folder: StrPath) -> None:
        self._handle = ProjectHandle(folder)
        self._running: Running | None = None
        self.folder: Path = self._handle.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    # Import and review

    def import_labels(
        self,
        path: StrPath | pd.DataFrame | Dataset | DatasetDict,
        *,
        source: str | None = None,
        kind: str | None = None,
        images: StrPath | None = None,
        columns: Columns | None = None,
        values: Values | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        quorum: int | None = None,
        add_to: str | None = None,
        trained_on: int | StrPath | Dataset | DatasetDict | None = None,
        as_read: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> Imported:
        """Import a folder, zip, table, vocabulary, `hf:OWNER/NAME`, a pack's result, a DataFrame or a Dataset.

        Its labels become the source `source`, or a further batch of `add_to`. Where a reading is in doubt nothing is
        written, unless `as_read` is set. `trained_on` is the export, or the result of `to_dataset`, that their model
        learned from: it is not scored on that train split.
        """
        export = frames.export_named(trained_on)
        options = parse_options(
            columns, values, sheet, encoding, quorum, add_to=add_to, as_read=as_read, trained_on=export
        )
        job = ImportLabels("", source, kind, optional_path(images), options, dry_run)
        if isinstance(path, str | os.PathLike):
            return self._run(replace(job, path=path_or_name(path)), progress)
        return self._run(imports.of_frame(path, job), progress)

    def import_decisions(
        self,
        path: StrPath | pd.DataFrame | Dataset | DatasetDict,
        *,
        reviewer: str | None = None,
        images: StrPath | None = None,
        columns: Columns | None = None,
        values: Values | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        as_read: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> Imported:
        """Import a file, DataFrame or Dataset of experts' decisions. `reviewer` made the rows that name nobody."""
        options = parse_options(columns, values, sheet, encoding, as_read=as_read)
        job = ImportDecisions(Path(), reviewer, optional_path(images), options, dry_run)
        if isinstance(path, str | os.PathLike):
            return self._run(replace(job, path=as_path(path)), progress)
        return self._run(imports.of_frame(path, job), progress)

    def pack(
        self,
        out: StrPath,
        *,
        reviewer: str,
        photos: int = USUAL_PHOTOS,
        days: int = USUAL_DAYS,
        large: bool = False,
        another: bool = False,
        progress: UserProgress = None,
    ) -> Packed:
        """Write one HTML file in which an expert can review with no connection. `import_labels` takes its result.

        While a pack like it is out and none of that has come back, that one is written again, unless `another` is set.
        """
        return self._run(MakePack(reviewer, as_path(out), photos, days, large, another), progress)

    def packs(self) -> pd.DataFrame:
        """Return a row per pack, with how much of it has come back."""
        return _as_frame(offline_packs.table(self._handle))

    def recall_pack(self, number: int, *, restore: bool = False) -> Done:
        """Return the photos of one of `packs()` to the queue or, with `restore`, hold them again."""
        return Done(offline_packs.recall(self._handle, int(number), restore=restore))

    def imports(self) -> pd.DataFrame:
        """Return the imports, and the runs of models and councils, with the number by which each is undone."""
        return _as_frame(import_history.table(self._handle))

    def undo_import(self, number: int, *, dry_run: bool = False, progress: UserProgress = None) -> Done:
        """Take back one of `imports()`. The result says what depended on it, and a dry run says only that."""
        is_undone = import_history.find(self._handle, int(number)).undone
        effects = import_history.consequences(self._handle, int(number))
        if dry_run:
            return Done(effects)
        done = self._run(import_history.UndoImport(int(number)), progress)
        return done if is_undone else Done(lines(effects, done.message))

    def restore_import(self, number: int, *, progress: UserProgress = None) -> Done:
        """Bring back an import that was undone."""
        return self._run(import_history.RestoreImport(int(number)), progress)

    def set_reference(self, source: str, *, captions: bool = False) -> None:
        """Choose the source that reviews start from, or the one that their captions start from."""
        settings.set_reference(self._handle, source, for_captions=captions)

    def hide_source(self, source: str) -> None:
        """Hide a source from the review screen. It stays in the reports."""
        settings.hide_source(self._handle, source, hidden=True)

    def show_source(self, source: str) -> None:
        """Show a hidden source on the review screen again."""
        settings.hide_source(self._handle, source, hidden=False)

    def settings(
        self,
        *,
        audit_share: float | None = None,
        overlap: int | None = None,
        order: str | None = None,
        overlap_share: float | None = None,
    ) -> dict[str, Any]:
        """Change the settings that are given, and return them all.

        `order` is "doubt", to find wrong labels, "learn", to improve the whole dataset, or "captions", to find wrong
        captions. `overlap_share` is the random share of the photos that `overlap` applies to.
        """
        return settings.change(self._handle, audit_share, overlap, order, overlap_share).as_dict()

    def ask_for_checks(self, crop: str, count: int) -> str:
        """Ask for this many more random checks on one crop, in place of any earlier request. 0 takes that back."""
        return str(crop_checks.ask(self._handle, crop, count))

    def crop_checks(self) -> pd.DataFrame:
        """Return a row per such request: the checks asked for and still owed, and the crop's estimate."""
        return _as_frame(crop_checks.table(self._handle))

    def columns(self, *, show: str | Sequence[str] = (), hide: str | Sequence[str] = ()) -> pd.DataFrame:
        """Show columns of metadata to reviewers or hide them, and return a row per column."""
        settings.show_columns(self._handle, several(show), several(hide))
        return _as_frame(tables.columns(self._handle))

    def launch(
        self, *, host: str = "127.0.0.1", port: int | None = None, inline: bool | None = None, share: bool = False
    ) -> str:
        """Start the app, shown inline in a notebook, and return its address. It runs until `close`.

        A `host` beyond loopback needs accounts, as does `share`, which asks Gradio's relay for a public link.
        """
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # of Gradio's progress bars, which are not used
            from reviewer.ui.app import start  # imported on use, so that nothing else waits for Gradio

        self._stop()
        self._running = start(self._handle, host, port, inline, share)
        return self._running.url

    def close(self) -> None:
        """Stop the app and let go of the database. Using the project again reopens it."""
        self._stop()
        self._handle.close()

    # See how it stands

    def status(self) -> dict[str, Any]:
        """Return counts of photos and decisions, and the sources: what `status --json` prints."""
        return reports.status_json(reports.status(self._handle))

    def report(
        self,
        *,
        fallbacks: bool = True,
        precision: float = PRECISION,
        name_experts: bool = False,
        by: str | Sequence[str] = (),
    ) -> dict[str, Any]:
        """Return the Agreement page's figures, fit to send to others: what `report --json` prints.

        Experts have pseudonyms unless `name_experts` is set. `by` names further columns of metadata to group by.
        """
        options = ReportOptions(fallbacks, precision, name_experts, several(by))
        return reports.report_json(reports.report(self._handle, options=options))

    def report_html(
        self,
        file: StrPath,
        *,
        fallbacks: bool = True,
        precision: float = PRECISION,
        name_experts: bool = False,
        by: str | Sequence[str] = (),
    ) -> None:
        """Write what `report` gives as a page, in one file that needs no other."""
        options = ReportOptions(fallbacks, precision, name_experts, several(by))
        reports.write_html(reports.report(self._handle, options=options), as_path(file))

    def report_paper(
        self, folder: StrPath, *, fallbacks: bool = True, name_experts: bool = False, by: str | Sequence[str] = ()
    ) -> Done:
        """Write a methods paragraph, and each figure as SVG with its CSV, to a new or empty folder.

        `by` names columns of metadata, such as "country", to give estimates for.
        """
        options = ReportOptions(fallbacks, name_experts=name_experts, by=several(by))
        reports.require_paper_folder(as_path(folder))
        return reports.write_paper(reports.report(self._handle, options=options), options, as_path(folder))

    def pseudonyms(self) -> pd.DataFrame:
        """Return a row per pseudonym that exports and reports use, with the real name."""
        return _as_frame(tables.pseudonyms(self._handle))

    def agreement(
        self, table: str = "sources", *, fallbacks: bool = True, precision: float = PRECISION
    ) -> pd.DataFrame:
        """Return one of the report's tables, with real names. By default it has a row per source and field."""
        options = ReportOptions(fallbacks, precision, shared=False, stopping=table in reports.STOPPING_TABLES)
        return _as_frame(reports.report_table(reports.report(self._handle, options=options), table))

    def labels(
        self,
        source: str | None = None,
        *,
        questions: bool = False,
        learned: bool = False,
        metadata: str | Sequence[str] = (),
    ) -> pd.DataFrame:
        """Return one source's labels or, with no source, every photo's status and final label.

        With `questions`, a row per photo and question instead, with its answer as experts left it.
        With `learned`, the learned label of each photo that awaits review. Nothing is learned from the test split.
        `metadata` names columns to add to country and plant part.
        """
        added = _column_names(metadata)
        return _as_frame(tables.labels(self._handle, source, questions=questions, learned=learned, metadata=added))

    def decisions(self) -> pd.DataFrame:
        """Return a row per standing decision."""
        return _as_frame(tables.decisions(self._handle))

    def queue(
        self,
        *,
        order: str | None = None,
        limit: int | None = None,
        status: str = "awaiting review",
        source: str | None = None,
        crop: str | Sequence[str] | None = None,
        disease: str | Sequence[str] | None = None,
        split: str | Sequence[str] | None = None,
        where: Mapping[str, str | Sequence[str]] | None = None,
    ) -> pd.DataFrame:
        """Return the photos in the project's order, or by "doubt", "learn", "captions" or "audit".

        `where` holds values of metadata.
        """
        query = tables.QueueQuery(order, limit, status, source, crop, disease, split, where or {})
        return _as_frame(tables.queue(self._handle, query))

    def people(self) -> pd.DataFrame:
        """Return each person's last visit, volume, pace, known answers right, agreement and flag."""
        return _as_frame(people.table(self._handle))

    def known_answers(self) -> pd.DataFrame:
        """Return the photos whose answer is known, with a row for each reviewer's answer."""
        return _as_frame(people.known_table(self._handle))

    def mark_known(self, name: str) -> str:
        """Use the photos that this person, or this reviewer of an imported sheet, has settled as known answers."""
        return str(people.mark_known(self._handle, name))

    def unmark_known(self, name: str) -> str:
        """Stop using them, and leave the answers on them out of the scores."""
        return str(people.unmark_known(self._handle, name))

    def set_known_share(self, share: float) -> str:
        """Set the share of a reviewer's photos that are known ones. It starts as 0.05, and 0 pauses them."""
        return str(people.set_known_share(self._handle, share))

    def set_practice(self, count: int) -> str:
        """Give each reviewer this many known photos first, with the answer shown. It starts as 0."""
        return str(people.set_practice(self._handle, int(count)))

    def copies(self) -> pd.DataFrame:
        """Return a row per photo that has a copy, as of the last `check` or export."""
        return _as_frame(tables.copies(self._handle))

    def jobs(self) -> pd.DataFrame:
        """Return a row per import, export, check and model run, with its state and settings."""
        return _as_frame(jobs.table(self._handle))

    def stop_job(self, number: int) -> str:
        """Stop one of `jobs()`, whichever process runs it. What it has done is kept."""
        return str(jobs.stop(self._handle, int(number)))

    def resume_job(self, number: int, *, progress: UserProgress = None) -> object:
        """Go on with one of `jobs()` that did not finish, with its own settings, and return its result."""
        with watching(progress) as shown:
            return _with_plain_reasons(jobs.resume(self._handle, int(number), "python", shown))

    def problems(self) -> pd.DataFrame:
        """Return the rows and photos that cannot be used, each with the reason."""
        return _as_frame(tables.problems(self._handle))

    # Export and retrain

    def export(
        self,
        out: StrPath,
        *,
        format: str,
        include: str | None = None,
        unreviewed: str | None = None,
        since: int | None = None,
        fallbacks: bool = True,
        settled_test: bool = False,
        captions_only: bool = False,
        generic_captions: bool = True,
        without_tags: str | Sequence[str] = (),
        shares: str | Sequence[float] | None = None,
        seed: int | None = None,
        group: str | None = None,
        redraw: bool = False,
        link: bool = False,
        overwrite: bool = False,
        dry_run: bool = False,
        name_experts: bool = False,
        metadata: str | Sequence[str] = (),
        progress: UserProgress = None,
    ) -> Exported:
        """Write corrected labels by split to the new folder `out`. Photos that have no split are given one for good.

        It holds the settled photos unless `include` is "all" or "changed". With `unreviewed="learned"` it holds all,
        with learned labels on the unreviewed ones outside test. Experts have pseudonyms unless `name_experts` is set.
        """
        split, which = None if shares is None else exports.read_shares(shares), include or ""
        options = ExportOptions(format, which, since, fallbacks, settled_test, captions_only, split, seed, group)
        options = replace(
            options, name_experts=name_experts, unreviewed_label=unreviewed, metadata=_column_names(metadata)
        )
        options = replace(options, generic_captions=generic_captions, without_tags=several(without_tags))
        target = Target.at(as_path(out), overwrite=overwrite, link=link)
        return self._run(Export(target, options, redraw, dry_run), progress)

    def to_dataset(
        self,
        *,
        format: str = "parquet",
        include: str | None = None,
        unreviewed: str | None = None,
        fallbacks: bool = True,
        settled_test: bool = False,
        captions_only: bool = False,
        generic_captions: bool = True,
        without_tags: str | Sequence[str] = (),
        shares: str | Sequence[float] | None = None,
        seed: int | None = None,
        group: str | None = None,
        name_experts: bool = False,
        metadata: str | Sequence[str] = (),
        progress: UserProgress = None,
    ) -> DatasetDict:
        """Return the photos and labels that `export` would write, by split. It is recorded as an export."""
        split, which = None if shares is None else exports.read_shares(shares), include or ""
        options = ExportOptions(format, which, None, fallbacks, settled_test, captions_only, split, seed, group)
        options = replace(
            options, name_experts=name_experts, unreviewed_label=unreviewed, metadata=_column_names(metadata)
        )
        options = replace(options, generic_captions=generic_captions, without_tags=several(without_tags))
        with watching(progress) as shown:
            return frames.to_dataset(self._handle, options, shown)

    def remake(
        self,
        export: int | StrPath,
        out: StrPath,
        *,
        link: bool = False,
        overwrite: bool = False,
        progress: UserProgress = None,
    ) -> Exported:
        """Write an earlier export again, byte for byte. `export` is its result, number, id or folder."""
        target = Target.at(as_path(out), overwrite=overwrite, link=link)
        return self._run(Remake(exports.number_or_id(export), target), progress)

    def publish(
        self,
        export: StrPath,
        repository: str,
        *,
        public: bool = False,
        replace: bool = False,
        token: str | None = None,
        yes: bool = False,
        progress: UserProgress = None,
    ) -> publishing.Published:
        """Show what publishing the folder `export` to the Hub's dataset OWNER/NAME would send. With `yes`, send it."""
        shown = publishing.preview(as_path(export), repository, token, public=public, replace=replace)
        if not yes:
            return shown.followed_by(Message("publishing.not_sent"))
        return self._run(publishing.Publish(as_path(export), shown.consent).with_token(token), progress)

    def exports(self) -> pd.DataFrame:
        """Return a row per export that was made."""
        return _as_frame(exports.exports_table(self._handle))

    def licences(self) -> pd.DataFrame:
        """Return what exports give as the licence of each photo folder, source and vocabulary."""
        return _as_frame(exports.licences_table(self._handle))

    def set_licence(self, name: str, licence: str) -> str:
        """State the licence of one of `licences()`. Empty text withdraws what was stated."""
        return str(exports.set_licence(self._handle, name, licence))

    def train(
        self,
        export: int | StrPath,
        out: StrPath,
        *,
        base: StrPath | None = None,
        tune: str | None = None,
        freeze_encoder: bool = False,
        epochs: int | None = None,
        max_steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        loss_weights: Sequence[float] | None = None,
        smoothing: float | None = None,
        seed: int = 0,
        progress: UserProgress = None,
    ) -> models.Trained:
        """Train on the training split of `export`, a folder or a number, and save the model in the new folder `out`."""
        schedule = (epochs, max_steps, batch_size, learning_rate, loss_weights, smoothing, seed)
        options = models.TrainOptions(tune, freeze_encoder or None, *schedule)
        folder = models.export_folder(self._handle, export)
        job = models.Train(folder, as_path(out), path_or_name(base) if base else None, options)
        return self._run(job, progress)

    def embed(self, *, model: StrPath | None = None, progress: UserProgress = None) -> embeddings.Embedded:
        """Give the photos embeddings from `model`, a Hub id or a folder. By default it is the one last used.

        An image-text model, such as the default, embeds the captions too.
        """
        return self._run(embeddings.Embed(path_or_name(model) if model else None), progress)

    def predict(
        self,
        photos: StrPath | None = None,
        *,
        model: StrPath = models.DEFAULT_MODEL,
        adapter: StrPath | None = None,
        source: str | None = None,
        split: str | Sequence[str] = (),
        prompt: str | None = None,
        captions: bool = True,
        batch_size: int | None = None,
        full_precision: bool = False,
        progress: UserProgress = None,
    ) -> models.Predicted:
        """Label the project's photos with `model`, a Hub id or a folder. A folder of `photos` is imported first."""
        options = models.PredictOptions(prompt, captions, batch_size, full_precision)
        folder, lora = (path_or_name(name) if name else None for name in (photos, adapter))
        return self._run(models.Predict(folder, path_or_name(model), lora, source, several(split), options), progress)

    def evaluate(
        self,
        source: str | None = None,
        later: str | None = None,
        *more: str,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        split: str | Sequence[str] = (),
        audit: bool = False,
        against: str | None = None,
        progress: UserProgress = None,
    ) -> VersionScores:
        """Score a source or a model, or compare several, the oldest first: what `evaluate --json` prints.

        The result's `overall`, `by_class` and `confusion()` are DataFrames.
        """
        from reviewer.score_frames import VersionScores  # it imports pandas

        titles, summary = tuple(filter(None, (source, later, *more))), models.summary
        with watching(progress) as report:
            scores = models.Evaluation(titles, model, adapter, several(split), audit, against).run(self._handle, report)
        findings, basis = [*summary.verdicts(scores), *summary.falls(scores)], list(summary.basis(scores))
        return VersionScores(models.as_json(scores, "python"), summary.describe(scores), findings, basis)

    def evaluate_answers(
        self,
        path: StrPath,
        *,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        images: StrPath | None = None,
        save: StrPath | None = None,
        progress: UserProgress = None,
    ) -> dict[str, Any]:
        """Score the replies in a table of LeafBench's or CDDM's questions, or those that `model` gives to them."""
        evaluation = models.AnswersEvaluation(as_path(path), model, adapter, optional_path(images), optional_path(save))
        with watching(progress) as report:
            scores = evaluation.run(self._handle, report)
        return Scores(models.as_json(scores, "python"), models.summary.describe(scores))

    # Ask hosted models

    def council(
        self,
        *,
        members: str | Sequence[str] = (),
        quorum: int | None = None,
        fallback: str | None = None,
        examples: int = 0,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send the photos to the members of `reviewer.toml`, who each diagnose them, and store their votes."""
        common = several(members or ()), source, several(split), limit, budget, afresh, dry_run
        return self._run(Diagnose(*common, quorum=quorum, fallback=fallback, examples=examples), progress)

    def caption(
        self,
        *,
        member: str | None = None,
        stale: bool = False,
        examples: int = 0,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send the photos to a member, by default the first, for captions that fit their labels."""
        common = several(member or ()), source, several(split), limit, budget, afresh, dry_run
        return self._run(WriteCaptions(*common, stale=stale, examples=examples), progress)

    def write_questions(
        self,
        *,
        member: str | None = None,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send labels, captions and descriptions to a member, by default the first, for questions and answers."""
        job = WriteQuestions(several(member or ()), source, several(split), limit, budget, afresh, dry_run)
        return self._run(job, progress)

    def judge(
        self,
        what: StrPath | Sequence[str] = (),
        *,
        members: str | Sequence[str] = (),
        reviewed: bool = False,
        new: bool = False,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Have the members score captions, answers and descriptions, or those that `what` names.

        With `new`, they score only the captions that the queue lists as "new captions". If `what` is a table of a
        model's replies to CDDM's knowledge questions, they mark those, and the result has `scores`.
        """
        common = several(members or ()), source, several(split), limit, budget, afresh, dry_run
        return self._run(Judge(*common, reviewed=reviewed, new=new).of(what), progress)

    def evaluate_member(
        self,
        path: StrPath,
        *,
        member: str | None = None,
        images: StrPath | None = None,
        save: StrPath | None = None,
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: UserProgress = None,
    ) -> CouncilRun:
        """Send a table of LeafBench's or CDDM's questions, with their photos, to a member, and score its replies."""
        common = several(member or ()), None, (), limit, budget, afresh, dry_run
        job = EvaluateMember(*common, path=as_path(path), images=optional_path(images), save=optional_path(save))
        return self._run(job, progress)

    def edit_captions(self, old: str, new: str, *, dry_run: bool = False) -> CaptionsEdited:
        """Replace literal text in the captions under review, and never in what an expert wrote for one photo."""
        return shared_captions.edit_captions(self._handle, old, new, dry_run=dry_run)

    def caption_edits(self) -> pd.DataFrame:
        """Return a row per shared edit of captions."""
        return _as_frame(shared_captions.edits_table(self._handle))

    def undo_caption_edit(self, number: int) -> Done:
        """Take back one of `caption_edits()`."""
        return Done(shared_captions.undo_number(self._handle, int(number)))

    def tags(self) -> pd.DataFrame:
        """Return a row per tag, with its key on the review screen and how many photos carry it."""
        return _as_frame(photo_tags.table(self._handle))

    def add_tag(self, name: str, *, key: str | None = None) -> Done:
        """Add a tag, bring back a retired one, or give one another key. A new tag takes the first key that is free."""
        return Done(photo_tags.define(self._handle, name, key))

    def rename_tag(self, name: str, new_name: str) -> Done:
        """Give a tag another name."""
        return Done(photo_tags.rename(self._handle, name, new_name))

    def retire_tag(self, name: str) -> Done:
        """Take a tag off the screen and off all photos, until it is added again."""
        return Done(photo_tags.retire(self._handle, name))

    def withdraw(
        self, reviewer: str, *, since: str | None = None, until: str | None = None, dry_run: bool = False
    ) -> Withdrawn:
        """Make a reviewer's decisions, or those of a period, stop counting. Their photos return to the queue."""
        wanted = withdrawn_work.Wanted(reviewer, since and str(since), until and str(until))
        return withdrawn_work.withdraw(self._handle, wanted, dry_run=dry_run)

    def withdrawals(self) -> pd.DataFrame:
        """Return a row per withdrawal."""
        return _as_frame(withdrawn_work.table(self._handle))

    def undo_withdrawal(self, number: int) -> Done:
        """Make the decisions of one of `withdrawals()` count again."""
        return Done(withdrawn_work.restore(self._handle, int(number)))

    def descriptions(self) -> pd.DataFrame:
        """Return a row per class, with its reference text."""
        return _as_frame(tables.descriptions(self._handle))

    def replies(self) -> pd.DataFrame:
        """Return a row per reply that a member gave, with its prompt and its tokens."""
        return _as_frame(tables.replies(self._handle))

    def import_descriptions(self, path: StrPath) -> str:
        """Take reference text from a table with the columns of `descriptions()`."""
        return str(imports.import_descriptions(self._handle, as_path(path)))

    # Look after the project

    def names(self) -> pd.DataFrame:
        """Return a row per name in use or in a vocabulary, with its other spellings and what is known of it."""
        return _as_frame(tables.names(self._handle))

    def name_suggestions(self) -> pd.DataFrame:
        """Return pairs of names that may be two spellings of one."""
        return _as_frame(tables.name_suggestions(self._handle))

    def name_changes(self) -> pd.DataFrame:
        """Return the merges, renamings and loaded vocabularies that stand."""
        return _as_frame(tables.name_changes(self._handle))

    def merge_names(self, name: str, into: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Read `name` as `into` from now on: everywhere, or for a problem on one `crop`."""
        return str(names.change(self._handle, "merge", name, into, kind, crop))

    def rename_name(self, name: str, to: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Show and export `name`, in all its spellings, as `to`."""
        return str(names.change(self._handle, "rename", name, to, kind, crop))

    def separate_names(self, name: str, other: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Keep two names apart, whether they are synonyms elsewhere or were wrongly suggested."""
        return str(names.change(self._handle, "separate", name, other, kind, crop))

    def undo_name_change(self, number: int | None = None) -> str:
        """Withdraw one of `name_changes()`, by default the latest."""
        return str(names.undo(self._handle, number))

    def separate_copies(self, group: int, images: str | Sequence[str] = ()) -> str:
        """Say that the photos of a `group` in `copies()` are not copies, or only that `images` differ from the rest."""
        return str(photos.separate_copies(self._handle, int(group), several(images)))

    def separations(self) -> pd.DataFrame:
        """Return a row per photo that was separated from its group of copies, with the number of that separation."""
        return _as_frame(photos.separated_photos(self._handle))

    def undo_separation(self, number: int | None = None) -> str:
        """Withdraw one of `separations()`, by default the latest."""
        return str(photos.undo_separation(self._handle, number))

    def users(self) -> pd.DataFrame:
        """Return a row per account."""
        return _as_frame(tables.users(self._handle))

    def add_user(self, name: str, *, role: str | None = None, password: str | None = None) -> str:
        """Make an account and return its password, generated unless given. From then on the app asks who is there."""
        return accounts.add(self._handle, name, role, password)

    def assign(
        self,
        name: str,
        *,
        crop: str | Sequence[str] | None = None,
        disease: str | Sequence[str] | None = None,
        where: Mapping[str, str | Sequence[str]] | None = None,
        target: int | None = None,
    ) -> None:
        """Give an account its photos and weekly target. None leaves a part as it is, and an empty one or 0 drops it."""
        assignments.assign(self._handle, name, crop, disease, where, target)

    def assignments(self) -> pd.DataFrame:
        """Return a row per enabled account, with its photos, its target and its count for this week."""
        return _as_frame(assignments.table(self._handle))

    def set_password(self, name: str, password: str | None = None) -> str:
        """Sign an account out everywhere, and return its new password, generated unless given."""
        return accounts.set_password(self._handle, name, password)

    def change_user(self, name: str, *, role: str | None = None, disabled: bool | None = None) -> None:
        """Make an account a reviewer's or a lead's, or end its access. Its work stays."""
        accounts.change(self._handle, name, role=role, disabled=disabled)

    def check(
        self,
        *,
        rebuild: bool = False,
        accept_changed: bool = False,
        thorough: bool = False,
        progress: UserProgress = None,
    ) -> None:
        """Verify the database, which raises if it is damaged, and the photos, for `problems()`. Look for copies.

        With `thorough`, read even files that look untouched. With `accept_changed`, take every file as it is now.
        With `rebuild`, derive the final labels afresh too.
        """
        self._run(photos.Check(rebuild, accept_changed, thorough), progress)

    def backup(self, out: StrPath | None = None, *, progress: UserProgress = None) -> Path:
        """Copy the project to the new folder `out`, by default in its `backups`, while people go on reviewing."""
        with watching(progress) as shown:
            return backups.back_up(self._handle, optional_path(out), shown)

    def restore(self, backup: StrPath, *, progress: UserProgress = None) -> None:
        """Make this project, whose folder is new or empty, from a backup."""
        with watching(progress) as shown:
            backups.restore(self._handle, as_path(backup), shown)

    def relocate(self, folder: StrPath, *, progress: UserProgress = None) -> str:
        """Read photos that have moved from `folder`, and say which were found there."""
        return str(self._run(photos.Relocate(as_path(folder)), progress))

    def move_database(self, url: str, *, progress: UserProgress = None) -> str:
        """Keep the project in the empty PostgreSQL database at `url` from now on."""
        with watching(progress) as shown:
            moved = backups.move_database(self._handle, url, shown)
            self.close()
            return str(moved)

    def _run(self, job: Job[R], progress: UserProgress) -> R:
        with watching(progress) as shown:
            return _with_plain_reasons(jobs.run(self._handle, job, "python", shown))

    def _stop(self) -> None:
        if self._running:
            self._running.close()
            self._running = None


def _column_names(given: str | Sequence[str]) -> tuple[str, ...]:
    """An empty name is kept, since it leaves out the usual columns."""
    return (given,) if isinstance(given, str) else tuple(given)


def _as_frame(table: Table) -> pd.DataFrame:
    import pandas as pd  # half a second that the command line need not pay

    return pd.DataFrame(list(table.worded_rows("python")), columns=list(table.columns))


def _with_plain_reasons(result: R) -> R:
    """Return a result whose `left_out`, if it has one, gives its reasons as text."""
    if left_out := getattr(result, "left_out", None):
        plain = tuple(problem._replace(reason=str(problem.reason)) for problem in left_out)
        return cast(R, replace(cast(Any, result), left_out=plain))
    return result
