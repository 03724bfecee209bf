"""The captions that the review screen offers for a diagnosis, so that an expert need not write one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reviewer.labels import canonical, source_list
from reviewer.labels.descriptions import Descriptions, is_class, texts_by_part
from reviewer.labels.diagnosis import diagnosis_of, is_stale
from reviewer.memory_cache import MemoryCache
from reviewer.photos import similarity
from reviewer.review import caption_index
from reviewer.snapshot import build
from reviewer_db import Connection
from reviewer_db.queries import decisions, embeddings, final_labels, label_values
from reviewer_db.records import Diagnosis

_TEXTS_READ, _DECISIONS_READ, _PHOTOS_COMPARED = 5000, 200, 400
_MOST_PER_CLASS = 3
_KEPT = MemoryCache()
"""The usual captions are few and stay, so that opening the review screen need not read every caption again."""


@dataclass(frozen=True)
class OfferedCaption:
    text: str
    language: str | None


@dataclass(frozen=True)
class ClassCaptions:
    diagnosis: Diagnosis
    usual: list[str]
    """The texts that several of its photos carry, the commonest first."""
    descriptions: Mapping[str, str]
    """How it looks, under "early", "late" or "general"."""
    recent: list[OfferedCaption]
    """What this reviewer wrote for it, the newest first."""


def by_class(conn: Connection, reviewer: str) -> list[ClassCaptions]:
    """Return what there is for every class, those that only a vocabulary knows included. It tells of no photo."""
    usual = _KEPT.get("usual", build.stamp(conn, source_list.load(conn)), lambda: _usual(conn))
    descriptions, recent = Descriptions(conn), _recent(conn, reviewer)
    read = descriptions.vocabulary.canonical_diagnosis
    known = (read(Diagnosis(term.crop, term.problem)) for _, term in descriptions.vocabulary.terms() if term.problem)
    listed = []
    for diagnosis in dict.fromkeys((*usual, *recent, *descriptions.classes(conn), *known)):
        parts = texts_by_part(descriptions.parts_of(diagnosis)) if is_class(diagnosis) else {}
        parts.pop("knowledge", None)
        if parts or diagnosis in usual or diagnosis in recent:
            listed.append(ClassCaptions(diagnosis, usual.get(diagnosis, []), parts, recent.get(diagnosis, [])))
    return listed


def of_similar_photo(conn: Connection, photo: int, diagnosis: Diagnosis) -> OfferedCaption | None:
    """Return the caption of the closest photo whose diagnosis and caption experts confirmed. It needs embeddings."""
    if not embeddings.of_photos(conn, [photo]):
        return None
    vocabulary = source_list.load(conn).vocabulary
    wanted = vocabulary.canonical_diagnosis(diagnosis)
    settled = label_values.in_settled_labels(conn)
    labels = [label for label in settled if diagnosis_of(vocabulary.canonical_label(label)) == wanted]
    finals = final_labels.get(conn, final_labels.examples(conn, labels, _PHOTOS_COMPARED))
    captions = {
        id: OfferedCaption(final.label.caption, final.caption_language)
        for id, final in finals.items()
        if id != photo and final.label.caption and final.caption_state in ("confirmed", "revised")
    }
    nearest = similarity.nearest_first(conn, photo, list(captions))[:1]
    return captions[nearest[0]] if nearest and embeddings.of_photos(conn, nearest) else None


def _usual(conn: Connection) -> dict[Diagnosis, list[str]]:
    index, usual = caption_index.of_machines(conn), defaultdict[Diagnosis, list[str]](list)
    for text, diagnosis, photos in index.commonest(np.ones(len(index.text), bool), 0, _TEXTS_READ)[0]:
        if photos > 1 and diagnosis.problem and len(usual[diagnosis]) < _MOST_PER_CLASS:
            usual[diagnosis].append(text)
    return usual


def _recent(conn: Connection, reviewer: str) -> dict[Diagnosis, list[OfferedCaption]]:
    sources, recent = source_list.load(conn), defaultdict[Diagnosis, list[OfferedCaption]](list)
    revised = decisions.history(conn, reviewer, "revise", None, _DECISIONS_READ)
    changed = [own for own in revised if own.saved.caption != own.started.caption and not own.caption_taken]
    proposals = canonical.load_proposals(conn, sources, [own.photo for own in changed])
    for own in (canonical.read_decision(sources.vocabulary, own) for own in changed):
        proposed = [proposal.label.caption for proposal in proposals[own.photo].values()]
        if own.saved.caption and own.saved.caption not in proposed and not is_stale(own.saved, own.caption_for):
            caption, earlier = OfferedCaption(own.saved.caption, own.caption_language), recent[diagnosis_of(own.saved)]
            if caption not in earlier and len(earlier) < _MOST_PER_CLASS:
                earlier.append(caption)
    return recent
