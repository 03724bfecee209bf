"""The diagnoses that a model with no list of its own chooses from, and how each is put to a CLIP-like model."""

from reviewer.labels import default_vocabulary, provenance, source_list
from reviewer.labels.diagnosis import diagnosis, is_definite, is_named, main_problem
from reviewer.labels.normalize import HEALTHY
from reviewer_db import Connection
from reviewer_db.queries import label_values, sources
from reviewer_db.records import Label

# A change here alters predictions, and so needs measuring: `make bench-models`.
_HEALTHY = ("a photo of a healthy {crop} leaf", "a close-up photo of healthy {crop} leaves.")
_ILL = ("a photo of a {crop} leaf with {problem}", "a close-up photo of {problem} symptoms on {crop}.")


def of_project(conn: Connection) -> list[Label]:
    """Those of its imported sources and vocabularies, or else the starter's; and those that experts settled on."""
    lineup = source_list.load(conn)
    vocabulary = lineup.vocabulary
    terms = [(title, Label(term.crop, term.problem)) for title, term in vocabulary.terms()]
    given = [
        its
        for source in lineup.sources
        if not {provenance.TASK, provenance.KIND} & source.origin.keys()  # a prediction must not steer the next
        for its in sources.findings_of(conn, source.id)
    ]
    own = [*given, *(label for title, label in terms if title != default_vocabulary.TITLE)]
    if not any(is_definite(main_problem(label)) for label in own):
        own = [label for _, label in terms]
    found: dict[tuple[str, str], Label] = {}
    for label in map(vocabulary.read, (*own, *label_values.decided(conn))):
        crop, problem = diagnosis(label)
        if problem and is_definite(problem) and (crop is None or is_definite(crop)):
            in_column = (
                Label(crop, pest=problem) if is_named(problem) and problem == label.pest else Label(crop, problem)
            )
            found.setdefault((crop or "", problem), in_column)
    # A problem that a vocabulary lists for any crop would otherwise draw photos from those that name their crop.
    on_crops = [label for _, label in sorted(found.items()) if label.crop]
    return on_crops or [label for _, label in sorted(found.items())]


def wordings(label: Label) -> list[str]:
    crop, problem = diagnosis(label)
    return [its.format(crop=crop or "plant", problem=problem) for its in (_HEALTHY if problem == HEALTHY else _ILL)]
