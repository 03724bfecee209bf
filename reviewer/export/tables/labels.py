"""A project's labels, decisions and names as plain rows, for DataFrames and standard output."""

from collections.abc import Iterator, Sequence
from itertools import islice

from reviewer.labels import canonical, merge_suggestions, provenance, source_list
from reviewer.labels import vocabulary as vocabularies
from reviewer.labels.cells import LABEL_COLUMNS, label_cells
from reviewer.labels.descriptions import GENERAL, PARTS, Descriptions, words
from reviewer.labels.diagnosis import diagnosis, in_words, only
from reviewer.photos.roots import Roots
from reviewer.results import Table
from reviewer.review import name_changes as renaming
from reviewer.review import pseudonyms as pseudonym_rules
from reviewer.review import visible_columns
from reviewer.review.initial_form import lacks_consensus
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, photos, scores, sources
from reviewer_db.queries import replies as reply_queries
from reviewer_db.queries import users as user_queries
from reviewer_db.records import Label, Proposal, User


def labels(store: Store, conn: Connection, source: str | None) -> Table:
    return _final_labels(store, conn) if source is None else _proposals(store, conn, source)


def _proposals(store: Store, conn: Connection, title: str) -> Table:
    """What one source says of each photo that it covers."""
    lineup, roots = source_list.load(conn), Roots(store, conn).names
    found = lineup.find(title)
    if "scores" in found.fields:
        return _scores(conn, found.id)
    source = found.id
    replies = [provenance.REPLY] if found.origin.get(provenance.KIND) == "vision-language" else []

    def rows() -> Iterator[Sequence[object]]:
        for batch in photos.batches(conn):
            for id, stored in sorted(sources.proposals_for(conn, batch, [source]).items()):
                photo, said = batch[id], canonical.proposal(lineup, stored[source])
                yield (
                    photo.path,
                    *label_cells(said.label),
                    said.confidence,
                    _origin(said),
                    photo.split,
                    roots[photo.root],
                    *map((said.raw or {}).get, replies),
                )

    return Table(("image", *LABEL_COLUMNS, "confidence", "label_source", "split", "root", *replies), rows())


def _scores(conn: Connection, source: int) -> Table:
    def rows() -> Iterator[Sequence[object]]:
        found = scores.of_source(conn, source)
        while page := list(islice(found, 2000)):
            paths = {id: its.path for id, its in photos.get(conn, {its.photo or 0 for its in page}).items()}
            for its in page:
                image = paths[its.target] if its.subject == "captions" else None
                yield its.subject, image, its.text, its.member, its.score, its.clarity, its.relevance, its.reason

    return Table(("subject", "image", "text", "judge", "score", "clarity", "relevance", "reason"), rows())


def replies(conn: Connection) -> Table:
    return Table(reply_queries.LISTING, reply_queries.list_all(conn))


def descriptions(conn: Connection) -> Table:
    known, parts = Descriptions(conn), (*PARTS, GENERAL)
    rows = ((*said, *map(words(known.of(said)).get, parts)) for said in known.classes(conn))
    return Table(("crop", "problem", *parts), rows)


def _origin(said: Proposal) -> str | None:
    if said.fallback:
        return "vendor fallback"
    return "no consensus" if lacks_consensus(said) else "consensus" if said.votes else None


def _final_labels(store: Store, conn: Connection) -> Table:
    """Every photo with its status, and its final label where it is settled."""
    roots, vocabulary = Roots(store, conn).names, vocabularies.load(conn)

    def rows() -> Iterator[Sequence[object]]:
        for batch in photos.batches(conn):
            found = final_labels.get(conn, batch)
            for id, photo in batch.items():
                final = found.get(id)
                settled = final if final and final.status == "settled" else None
                label = label_cells(vocabulary.read(settled.label) if settled else Label())
                status = final.status if final else "awaiting review"
                yield photo.path, *label, status, settled and settled.caption_state, photo.split, roots[photo.root]

    return Table(("image", *LABEL_COLUMNS, "status", "caption_state", "split", "root"), rows())


def standing_decisions(store: Store, conn: Connection) -> Table:
    """The decisions that stand. A field that the expert did not examine is empty."""
    roots, vocabulary = Roots(store, conn).names, vocabularies.load(conn)
    plain = ("reviewer", "verdict", "reason", "caption_reason", "probable", "note", "served", "role", "seconds", "at")

    def rows() -> Iterator[Sequence[object]]:
        for batch in photos.batches(conn):
            for id, standing in sorted(decisions.standing_on(conn, batch).items()):
                read = [canonical.decision(vocabulary, its) for its in standing]
                blind = {d.reviewer: d.reason or in_words(diagnosis(d.saved)) for d in read if d.role == "blind"}
                for decision in (its for its in read if its.role != "blind"):
                    cells = (*label_cells(only(decision.saved, decision.examined)), *label_cells(decision.started))
                    about = (*(getattr(decision, name) for name in plain), blind.get(decision.reviewer))
                    yield batch[id].path, *cells, *about, roots[batch[id].root]

    return Table(("image", *LABEL_COLUMNS, *(f"started_{c}" for c in LABEL_COLUMNS), *plain, "blind", "root"), rows())


def names(conn: Connection) -> Table:
    return Table(merge_suggestions.Name._fields, iter(merge_suggestions.names(conn)))


def name_suggestions(conn: Connection) -> Table:
    return Table(
        merge_suggestions.Suggestion._fields, iter(merge_suggestions.suggestions(conn, merge_suggestions.names(conn)))
    )


def name_changes(conn: Connection) -> Table:
    """Those that stand, oldest first."""
    standing = renaming.undoable(vocabularies.load(conn))
    return Table(("number", "action", "change"), ((its.seq, its.action, renaming.describe(its)) for its in standing))


def users(conn: Connection) -> Table:
    return Table(User._fields, iter(user_queries.list_all(conn)))


def pseudonyms(conn: Connection) -> Table:
    return Table(pseudonym_rules.Pseudonym._fields, iter(pseudonym_rules.load(conn).listed()))


def columns(conn: Connection) -> Table:
    return Table(visible_columns.Column._fields, iter(visible_columns.list_all(conn)))
