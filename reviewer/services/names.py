"""Looking through a project's names, and merging, renaming and separating them."""

from typing import NamedTuple

from reviewer.labels import merge_suggestions, normalize, vocabulary
from reviewer.labels.normalize import RESERVED as RESERVED
from reviewer.labels.vocabulary import NAME_KINDS as NAME_KINDS
from reviewer.messages import Message
from reviewer.review import name_changes
from reviewer.services.project import ProjectHandle
from reviewer_db.records import NameAction as NameAction


class Overview(NamedTuple):
    names: list[merge_suggestions.NameEntry]  # those in use first, and crops and problems before other kinds
    suggestions: list[merge_suggestions.Suggestion]
    changes: dict[int, Message]  # those that can be undone, by number, oldest first


def overview(project: ProjectHandle) -> Overview:
    with project.store.read() as conn:
        names, changes = merge_suggestions.list_names(conn), name_changes.undoable(vocabulary.load(conn))
        suggestions = merge_suggestions.suggestions(conn, names)
    names.sort(key=lambda entry: (not entry.labels, entry.kind not in ("crop", "problem"), entry.name))
    return Overview(names, suggestions, {made.seq: name_changes.describe(made) for made in changes})


def search(project: ProjectHandle, text: str) -> list[merge_suggestions.NameEntry]:
    """Return the names whose crop and spellings hold every word of `text` or, with no words, the names in use."""
    with project.store.read() as conn:
        names = merge_suggestions.list_names(conn)
    if not (words := normalize.normalized_text(text).split()):
        return [entry for entry in names if entry.labels]
    return [entry for entry in names if all(w in f"{entry.crop or ''} {entry.name} {entry.spellings}" for w in words)]


def change(
    project: ProjectHandle, action: NameAction, name: str, other: str, kind: str | None, crop: str | None
) -> Message:
    return name_changes.change(project.store, action, name, other, kind, crop)


def undo(project: ProjectHandle, number: int | None) -> Message:
    return name_changes.undo(project.store, number)
