"""What the lead tells the experts: a text, and settled photos as examples."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from reviewer.labels import vocabulary
from reviewer.labels.diagnosis import diagnosis_of, diagnosis_text
from reviewer.review.decisions import RefusedError
from reviewer.review.leases import mark_seen
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, final_labels, instructions, label_values, photos
from reviewer_db.queries.instructions import Instructions

LONGEST_TEXT, LONGEST_NOTE, MOST_EXAMPLES = 20_000, 500, 24
_CANDIDATES = 60


@dataclass(frozen=True)
class ShownExample:
    photo: int
    note: str
    diagnosis: str | None
    """None while the photo may not be shown. Only a lead's draft holds such an example."""


@dataclass(frozen=True)
class ShownInstructions:
    version: int
    text: str
    examples: list[ShownExample]


def draft(conn: Connection) -> ShownInstructions:
    stored = instructions.current(conn)
    diagnoses = _fit_to_show(conn, [example.photo for example in stored.examples])
    examples = [ShownExample(example.photo, example.note, diagnoses.get(example.photo)) for example in stored.examples]
    return ShownInstructions(stored.version, stored.text, examples)


def show(store: Store, reviewer: str) -> ShownInstructions:
    """Return the instructions. Should an example or its copy be reopened, it is never blind for this reviewer."""
    with store.read() as conn:
        whole = draft(conn)
        examples = [example for example in whole.examples if example.diagnosis is not None]
        groups = copies.groups_of(conn, [example.photo for example in examples])
    mark_seen(store, reviewer, set().union(*groups.values()))
    return ShownInstructions(whole.version, whole.text, examples)


def are_unread(conn: Connection, reviewer: str) -> bool:
    stored = instructions.current(conn)
    return bool(stored.text or stored.examples) and instructions.version_read(conn, reviewer) < stored.version


def save(store: Store, author: str, edited: Instructions) -> int:
    """Store an edit of the version that it names, and return the new version. Sending it again changes nothing."""
    text, examples = edited.text.strip(), list({example.photo: example for example in edited.examples}.values())
    if len(text) > LONGEST_TEXT or len(examples) > MOST_EXAMPLES or any(len(e.note) > LONGEST_NOTE for e in examples):
        raise RefusedError("instructions.too_long", text=LONGEST_TEXT, examples=MOST_EXAMPLES, note=LONGEST_NOTE)
    with store.write() as conn:
        stored = instructions.current(conn)
        if (text, examples) == (stored.text, stored.examples):
            return stored.version
        if edited.version != stored.version:
            raise RefusedError("instructions.changed_meanwhile")
        added = {example.photo for example in examples} - {example.photo for example in stored.examples}
        if added - _fit_to_show(conn, added).keys():
            raise RefusedError("instructions.not_settled")
        instructions.add(conn, Instructions(stored.version + 1, text, examples))
        instructions.mark_read(conn, author, stored.version + 1)
    return stored.version + 1


def candidates(conn: Connection) -> dict[str, list[int]]:
    """Return some photos of each diagnosis that could be examples, in alphabetical order."""
    names, labels = vocabulary.load(conn), defaultdict(list)
    for label in label_values.in_settled_labels(conn):
        labels[diagnosis_text(diagnosis_of(names.canonical_label(label)))].append(label)
    settled = {name: final_labels.examples(conn, labels[name], _CANDIDATES) for name in sorted(labels)}
    fit = {name: list(_fit_to_show(conn, ids)) for name, ids in settled.items()}
    return {name: ids for name, ids in fit.items() if ids}


def _fit_to_show(conn: Connection, ids: Collection[int]) -> dict[int, str]:
    """Return the diagnoses of the settled photos whose copies are decided too, since any other can be a blind check."""
    groups, names = copies.groups_of(conn, ids), vocabulary.load(conn)
    finals = final_labels.get(conn, set().union(*groups.values()))
    decided = {id for id, final in finals.items() if final.status in ("settled", "rejected")}
    fit = [id for id in ids if groups[id] <= decided and finals[id].status == "settled"]
    return {
        id: diagnosis_text(diagnosis_of(names.canonical_label(finals[id].label))) for id in photos.showable(conn, fit)
    }
