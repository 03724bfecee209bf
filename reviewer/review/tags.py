"""The rules of tags: their names and keys, and who may take one off a photo."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace

from reviewer.errors import ReviewerError
from reviewer.review.cards import Card
from reviewer.review.decisions import RefusedError
from reviewer_db import Connection
from reviewer_db.queries import events, tags
from reviewer_db.queries.tags import Tag, TagAction

SHORTCUTS = ("[", "]", ";", "`", "F2", "F4", "F8", "F9", "\\")
"""Every letter and digit is taken. Few words start with one of these, and browsers leave them to the page."""
SUGGESTED = ("watermark", "collage", "answer printed on the photo")
LONGEST_NAME = 40


def find(conn: Connection, name: str) -> Tag:
    """Return the tag in use that has this name, in any letter case."""
    in_use = tags.in_use(conn)
    if tag := _named(in_use, name):
        return tag
    raise ReviewerError("tags.unknown" if in_use else "tags.none", name=name, choices=[tag.name for tag in in_use])


def define(conn: Connection, name: str, shortcut: str | None = None) -> Tag:
    """Add a tag, bring back a retired one with its photos, or give one in use another key."""
    name = _checked(name)
    tag = _named(tags.list_all(conn), name)
    if tag and tag.shortcut and shortcut in (None, tag.shortcut):
        return tag
    taken = {other.shortcut: other.name for other in tags.in_use(conn)}
    shortcut = shortcut.upper() if shortcut else next((key for key in SHORTCUTS if key not in taken), None)
    if shortcut is None:
        raise ReviewerError("tags.too_many", most=len(SHORTCUTS))
    if shortcut not in SHORTCUTS:
        raise ReviewerError("tags.bad_key", shortcut=shortcut, choices=" ".join(SHORTCUTS))
    if shortcut in taken and not (tag and tag.shortcut == shortcut):
        raise ReviewerError("tags.key_taken", shortcut=shortcut, name=taken[shortcut])
    return tags.define(conn, tag.id if tag else None, tag.name if tag else name, shortcut)


def rename(conn: Connection, name: str, new_name: str) -> Tag:
    tag, new_name = find(conn, name), _checked(new_name)
    if (other := _named(tags.list_all(conn), new_name)) and other != tag:
        raise ReviewerError("tags.name_taken" if other.shortcut else "tags.name_retired", name=other.name)
    return tags.define(conn, tag.id, new_name, tag.shortcut)


def retire(conn: Connection, name: str) -> Tag:
    tag = find(conn, name)
    return tags.define(conn, tag.id, tag.name, None)


def apply(conn: Connection, key: str, reviewer: str, tag: int, photos: Collection[int], action: TagAction) -> None:
    """A key that is sent again changes nothing. A retired tag is accepted, since the act may have been in an outbox."""
    if earlier := events.find(conn, key):
        if earlier.kind != "tagging" or (earlier.reviewer or "").casefold() != reviewer.casefold():
            raise RefusedError("tags.key_reused")
        return
    if tag not in {each.id for each in tags.list_all(conn)}:
        raise RefusedError("tags.no_such_id")
    tags.add(conn, key, reviewer, tag, photos, action)


def on_cards(conn: Connection, reviewer: str, cards: Sequence[Card]) -> list[Card]:
    """Add the reviewer's own tags, and to a card to rule on everybody's. Another's tag would betray a known photo."""
    own = tags.by_photo(conn, [card.photo for card in cards], by=reviewer)
    if to_rule := [card.photo for card in cards if card.role == "ruling"]:
        own |= tags.by_photo(conn, to_rule)
    return [
        replace(card, tags=tuple(tag.id for tag in own[card.photo])) if card.photo in own else card for card in cards
    ]


def _named(candidates: list[Tag], name: str) -> Tag | None:
    return next((tag for tag in candidates if tag.name.casefold() == _tidied(name).casefold()), None)


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _checked(name: str) -> str:
    """A semicolon parts the tags in a cell of `labels`."""
    name = _tidied(name)
    has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    if not 0 < len(name) <= LONGEST_NAME or ";" in name or has_controls:
        raise ReviewerError("tags.bad_name", most=LONGEST_NAME)
    return name
