"""The Python API. The app and the command line go through it too."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from reviewer.accounts import team
from reviewer.agreement import published, report, status
from reviewer.agreement.report import PRECISION, Report
from reviewer.asking import captions, council, judging, questions
from reviewer.asking import members as member_list
from reviewer.asking.running import Asked, Terms
from reviewer.asking.scope import Scope
from reviewer.errors import ReviewerError
from reviewer.evaluation import benchmarks, comparing, remote, wording
from reviewer.export import exporting, licences, queue, tables
from reviewer.export import questions as question_rows
from reviewer.export.options import Options, read_shares
from reviewer.importing import bringing, descriptions, summary
from reviewer.importing.options import Columns, Values, options
from reviewer.keeping import backups, disk
from reviewer.labels import lineup, vocabulary
from reviewer.modelling import extra, predicting, recipes, training
from reviewer.modelling.predictors import Settings
from reviewer.notebook import watched
from reviewer.photos import copies, inspection, moving
from reviewer.progress import Progress, silent
from reviewer.ranking import filters
from reviewer.results import Scores
from reviewer.review import renaming, settling
from reviewer.review.serving import Desk
from reviewer.simulation import making
from reviewer.store import Destination, Store, exists
from reviewer.upkeep import checking
from reviewer.upkeep.moving import move
from reviewer_db import Connection
from reviewer_db.records import LeftOut

if TYPE_CHECKING:
    import pandas as pd

    from reviewer.ui.app import Running

StrPath = str | os.PathLike[str]


def open(folder: StrPath = "review-project") -> Project:
    """The project in `folder`. If there is none yet, the first import creates it."""
    return Project(folder)


def sample(folder: StrPath = "review-project-sample") -> Project:
    """A simulated project to try things on, made in `folder` unless it is there already."""
    making.make(_path(folder), silent)
    return Project(folder)


class Project:
    """A folder of photos' labels and experts' decisions. Methods raise `ReviewerError` for what a user can mend."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = _path(folder).resolve()
        self._opened: Desk | None = None
        self._opening = threading.Lock()
        self._running: Running | None = None

    @watched
    def import_labels(
        self,
        path: StrPath,
        *,
        source: str | None = None,
        kind: str | None = None,
        images: StrPath | None = None,
        columns: Columns | None = None,
        values: Values | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        quorum: int | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> summary.Imported:
        """Import a folder, zip, table, vocabulary or `hf:OWNER/NAME`. Its labels become the source `source`."""
        root, said = _path(images) if images else None, options(columns, values, sheet, encoding, quorum)
        request = bringing.Request(os.path.expanduser(path), source, kind, root, said, dry_run, progress)
        made = Destination(self.folder, self._store_if_made, lambda: self._store(create=True))
        with disk.explained():
            return bringing.import_labels(made, request)

    @watched
    def import_decisions(
        self,
        path: StrPath,
        *,
        reviewer: str | None = None,
        images: StrPath | None = None,
        columns: Columns | None = None,
        values: Values | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> summary.Imported:
        """Import a table of experts' decisions. `reviewer` made the rows that name nobody."""
        root, said = _path(images) if images else None, options(columns, values, sheet, encoding)
        request = bringing.Request(os.path.expanduser(path), reviewer, None, root, said, dry_run, progress)
        with disk.explained():
            return bringing.import_decisions(Destination.of(self._store()), request)

    def merge_names(self, name: str, into: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Read `name` as `into` from now on: everywhere, or for a problem on one `crop`."""
        return renaming.change(self._store(), "merge", name, into, kind, crop)

    def rename_name(self, name: str, to: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Show and export `name`, in all its spellings, as `to`."""
        return renaming.change(self._store(), "rename", name, to, kind, crop)

    def separate_names(self, name: str, other: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Keep two names apart: synonyms that are none here, or a suggestion that is wrong."""
        return renaming.change(self._store(), "separate", name, other, kind, crop)

    def undo_name_change(self, number: int | None = None) -> str:
        """Withdraw one of `name_changes()`, by default the latest."""
        return renaming.undo(self._store(), number)

    def set_reference(self, source: str, *, captions: bool = False) -> None:
        """Choose the source that reviews start from, or the one that their captions start from."""
        lineup.set_reference(self._store(), source, for_captions=captions)

    def settings(self, *, audit_share: float | None = None, overlap: int | None = None) -> dict[str, float]:
        """Change the settings that are given, and return them all."""
        now = settling.configure(self._store(), audit_share, overlap)
        return {"audit_share": now.audit_share, "overlap": now.overlap}

    @watched
    def relocate(self, folder: StrPath, *, progress: Progress = silent) -> str:
        """Read photos that have moved from `folder`, and say which were found there."""
        moved = moving.relocate(self._store(), _path(folder))
        inspection.check(self._store(), ["missing"], progress)
        return moved

    @watched
    def check(
        self,
        *,
        rebuild: bool = False,
        accept_changed: bool = False,
        thorough: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Verify the database, which raises if it is damaged, and the photos, for `problems()`. Look for copies.

        With `thorough`, read even files that look untouched. With `accept_changed`, take every file as it is now.
        With `rebuild`, derive the final labels afresh too.
        """
        store = self._store()
        checking.require_whole(store, progress)
        if not accept_changed:
            inspection.verify(store, progress, thorough=thorough)
        conditions = ("ok", *inspection.UNSOUND) if accept_changed else inspection.UNSOUND
        inspection.check(store, conditions, progress, accept=accept_changed)
        copies.search(store, progress)
        (settling.rebuild if rebuild else checking.require_true_to_history)(store, progress)

    @watched
    def backup(self, out: StrPath | None = None, *, progress: Progress = silent) -> Path:
        """Copy the project to the new folder `out`, by default in its `backups`, while people go on reviewing."""
        place = _path(out) if out else backups.next_place(self.folder)
        backups.take(self.folder, self._store().database, place, progress)
        return place

    @watched
    def restore(self, backup: StrPath, *, progress: Progress = silent) -> None:
        """Make this project, whose folder is new or empty, from a backup."""
        backups.restore(_path(backup), self.folder, progress)

    @watched
    def move_database(self, url: str, *, progress: Progress = silent) -> str:
        """Keep the project in the empty PostgreSQL database at `url` from now on."""
        moved = move(self._store(), url, progress)
        self.close()
        return moved

    def add_user(self, name: str, *, role: str | None = None, password: str | None = None) -> str:
        """Make an account and return its password, invented unless given. From then on the app asks who is there."""
        return team.add(self._store(create=True), name, role, password)

    def change_user(self, name: str, *, role: str | None = None, disabled: bool | None = None) -> None:
        """Make an account a reviewer's or a lead's, or end its access. Its work stays."""
        team.change(self._store(), name, role, disabled)

    def set_password(self, name: str, password: str | None = None) -> str:
        """Sign an account out everywhere, and return its new password, invented unless given."""
        return team.set_password(self._store(), name, password)

    def users(self) -> pd.DataFrame:
        """A row per account."""
        return self._read(tables.users)

    @watched
    def export(
        self,
        out: StrPath,
        *,
        format: str,
        include: str = "settled",
        since: int | None = None,
        fallbacks: bool = True,
        settled_test: bool = False,
        captions_only: bool = False,
        shares: str | Sequence[float] | None = None,
        seed: int | None = None,
        group: str | None = None,
        redraw: bool = False,
        link: bool = False,
        overwrite: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> exporting.Exported:
        """Write corrected labels by split to the new folder `out`. Photos that have no split are given one for good."""
        drawing = (None if shares is None else read_shares(shares), seed, group)
        asked = Options(format, include, since, fallbacks, settled_test, captions_only, *drawing)
        target = exporting.Target(_path(out), overwrite, link)
        with disk.explained():
            return exporting.export(self._store(), target, asked, progress, redraw=redraw, dry=dry_run)

    @watched
    def remake(
        self,
        export: int | str,
        out: StrPath,
        *,
        link: bool = False,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> exporting.Exported:
        """Write an earlier export again, byte for byte. `export` is its number, or the id in its manifest."""
        with disk.explained():
            return exporting.remake(self._store(), export, exporting.Target(_path(out), overwrite, link), progress)

    @watched
    def predict(
        self,
        photos: StrPath | None = None,
        *,
        model: StrPath = extra.DEFAULT_MODEL,
        adapter: StrPath | None = None,
        source: str | None = None,
        split: str | Sequence[str] = (),
        prompt: str | None = None,
        captions: bool = True,
        batch_size: int | None = None,
        full_precision: bool = False,
        progress: Progress = silent,
    ) -> predicting.Predicted:
        """Label the project's photos with `model`, a Hub id or a folder. A folder of `photos` is imported first."""
        settings = Settings(prompt, captions, batch_size, full_precision)
        if photos and any(_path(photos).glob("*.safetensors")):
            raise ReviewerError(f"{photos} holds a model, and not photos. Give it as --model.")
        with disk.explained(), extra.required():
            imported = self.import_labels(photos, progress=progress) if photos else None
            job = predicting.job_for(self._store(), extra.find(model, adapter, progress), settings, progress)
            return predicting.predict(job, source, _several(split), imported)

    @watched
    def train(
        self,
        export: StrPath,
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
        progress: Progress = silent,
    ) -> training.Trained:
        """Train on the training split in the folder `export`, and save the model in the new folder `out`."""
        schedule = (epochs, max_steps, batch_size, learning_rate, loss_weights, smoothing, seed)
        asked, store = recipes.Asked(tune, freeze_encoder or None, *schedule), self._store_if_made()
        with disk.explained(), extra.required():
            return training.train(store, _path(export), _path(out), base, asked, progress)

    @watched
    def evaluate(
        self,
        source: str | None = None,
        later: str | None = None,
        *,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        split: str | Sequence[str] = (),
        audit: bool = False,
        against: str | None = None,
        progress: Progress = silent,
    ) -> dict[str, Any]:
        """Score a source or a model, or compare two: what `evaluate --json` prints."""
        desk, titles = self._desk(), [its for its in (source, later) if its]
        with extra.model_if_named(model, adapter, progress) as found:
            job = predicting.job_for(desk.store, found, Settings(captions=False), progress) if found else None
            scores = comparing.evaluate(desk, titles, job, _several(split), audit, against, progress)
        return Scores(scores, wording.of_labels)

    @watched
    def evaluate_answers(
        self,
        path: StrPath,
        *,
        model: StrPath | None = None,
        adapter: StrPath | None = None,
        images: StrPath | None = None,
        save: StrPath | None = None,
        progress: Progress = silent,
    ) -> dict[str, Any]:
        """Score the replies in a table of LeafBench's or CDDM's questions, or those that `model` gives to them."""
        store, (root, file) = self._store_if_made(), (_path(its) if its else None for its in (images, save))
        with store.read() if store else nullcontext() as conn:
            names = vocabulary.load(conn) if conn else vocabulary.as_loaded(None)
        with extra.model_if_named(model, adapter, progress) as found:
            return Scores(benchmarks.evaluate(_path(path), found, root, file, names, progress), wording.of_questions)

    @watched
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
        progress: Progress = silent,
    ) -> Asked:
        """Send the photos to the members of `reviewer.toml`, who each diagnose them, and store their votes."""
        terms = self._terms(members or (), budget, afresh, dry_run, progress)
        return council.convene(terms, Scope(_several(split), limit), source, council.Rules(quorum, fallback, examples))

    @watched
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
        progress: Progress = silent,
    ) -> Asked:
        """Send the photos to a member, by default the first, for captions that fit their labels."""
        terms = self._terms(member or None, budget, afresh, dry_run, progress)
        return captions.write(terms, Scope(_several(split), limit), source, examples, stale=stale)

    @watched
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
        progress: Progress = silent,
    ) -> Asked:
        """Send labels, captions and descriptions to a member, by default the first, for questions and answers."""
        terms = self._terms(member or None, budget, afresh, dry_run, progress)
        return questions.write(terms, Scope(_several(split), limit), source)

    @watched
    def judge(
        self,
        what: str | Sequence[str] = (),
        *,
        members: str | Sequence[str] = (),
        reviewed: bool = False,
        source: str | None = None,
        split: str | Sequence[str] = (),
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> Asked:
        """Have the members score captions, answers and descriptions, or those that `what` names."""
        terms = self._terms(members or (), budget, afresh, dry_run, progress)
        return judging.judge(terms, Scope(_several(split), limit), source, _several(what), reviewed=reviewed)

    @watched
    def evaluate_member(
        self,
        path: StrPath,
        *,
        member: str | None = None,
        images: StrPath | None = None,
        limit: int | None = None,
        budget: float | None = None,
        afresh: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> Asked:
        """Send a table of LeafBench's or CDDM's questions, with their photos, to a member, and score its replies."""
        terms = self._terms(member or None, budget, afresh, dry_run, progress)
        return remote.evaluate(terms, _path(path), _path(images) if images else None, limit)

    def replies(self) -> pd.DataFrame:
        """A row per reply that a member gave, with its prompt and its tokens."""
        return self._read(tables.replies)

    def descriptions(self) -> pd.DataFrame:
        """A row per class, with its reference text."""
        return self._read(tables.descriptions)

    def import_descriptions(self, path: StrPath) -> str:
        """Take reference text from a table with the columns of `descriptions()`."""
        return descriptions.import_table(self._store(), _path(path))

    def exports(self) -> pd.DataFrame:
        """A row per export that was made."""
        return self._read(exporting.table)

    def licences(self) -> pd.DataFrame:
        """What exports give as the licence of each photo folder, source and vocabulary."""
        return self._read(lambda conn: licences.table(self._store(), conn))

    def set_licence(self, name: str, licence: str) -> str:
        """State the licence of one of `licences()`. Empty text withdraws what was stated."""
        return licences.state(self._store(), name, licence)

    def status(self) -> dict[str, Any]:
        """Counts of photos and decisions, and the sources: what `status --json` prints."""
        with self._store().read() as conn:
            return status.status(conn)

    def report(self, *, fallbacks: bool = True, precision: float = PRECISION) -> dict[str, Any]:
        """Everything on the Agreement page: what `report --json` prints."""
        return published.as_json(self._report(fallbacks, precision))

    def report_html(self, file: StrPath, *, fallbacks: bool = True, precision: float = PRECISION) -> None:
        """Write the Agreement page to one file that needs no other."""
        from reviewer.agreement import page  # Jinja, which no other command needs

        page.write(self._report(fallbacks, precision), self.folder.name, _path(file))

    def labels(self, source: str | None = None, *, questions: bool = False) -> pd.DataFrame:
        """One source's labels or, with no source, every photo's status and final label.

        With `questions`, a row per photo and question instead, with its answer as experts left it.
        """
        table = question_rows.table if questions else tables.labels
        return self._read(lambda conn: table(self._store(), conn, source))

    def queue(
        self,
        *,
        order: str = "doubt",
        limit: int | None = None,
        status: str = "awaiting review",
        source: str | None = None,
        crop: str | None = None,
        disease: str | None = None,
        split: str | None = None,
        where: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """Photos by doubt, or in the audit's order. `where` holds values of metadata."""
        facets = {**({"split": split} if split else {}), **(where or {})}
        wanted, ranked = filters.asked_for(status, source, crop, disease, facets), self._desk().ranker.rank(silent)
        return self._read(lambda conn: queue.table(self._store(), conn, ranked, wanted, order, limit))

    def copies(self) -> pd.DataFrame:
        """A row per photo that has a copy, as of the last `check` or export."""
        ranked = self._desk().ranker.rank(silent)
        return self._read(lambda conn: queue.copies(self._store(), conn, ranked))

    def decisions(self) -> pd.DataFrame:
        """A row per standing decision."""
        return self._read(lambda conn: tables.standing_decisions(self._store(), conn))

    def names(self) -> pd.DataFrame:
        """A row per name in use or in a vocabulary, with its other spellings and what is known of it."""
        return self._read(tables.names)

    def name_suggestions(self) -> pd.DataFrame:
        """Pairs of names that may be two spellings of one."""
        return self._read(tables.name_suggestions)

    def name_changes(self) -> pd.DataFrame:
        """The merges, renamings and loaded vocabularies that stand."""
        return self._read(tables.name_changes)

    def agreement(
        self, table: str = "sources", *, fallbacks: bool = True, precision: float = PRECISION
    ) -> pd.DataFrame:
        """One of the report's tables. By default, a row per source and field."""
        return _frame(tables.Table(*published.table(self._report(fallbacks, precision), table)))

    def problems(self) -> pd.DataFrame:
        """Rows and photos that cannot be used, each with the reason."""
        return _frame(tables.Table(LeftOut._fields, iter(self._problems())))

    def launch(
        self, *, host: str = "127.0.0.1", port: int | None = None, inline: bool | None = None, share: bool = False
    ) -> str:
        """Start the app, shown inline in a notebook, and return its address. It runs until `close`.

        A `host` beyond loopback needs accounts, as does `share`, which asks Gradio's relay for a public link.
        """
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # of Gradio's progress bars, which are not used
            from reviewer.ui.app import start

        self._stop()
        self._running = start(self, host, port, inline, share)
        return self._running.url

    def close(self) -> None:
        """Stop the app and let go of the database. Using the project again reopens it."""
        self._stop()
        if self._opened:
            self._opened.ranker.close()
            self._opened.store.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def _exists(self) -> bool:
        return self._opened is not None or exists(self.folder)

    def _store(self, *, create: bool = False) -> Store:
        return self._desk(create=create).store

    def _store_if_made(self) -> Store | None:
        return self._store() if self._exists() else None

    def _desk(self, *, create: bool = False) -> Desk:
        with self._opening:
            if self._opened is None:
                if not (create or self._exists()):
                    raise ReviewerError(f"There is no project in {self.folder}. Import photos, or name another (-p).")
                self._opened = Desk(Store(self.folder))
            return self._opened

    def _terms(
        self, named: str | Sequence[str] | None, budget: float | None, afresh: bool, dry_run: bool, progress: Progress
    ) -> Terms:
        """None stands for the first member, and an empty list for all."""
        chosen = member_list.chosen(self._store(), _several(named or ()))
        return Terms(self._store(), chosen[:1] if named is None else chosen, budget, afresh, dry_run, progress)

    def _report(self, fallbacks: bool, precision: float, progress: Progress | None = silent) -> Report:
        return report.read(self._desk(), fallbacks, precision, progress)

    def _problems(self, limit: int | None = None) -> list[LeftOut]:
        with self._store().read() as conn:
            return list(summary.problems(self._store(), conn, limit))

    def _read(self, table: Callable[[Connection], tables.Table]) -> pd.DataFrame:
        with self._store().read() as conn:
            return _frame(table(conn))

    def _stop(self) -> None:
        if self._running:
            self._running.stop()
            self._running = None


def _path(path: StrPath) -> Path:
    return Path(os.path.expanduser(path))


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _frame(table: tables.Table) -> pd.DataFrame:
    import pandas as pd  # half a second that the command line need not pay

    return pd.DataFrame(list(table.rows), columns=list(table.columns))
