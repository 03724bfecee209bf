"""The diagnoses that a model with no list of its own chooses from, and how each is put to a CLIP-like model."""

from reviewer.labels import default_vocabulary, provenance, source_list
from reviewer.labels.diagnosis import diagnosis_of, is_definite, is_named, main_problem
from reviewer.labels.normalize import HEALTHY
from reviewer_db import Connection
from reviewer_db.queries import label_values
from reviewer_db.queries.sources import label_values_of
from reviewer_db.records import Label

# A change here alters predictions, and so needs measuring: `make bench-models`.
_HEALTHY = ("a photo of a healthy {crop} leaf", "a close-up photo of healthy {crop} leaves.")
_ILL = ("a photo of a {crop} leaf with {problem}", "a close-up photo of {problem} symptoms on {crop}.")


def of_project(conn: Connection) -> list[Label]:
    """Return the classes of the imported sources and vocabularies (or else the default one) and of the decisions."""
    sources, classes = source_list.load(conn), dict[tuple[str, str], Label]()
    terms = [(title, Label(crop=term.crop, disease=term.problem)) for title, term in sources.vocabulary.terms()]
    # A prediction must not steer the next.
    imported = [source for source in sources.sources if not {provenance.TASK, provenance.KIND} & source.origin.keys()]
    labels = [label for source in imported for label in label_values_of(conn, source.id)]
    labels += (label for title, label in terms if title != default_vocabulary.TITLE)
    if not any(is_definite(main_problem(label)) for label in labels):
        labels = [label for _, label in terms]
    for label in map(sources.vocabulary.canonical_label, (*labels, *label_values.in_settled_labels(conn))):
        crop, problem = diagnosis_of(label)
        if problem and is_definite(problem) and (crop is None or is_definite(crop)):
            is_pest = is_named(problem) and problem == label.pest
            class_ = Label(crop=crop, pest=problem) if is_pest else Label(crop=crop, disease=problem)
            classes.setdefault((crop or "", problem), class_)
    ordered = [classes[key] for key in sorted(classes)]
    # A problem that a vocabulary lists for any crop would otherwise draw photos from those that name their crop.
    return [label for label in ordered if label.crop] or ordered


def prompts(label: Label) -> list[str]:
    crop, problem = diagnosis_of(label)
    return [text.format(crop=crop or "plant", problem=problem) for text in (_HEALTHY if problem == HEALTHY else _ILL)]
