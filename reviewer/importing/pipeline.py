"""One import, from what the user named to what they are told."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.garbage_collection import seldom_collected
from reviewer.importing import decisions, detect, labels
from reviewer.importing.datasets.vocabularies import MAX_TERMS
from reviewer.importing.detect import Found
from reviewer.importing.extract import Unpacker
from reviewer.importing.infer_from_name import person_or_source
from reviewer.importing.inputs import Context, Glossary, Part
from reviewer.importing.options import ImportOptions
from reviewer.importing.photo_paths import photo_folder
from reviewer.importing.readers import archive, hub
from reviewer.importing.skipped_rows import keep_left_out, nothing_usable
from reviewer.importing.summary import Imported, Outcome, told
from reviewer.jobs.progress import Progress, silent
from reviewer.labels import source_list
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.class_names import ClassNames
from reviewer.plurals import counted
from reviewer.results import LeftOut
from reviewer.review import name_changes
from reviewer.storage.disk import storage_errors
from reviewer.storage.store import Destination
from reviewer_db.records import Term
from reviewer_db.sqlite import require_version


@dataclass(frozen=True)
class Request:
    path: str
    name: str | None
    """Of the source or, for decisions, of the reviewer."""
    kind: str | None = None
    images: Path | None = None
    options: ImportOptions = field(default_factory=ImportOptions)
    dry: bool = False
    progress: Progress = silent


def import_labels(destination: Destination, request: Request) -> Imported:
    """The project is made only once some input has been read to its end."""
    with _working(destination, request) as (destination, unpacker):
        name, path, refused = request.name, Path(os.path.abspath(request.path)), list[LeftOut]()
        asked = hub.named(request.path)
        if fetched := hub.download(asked, request.progress, dry=request.dry) if asked else hub.cached(request.path):
            if isinstance(fetched, str):
                return Imported(0, 0, 0, (), fetched)
            name, path = name or (asked or request.path).partition("/")[2], fetched
        elif not os.path.exists(path):
            raise ReviewerError(f"There is no file or folder at {path}. Check the path.{hub.hint(request.path)}")
        elif path.suffix.lower() == ".zip" and path.is_file():
            name = name or path.stem
            path, refused = archive.unpack(path, unpacker, request.progress)
            path = archive.top(path)
        context = _context(destination, request, unpacker, path)
        if path.is_dir():
            found = detect.in_folder(path, name or path.name, request.kind, context)
        else:
            found = detect.in_file(path, name, request.kind, context)
        return _run(destination, request, unpacker, found, refused)


def import_decisions(destination: Destination, request: Request) -> Imported:
    path = Path(os.path.abspath(request.path))
    if os.path.isdir(path):
        raise ReviewerError(f"{path} is a folder. Decisions come in a table, with a row per photo.")
    with _working(destination, request) as (destination, unpacker):
        name = person_or_source(request.name or path.stem, "reviewer")
        part = detect.table(path, name, None, _context(destination, request, unpacker, path)).decisions()
        return _run(destination, request, unpacker, Found([part]), [])


@contextmanager
def _working(destination: Destination, request: Request) -> Iterator[tuple[Destination, Unpacker]]:
    """A dry run is the same import into a copy of the database. What a refused import unpacked is taken back."""
    with storage_errors():
        require_version()  # before anything is unpacked
    if not request.dry and (store := destination.existing()):
        store.require_writable()
    with ExitStack() as stack:
        unpacker = stack.enter_context(Unpacker(destination.folder, dry=request.dry))
        try:
            yield (stack.enter_context(destination.rehearsal()) if request.dry else destination), unpacker
        except ReviewerError:
            unpacker.take_back()
            raise


def _context(destination: Destination, request: Request, unpacker: Unpacker, path: Path) -> Context:
    root = photo_folder(request.images) if request.images else (path if os.path.isdir(path) else path.parent).resolve()
    with destination.reading() as conn:
        return Context(request.options, ClassNames(vocabularies.as_loaded(conn)), unpacker, root)


@seldom_collected()
def _run(
    destination: Destination, request: Request, unpacker: Unpacker, found: Found, refused: list[LeftOut]
) -> Imported:
    outcomes: list[tuple[Part | Glossary, Outcome]] = []
    for part in found.parts:
        try:
            outcome = _one(destination, request, part, unpacker.keep)
        except ReviewerError as error:
            if len(found.parts) == 1:
                raise
            outcome = Outcome(lines=[f"Stopped: {error}"], failed=True)
        outcomes.append((part, outcome))
    unusable = list(dict.fromkeys([*refused, *(row for _, outcome in outcomes for row in outcome.unusable)]))
    if not any(outcome.usable for _, outcome in outcomes):
        stopped = [line for _, outcome in outcomes if outcome.failed for line in outcome.lines]
        raise nothing_usable(Path(os.path.abspath(request.path)), unusable, [*stopped, *found.notes])
    store = destination.open()
    keep_left_out(store, {str(file) for part in found.parts for file in part.files}, unusable)
    notes = list(found.notes)
    with store.read() as conn:
        lineup = source_list.load(conn)
    if lineup.reference and any(isinstance(part, Part) and part.role == "labels" for part in found.parts):
        notes.append(f"The source under review {'stays' if lineup.pinned else 'is'} {lineup.title(lineup.reference)}.")
    return told([(part.understanding, outcome) for part, outcome in outcomes], notes, unusable, dry=request.dry)


def _one(destination: Destination, request: Request, part: Part | Glossary, writing: Callable[[], None]) -> Outcome:
    if isinstance(part, Glossary):
        return _load(destination, part)
    if part.role == "decisions":
        return decisions.bring(destination.open(), part, request.images, request.progress)
    return labels.bring(destination, part, request.options.quorum, request.progress, writing)


def _load(destination: Destination, glossary: Glossary) -> Outcome:
    terms, unusable = list[Term](), list[LeftOut]()
    for term in glossary.terms():
        if isinstance(term, Term):
            terms.append(term)
        else:
            unusable.append(term)
        if len(terms) + len(unusable) > MAX_TERMS:
            raise ReviewerError(f"{glossary.files[0]} lists over {MAX_TERMS:,} classes. Is its photo column missing?")
    if not terms:
        return Outcome(unusable=unusable)
    if not name_changes.load(destination.open(), glossary.name, terms):
        return Outcome(len(terms), lines=["Already imported. Nothing changed."], unusable=unusable)
    crops = {term.crop for term in terms if term.crop}
    problems = {term.problem for term in terms if term.problem}
    counts = [
        counted(len(crops), "crop"),
        counted(len(problems), "problem"),
        counted(len({term[:2] for term in terms if term.crop and term.problem}), "crop–problem pair"),
        counted(sum(bool(term.description) for term in terms), "description"),
    ]
    return Outcome(len(terms), lines=[f"Imported a vocabulary: {', '.join(counts)}."], unusable=unusable)
