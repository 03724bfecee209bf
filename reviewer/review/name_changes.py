"""A lead's changes to names. Each is an event that can be undone, and what stands on photos follows at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reviewer.errors import ReviewerError
from reviewer.labels import default_vocabulary, merge_suggestions, normalize
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.vocabulary import NAME_KINDS, Vocabulary
from reviewer.review.derived_tables import settle
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.bulk import hash_id
from reviewer_db.queries import decisions, events, label_values
from reviewer_db.queries import names as name_queries
from reviewer_db.records import Event, NameAction, NameChange, NameKind, Term


def change(store: Store, action: NameAction, name: str, other: str, kind: str | None, crop: str | None) -> str:
    """Merge `name` into `other`, rename it to `other`, or keep the two apart."""
    with store.read() as conn:
        listed = merge_suggestions.names(conn)
    with _changing(store) as (conn, vocabulary):
        name, other, crop = _name(name), _name(other), crop and _name(crop)
        if crop and not _is_listed(vocabulary, listed, "crop", crop, None):
            raise ReviewerError(f"There is no crop called {crop!r}. `reviewer names` lists the names.")
        made = NameChange(action, name, other, _kind(vocabulary, listed, name, kind, crop), crop)
        _require_sense(vocabulary, listed, made)
        name_queries.add(conn, made)
    return describe(made)


def load(store: Store, title: str, terms: Sequence[Term]) -> bool:
    """Add a vocabulary, unless this very one stands already."""
    made = NameChange("load", title, f"{hash_id(terms):x}")
    with _changing(store) as (conn, vocabulary):
        if any(earlier.other == made.other for earlier in vocabulary.changes):
            return False
        name_queries.add(conn, made, terms)
    return True


def undo(store: Store, number: int | None) -> str:
    """Withdraw the change with this number, by default the latest."""
    with _changing(store) as (conn, vocabulary):
        found = [made for made in undoable(vocabulary) if number in (None, made.seq)]
        if not found:
            which = "to undo" if number is None else f"numbered {number}"
            raise ReviewerError(f"There is no change of names {which}. `reviewer names history` lists them.")
        events.undo(conn, Event(found[-1].seq, "names", None), None)
    return f"Undone: {describe(found[-1])}"


def undoable(vocabulary: Vocabulary) -> list[NameChange]:
    return [made for made in vocabulary.changes if (made.action, made.name) != ("load", default_vocabulary.TITLE)]


def describe(made: NameChange) -> str:
    words = {
        "load": "Loaded the vocabulary {}",
        "merge": "Merged “{}” into “{}”",
        "rename": "Renamed “{}” to “{}”",
        "separate": "Kept “{}” apart from “{}”",
    }
    return words[made.action].format(made.name, made.other) + (f" on {made.crop}." if made.crop else ".")


@contextmanager
def _changing(store: Store) -> Iterator[tuple[Connection, Vocabulary]]:
    """One transaction, so that final labels are never left behind the names."""
    with store.write() as conn:
        vocabularies.start_if_empty(conn)
        before = vocabularies.load(conn)
        yield conn, before
        after = vocabularies.load(conn)
        changed = [label for _, label in label_values.met(conn) if before.read(label) != after.read(label)]
        settle(conn, decisions.comparing(conn, changed))


def _name(text: str) -> str:
    found = normalize.name(text)
    if not found or len(found) > normalize.MAX_NAME:
        raise ReviewerError(
            f"A name has 1 to {normalize.MAX_NAME} characters, and {text[:60]!r} is none. Give another."
        )
    return found


def _is_listed(
    vocabulary: Vocabulary, listed: Sequence[merge_suggestions.Name], kind: NameKind, name: str, crop: str | None
) -> bool:
    on = crop and vocabulary.name("crop", crop)
    entries = (entry for entry in listed if entry.kind == kind and (not on or entry.crop in (None, on)))
    return any(vocabulary.name(kind, name, on or entry.crop) == entry.name for entry in entries)


def _kind(
    vocabulary: Vocabulary, listed: Sequence[merge_suggestions.Name], name: str, kind: str | None, crop: str | None
) -> NameKind:
    if kind not in (None, *NAME_KINDS):
        raise ReviewerError(f"{kind!r} is not a kind of name. Choose from: {', '.join(NAME_KINDS)}.")
    wanted = [its for its in NAME_KINDS if kind in (None, its) and (its == "problem" or not crop)]
    fitting = [its for its in wanted if _is_listed(vocabulary, listed, its, name, crop)]
    if not fitting:
        on = f" on {crop}" if crop else ""
        raise ReviewerError(f"There is no {kind or 'name'} {name!r}{on}. `reviewer names` lists the names.")
    if len(fitting) > 1:
        raise ReviewerError(f"{name!r} is both a {' and a '.join(fitting)}. Say which (--kind).")
    return fitting[0]


def _require_sense(vocabulary: Vocabulary, listed: Sequence[merge_suggestions.Name], made: NameChange) -> None:
    action, name, other, kind, crop, _ = made
    assert kind
    crops = [crop] if crop else {entry.crop for entry in listed if entry.kind == kind}
    readings = [(vocabulary.name(kind, name, on), vocabulary.name(kind, other, on)) for on in crops]
    exists = other in normalize.RESERVED or _is_listed(vocabulary, listed, kind, other, crop)
    alike = [own == theirs for own, theirs in readings]
    if name in normalize.RESERVED or (action != "separate" and any(own in normalize.RESERVED for own, _ in readings)):
        raise ReviewerError(f"{name!r} has a fixed meaning, so it stays. Other names can be merged into it.")
    if action != "rename" and not exists:
        raise ReviewerError(f"There is no {kind} {other!r}. Check its spelling or, to use a new name, rename.")
    if action == "rename" and exists and not any(alike):
        raise ReviewerError(f"{other!r} is already another name. To make the two one, merge them.")
    if action == "merge" and all(alike):
        raise ReviewerError(f"{name!r} and {other!r} are one name already. To change which is shown, rename it.")
    if action == "separate" and normalize.key(name) == normalize.key(other):
        raise ReviewerError(f"{name!r} and {other!r} differ only in spacing, which never matters.")
