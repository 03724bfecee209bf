"""Running a model over a project's photos, into a version of a source. It resumes."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from reviewer.errors import ReviewerError
from reviewer.importing.infer_from_name import source_identity
from reviewer.importing.records import left_out, printable
from reviewer.importing.skipped_rows import describe
from reviewer.importing.summary import Imported
from reviewer.jobs.progress import Progress
from reviewer.labels import provenance, source_list, splits
from reviewer.labels.diagnosis import main_problem
from reviewer.messages import Text
from reviewer.modelling import loader, model_metadata, predictors, zero_shot_classes
from reviewer.modelling.loader import Shot
from reviewer.modelling.optional_deps import DEFAULT_MODEL
from reviewer.modelling.predictors import Job, PredictOptions
from reviewer.photos.copies import search
from reviewer.plurals import counted
from reviewer.results import LeftOut, Result
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.bulk import hash_id
from reviewer_db.queries import imports, photos, sources
from reviewer_db.records import Label, Photo, Source
from reviewer_models.checkpoints import Checkpoint

_PAGE = 500
_MOVED = "If their folder has moved, run `reviewer relocate`."


@dataclass(frozen=True, repr=False)
class Predicted(Result):
    """The result of `predict`."""

    source: str | None
    """As NAME@VERSION. None where nothing was labelled."""
    photos: int
    """How many this run did."""
    left_out: tuple[LeftOut, ...]
    message: Text


def job_for(store: Store, checkpoint: Checkpoint, settings: PredictOptions, progress: Progress) -> Job:
    if settings.prompt and checkpoint.kind != "vision-language":
        raise ReviewerError(f"A prompt is for a vision-language model, and {checkpoint.title} is none. Leave it out.")
    with store.read() as conn:
        listed = zero_shot_classes.of_project(conn) if checkpoint.kind in ("zero-shot", "vision-language") else []
    return Job(store, checkpoint, settings, listed, progress)


def predict(job: Job, name: str | None, wanted: Sequence[str], imported: Imported | None) -> Predicted:
    """On the photos of the splits `wanted`, or on all. The result tells of what was `imported` for it too."""
    store, started = job.store, time.monotonic()
    store.require_writable()
    run = _Run.of(job, name or ("zero-shot" if job.checkpoint.name == DEFAULT_MODEL else job.checkpoint.title))
    with store.read() as conn:
        chosen = splits.chosen(wanted, photos.splits_in_use(conn))
    total, done, faults = sum(map(len, _pending(store, chosen, run.covering))), 0, list[LeftOut]()
    if total:
        predictor = predictors.load(run.job)
        job.progress("Predicting", 0, total)
        for batch in predictor(loader.of_photos(store, _pending(store, chosen, run.covering))):
            run.write([shot for shot in batch if not shot.fault and shot.value])
            faults += (left_out(shot.file, None, shot.file.name, shot.fault) for shot in batch if shot.fault)
            done += len(batch)
            job.progress("Predicting", done, max(done, total))
    if done and len(faults) == done and not run.covering:
        raise ReviewerError(f"No photo could be read. {describe(faults[0])}. {_MOVED}")
    made = run.finish()
    search.search(store, job.progress)
    sound = done - len(faults)
    with store.read() as conn:
        lines = _told(conn, run, made, sound, time.monotonic() - started)
    if faults:
        lines.append(f"{counted(len(faults), 'photo')} could not be read. Run it again once that is mended. {_MOVED}")
    if imported:
        lines, faults = [f"Imported {counted(imported.photos, 'new photo')}.", *lines], [*imported.left_out, *faults]
    return Predicted(f"{made.name}@{made.version}" if made else None, sound, tuple(faults), "\n".join(lines))


@dataclass
class _Run:
    job: Job
    name: str
    fingerprint: str
    covering: list[int]
    """The versions, finished or not, that hold this model's labels already."""
    source: int | None
    undiagnosed: int = field(default=0, init=False)

    @classmethod
    def of(cls, job: Job, name: str) -> "_Run":
        """An interrupted run keeps the diagnoses that it began with, though experts may have added to them since."""
        with job.store.read() as conn:
            known = sources.list_all(conn)
        name, checkpoint = source_identity(name, "model", known)[0], job.checkpoint
        asked = (job.settings.prompt, job.settings.captions) if checkpoint.kind == "vision-language" else ()
        model = f"{checkpoint.fingerprint}/{hash_id(asked):x}"
        own = [its for its in known if its.name == name]
        if own and own[-1].kind != "model":
            raise ReviewerError(
                f"{name} holds imported labels, which a model's would replace. Give another name with --source."
            )
        begun = next((its for its in _latest(own, model) if not its.ready), None)
        if begun and provenance.CLASSES in begun.origin:
            listed = [Label(*its) for its in json.loads(begun.origin[provenance.CLASSES])]
            job = Job(job.store, checkpoint, job.settings, listed, job.progress)
        fingerprint = f"{model}/{hash_id(job.classes if checkpoint.kind == 'zero-shot' else ()):x}"
        return cls(
            job,
            name,
            fingerprint,
            [its.id for its in _latest(own, fingerprint)],
            begun.id if begun else None,
        )

    def write(self, batch: Sequence[Shot]) -> None:
        if not batch:
            return
        with self.job.store.write(durable=False) as conn:
            self.source = source = self.source or self._begin(conn)
            covered = sources.photos_covered(conn, source, [shot.id for shot in batch])  # by a second such run
            new = [shot.value._replace(source=source, photo=shot.id) for shot in batch if shot.id not in covered]
            sources.add_proposals(conn, source, imports.begin(conn, self.name, self._import), new)
        self.undiagnosed += sum(not main_problem(its.label) for its in new)

    def finish(self) -> Source | None:
        """Only now is the version shown."""
        store, source = self.job.store, self.source
        if source is None:
            return None
        trained = model_metadata.hashes(self.job.checkpoint)
        for page in _pending(store, (), ()) if trained else ():
            with store.write(durable=False) as conn:
                sources.add_trained(conn, source, [photo.id for photo in page if photo.sha256 in trained])
        with store.write() as conn:
            given = {
                name for label in sources.findings_of(conn, source) for name, its in label._asdict().items() if its
            }
            sources.finish(conn, source, given | ({"caption"} if next(sources.captions(conn, source), None) else set()))
            imports.finish(conn, self._import)
            return next(its for its in sources.list_all(conn) if its.id == source)

    @property
    def _import(self) -> str:
        return f"{self.fingerprint}:{self.source}"

    def _begin(self, conn: Connection) -> int:
        for its in _latest([its for its in sources.list_all(conn) if its.name == self.name], self.fingerprint):
            if not its.ready:
                return its.id
        checkpoint = self.job.checkpoint
        origin = {
            provenance.MODEL: printable(checkpoint.name),
            provenance.ADAPTER: printable(checkpoint.adapter.name) if checkpoint.adapter else None,
            provenance.TRAINING: model_metadata.export_of(checkpoint),
            provenance.CLASSES: json.dumps([its[:3] for its in self.job.classes]) if self.job.classes else None,
            provenance.KIND: checkpoint.kind,
            provenance.PROMPT: self.job.settings.prompt,
            "on": f"{datetime.now(UTC):%Y-%m-%d}",
        }
        stated = {key: value for key, value in origin.items() if value is not None}
        return sources.add(conn, self.name, "model", self.fingerprint, stated, (), 0)


def _latest(versions: Sequence[Source], fingerprint: str) -> list[Source]:
    """Those whose fingerprint starts so, and that no finished version of another model has superseded."""
    other = max(
        (its.version for its in versions if its.ready and not its.fingerprint.startswith(fingerprint)), default=0
    )
    return [its for its in versions if its.version > other and its.fingerprint.startswith(fingerprint)]


def _pending(store: Store, chosen: Sequence[str], covering: Sequence[int]) -> Iterator[list[Photo]]:
    last = 0
    while True:
        with store.read() as conn:
            page = photos.after(conn, last, _PAGE)
            done = {id for its in covering for id in sources.photos_covered(conn, its, [photo.id for photo in page])}
        if not page:
            return
        last = page[-1].id
        yield [photo for photo in page if photo.id not in done and (not chosen or photo.split in chosen)]


def _told(conn: Connection, run: _Run, made: Source | None, done: int, seconds: float) -> list[str]:
    job, lineup = run.job, source_list.load(conn)
    if job.checkpoint.kind == "backbone":
        return [
            f"{counted(done, 'photo')} now have embeddings, for comparing photos and finding copies.",
            f"{job.checkpoint.title} gives no labels by itself. Train heads on it with `reviewer train --base`.",
        ]
    if made is None:
        return [f"Nothing new: {run.name} has this model's labels for every photo that can be read."]
    lines = [f"{made.name}, version {made.version}, has labels for {counted(made.photos, 'photo')}."]
    lines[0] += f" This run did {done:,} in {seconds:,.0f} s."
    if job.checkpoint.kind == "zero-shot":
        lines.append(f"It chose among {len(job.classes):,} diagnoses. Import a vocabulary to give it others.")
    if run.undiagnosed:
        lines.append(f"No single diagnosis could be read in {run.undiagnosed:,} of the replies. They are kept as text.")
    if lineup.reference and lineup.reference.name != made.name:
        lines.append(f"Reviews start from {lineup.title(lineup.reference)}, and show {made.name} beside it.")
    elif lineup.reference and lineup.reference != made:
        lines.append(f"Reviews still start from {lineup.title(lineup.reference)}, where it has a label.")
    return lines
